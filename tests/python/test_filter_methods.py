"""The selections against numpy, with the input cut into chunks or the output into pages."""

import json
import math
import shutil

import numpy as np
import pytest

import sweeps
from harness import ROOT

N = 40009
ONE_OUTPUT = "max_binding_bytes=160K"  # holds N indices, but not N boxes or points
QUERY = np.dtype([("viewport", "<f4", 4), ("class_mask", "<u4"), ("n", "<u4"), ("rest", "<u4", 2)])
RECORD = np.dtype([("box", "<f4", 4), ("attr", "<u4"), ("rest", "<u4", 3)])


@pytest.fixture
def dump(tilesweep, tmp_path):
    """Runs one configuration, and returns a function that reads its buffers."""

    def run(problem, method, limits, *options, **axes):
        arguments = (
            "run",
            problem,
            "-m",
            method,
            "--limits",
            limits,
            *sweeps.axes(**{"n": N, **axes}),
        )
        tilesweep(*arguments, *options, "--dump", tmp_path, code=0)
        return lambda name, dtype="<u4": np.fromfile(tmp_path / f"{name}.bin", dtype)

    return run


@pytest.fixture
def planned(tilesweep):
    """The rows of a dry run, by method."""

    def plan(problem, methods, limits, **axes):
        arguments = ("run", problem, "-m", methods, "--limits", limits, *sweeps.axes(**axes))
        done = tilesweep(*arguments, "--dry-run", "--json", code=0, validate=False)
        return {row["method"]: row for row in json.loads(done.stdout)}

    return plan


def passing(read, boxes, attrs=0xFFFFFFFF):
    query = read("query", QUERY)[0]
    low, high = query["viewport"][:2], query["viewport"][2:]
    meets = (boxes[:, :2] <= high).all(axis=1) & (boxes[:, 2:] >= low).all(axis=1)
    return np.flatnonzero(meets & (attrs & query["class_mask"] != 0))


def passing_boxes(read):
    return passing(read, read("boxes", "<f4").reshape(-1, 4), read("attrs"))


def assert_lists(slots, total, expected, ordered):
    assert N // 4 < len(expected) < N  # or the case proves little
    assert total.tolist() == [len(expected)]
    listed = slots[: len(expected)]
    np.testing.assert_array_equal(listed if ordered else np.sort(listed), expected)


@pytest.mark.parametrize(
    ("method", "limits"),
    [("mask", "native"), ("lookback", "native"), ("private", "vulkan-min"), ("two-pass", "native")],
)
def test_boxes_past_one_binding(dump, method, limits):
    read = dump("filter", method, f"{limits},{ONE_OUTPUT}")
    ordered = method in ("mask", "lookback")
    assert_lists(read("survivors"), read("total"), passing_boxes(read), ordered)


def test_points_past_one_binding(dump):
    read = dump("compact", "scan", ONE_OUTPUT)
    expected = passing(read, np.tile(read("points", "<f4").reshape(-1, 2), 2))
    assert_lists(read("survivors"), read("total"), expected, ordered=True)


def test_records_past_one_binding(dump):
    read = dump("filter-records", "mask", f"webgpu,{ONE_OUTPUT}", offsets="pass")
    records = read("records", RECORD)
    expected = passing(read, records["box"], records["attr"])
    assert_lists(read("survivors"), read("total"), expected, ordered=True)


@pytest.mark.parametrize("method", ["private", "mask"])
def test_survivors_continue_in_the_overflow(dump, method):
    read = dump("filter-paged", method, f"{ONE_OUTPUT},max_groups=4", capacity=0.1)
    assert len(read("survivors")) == N // 10
    slots = np.concatenate([read("survivors"), read("overflow")])
    assert_lists(slots, read("total"), passing_boxes(read), method == "mask")


@pytest.mark.parametrize(
    ("method", "tunables"),
    [
        ("two-stage", {}),
        ("cells", {}),
        ("cells", {"side": 256, "slabs": 8}),  # most slabs have no room
    ],
)
def test_the_points_in_the_polygon(dump, method, tunables):
    limits = f"vulkan-min,{ONE_OUTPUT},max_groups=32"
    read = dump("filter-polygon", method, limits, vertices=17, **tunables)
    points, corners = (read(name, "<c8").astype(complex) for name in ("points", "polygon"))
    # The angles that the edges subtend add up to a whole turn around a point inside.
    angles = np.angle((np.roll(corners, -1) - points[:, None]) / (corners - points[:, None]))
    inside = np.abs(angles.sum(axis=1)) > np.pi
    on_an_edge = (np.abs(angles) > np.pi - 1e-4).any(axis=1)
    listed = np.bincount(read("survivors")[: read("total")[0]], minlength=N)
    assert on_an_edge.sum() < 20
    assert inside.sum() > N // 4
    np.testing.assert_array_equal(listed[~on_an_edge], inside[~on_an_edge])


@pytest.mark.parametrize("method", ["private", "mask", "lookback", "two-pass"])
def test_a_frame_that_ends_before_the_last_chunk(dump, method):
    read = dump("filter", method, "max_binding_bytes=320K,max_groups=4", max_n=2 * N)
    expected = passing(read, read("boxes", "<f4").reshape(-1, 4)[:N], read("attrs")[:N])
    assert_lists(read("survivors"), read("total"), expected, method in ("mask", "lookback"))


OWN_PREDICATE = """
layout(binding = 0) uniform Mine { vec4 view; uint class_mask, n; };
layout(binding = 1) readonly buffer Points { vec2 points[]; };
#define Feature vec2
uint feature_count() { return n; }
Feature load(uint at) { return points[at]; }
bool keeps(Feature point) { return clamp(point, view.xy, view.zw) == point; }
"""
OWN_METHOD = """
local selection = use("select/%s")
local features =
  { define = "FEATURES_OWN", block = "query", arrays = { { "points", 8 } }, items = 4 }
return { summary = "Mine", dynamic = true, tunables = selection.tunables(features),
  defaults = selection.defaults(features), plan = selection.plan(features) }
"""


@pytest.mark.parametrize("selection", ["private", "mask"])
def test_a_predicate_of_ones_own(dump, tmp_path, selection):
    folder = tmp_path / "kernels" / "compact" / "mine"
    folder.mkdir(parents=True)
    (folder / "predicate.glsl").write_text(OWN_PREDICATE)
    (folder / "method.lua").write_text(OWN_METHOD % selection)
    read = dump("compact", "mine", "native", "--kernels", tmp_path / "kernels")
    expected = passing(read, np.tile(read("points", "<f4").reshape(-1, 2), 2))
    assert_lists(read("survivors"), read("total"), expected, selection == "mask")


def test_the_input_is_cut_only_where_it_must_be(planned):
    def marks(limits):
        passes = planned("filter", "mask", limits, n=N)["mask"]["plan"]["passes"]
        return [step["name"] for step in passes].count("mark")

    assert marks("native") == 1
    assert marks(ONE_OUTPUT) == 4


def test_a_large_plan_starts_no_more_workgroups(planned):
    def groups(n):
        row = planned("compact", "private", "native", n=n, workgroup=32, items=1)["private"]
        return math.prod(row["plan"]["passes"][-1]["groups"])

    assert groups("128K") < groups("256K") == groups("4M")


def test_an_output_past_one_binding_is_declined(planned):
    methods = "global,subgroup,private,scan,mask,lookback,two-pass"
    rows = planned("filter", methods, "max_binding_bytes=128K", n=N)
    assert set(rows) == set(methods.split(","))
    for row in rows.values():
        assert row["status"] == "unsupported"
        assert f"the output needs {4 * N} bytes" in row["detail"]


def test_a_polygon_past_the_limit_on_loops_is_declined(planned):
    methods = "exact,two-stage,cells"
    rows = planned("filter-polygon", methods, "max_iterations=8K", n=N, vertices=4096)
    assert [row["status"] for row in rows.values()] == ["unsupported"] * 3
    assert all("limit on loops" in row["detail"] for row in rows.values())


def test_tuned_filters_take_under_a_byte_of_scratch_a_feature(planned):
    n = 12 << 20
    rows = planned("filter", "private,mask", "webgpu", n=n)
    assert [row["status"] for row in rows.values()] == ["ok"] * 2
    assert rows["private"]["scratch_bytes"] == 0
    assert n // 8 <= rows["mask"]["scratch_bytes"] < n // 7


# Wraps filter-polygon/cells so that it sees another polygon than the problem's.
OTHER_POLYGON = """
local method = use("shipped")
local plan = method.plan
method.dynamic = false
function method.plan(job, tune, device)
  local made = plan(job, tune, device)
  made.constants = { other_query = { %s, 0, job.n, job.vertices }, corners = { %s } }
  made.scratch.other_polygon = 8 * job.vertices
  for _, pass in ipairs(made.passes) do
    pass.bind[1] = "other_query"
  end
  made.passes[1].bind[2] = "other_polygon"
  local copy = { from = { "corners", size = 8 * job.vertices }, to = "other_polygon" }
  table.insert(made.passes, 1, { copy = copy })
  return made
end
return method
"""
TEETH = np.repeat(np.arange(65) / 64, 2)
POLYGONS = {
    "a comb along the cells' sides": np.c_[TEETH[1:-1], np.tile([1, 1, 0.25, 0.25], 32)],
    "a tangle": np.random.default_rng(1).random((101, 2)),
    "slivers": np.c_[np.tile([0.1, 0.9], 40), 0.5 + np.linspace(0, 0.6, 80) ** 4],
}


def even_odd(points, corners):
    (x, y), (x0, y0), (x1, y1) = points.T[:, :, None], corners.T, np.roll(corners, 1, axis=0).T
    left = (x - x0) * (y1 - y0) * np.sign(y1 - y0) < (y - y0) * (x1 - x0) * np.sign(y1 - y0)
    return (((y0 > y) != (y1 > y)) & left).sum(axis=1) % 2 == 1


@pytest.mark.parametrize("shape", POLYGONS)
def test_cells_of_an_awkward_polygon(tilesweep, tmp_path, shape):
    corners = POLYGONS[shape].astype("<f4").astype(float)
    folder = tmp_path / "filter-polygon" / "other"
    shutil.copytree(ROOT / "kernels" / "filter-polygon" / "cells", folder)
    (folder / "method.lua").rename(folder / "shipped.lua")
    lists = (np.r_[corners.min(axis=0), corners.max(axis=0)], corners.ravel())
    (folder / "method.lua").write_text(
        OTHER_POLYGON % tuple(", ".join(map(repr, floats.tolist())) for floats in lists)
    )
    axes = sweeps.axes(n=N, vertices=len(corners), side=256, slabs=2)
    arguments = ("filter-polygon", "-m", "other", "--kernels", tmp_path, "--dump", tmp_path / "out")
    tilesweep("run", *arguments, *axes, code=1)  # it is wrong, for the problem's polygon
    points, listed, total = (
        np.fromfile(tmp_path / "out" / f"{name}.bin", "<u4")
        for name in ("points", "survivors", "total")
    )
    points = points.view("<f4").reshape(-1, 2).astype(float)
    answers = np.array([even_odd(points + step, corners) for step in (0, [1e-6, 0], [-1e-6, 0])])
    sure = (answers == answers[0]).all(axis=0)
    assert (~sure).sum() < 20
    assert answers[0].sum() > N // 50
    found = np.bincount(listed[: total[0]], minlength=N)
    np.testing.assert_array_equal(found[sure], answers[0][sure])
