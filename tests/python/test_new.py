"""tilesweep new"""

import re
import shlex

import pytest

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
