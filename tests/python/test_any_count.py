"""Plans for a largest count and grid, and what the harness gives them."""

import json

import numpy as np

from sweeps import BRIEF, KERNELS, axes, write_method

BOXES = ("bin-boxes", "--kernels", KERNELS, "-m", "broken", *axes(fault="none", box=1.5))
POISON = 0xDEADBEEF


def planned(tilesweep, *words):
    return json.loads(tilesweep("run", *words, "--dry-run", "--json", code=0).stdout)


def test_one_bundle_is_right_for_every_count_grid_and_room(tilesweep, tmp_path):
    values = axes(n="0,1,99,100,150", max_n=100, tiles="1,5x4,3x7", max_tiles=21)
    values += axes(max_entries="1,250,2000")
    (tmp_path / "it.lua").write_text("return { { problem = 'bin-boxes' } }")
    done = tilesweep("verify", tmp_path / "it.lua", *BOXES[1:], *values, sanitized=True, code=0)
    assert "45 cases: 45 ok" in done.stdout
    entries = planned(tilesweep, *BOXES, *values)
    assert len({json.dumps(entry["plan"]) for entry in entries if "=250" in entry["config"]}) == 1


def test_input_past_the_count_is_poison_and_a_larger_count_is_in_the_block(tilesweep, tmp_path):
    for n in (60, 150):
        tilesweep("run", "bin", "-m", "cpu", *axes(n=n, max_n=100), "--dump", tmp_path, code=0)
        points = np.fromfile(tmp_path / "points.bin", "<u4")
        assert np.array_equal(points == POISON, np.arange(200) >= 2 * n)
        assert np.fromfile(tmp_path / "grid.bin", "<u4")[6] == n
        assert np.fromfile(tmp_path / "counts.bin", "<u4").sum() == min(n, 100)


def test_a_dynamic_plan_sees_the_maxima_and_room_in_proportion(tilesweep):
    exact, larger = planned(tilesweep, *BOXES, *axes(n=100, max_n="100,400", tiles=20))
    assert "max_" not in exact["config"]
    assert " max_n=400 " in larger["config"]
    assert larger["job"] == {**exact["job"], "n": 400, "capacity": 4 * exact["job"]["capacity"]}
    assert exact["job"].keys() == {"n", "tiles", "box", "capacity"}


def test_defaults_stay_within_the_maxima(tilesweep):
    [entry] = planned(tilesweep, *BOXES, *axes(max_n=50, max_tiles=12))
    assert " n=50 tiles=4x3 " in entry["config"]


def test_other_methods_decline_a_maximum_that_is_not_the_real_value(tilesweep):
    which = ("bin", "--kernels", KERNELS, "-m", "broken", *axes(n=100, tiles=20))
    entries = planned(tilesweep, *which, *axes(max_n="99,100,101", max_tiles="19,20,21"))
    assert [entry["status"] for entry in entries] == [
        *["unsupported"] * 4,
        "ok",
        *["unsupported"] * 4,
    ]


def test_the_count_leaves_the_hash_of_sorts_data_as_it_was_published(tilesweep, tmp_path):
    which = ("sort", "--kernels", KERNELS, "-m", "broken", *axes(n=300))
    tilesweep("run", *which, *BRIEF, "-o", tmp_path, code=0)
    assert [row["data_hash"] for row in tilesweep.rows(tmp_path)] == ["3e02b468d137044a"]


def test_a_filter_that_bakes_in_its_count_is_wrong_though_it_keeps_no_poison(tilesweep, tmp_path):
    source = """return { dynamic = true, plan = function(job) return { passes = {
      { fill = "total" },
      { shader = "all.comp", groups = job.n // 64,
        bind = { "query", "points", "survivors", "total" } },
    } } end }"""
    shader = """#version 450
    #include "compact.glsl"
    void main() { keep_if_inside(gl_GlobalInvocationID.x); }"""
    write_method(tmp_path, "compact/baked", source, all=shader)
    which = ("compact", "--kernels", tmp_path, "--kernels", KERNELS, "-m", "baked")
    values = axes(n="0,100,1000,1024", max_n=1024)
    tilesweep("run", *which, *values, *BRIEF, "-o", tmp_path / "out", code=1)
    assert ["baked in" in row["detail"] for row in tilesweep.rows(tmp_path / "out")] == [True] * 4


def test_a_profile_gives_no_traffic_below_the_largest_count(tilesweep, tmp_path):
    def traffic(n):
        which = ("compact", "-m", "global", "-a", f"n={n}", "-a", "max_n=4000", "-a", "cache=hot")
        done = tilesweep("profile", *which, "--max-time", 0, "-o", tmp_path / str(n), code=0)
        return "traffic" in done.stdout, all(
            row["bytes"] for row in tilesweep.rows(tmp_path / str(n), "passes")
        )

    assert (traffic(4000), traffic(500)) == ((True, True), (False, False))
