"""What verify covers, and that it never passes a method that it did not run."""

import re

import pytest

from sweeps import KERNELS, axes, write_method


@pytest.mark.parametrize(
    "plan",
    ["nil, 'not today'", "job.n == 0 and { passes = { { fill = 'total' } } } or nil, 'not today'"],
)
def test_a_named_method_that_ran_no_case_fails(tilesweep, tmp_path, plan):
    write_method(tmp_path, "compact/shy", f"return {{ plan = function(job) return {plan} end }}")
    which = ("--kernels", tmp_path, "-m", "shy", *axes(n="0,5"))
    (tmp_path / "it.lua").write_text("return { { problem = 'compact' } }")
    for what in (("compact", "--quick"), (tmp_path / "it.lua",)):
        done = tilesweep("verify", *what, *which, code=1)
        assert "compact/shy ran no case with features: not today" in done.stderr


def test_a_compiler_error_is_printed_once(tilesweep, tmp_path):
    plan = "{ passes = { { shader = 'typo.comp', groups = 1, defines = { N = job.n } } } }"
    source = f"return {{ plan = function(job) return {plan} end }}"
    write_method(tmp_path, "compact/typo", source, typo="#version 450\nvoid main() { oops; }\n")
    done = tilesweep("verify", "compact", "--kernels", tmp_path, "-m", "typo", "--quick", code=1)
    assert int(re.search(r"(\d+) wrong or failed", done.stdout)[1]) > 10
    assert done.stderr.count("'oops'") == done.stderr.count("to reproduce") == 1


@pytest.mark.parametrize(
    ("fault", "where"),
    [
        ("count-not-clamped", " n=2 .* max_n=1 "),
        ("counts-what-fits", " max_entries=1 "),
    ],
)
def test_the_edge_cases_reach_a_dynamic_methods_limits(tilesweep, fault, where):
    which = ("bin-boxes", "--kernels", KERNELS, "-m", "broken", "--quick")
    done = tilesweep("verify", *which, *axes(fault=fault, n=2, tiles=1), code=1)
    assert re.search(where, done.stderr)


def test_a_folded_dispatch_is_named_when_its_shader_counts_along_x_alone(tilesweep, tmp_path):
    source = """return { plan = function() return { passes = {
      { fill = "total" },
      { name = "flat", shader = "flat.comp", groups = { 4, 2 },
        bind = { "query", "points", "survivors", "total" } },
    } } end }"""
    shader = """#version 450
    #include "compact.glsl"
    void main() { keep_if_inside(gl_GlobalInvocationID.x); }"""
    write_method(tmp_path, "compact/flat", source, flat=shader)
    which = ("compact", "--kernels", tmp_path, "--kernels", KERNELS, "-m", "flat", *axes(n=512))
    done = tilesweep("run", *which, "--limits", "max_groups=4", "--dump", tmp_path, code=1)
    assert "with pass 'flat' folded to 4x2 groups" in done.stderr


def test_a_method_in_the_wrong_folder_is_reported(tilesweep, tmp_path):
    for name in ("compact/mine", "bim/mine", "sort"):
        write_method(tmp_path, name, "return { plan = print }")
    notes = tilesweep("list", "--kernels", tmp_path, code=0).stderr.splitlines()
    assert len(notes) == 2
    assert f"{tmp_path}/bim is left out: unknown problem 'bim'; did you mean 'bin'?" in notes[0]
    assert f"{tmp_path}/sort/method.lua is left out" in notes[1]
