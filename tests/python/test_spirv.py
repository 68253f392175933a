"""Ready-made SPIR-V."""

import json
import random
import subprocess
from array import array

import pytest

from sweeps import BRIEF, TIMED
from wgsl_helpers import NAGA, dry_run, needs_glslc, needs_naga, write_method

COMPACT = """#version 450
layout(local_size_x = 32, local_size_y = 2) in;
layout(binding = 0) uniform Query { vec4 viewport; uint class_mask, n; };
layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) writeonly buffer Survivors { uint survivors[]; };
layout(binding = 3) buffer Total { uint total; };
shared vec2 staged[64];
shared uint unused[500];
void main() {
    uint me = gl_LocalInvocationIndex, at = 64u * gl_WorkGroupID.x + me;
    staged[me] = points[min(at, n - 1u)];
    if (at < n && clamp(staged[me], viewport.xy, viewport.zw) == staged[me])
        survivors[atomicAdd(total, 1u)] = at;
}"""
OP_SOURCE, SLANG = 3, 11
BIND = 'bind = { "query", "points", "survivors", "total" }'


def compiled(source, *options):
    command = ["glslc", "-fshader-stage=compute", *options, "-", "-o", "-"]
    return subprocess.run(command, input=source.encode(), capture_output=True, check=True).stdout


def compact_passes(shader):
    return f'{{ fill = "total" }}, {{ shader = "{shader}", groups = (job.n + 63) // 64, {BIND} }}'


@needs_glslc
def test_a_ready_made_module_runs(tilesweep, tmp_path):
    write_method(tmp_path, compact_passes("a.spv"), {"a.spv": compiled(COMPACT)}, "compact")
    options = ("--kernels", tmp_path, "-a", "n=1000", "--max-time", 0, "-o", tmp_path / "out")
    tilesweep("run", "compact", "-m", "mine", *options, code=0)
    (row,) = tilesweep.rows(tmp_path / "out")
    assert row["status"] in ("ok", "unstable")
    assert (row["language"], row["shared_bytes"]) == ("spirv", "512")


@needs_naga
def test_only_the_chosen_entry_point_counts(tilesweep, tmp_path):
    (tmp_path / "two.wgsl").write_text("""
        @group(0) @binding(0) var<storage, read_write> first_words: array<u32>;
        @group(0) @binding(1) var<storage, read_write> second_words: array<u32>;
        var<workgroup> small: array<u32, 10>;
        var<workgroup> large: array<u32, 1000>;
        fn inner() -> u32 { return small[3]; }
        fn outer() -> u32 { return inner(); }
        @compute @workgroup_size(8) fn first() { first_words[0] = outer(); }
        @compute @workgroup_size(16, 2) fn second() { second_words[0] = large[3]; }""")
    subprocess.run([NAGA, "two.wgsl", "two.spv"], cwd=tmp_path, check=True)
    passes = ", ".join(
        f'{{ shader = "a.spv", entry = "{name}", groups = 1, bind = {{ "counts", "starts" }} }}'
        for name in ("first", "second")
    )
    write_method(tmp_path, passes, {"a.spv": (tmp_path / "two.spv").read_bytes()})
    found = [
        (step["workgroup"], step["shared_bytes"], [binding["buffer"] for binding in step["bind"]])
        for step in dry_run(tilesweep, tmp_path, code=0)["plan"]["passes"]
    ]
    assert found == [([8, 1, 1], 40, ["counts"]), ([16, 2, 1], 4000, ["starts"])]


SPECIALIZED = """#version 450
    layout(constant_id = 3) const uint SIZE = 10;
    layout(constant_id = 4) const bool TWICE = false;
    layout(local_size_x_id = 3, local_size_y_id = 5) in;
    shared uint words[(TWICE ? 2 : 1) * SIZE + gl_WorkGroupSize.y];
    void main() { words[0] = 1u; }"""


def specialized(tilesweep, root, defines, *options):
    module = compiled(SPECIALIZED, *options)
    write_method(
        root, f'{{ shader = "a.spv", groups = 1, defines = {defines} }}', {"a.spv": module}
    )
    return dry_run(tilesweep, root, "--device", "typical")


@needs_glslc
@pytest.mark.parametrize("target", ["vulkan1.1", "vulkan1.3"])
@pytest.mark.parametrize(
    ("defines", "workgroup", "words"),
    [
        ("{}", [1, 1, 1], 11),
        ("{ SIZE = 64, OTHER = 1 }", [64, 1, 1], 65),
        ('{ ["3"] = 32, ["5"] = 2, TWICE = true }', [32, 2, 1], 66),
    ],
)
def test_defines_set_specialization_constants(
    tilesweep, tmp_path, target, defines, workgroup, words
):
    (step,) = specialized(tilesweep, tmp_path, defines, f"--target-env={target}")["plan"]["passes"]
    assert (step["workgroup"], step["shared_bytes"]) == (workgroup, 4 * words)


@needs_glslc
@pytest.mark.parametrize(
    ("defines", "cause"),
    [
        ("{ SIZE = -1 }", "cannot hold -1"),
        ("{ SIZE = 1.5 }", "cannot hold 1.5"),
        ('{ SIZE = 8, ["3"] = 9 }', "two values"),
        ('{ ["5"] = 0 }', "no invocations"),
    ],
)
def test_a_define_that_cannot_be_set_is_refused(tilesweep, tmp_path, defines, cause):
    entry = specialized(tilesweep, tmp_path, defines)
    assert entry["status"] == "failed"
    assert cause in entry["detail"]


@needs_glslc
@pytest.mark.parametrize("limits", ["native", pytest.param("webgpu", marks=needs_naga)])
def test_a_specialized_module_of_spirv_1_6_from_slang_runs(tilesweep, tmp_path, limits):
    source = COMPACT.replace("local_size_x = 32, local_size_y = 2", "local_size_x_id = 0")
    words = list(memoryview(compiled(source, "--target-env=vulkan1.3")).cast("I"))
    words[words.index(3 << 16 | OP_SOURCE) + 1] = SLANG
    passes = compact_passes("a.spv").replace("bind", 'defines = { ["0"] = 64 }, bind')
    write_method(tmp_path, passes, {"a.spv": array("I", words).tobytes()}, "compact")
    options = ("--kernels", tmp_path, "-a", "n=1000", "--limits", limits, *BRIEF)
    tilesweep("run", "compact", "-m", "mine", *options, "-o", tmp_path / "out", code=0)
    assert tilesweep.rows(tmp_path / "out")[0]["status"] in TIMED


def test_a_missing_capability_is_named(tilesweep, tmp_path):
    source = """#version 450
        #extension GL_ARB_shader_clock : require
        layout(binding = 0) buffer Words { uvec2 words; };
        void main() { words = clock2x32ARB(); }"""
    write_method(tmp_path, '{ shader = "a.comp", groups = 1 }', {"a.comp": source})
    assert "capability ShaderClockKHR" in dry_run(tilesweep, tmp_path, code=0)["detail"]


def damaged(module, rng):
    words = [module[at : at + 4] for at in range(0, len(module), 4)]
    at = rng.randrange(len(words))
    kind = rng.randrange(4)
    if kind == 0:
        return module[: rng.randrange(len(module))]
    if kind == 1:
        del words[at]
    else:
        words[at] = rng.randrange(100 if kind == 2 else 1 << 32).to_bytes(4, "little")
    return b"".join(words)


@needs_glslc
def test_a_damaged_module_costs_only_its_own_row(tilesweep, tmp_path):
    module, rng, count = compiled(COMPACT), random.Random(1), 400
    files = {f"{i}.spv": damaged(module, rng) for i in range(count)}
    files["0.spv"] = module[: len(module) // 8 * 4]
    files["method.lua"] = f"""return {{
        tunables = {{ file = {{ {", ".join(map(str, range(count)))} }} }},
        plan = function(_, tune)
          return {{ passes = {{ {{ shader = tune.file .. ".spv", groups = 1, {BIND} }} }} }}
        end }}"""
    write_method(tmp_path, "", files, "compact")
    options = ("--kernels", tmp_path, "-a", "file=all", "--dry-run", "--json")
    done = tilesweep("run", "compact", "-m", "mine", *options, validate=False, code=1)
    entries = json.loads(done.stdout)
    assert len(entries) == count
    assert "0.spv: not valid SPIR-V for Vulkan" in entries[0]["detail"]
    assert sum(entry["status"] == "failed" for entry in entries) > count / 2
