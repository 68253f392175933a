"""tilesweep export"""

import json
import re
import subprocess

import pytest

from harness import ROOT
from made_up_results import row, write
from tilesweep.export.variants import FASTEST_FIRST
from wgsl_helpers import emitted, needs_glslc, needs_naga, write_method


def spirv(path, *options):
    command = ["glslc", "--target-env=vulkan1.1", *options, path, "-o", "-"]
    module = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return list(memoryview(module).cast("I"))


def module_of(tilesweep, root, name, files, defines=""):
    write_method(root, f'{{ shader = "{name}", groups = 1, {defines} }}', files)
    (entry,) = emitted(tilesweep, "bin", "-m", "mine", "--kernels", root)
    assert entry["status"] == "ok", entry["detail"]
    return entry["plan"]["modules"][0]


@needs_glslc
@pytest.mark.parametrize(
    "choice",
    [
        "bin -m staged",
        "filter -m mask -a n=64M",
        "compact -m private --limits webgpu",
        "sort -m radix",
    ],
)
def test_exported_glsl_compiles_to_what_was_measured(tilesweep, tmp_path, choice):
    tilesweep("export", *choice.split(), "-o", tmp_path, code=0)
    (entry,) = emitted(tilesweep, *choice.split(), form="source")
    plan = json.loads((tmp_path / "plan.json").read_text())
    assert plan["buffers"] == entry["plan"]["buffers"]
    assert (plan["format"], plan["device"], plan["dynamic"]) == (1, "", True)
    pairs = list(zip(plan["passes"], entry["plan"]["passes"], strict=True))
    assert all(ours.get("groups") == theirs.get("groups") for ours, theirs in pairs)
    shaders = {ours["shader"]: theirs for ours, theirs in pairs if "shader" in ours}
    assert {path.name for path in tmp_path.iterdir()} == {"plan.json", *shaders}
    for name, step in shaders.items():
        assert spirv(tmp_path / name) == entry["plan"]["modules"][step["module"]]["spirv"]
        assert "MIT licence" in (tmp_path / name).read_text()
    for path in tmp_path.iterdir():
        assert str(ROOT) not in path.read_text()
        assert "#include" not in path.read_text()


@needs_glslc
def test_glsl_keeps_comments_and_the_branches_that_the_compiler_took(tilesweep, tmp_path):
    once = "#ifndef ONCE\n#define ONCE\nconst uint A = SIZE; // Once.\n#endif"
    source = """\ufeff// Why.
#version 450
#if SIZE < 4 /* too
                small */
#include "missing.glsl"
#elif defined(GL_ARB_gpu_shader5) && \\
      FLAG
#include "once.glsl"
#define B 1
#else
#define B 2
#endif
#include "once.glsl" /* again,
#include "missing.glsl" */
#undef FLAG
layout(binding = 0) buffer Words { uint words[]; };
void main() {
#if B == 1 && !defined FLAG
    words[0] = A;
#endif
#ifdef FLAG
    dead code
#endif
}"""
    files = {"a.comp": source.replace("\n", "\r\n"), "once.glsl": once}
    defines = 'defines = { SIZE = 8, FLAG = true, UNUSED = "x" }, bind = { "counts" }'
    module = module_of(tilesweep, tmp_path, "a.comp", files, defines)
    (tmp_path / "b.comp").write_text(module["text"])
    assert spirv(tmp_path / "b.comp") == module["spirv"]
    assert all(module["text"].count(kept) == 1 for kept in ("// Why.", "// Once.", "SIZE 8"))
    assert not any(gone in module["text"] for gone in ("dead code", "UNUSED", "ONCE", "#if"))


ENTRY = "\n@compute @workgroup_size(1) fn main() {}"


@needs_naga
@pytest.mark.parametrize(
    ("declared", "value", "filled"),
    [
        ("override X: u32;", "64", "const X: u32 = 64u;"),
        ("override X = 1u;", "true", "const X = 1u;"),
        ("override X = 1;", '"-3"', "const X = -3i;"),
        ("override X = 0.5;", "2", "const X = f32(2);"),
        ("override X : bool = true;", "0", "const X : bool = false;"),
        ("alias Index = u32; override X: Index;", "3", "const X: Index = Index(3);"),
        ("override Y = 1u; override X = 2u * Y;", "3", "const X = select(2u * Y, 3, true);"),
        ("@id(7) override Y = 1u;", "9", "const Y = 9u;"),
        ("/* /* */ override X: u32; */", "1", "/* /* */ override X: u32; */"),
    ],
)
def test_overrides_become_constants_of_their_types(tilesweep, tmp_path, declared, value, filled):
    defines = f'defines = {{ X = {value}, ["7"] = {value} }}'
    module = module_of(tilesweep, tmp_path, "a.wgsl", {"a.wgsl": declared + ENTRY}, defines)
    assert filled in module["text"]


@needs_naga
def test_wgsl_includes_come_once_with_their_comments(tilesweep, tmp_path):
    files = {
        "a.wgsl": '#include "b.wgsl"\n#include "b.wgsl"\nalias A = B;' + ENTRY,
        "b.wgsl": '// #include "none.wgsl"\nalias B = u32;',
    }
    text = module_of(tilesweep, tmp_path, "a.wgsl", files)["text"]
    assert text.endswith(f"alias A = B;{ENTRY}\n{files['b.wgsl']}\n")
    assert text.count("#include") == 1


@needs_naga
def test_glsl_is_translated_only_when_asked(tilesweep, tmp_path):
    choice = ("export", "compact", "-m", "private")
    done = tilesweep(*choice, "--limits", "webgpu", "-o", tmp_path / "glsl", code=0)
    assert "what is timed is the WGSL" in done.stderr
    assert {path.suffix for path in (tmp_path / "glsl").iterdir()} == {".json", ".comp"}
    tilesweep(*choice, "--language", "wgsl", "-o", tmp_path / "wgsl", code=0)
    plan = json.loads((tmp_path / "wgsl" / "plan.json").read_text())
    (entry,) = emitted(tilesweep, *choice[1:], "--limits", "webgpu")
    steps = [step for step in plan["passes"] if "shader" in step]
    assert {(tmp_path / "wgsl" / step["shader"]).read_text() for step in steps} == {
        module["text"] for module in entry["plan"]["modules"]
    }
    assert all(step["language"] == "wgsl" and "push" not in step for step in steps)
    access = {each["buffer"]: each["writable"] for each in steps[-1]["bind"]}
    assert (access["points"], access["survivors"]) == (False, True)


def test_a_cpu_driver_is_planned_for_only_when_named(tilesweep, tmp_path):
    for name, device in (("typical", ()), ("named", ("--device", "0"))):
        tilesweep("export", "bin", "-m", "global", *device, "-o", tmp_path / name, code=0)
        plan = json.loads((tmp_path / name / "plan.json").read_text())
        assert ("llvmpipe" in plan["device"]) == bool(device)


def test_a_dry_run_prints_a_compilers_error_once(tilesweep, tmp_path):
    write_method(tmp_path, '{ shader = "a.comp", groups = 1 }', {"a.comp": "#version 450\noops"})
    which = ("bin", "-m", "mine", "--kernels", tmp_path, "-a", "n=1,2,3")
    done = tilesweep("run", *which, "--dry-run", code=1)
    assert (done.stdout + done.stderr).count("a.comp:2") == 1
    assert "3 of 3 plans are broken" in done.stderr


def test_variants_of_a_users_shader_get_a_file_each(tilesweep, tmp_path):
    passes = ", ".join(
        f'{{ shader = "a.comp", defines = {{ SIZE = {size} }}, groups = 1 }}' for size in (8, 16, 8)
    )
    source = "#version 450\nlayout(local_size_x = SIZE) in;\nvoid main() {}"
    write_method(tmp_path / "k", passes, {"a.comp": source})
    tilesweep("export", "bin", "-m", "mine", "--kernels", "k", "-o", "out", cwd=tmp_path, code=0)
    plan = json.loads((tmp_path / "out" / "plan.json").read_text())
    assert [step["shader"] for step in plan["passes"]] == ["a.comp", "a-2.comp", "a.comp"]
    assert "#define SIZE 16" in (tmp_path / "out" / "a-2.comp").read_text()


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ("-m global -a tiles=4,16", "these options give 2"),
        ("-m global -a max_n=4,16", "a plan has one max_n"),
        ("-m staged --as c -a max_tiles=1M", "leave no shared memory"),
        ("-m global --as c --name 3d", "cannot be a prefix"),
        ("-m global --as c -a max_n=4K,", "max_n"),
        ("-m cpu", "no shaders to export"),
        ("-m globl", "did you mean 'global'"),
        ("-m global -a workgroup=512 --limits webgpu", "the limit is 256"),
    ],
)
def test_a_refusal_names_the_cause_and_writes_nothing(tilesweep, tmp_path, choice, cause):
    done = tilesweep("export", "bin", *choice.split(), "-o", tmp_path / "out", code=2)
    assert cause in done.stderr
    assert not (tmp_path / "out").exists()


def test_nothing_is_overwritten(tilesweep, tmp_path):
    (tmp_path / "plan.json").write_text("mine")
    assert "exists" in tilesweep("export", "bin", "-m", "global", "-o", tmp_path, code=2).stderr
    assert (tmp_path / "plan.json").read_text() == "mine"


def test_only_an_earlier_export_is_replaced(tilesweep, tmp_path):
    export = ("export", "bin", "-m", "global", "--as", "c", "-o", tmp_path)
    (tmp_path / "main.h").write_text("mine")
    assert "is no export" in tilesweep(*export, "--name", "main", code=2).stderr
    for count in ("100", "200"):
        tilesweep(*export, "-a", f"max_n={count}", code=0)
        assert f"up to {count} features" in (tmp_path / "bin.h").read_text()
    assert {path.name for path in tmp_path.iterdir()} == {"main.h", "bin.h"}
    assert (tmp_path / "main.h").read_text() == "mine"


def test_advice_brings_its_method_tunables_size_and_device(tilesweep, tmp_path):
    rows = [row("global", 700, n=1 << 20), row("staged", 40, n=1 << 20, workgroup=512, items=16)]
    write(tmp_path / "results", rows)
    run = json.loads((tmp_path / "results" / "run.json").read_text())
    run["device"] = {"limits": dict.fromkeys(["subgroup_size", "min_subgroup", "max_subgroup"], 64)}
    (tmp_path / "results" / "run.json").write_text(json.dumps(run))
    export = ("export", "bin", "--from", tmp_path / "results", "--as", "c", "-o", tmp_path)

    advised, *lesser = tilesweep(*export, code=0).stdout.splitlines()[1:]
    assert re.match(
        r" *bin/staged items=16 workgroup=512 .*, for up to 1,048,576 features", advised
    )
    assert "subgroups of 64" in advised
    assert lesser[-1].endswith("Needs nothing special.")

    done = tilesweep(*export, "-a", "max_tiles=64K", code=0)
    assert re.search("bin/split .* takes its place", done.stderr)
    assert "on 65,536 tiles" in done.stdout


def test_advice_of_a_method_that_is_gone_takes_one_that_promises_as_much(tilesweep, tmp_path):
    write(tmp_path / "results", [row("retired", 40, problem="compact", tiles=None, ordered=True)])
    export = ("export", "compact", "--from", tmp_path / "results", "-o", tmp_path / "plan")
    assert "compact/retired, which is not installed" in tilesweep(*export, code=0).stderr
    assert json.loads((tmp_path / "plan" / "plan.json").read_text())["method"] == "mask"


def test_the_stand_ins_are_shipped_methods():
    assert set(FASTEST_FIRST) <= {path.name for path in ROOT.glob("kernels/*/*")}


def test_the_plan_of_a_dynamic_method_still_names_its_grid(tilesweep, tmp_path):
    tilesweep("export", "bin", "-m", "global", "-a", "tiles=7x5", "-o", tmp_path, code=0)
    job = json.loads((tmp_path / "plan.json").read_text())["job"]
    assert (job["tiles"], job["cols"], job["rows"]) == (35, 7, 5)
