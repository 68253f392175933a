"""tilesweep export"""

import json
import random
import subprocess

import pytest

from harness import ROOT
from tilesweep.export import conditions, glsl, wgsl
from wgsl_helpers import needs_glslc, write_method

NO_DEVICE = {"VK_ICD_FILENAMES": "/dev/null", "VK_DRIVER_FILES": "/dev/null"}


def spirv(path, defines=None, folders=()):
    values = {name: int(v) if isinstance(v, bool) else v for name, v in (defines or {}).items()}
    options = [*(f"-D{name}={v}" for name, v in values.items()), *(f"-I{f}" for f in folders)]
    command = ["glslc", "--target-env=vulkan1.1", *options, path, "-o", "-"]
    return subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout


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
    tilesweep("export", *choice.split(), "-o", tmp_path, env=NO_DEVICE, code=0)
    dry = tilesweep("run", *choice.split(), "--dry-run", "--json", env=NO_DEVICE, validate=False)
    (entry,) = json.loads(dry.stdout)
    plan = json.loads((tmp_path / "plan.json").read_text())
    assert plan["buffers"] == entry["plan"]["buffers"]
    pairs = list(zip(plan["passes"], entry["plan"]["passes"], strict=True))
    assert all(ours.get("groups") == theirs.get("groups") for ours, theirs in pairs)
    shaders = {ours["shader"]: theirs for ours, theirs in pairs if "shader" in ours}
    assert {path.name for path in tmp_path.iterdir()} == {"plan.json", *shaders}
    for name, step in shaders.items():
        assert spirv(tmp_path / name) == spirv(step["shader"], step["defines"], entry["folders"])
    for path in tmp_path.iterdir():
        assert str(ROOT) not in path.read_text()
        assert "#include" not in path.read_text()


@needs_glslc
def test_glsl_keeps_comments_and_what_only_the_compiler_can_decide(tmp_path):
    (tmp_path / "once.glsl").write_text("#ifndef ONCE\n#define ONCE\nconst uint A = SIZE;\n#endif")
    (tmp_path / "a.comp").write_text(
        """\ufeff// Why.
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
}""",
        newline="\r\n",
    )
    defines = {"SIZE": 8, "FLAG": True, "UNUSED": "x"}
    text = glsl.standalone(tmp_path / "a.comp", defines, [])
    (tmp_path / "b.comp").write_text(text)
    (tmp_path / "a.comp").write_text((tmp_path / "a.comp").read_text("utf-8-sig"))
    assert spirv(tmp_path / "b.comp") == spirv(tmp_path / "a.comp", defines)
    assert "// Why." in text
    assert "dead code" not in text
    assert "UNUSED" not in text


def expression(rng, depth):
    if depth == 0:
        return rng.choice(["0", "1", "3", "0x10", "A", "B", "NONE", "defined(A)", "defined NONE"])
    left, right = expression(rng, depth - 1), expression(rng, rng.randrange(depth))
    signs = ["||", "&&", "|", "^", "&", "==", "!=", "<", ">=", "+", "-", "*"]
    shape = rng.choice(["{}", "{}", "({})", "!({})", "-({})", "({}) / 2", "({}) % 3 << 1"])
    return shape.format(f"{left} {rng.choice(signs)} {right}")


@needs_glslc
def test_conditions_agree_with_the_compiler(tmp_path):
    rng, macros = random.Random(1), {"A": "2 + 3", "B": "A * 2"}
    texts = [expression(rng, 3) for _ in range(500)]
    ours = {text: held for text in texts if (held := conditions.decide(text, macros)) is not None}
    assert len(ours) > len(texts) / 2
    source = "".join(f"#if {text}\nyes\n#else\nno\n#endif\n" for text in ours)
    (tmp_path / "a.comp").write_text(f"#version 450\n#define A 2 + 3\n#define B A * 2\n{source}")
    theirs = subprocess.check_output(["glslc", "-E", tmp_path / "a.comp"], text=True).split()
    assert theirs[2:] == ["yes" if held else "no" for held in ours.values()]


@pytest.mark.parametrize(
    ("declared", "value", "filled"),
    [
        ("override X: u32;", 64, "override X: u32 = 64u;"),
        ("override X = 1u;", True, "override X = 1u;"),
        ("override X = 1;", "-3", "override X = -3;"),
        ("override X = 0.5;", 2, "override X = 2.0;"),
        ("override X : bool = true ;", 0, "override X : bool = false;"),
        ("override X: Index;", 3, "override X: Index = Index(3);"),
        ("override X = 2u * Y;", 3, "override X = select(2u * Y, 3, true);"),
        ("@id(7)\noverride Y = 1u;", 9, "@id(7)\noverride Y = 9u;"),
        ("/* /* */ override X: u32; */", 1, "/* /* */ override X: u32; */"),
    ],
)
def test_overrides_keep_their_types(tmp_path, declared, value, filled):
    (tmp_path / "a.wgsl").write_text(declared)
    assert wgsl.standalone(tmp_path / "a.wgsl", {"X": value, "7": value}, []) == filled + "\n"


def test_wgsl_includes_come_once_and_after_the_directives(tmp_path):
    (tmp_path / "a.wgsl").write_text(
        '#include "b.wgsl"\nenable f16;\n#include "b.wgsl"\nalias A = B;'
    )
    (tmp_path / "b.wgsl").write_text('// #include "none.wgsl"\nalias B = f16;')
    lines = [line for line in wgsl.standalone(tmp_path / "a.wgsl", {}, []).split("\n") if line]
    assert lines == ["enable f16;", '// #include "none.wgsl"', "alias B = f16;", "alias A = B;"]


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
