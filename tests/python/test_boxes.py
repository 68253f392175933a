"""The splat problem's data and checker, and the rarer paths of the tuned methods for boxes."""

import json
import re
import shutil

import numpy as np

from harness import ROOT
from sweeps import BRIEF, axes
from test_problems import SPOILER, cells
from test_shipped_methods import assert_all_right, dumped, entry

# Each replaces one text of splat/depth-first's plan.
FAULTS = {
    "unsigned": ('key_type = "f32"', 'key_type = "u32"'),
    "coarse": ('key_type = "f32"', 'key_type = "f32", key_bits = 16'),
    "unsorted": ('{ order = "order" }', "{}"),
}
SWAP = """#version 450
layout(binding = 0) buffer Binned { uvec2 first_two; };
void main() { first_two = first_two.yx; }
"""


def test_lists_are_those_of_numpy(tilesweep, tmp_path):
    read = dumped(tilesweep, tmp_path, "splat", "depth-first", n=2000, tiles="19x11")
    grid, boxes = read("grid"), read("boxes", "<f4").reshape(-1, 4)
    first, last = cells(grid, boxes[:, :2]), cells(grid, boxes[:, 2:])
    order = np.argsort(read("depths", "<f4"), kind="stable")
    lists = [
        order[((first[order] <= cell[::-1]) & (last[order] >= cell[::-1])).all(1)]
        for cell in np.ndindex(11, 19)
    ]
    assert read("counts").tolist() == list(map(len, lists))
    assert np.array_equal(read("binned")[: read("counts").sum()], np.concatenate(lists))


def test_more_splats_are_finer(tilesweep):
    which = ("splat", "-m", "depth-first", *axes(n="1M,6M", tiles="120x68"))
    done = tilesweep("run", *which, "--dry-run", "--json", "--device", "typical", code=0)
    each = {
        row["job"]["n"]: row["job"]["capacity"] / row["job"]["n"] for row in json.loads(done.stdout)
    }
    assert 9 < each[1 << 20] < 11
    assert 1.8 < each[6 << 20] < 2.4


def test_a_wrong_order_is_found(tilesweep, tmp_path):
    for name, (old, new) in FAULTS.items():
        copy = shutil.copytree(ROOT / "kernels/splat/depth-first", tmp_path / "splat" / name)
        source = (copy / "method.lua").read_text()
        assert old in source
        (copy / "method.lua").write_text(source.replace(old, new))
    which = ("-m", ",".join(FAULTS), "--kernels", tmp_path, "-o", tmp_path / "out")
    values = axes(n=900, tiles="5x4", dataset="edges", max_entries="auto,700")
    tilesweep("run", "splat", *which, *values, *BRIEF, code=1)
    rows = tilesweep.rows(tmp_path / "out")
    assert [row["status"] for row in rows] == ["wrong"] * 2 * len(FAULTS)
    assert all("nearer than the one before" in row["detail"] for row in rows)


def test_equal_depths_must_keep_input_order(tilesweep, tmp_path):
    """All are in one tile, whose first two have the same NaN for a depth. The copy swaps them."""
    copy = shutil.copytree(ROOT / "kernels/splat/depth-first", tmp_path / "splat/swapped")
    (copy / "method.lua").rename(copy / "right.lua")
    (copy / "method.lua").write_text(
        SPOILER % '{ shader = "swap.comp", groups = 1, bind = { "binned" } }'
    )
    (copy / "swap.comp").write_text(SWAP)
    which = ("-m", "swapped", "--kernels", tmp_path, "-o", tmp_path / "out")
    tilesweep("run", "splat", *which, *axes(n=900, tiles=1, dataset="edges"), *BRIEF, code=1)
    (row,) = tilesweep.rows(tmp_path / "out")
    assert "equal depths did not keep input order" in row["detail"]


def test_long_grids_full_blocks_and_lists_without_room(tilesweep, tmp_path):
    plan = {"max_n": 3000, "max_tiles": 1200}
    long = {"n": 3000, "tiles": ["1200x1", "2x600", "40x30"], "dataset": "edges"}
    entries = [
        entry(
            "bin-boxes", ["anchored", "regions"], **plan, **long, box=30, max_entries=[2000, "1M"]
        ),
        entry("splat", ["entries", "depth-first"], **plan, **long, scale=9, max_entries=2000),
    ]
    assert_all_right(tilesweep, tmp_path, entries)


def test_splats_that_the_sort_carries_are_right_where_buckets_overflow(tilesweep, tmp_path):
    """The copies send few splats to the sample sort, and overfill its buckets."""
    shutil.copytree(ROOT / "kernels/splat/depth-first", tmp_path / "splat/carried")
    for name, old, new in (
        ("sort.lua", r"(local FEW_KEYS, MANY_KEYS =) 64 << 10", r"\1 0"),
        ("buckets/shapes.lua", r"(chosen.fill =) .*", r"\1 150"),
    ):
        text, found = re.subn(old, new, (ROOT / "kernels/common" / name).read_text())
        assert found == 1
        (tmp_path / "common" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "common" / name).write_text(text)
    which = ("splat", "-m", "carried", "--kernels", tmp_path, "--device", "sim:32")
    which += (*axes(n=6001, tiles="40x30", scale=0.3, dataset="edges"),)
    assert "pack" in tilesweep("run", *which, "--dry-run", code=0).stdout
    assert "1 ok" in tilesweep("run", *which, "-o", tmp_path / "out", code=0).stdout


def test_one_anchor_may_have_all_the_chunks(tilesweep, tmp_path):
    shape = {"expanders": 64, "expands": 4, "tiles": "16x8"}
    entries = [entry("bin-boxes", ["anchored"], n=40001, dataset="hotspot", box=0.1, **shape)]
    assert_all_right(tilesweep, tmp_path, entries)
