"""The problems' inputs and outputs against numpy, and their checkers against spoiled outputs."""

import json
import shutil

import numpy as np
import pytest

import sweeps
from harness import ROOT

N = 3001
CLASS_MASK = 0x0F
POISON = 0xDEADBEEF


class Dump:
    """The buffers of one right run. dump(name, dtype, columns) reads one."""

    def __init__(self, tilesweep, folder, problem, method, *more, **axes):
        self.folder = folder / "dump"
        words = sweeps.axes(**{"n": N, **axes})
        tilesweep("run", problem, "-m", method, *words, *more, "--dump", self.folder, code=0)

    def __call__(self, name, dtype=np.uint32, columns=None):
        values = np.fromfile(self.folder / f"{name}.bin", dtype)
        return values.reshape(-1, columns) if columns else values

    def survivors(self):
        return np.sort(self("survivors")[: self("total")[0]])

    def tile_of_each_slot(self):
        counts = self("counts")
        assert np.array_equal(self("starts"), np.cumsum(counts) - counts)
        return np.repeat(np.arange(len(counts)), counts)


@pytest.fixture
def dump(tilesweep, tmp_path):
    return lambda *words, **axes: Dump(tilesweep, tmp_path, *words, **axes)


def meets(viewport, low, high):
    return ((low <= viewport[2:]) & (high >= viewport[:2])).all(axis=1)


def cells(grid, points):
    origin, inv_size = grid[:4].view(np.float32).reshape(2, 2)
    return np.clip(np.floor((points - origin) * inv_size), 0, grid[4:6] - 1).astype(np.int64)


def test_records_hold_a_box_and_an_attribute(dump):
    run = dump("filter-records", "private", survival=0.3)
    boxes = run("records", np.float32, 8)
    keep = meets(run("query", np.float32)[:4], boxes[:, :2], boxes[:, 2:4])
    keep &= run("records", columns=8)[:, 4] & CLASS_MASK != 0
    assert np.array_equal(run.survivors(), np.flatnonzero(keep))
    assert keep.sum() == round(0.3 * N)


@pytest.mark.parametrize("vertices", [4, 257])
def test_the_polygon_is_not_convex_and_holds_the_wanted_share(dump, vertices):
    run = dump("filter-polygon", "exact", vertices=vertices, survival=0.4, dataset="clustered")
    start = run("polygon", np.float32, 2).astype(np.float64)
    end = np.roll(start, -1, axis=0)
    assert run("query")[5:7].tolist() == [N, vertices]
    assert run("query", np.float32)[:4].tolist() == [*start.min(axis=0), *start.max(axis=0)]
    (dx, dy), (next_dx, next_dy) = (end - start).T, np.roll(end - start, -1, axis=0).T
    assert set(np.sign(dx * next_dy - dy * next_dx)) == {-1, 1}

    # The outline does not cross itself, so the winding number gives the even-odd answer.
    points = run("points", np.complex64)[:, None]
    turns = np.angle((end @ [1, 1j] - points) / (start @ [1, 1j] - points)).sum(axis=1)
    inside = np.flatnonzero(np.abs(turns) > np.pi)
    assert np.array_equal(run.survivors(), inside)
    assert len(inside) == pytest.approx(0.4 * N, abs=2)


def test_survivors_past_the_room_continue_in_the_overflow(dump):
    run = dump("filter-paged", "private", capacity=0.1)
    assert (len(run("survivors")), len(run("overflow"))) == (N // 10, N - N // 10)
    boxes = run("boxes", np.float32, 4)
    keep = meets(run("query", np.float32)[:4], boxes[:, :2], boxes[:, 2:])
    keep &= run("attrs") & CLASS_MASK != 0
    listed = np.concatenate([run("survivors"), run("overflow")])[: run("total")[0]]
    assert np.array_equal(np.sort(listed), np.flatnonzero(keep))


def test_cull_groups_primitives_in_tiles_that_contain_them(dump):
    run = dump("cull", "balanced", tiles="7x5", layers=3, dataset="edges", survival=0.3)
    assert run("view")[:4].tolist() == [7, 5, N, 0]
    starts, counts = run("tile_ranges", columns=2).T
    assert np.array_equal(starts, np.cumsum(counts) - counts)
    assert counts.reshape(3, 35).sum(axis=1).tolist() == [1001, 1000, 1000]

    primitives = run("primitives", np.float32, 4)
    xy, bounds = primitives[:, :2], np.repeat(run("tile_bounds", np.float32, 4), counts, axis=0)
    assert not ((xy < bounds[:, :2]) | (xy > bounds[:, 2:])).any()
    assert np.isnan(xy).any()
    assert np.isinf(bounds[np.isnan(np.tile(xy, 2))]).all()
    assert np.array_equal(primitives[:, 2:] @ [1, 65536], np.arange(N))

    survivors = run("survivors", np.float32, 4)[: run("total")[0]]
    expected = primitives[meets(run("view", np.float32)[4:], xy, xy)]
    assert len(expected) > N // 5
    assert np.array_equal(survivors[np.argsort(survivors[:, 2])], expected)


def assert_boxes_are_in_their_tiles(run):
    grid, boxes = run("grid"), run("boxes", np.float32, 4)
    first, last = cells(grid, boxes[:, :2]), cells(grid, boxes[:, 2:])
    expected = sorted(
        (row * int(grid[4]) + column, box)
        for box in range(len(boxes))
        for row in range(first[box, 1], last[box, 1] + 1)
        for column in range(first[box, 0], last[box, 0] + 1)
    )
    tiles = run.tile_of_each_slot()
    assert sorted(zip(tiles, run("binned")[: len(tiles)], strict=True)) == expected


def test_generated_boxes_have_the_side_asked_for(dump):
    run = dump("bin-boxes", "global", tiles="9x4", box=1.5)
    boxes = run("boxes", np.float32, 4)
    assert np.allclose(boxes[:, 2:] - boxes[:, :2], [1.5 / 9, 1.5 / 4])
    assert_boxes_are_in_their_tiles(run)


def test_a_real_sets_own_boxes_are_binned(dump, tmp_path):
    folder = tmp_path / "parcels"
    folder.mkdir()
    random = np.random.default_rng(1)
    points, halves = random.uniform(-500, 500, (N, 2)), random.exponential(40, (N, 2))
    boxes = np.hstack([points - halves, points + halves]).astype(np.float32)
    points.astype(np.float32).tofile(folder / "points.f32")
    boxes.tofile(folder / "boxes.f32")
    description = {"format": 1, "name": "parcels", "count": N}
    (folder / "dataset.json").write_text(json.dumps(description))
    run = dump("bin-boxes", "global", "--data", folder, tiles="9x4")
    assert np.array_equal(run("boxes", np.float32, 4), boxes)
    assert_boxes_are_in_their_tiles(run)


@pytest.mark.parametrize("n", ["1M", "1024M"])
def test_too_many_entries_are_refused(tilesweep, tmp_path, n):
    """1M boxes on 4096 tiles each make 2^32 entries, which is 0 in 32 bits."""
    words = sweeps.axes(n=n, tiles=4096, box=128)
    tilesweep("run", "bin-boxes", "-m", "global", *words, "-o", tmp_path, code=0)
    [row] = tilesweep.rows(tmp_path)
    assert row["status"] == "unsupported"
    assert "limit of 1073741824 entries" in row["detail"]


def test_a_frame_bins_its_survivors_and_finds_their_centroids(dump):
    """With so many in one tile, the fixed-point sums carry into their high words."""
    run = dump("frame", "global", n=200_000, tiles=1, dataset="hotspot")
    camera, points = run("camera"), run("points", np.float32, 2)
    keep = meets(camera[64:68].view(np.float32), points, points) & (run("attrs") & CLASS_MASK != 0)
    assert run("total").tolist() == run("counts").tolist() == [keep.sum()]
    assert keep.sum() > 2**17
    assert np.array_equal(np.sort(run("binned")[: keep.sum()]), np.flatnonzero(keep))
    mean = points[keep].mean(axis=0, dtype=np.float64)
    assert run("centroids", np.float32) == pytest.approx(mean, abs=1e-6)


def test_a_chunk_lands_behind_the_resident_features(dump):
    run = dump("append", "copy", chunk=100)
    for name, words in (("boxes", 4), ("attrs", 1)):
        assert (run(name)[: N * words] == POISON).all()
        assert np.array_equal(run(name)[N * words :], run(f"host_{name}"))
        assert len(run(f"host_{name}")) == 100 * words


def test_a_transfers_rate_counts_only_the_bytes_that_cross(tilesweep, tmp_path):
    sweep = tmp_path / "sweep.lua"
    sweep.write_text("""return {
      { problem = "upload", axes = { n = 4096 } },
      { problem = "append", axes = { n = 4096, chunk = 256 } },
      { problem = "read-survivors", axes = { n = 4096, survival = 0.25 } },
    }""")
    tilesweep("run", sweep, "--max-time", 0, "-a", "cache=hot", "-o", tmp_path / "out", code=0)
    rows = tilesweep.rows(tmp_path / "out")
    assert {row["clock"] for row in rows} == {"host"}
    moved = {row["problem"]: int(row["stream_bytes"]) for row in rows}
    assert moved == {"upload": 20 * 4096, "append": 20 * 256, "read-survivors": 4 * 1024}


def fill(buffer, word, value, words=1):
    where = f'"{buffer}", offset = {4 * word}, size = {4 * words}'
    return f"{{ fill = {{ {where} }}, value = {value} }}"


def repeat(buffer, words=1):
    """Copies the first entry over the second."""
    first, second = f'"{buffer}", size = {4 * words}', f'"{buffer}", offset = {4 * words}'
    return f"{{ copy = {{ from = {{ {first} }}, to = {{ {second} }} }} }}"


SPOILER = """local method = use("right")
local plan = method.plan
method.plan = function(...)
  local right = plan(...)
  table.insert(right.passes, %s)
  return right
end
return method
"""

# For each problem: a right method, its axes, and last passes that spoil its output, each with words
# that the verdict must hold.
SPOILED = {
    "filter-records": ("private", {}, [(repeat("survivors"), "survivors[1]", "appears twice")]),
    "filter-polygon": (
        "exact",
        {},
        [
            (fill("total", 0, 5), "total is 5, expected 15", "survivors were lost"),
            (repeat("survivors"), "survivors[1]", "appears twice"),
        ],
    ),
    "filter-paged": (
        "private",
        {},
        [(fill("overflow", 7, POISON), "overflow[7]", "too small for the survivors")],
    ),
    "cull": (
        "global",
        {"tiles": 16},
        [
            (repeat("survivors", 4), "survivors[1]", "appears twice"),
            (fill("survivors", 4 * 9 + 1, 0.5), "survivors[9]", "only part of it copied"),
            (fill("survivors", 4 * 9 + 3, 1.0), "survivors[9]", "expected a copy of a primitive"),
            (fill("total", 0, N), f"total is {N}, expected 1501", "a tile handled twice"),
        ],
    ),
    "bin-boxes": (
        "global",
        {"tiles": "9x4", "box": 1.5},
        [
            (repeat("binned"), "binned[1]", "appears twice"),
            (fill("binned", 3, N), "binned[3]", "a missing tail guard"),
            (
                '{ copy = { from = { "binned", offset = 9000, size = 4 }, to = "binned" } }',
                "binned[0]",
                "does not touch the tile",
            ),
            (fill("counts", 35, 0), "binned has box", "last row or column is left out"),
            (fill("counts", 35, N), "counts[35]", "not reset"),
            (fill("starts", 2, 0), "starts[2] is 0", "ranges overlap"),
        ],
    ),
    "frame": (
        "global",
        {"tiles": "9x4", "dataset": "hotspot"},
        [
            (fill("total", 0, 0), "frame 0: total is 0", "survivors were lost"),
            (repeat("binned"), "binned[1]", "a second time"),
            (fill("centroids", 2 * 22, 0.5), "centroids[22]", "loses precision"),
            (fill("centroids", 2 * 35, 0.5), "centroids[35]", "an empty tile"),
        ],
    ),
    "upload": ("copy", {}, [(fill("attrs", N - 1, POISON), "word 3000 of attrs", "too short")]),
    "append": (
        "copy",
        {"chunk": 100},
        [
            (fill("boxes", 5, 0), "word 5 of boxes", "expected the resident"),
            (fill("boxes", 4 * N, 0), f"word {4 * N} of boxes", "wrong offset"),
        ],
    ),
    "read-count": ("copy", {}, [(fill("host_total", 0, 1), "host_total", "expected 0x000005dd")]),
    "read-survivors": ("copy", {}, [(repeat("host_survivors"), "word 1 of", "wrong offset")]),
}


@pytest.mark.parametrize("problem", SPOILED)
def test_a_spoiled_output_is_wrong(tilesweep, tmp_path, problem):
    right, axes, faults = SPOILED[problem]
    names = [f"spoiled{index}" for index in range(len(faults))]
    for name, (last_pass, *_) in zip(names, faults, strict=True):
        folder = tmp_path / "kernels" / problem / name
        shutil.copytree(ROOT / "kernels" / problem / right, folder)
        (folder / "method.lua").rename(folder / "right.lua")
        (folder / "method.lua").write_text(SPOILER % last_pass)
    words = [
        "--kernels",
        tmp_path / "kernels",
        "-m",
        ",".join(names),
        *sweeps.axes(**{"n": N, **axes}),
    ]
    tilesweep("run", problem, *words, "-o", tmp_path / "out", code=1)
    rows = {row["method"]: row for row in tilesweep.rows(tmp_path / "out")}
    for name, (_, element, cause) in zip(names, faults, strict=True):
        assert rows[name]["status"] == "wrong", rows[name]["detail"]
        assert element in rows[name]["detail"]
        assert cause in rows[name]["detail"]
