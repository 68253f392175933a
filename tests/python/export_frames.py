"""Frames for each problem that an export is driven through, and NumPy's check of their outputs.

Coordinates are odd multiples of a quarter and tiles are whole, so no rounding is in doubt.
"""

from dataclasses import dataclass

import numpy as np

MAX_N, MAX_TILES, SIDE = 6000, 300, 60
SHAPES = [(MAX_N, (20, 15)), (1237, (3, 5)), (0, (1, 1)), (4099, (12, 20))]
AXES = {
    "filter-polygon": ["vertices=3"],
    "bin-boxes": ["max_entries=100000"],
    "splat": ["max_entries=100000"],
    "density": ["weights=u32"],
}


@dataclass
class Frame:
    block: dict  # more fields than any one block has
    inputs: dict
    check: object  # takes a function from an output's name to its words


def words(array):
    return np.ascontiguousarray(array).view("u4")


def cells(block, points):
    cell = np.floor((points - block["origin"]) * block["inv_size"])
    return np.clip(cell, 0, np.array(block["dims"]) - 1).astype(int)


def tiles_of(block, points):
    column, row = cells(block, points).T
    return row * block["dims"][0] + column


def meets(block, least, most):
    view = np.array(block["viewport"])
    return ((least <= view[2:]) & (most >= view[:2])).all(1)


def binned_as(block, tiles, indices):
    def check(read):
        counts = np.bincount(tiles, minlength=np.prod(block["dims"]))
        assert (read("counts")[: len(counts)] == counts).all()
        assert (read("starts")[: len(counts)] == np.cumsum(counts) - counts).all()
        binned = read("binned")[: len(tiles)]
        in_order = binned[np.lexsort((binned, np.sort(tiles)))]
        assert (in_order == indices[np.lexsort((indices, tiles))]).all()

    return check


def listed_as(keep, *outputs):
    def check(read):
        assert read("total")[0] == keep.sum()
        survivors = np.concatenate([read(name) for name in outputs or ["survivors"]])
        assert (np.sort(survivors[: keep.sum()]) == np.flatnonzero(keep)).all()

    return check


def bin_points(block, points, **_):
    return {"points": points}, binned_as(block, tiles_of(block, points), np.arange(len(points)))


def entries_of(block, boxes):
    """Tiles, and the boxes in them."""
    corners = zip(cells(block, boxes[:, :2]), cells(block, boxes[:, 2:]), strict=True)
    entries = [
        (row * block["dims"][0] + column, index)
        for index, (least, most) in enumerate(corners)
        for row in range(least[1], most[1] + 1)
        for column in range(least[0], most[0] + 1)
    ]
    return np.array(entries, int).reshape(-1, 2).T


def bin_boxes(block, boxes, **_):
    return {"boxes": boxes}, binned_as(block, *entries_of(block, boxes))


def splat(block, boxes, attrs, **_):
    depths = (attrs % 100).astype("f4") - 50
    tiles, indices = entries_of(block, boxes)

    def check(read):
        binned_as(block, tiles, indices)(read)
        near_first = indices[np.lexsort((indices, depths[indices], tiles))]
        assert (read("binned")[: len(tiles)] == near_first).all()

    return {"boxes": boxes, "depths": depths}, check


def density(block, points, attrs, **_):
    sums = np.zeros(np.prod(block["dims"]), "u4")
    np.add.at(sums, tiles_of(block, points), attrs)

    def check(read):
        assert (read("counts")[: len(sums)] == sums).all()

    return {"points": points, "weights": attrs}, check


def passing(block, boxes, attrs):
    return meets(block, boxes[:, :2], boxes[:, 2:]) & (attrs & block["class_mask"] != 0)


def filter_boxes(block, boxes, attrs, **_):
    return {"boxes": boxes, "attrs": attrs}, listed_as(passing(block, boxes, attrs))


def filter_paged(block, boxes, attrs, **_):
    check = listed_as(passing(block, boxes, attrs), "survivors", "overflow")
    return {"boxes": boxes, "attrs": attrs}, check


def filter_records(block, boxes, attrs, **_):
    records = np.column_stack([words(boxes), attrs, ~attrs, ~attrs, ~attrs])
    return {"records": records}, listed_as(passing(block, boxes, attrs))


def compact(block, points, **_):
    return {"points": points}, listed_as(meets(block, points, points))


def filter_polygon(block, points, **_):
    left, bottom, right, top = block["viewport"]
    polygon = np.array([[left, bottom], [right, bottom], [left, top]], "f4")
    assert right - left == top - bottom
    inside = meets(block, points, points) & (points.sum(1) < right + bottom)
    return {"points": points, "polygon": polygon}, listed_as(inside)


def cull(block, points, **_):
    tiles = tiles_of(block, points)
    index = np.arange(len(points))
    primitives = np.column_stack([points[np.argsort(tiles)], index, 0 * index]).astype("f4")
    counts = np.bincount(tiles, minlength=np.prod(block["dims"]))
    ranges = np.column_stack([np.cumsum(counts) - counts, counts]).astype("u4")
    parts = [primitives[start : start + count, :2] for start, count in ranges]
    bounds = [[*part.min(0), *part.max(0)] if len(part) else [0] * 4 for part in parts]
    kept = primitives[meets(block, primitives[:, :2], primitives[:, :2])]

    def check(read):
        assert read("total")[0] == len(kept)
        survivors = read("survivors").view("f4").reshape(-1, 4)[: len(kept)]
        assert (survivors[np.argsort(survivors[:, 2])] == kept).all()

    inputs = {"tile_bounds": np.array(bounds, "f4"), "tile_ranges": ranges}
    return inputs | {"primitives": primitives}, check


def sort(attrs, **_):
    keys, values = attrs & 0xF00F00FF, ~attrs
    order = np.argsort(keys, kind="stable")

    def check(read):
        assert (read("sorted_keys")[: len(keys)] == keys[order]).all()
        assert (read("sorted_values")[: len(keys)] == values[order]).all()

    return {"keys": keys, "values": values}, check


def whole_frame(block, points, attrs, **_):
    kept = np.flatnonzero(passing(block, np.hstack([points, points]), attrs))

    def check(read):
        assert read("total")[0] == len(kept)
        binned_as(block, tiles_of(block, points[kept]), kept)(read)

    return {"points": points, "attrs": attrs}, check


# Each problem's method, and what makes its frames. CPU drivers take long to compile tuned methods,
# so most are plain ones.
PROBLEMS = {
    "bin": ("global", bin_points),
    "bin-boxes": ("global", bin_boxes),
    "compact": ("global", compact),
    "cull": ("global", cull),
    "density": ("private", density),
    "filter": ("mask", filter_boxes),
    "filter-paged": ("private", filter_paged),
    "filter-polygon": ("exact", filter_polygon),
    "filter-records": ("private", filter_records),
    "frame": ("global", whole_frame),
    "sort": ("plain", sort),
    "splat": ("entries", splat),
}


def choice(problem):
    """The arguments of `export` that its frames fit."""
    has_grid = problem in ("bin", "bin-boxes", "cull", "density", "frame", "splat")
    axes = [f"max_n={MAX_N}", *[f"max_tiles={MAX_TILES}"] * has_grid, *AXES.get(problem, ())]
    return [problem, "-m", PROBLEMS[problem][0], *(f"--axis={axis}" for axis in axes)]


def frames_of(problem, shapes=SHAPES):
    rng, frames = np.random.default_rng(1), []
    for number, (n, dims) in enumerate(shapes):
        block = {
            "origin": [-1.0, 0.0],
            "inv_size": [dims[0] / SIDE, dims[1] / SIDE],
            "viewport": [3 + number, 5, 50, 52 - number],
            "class_mask": 3 << number,
            "dims": list(dims),
            "n": n,
        }
        points = (rng.integers(0, SIDE - 1, (n, 2)) + 0.25).astype("f4")
        boxes = np.hstack([points, points + rng.integers(0, 5, (n, 2))]).astype("f4")
        attrs = rng.integers(0, 1 << 32, n, dtype="u4")
        made = PROBLEMS[problem][1](block=block, points=points, boxes=boxes, attrs=attrs)
        frames.append(Frame(block, *made))
    return frames
