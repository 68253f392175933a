"""Drivers that the tests do not have: Mesa's AMD compiler, and lavapipe posing as others."""

import json
import re
from pathlib import Path

import pytest

from sweeps import BRIEF, TIMED, assert_whole, axes, parts, setting, with_fault

AMD_FAMILIES = ["vega10", "navi21", "gfx1100"]
COMPILED = "compiled, with 0 spilled registers; this device runs nothing"
# Shaders depend on the grid and on the largest count, and not on the data.
PLANNED = """
local entries = {}
for _, problem in ipairs({ %s }) do
  entries[#entries + 1] = { problem = problem, axes = { n = "1M" } }
end
entries[#entries + 1] = { problem = "bin", axes = { n = "1M", tiles = { 16, 65536 } } }
entries[#entries + 1] = { problem = "sort", methods = { "lists" }, axes = { n = { "4K", "100K" } } }
entries[#entries + 1] = { problem = "sort", methods = { "buckets" }, axes = { n = "4M" } }
return entries
"""


def amd(family):
    (manifest,) = Path("/usr/share/vulkan/icd.d").glob("radeon_icd*.json")
    variables = {"VK_ICD_FILENAMES": manifest, "VK_DRIVER_FILES": manifest}
    return {"env": {**variables, "RADV_FORCE_FAMILY": family}, "validate": False}


@pytest.mark.parametrize("family", AMD_FAMILIES)
def test_every_shipped_method_compiles_for_amd_without_a_spill(tilesweep, tmp_path, family):
    problems = json.loads(tilesweep("list", "--json", code=0).stdout)["problems"]
    sweep = tmp_path / "all.lua"
    sweep.write_text(PLANNED % ", ".join(f'"{problem["name"]}"' for problem in problems))
    done = tilesweep("run", sweep, *BRIEF, "-o", tmp_path / "out", **amd(family), code=0)
    assert "ERROR" not in done.stderr
    rows = [row for row in tilesweep.rows(tmp_path / "out") if row["method"] not in ("cpu", "cub")]
    compiled = [row for row in rows if row["detail"].startswith("compiled")]
    assert {row["config"]: row["detail"] for row in compiled if row["detail"] != COMPILED} == {}
    assert {(row["problem"], row["method"]) for row in compiled} == {
        (problem["name"], method["name"])
        for problem in problems
        for method in problem["methods"]
        if method["kind"] == "plan"
    }


def test_no_shipped_shader_has_the_subgroup_sums_that_nvidia_miscompiles():
    kernels = Path(__file__).parents[2] / "kernels"
    shaders = [*kernels.rglob("*.comp"), *kernels.rglob("*.glsl")]
    arithmetic = re.compile(r"subgroup\w*(Add|Mul|Min|Max|And|Or|(?<!Shuffle)Xor)\(")
    assert shaders
    assert [path.name for path in shaders if arithmetic.search(path.read_text())] == []


def test_profile_gives_registers_on_a_device_that_only_compiles(tilesweep, tmp_path):
    which = ("bin", "-m", "global", *axes(n=1000))
    done = tilesweep("profile", *which, "-o", tmp_path, **amd("navi21"), code=0)
    assert re.search(r"driver .*VGPRs [1-9].*Spilled VGPRs 0", done.stdout)
    assert tilesweep.rows(tmp_path)[0]["median_us"] == ""


def test_moltenvk_gets_its_timestamps_in_place_and_no_fast_math(tilesweep, tmp_path):
    tilesweep(*parts(tmp_path), **with_fault(tmp_path, "metal"), code=0)
    assert (tmp_path / "struck").exists()
    assert {row["status"] for row in tilesweep.rows(tmp_path)} <= TIMED


def test_a_buffer_past_the_allocation_limit_is_unsupported(tilesweep, tmp_path):
    arguments = parts(tmp_path, *axes(spare_bytes="0,120M"))
    tilesweep(*arguments, **with_fault(tmp_path, "small-buffers"), code=0)
    assert_whole(tmp_path, 8)
    for row in tilesweep.rows(tmp_path):
        assert (row["status"] == "unsupported") == (setting(row, "spare_bytes") != "0")


def test_the_memory_model_needs_its_device_scope(tilesweep, tmp_path):
    def offered(**settings):
        (device,) = json.loads(tilesweep("devices", "--json", **settings, code=0).stdout)
        return device["limits"]["features"]["memory_model"]

    assert offered()
    assert not offered(**with_fault(tmp_path, "narrow-model"))


def test_the_host_runs_its_loops_with_no_driver(tilesweep, tmp_path):
    nothing = {"VK_ICD_FILENAMES": tmp_path / "none", "VK_DRIVER_FILES": tmp_path / "none"}
    which = ("bin", "--device", "host", "-m", "cpu,global", *axes(n=1000))
    tilesweep("run", *which, *BRIEF, "-o", tmp_path, env=nothing, code=0)
    by_method = {row["method"]: row for row in tilesweep.rows(tmp_path)}
    assert by_method["cpu"]["status"] in TIMED
    assert by_method["global"]["detail"] == "this device runs no shaders"
