"""The density problem's checker, and each way in which its tuned method counts."""

import shutil

import numpy as np
import pytest

from harness import ROOT
from sweeps import axes
from test_shipped_methods import assert_all_right, dumped, entry, prove

TILE = "tile_of(points[feature])"
WEIGHT = "WEIGHT_OF(feature)"
# Each replaces one text of density/global's shader.
FAULTS = {
    "one-lost": ("feature < feature_count()", "feature < feature_count() && feature != 7u"),
    "one-moved": (TILE, f"({TILE} + uint(feature == 7u)) % tile_count()"),
    "unweighted": (WEIGHT, "1u"),
    "narrow": (WEIGHT, f"{WEIGHT} & 0xffffu"),
    "others": (WEIGHT, "WEIGHT_OF(feature_count() - 1u - feature)"),
}
# Rounds as a fused multiply-add does, and puts a NaN last.
FUSED = """uint other_tile(vec2 point) {
    precise dvec2 exact = dvec2(point) * dvec2(grid.inv_size) - dvec2(grid.origin * grid.inv_size);
    uvec2 cell = uvec2(clamp_by_bits(vec2(exact), vec2(grid_dims() - 1u)));
    return any(isnan(point)) ? tile_count() - 1u : cell.y * grid_dims().x + cell.x;
}

void main"""


def altered(folder, name, *replacements):
    copy = shutil.copytree(ROOT / "kernels/density/global", folder / "density" / name)
    source = (copy / "count.comp").read_text()
    for old, new in replacements:
        assert old in source
        source = source.replace(old, new)
    (copy / "count.comp").write_text(source)


@pytest.mark.parametrize("weights", ["none", "u32"])
def test_counts_are_those_of_numpy(tilesweep, tmp_path, weights):
    read = dumped(tilesweep, tmp_path, "density", "cpu", n=5000, tiles="9x5", weights=weights)
    origin, inv_size = read("grid", "<f4")[:4].reshape(2, 2)
    cells = ((read("points", "<f4").reshape(-1, 2) - origin) * inv_size).astype(int)
    expected = np.zeros(45, "<u4")
    np.add.at(expected, cells @ [1, 9], read("weights") if weights == "u32" else 1)
    assert np.array_equal(read("counts"), expected)


def test_one_wrong_point_is_found(tilesweep, tmp_path):
    for name, replacement in FAULTS.items():
        altered(tmp_path, name, replacement)
    which = ("-m", ",".join(FAULTS), "--kernels", tmp_path, "-o", tmp_path / "out")
    values = axes(n=3001, tiles="7x5", weights="none,u32")
    tilesweep("run", "density", *which, *values, "--max-time", 0, code=1)
    causes = {
        (row["method"], "u32" in row["config"]): row["detail"].partition("likely cause: ")[2]
        for row in tilesweep.rows(tmp_path / "out")
        if row["status"] == "wrong"
    }
    counted = {("one-lost", False), ("one-moved", False)}
    assert causes.keys() == {(name, True) for name in FAULTS} | counted
    assert "weights ignored" in causes["unweighted", True]
    assert "other points" in causes["others", True]


def test_another_rounding_is_right(tilesweep, tmp_path):
    altered(tmp_path, "fused", (TILE, "other_tile(points[feature])"), ("void main", FUSED))
    # Far from the origin, the two roundings differ for some points.
    points = 300 + np.random.default_rng(1).uniform(0, 1, (20000, 2))
    (tmp_path / "far").mkdir()
    points.astype("<f4").tofile(tmp_path / "far/points.f32")
    (tmp_path / "far/dataset.json").write_text('{"format": 1, "count": 20000}')
    for number, dataset in enumerate([tmp_path / "far", "edges"]):
        for weights in ("none", "u32"):
            job = {"n": 20000, "tiles": "97x89", "dataset": dataset, "weights": weights}
            fused, plain = (
                dumped(tilesweep, out, "density", name, "--kernels", tmp_path, **job)("counts")
                for name in ("fused", "cpu")
                for out in [tmp_path / f"{name}-{number}-{weights}"]
            )
            assert not np.array_equal(fused, plain)


def test_one_plan_takes_every_kind_of_grid(tilesweep, tmp_path):
    """Grids that fit the table, a few slices of it, and only its cache; in several rounds."""
    job = {"n": 20011, "max_tiles": 90000, "tiles": [16, "90x68", "300x300"], "groups": 5}
    datasets = ["edges", "clustered", "hotspot"]
    entries = [
        entry("density", ["adaptive"], **job, dataset=datasets, order="tiled"),
        entry("density", ["adaptive"], "webgpu", **job, dataset=datasets, weights="u32"),
    ]
    assert_all_right(tilesweep, tmp_path, entries)


def test_a_pixel_for_each_tile_at_4k_fits_a_browser(tilesweep, tmp_path):
    entries = [entry("density", ["adaptive"], "webgpu", n=10007, tiles="3840x2160")]
    right, declined = prove(tilesweep, tmp_path, entries)
    assert (len(right), declined) == (1, {})
