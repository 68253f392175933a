"""tilesweep new"""

import json
import re
import shlex
import struct
import subprocess

import pytest

from own_problems import BRIEFLY, write
from wgsl_helpers import needs_naga

PROBLEMS = ["bin", "bin-boxes", "filter", "compact", "cull", "sort"]


@pytest.mark.parametrize("language", ["glsl", pytest.param("wgsl", marks=needs_naga)])
@pytest.mark.parametrize("problem", PROBLEMS)
def test_a_new_method_passes_the_check_that_it_suggests(tilesweep, tmp_path, problem, language):
    made = tilesweep("new", problem, "mine", "--lang", language, cwd=tmp_path, code=0)
    assert (tmp_path / "kernels" / problem / "mine" / "method.lua").exists()
    check = re.search(r"tilesweep (verify .*)", made.stdout)[1]
    done = tilesweep(*shlex.split(check), cwd=tmp_path, validate=False, code=0)
    right, unsupported = re.search(
        r"(\d+) right, 0 wrong.*, (\d+) unsupported", done.stdout
    ).groups()
    assert int(right) > 5 * int(unsupported)


def test_nothing_is_overwritten(tilesweep, tmp_path):
    made = tilesweep("new", "bin", "mine", "-o", tmp_path / "my kernels", code=0)
    assert f"--kernels '{tmp_path}/my kernels'" in made.stdout
    folder = tmp_path / "my kernels" / "bin" / "mine"
    (folder / "method.lua").write_text("edited")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    again = tilesweep("new", "bin", "mine", "--lang", "wgsl", "-o", tmp_path / "my kernels", code=2)
    assert "already exists" in again.stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["bin", "../mine"], "cannot name a method"),
        (["bin", "a,b"], "cannot name a method"),
        (["bin", "global"], "already has a method 'global'"),
        (["bins", "mine"], "bin-boxes"),
        (["bin", "mine", "--lang", "hlsl"], "wgsl"),
        (["bin", "mine", "--from", "none.comp"], "no such file"),
        (["bin", "mine", "--problem", "sums"], "either PROBLEM NAME"),
        (["--problem", "demo"], "already has a problem 'demo'"),
    ],
)
def test_bad_usage_is_named_and_writes_nothing(tilesweep, tmp_path, arguments, cause):
    assert cause in tilesweep("new", *arguments, cwd=tmp_path, code=2).stderr
    assert not list(tmp_path.iterdir())


PASTED = """#version 450
layout(local_size_x = WORKGROUP) in;
layout(binding = 0) uniform Query { vec4 view; uint class_mask, n; };
layout(binding = 1) readonly buffer Points { vec2 points[]; };
layout(binding = 2) writeonly buffer Survivors { uint survivors[]; };
layout(binding = 3) buffer Total { uint total; };
void main() {
    uint id = gl_GlobalInvocationID.x;
    if (id < min(n, points.length()) && clamp(points[id], view.xy, view.zw) == points[id])
        survivors[atomicAdd(total, 1u)] = id;
}
"""


def test_a_pasted_shader_is_right_until_one_axis_is_too_short(tilesweep, tmp_path):
    tilesweep("new", "compact", "mine", "-o", tmp_path, code=0)
    (tmp_path / "compact" / "mine" / "compact.comp").write_text(PASTED)
    (tmp_path / "sweep.lua").write_text(
        'return { { problem = "compact", methods = { "mine" }, axes = { n = { 1024, 1025 } } } }'
    )
    arguments = (tmp_path / "sweep.lua", "--kernels", tmp_path, "--limits", "max_groups=4")
    assert "2 cases: 1 ok, 1 unsupported" in tilesweep("verify", *arguments, code=0).stdout


@pytest.mark.parametrize("language", ["glsl", pytest.param("wgsl", marks=needs_naga)])
def test_a_new_problem_passes_the_check_that_it_suggests(tilesweep, tmp_path, language):
    made = tilesweep("new", "--problem", "sums", "--lang", language, cwd=tmp_path, code=0)
    check = shlex.split(re.search(r"tilesweep (verify .*)", made.stdout)[1])
    assert re.search(r"\d\d right, 0 wrong", tilesweep(*check, cwd=tmp_path, code=0).stdout)
    assert "already exists" in tilesweep("new", "--problem", "sums", cwd=tmp_path, code=2).stderr


PUSHED = """#version 450
#include "../lib/test.glsl"
layout(local_size_x = SIZE) in;
layout(push_constant) uniform Push { vec4 view; };
layout(binding = 0) readonly buffer A { vec2 xy[]; };
layout(binding = 1) writeonly buffer B { uint kept[]; };
layout(binding = 2) buffer C { uint count; };
void main() {
    uint id = gl_GlobalInvocationID.x;
    if (id < xy.length() && inside(xy[id], view))
        kept[atomicAdd(count, 1u)] = id;
}
"""
INSIDE = (
    "bool inside(vec2 p, vec4 v) { return p.x >= v.x && p.y >= v.y && p.x <= v.z && p.y <= v.w; }"
)


def test_a_shader_with_its_viewport_in_push_constants_runs_unmodified(tilesweep, tmp_path):
    write(tmp_path, {"src/my.comp": PUSHED, "lib/test.glsl": INSIDE})
    new = ("new", "compact", "mine", "--from", "src/my.comp")
    assert "src/my.comp:3" in tilesweep(*new, cwd=tmp_path, code=2).stderr
    made = tilesweep(*new, "-D", "SIZE=64", cwd=tmp_path, code=0)
    assert "group 0, binding 2 gets total (writable 'C', a guess)" in made.stdout
    assert (tmp_path / "kernels/compact/mine/src/my.comp").read_text() == PUSHED
    mine = ("compact", "-m", "mine", "--kernels", "kernels", "-a", "n=30000")
    tilesweep("run", *mine, *BRIEFLY, "-o", "out", cwd=tmp_path, simulate=True, code=0)
    assert tilesweep.rows(tmp_path / "out")[0]["sanitized"] == "yes"

    tilesweep("run", *mine, "--dump", "dump", cwd=tmp_path, code=0)
    assert "bakes query" in tilesweep("export", *mine, "-o", "plan", cwd=tmp_path, code=0).stderr
    pushed = json.loads((tmp_path / "plan/plan.json").read_text())["passes"][1]["push"]
    assert struct.pack("4I", *pushed) == (tmp_path / "dump/query.bin").read_bytes()[:16]
    library = tilesweep("export", *mine, "--as", "c", "-o", "c", cwd=tmp_path, code=2)
    assert "bakes query" in library.stderr


@pytest.mark.parametrize(
    ("problem", "fields", "code", "said"),
    [
        ("bin", 'bakes = { "grid" }', 0, "0.0 8.0 8 99"),
        ("frame", 'bakes = { "camera" }', 0, "changes with every frame"),
        ("bin", 'bakes = { "gird" }', 1, "did you mean 'grid'"),
        ("bin", 'bakes = { "grid" }, dynamic = true', 2, "cannot be dynamic"),
    ],
)
def test_a_plan_gets_the_words_that_it_bakes(tilesweep, tmp_path, problem, fields, code, said):
    plan = """function(job) local _, w = next(job.inputs)
              return nil, table.concat({ w[1], w[3], w[5], w[7] }, " ") end"""
    write(tmp_path, {f"{problem}/mine/method.lua": f"return {{ {fields}, plan = {plan} }}"})
    job = ("-m", "mine", "--kernels", tmp_path, "-a", "n=99", "-a", "tiles=8x8")
    done = tilesweep("run", problem, *job, "--dry-run", code=code)
    assert said in done.stdout + done.stderr


TWO_ENTRIES = """
@group(0) @binding(0) var<uniform> params: Params;
@group(1) @binding(0) var<storage> points: array<vec2f>;
@group(1) @binding(1) var<storage, read_write> total: atomic<u32>;
@group(1) @binding(2) var<storage, read_write> survivors: array<u32>;
@group(1) @binding(5) var<storage, read_write> flags: array<u32>;
struct Params { view: vec4f, mask: u32, n: u32 }
@compute @workgroup_size(64) fn flag(@builtin(global_invocation_id) id: vec3u) {
    if id.x < params.n {
        let point = points[id.x];
        flags[id.x] = u32(all(point >= params.view.xy) && all(point <= params.view.zw));
    }
}
@compute @workgroup_size(32) fn gather(@builtin(global_invocation_id) id: vec3u) {
    if id.x < params.n && flags[id.x] != 0u { survivors[atomicAdd(&total, 1u)] = id.x; }
}
"""


@needs_naga
@pytest.mark.parametrize("file", ["my.wgsl", "my.spv"])
def test_each_entry_point_becomes_a_pass(tilesweep, tmp_path, file):
    write(tmp_path, {"my.wgsl": TWO_ENTRIES})
    subprocess.run(["naga", "-g", "my.wgsl", "my.spv"], cwd=tmp_path, check=True)
    entries = ["--entry", "flag,gather"] * file.endswith(".spv")
    made = tilesweep("new", "compact", "mine", "--from", file, *entries, cwd=tmp_path, code=0)
    assert "gather: group 1, binding 5 gets flags" in made.stdout
    mine = ("compact", "-m", "mine", "--kernels", "kernels", "-a", "n=1001")
    tilesweep("run", *mine, "--dump", "dump", cwd=tmp_path, code=0)
