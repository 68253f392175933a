"""Real files, against the counts and bounds that other readers found in them."""

import csv
import subprocess
import sys

import h5py
import numpy as np
import pytest

from import_helpers import ROOT, SHARED, imported, load, refusal

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the real files are not here")
REFUSED = {
    "edge/countries_nogeo.fgb": "no usable geometry: dropped 179 empty or null",
    "edge/empty.fgb": "no features",
    "edge/topp_states.fgb": "Unsupported FlatGeobuf version",
}


def listed_files():
    """The features and bounds of each file in the table of sources."""
    if not SHARED.is_dir():
        return {}
    rows = [line.split("|") for line in (SHARED / "SOURCES.md").read_text("utf-8").splitlines()]
    return {r[1].strip(): (r[3], r[6]) for r in rows if len(r) > 6 and "/" in r[1]}


LISTED = listed_files()


@needs_shared
@pytest.mark.parametrize("name", LISTED or [None])  # an empty list is an error, not a skip
def test_count_and_bounds(name):
    if name in REFUSED:
        assert REFUSED[name] in refusal(SHARED / name)
        return
    features, bounds = LISTED[name]
    if name.endswith("-wkt.csv"):
        bounds = LISTED[name.replace("-wkt.csv", "-encoding_wkb.parquet")][1]
    data = imported(SHARED / name, antimeridian="flat")
    # Each of GeoParquet's test files has one empty and one null geometry.
    dropped = 2 if name.startswith("edge/data-") else 0
    assert (data.count, data.dropped) == (int(features) - dropped, dropped)
    assert data.bounds == pytest.approx([float(edge) for edge in bounds.split()], abs=6e-5)
    boxes = np.tile(data.points, 2) if data.boxes is None else data.boxes
    step = np.ptp(np.reshape(data.bounds, (2, 2)), axis=0).max() * 2.0**-23
    assert [*boxes[:, :2].min(0), *boxes[:, 2:].max(0)] == pytest.approx(data.bounds, abs=step)
    np.testing.assert_allclose(data.points, (boxes[:, :2] + boxes[:, 2:]) / 2, 0, step)


@needs_shared
@pytest.mark.parametrize(
    "name",
    [
        "parquet/natural-earth_countries.parquet",
        "parquet/natural-earth_countries_native.parquet",
        "shp/naturalearth_lowres.shp",
    ],
)
def test_encodings_of_the_same_countries_agree(name):
    expected = imported(
        SHARED / "parquet/natural-earth_countries_geo.parquet", attribute="continent"
    )
    data = imported(SHARED / name, attribute="continent")
    np.testing.assert_allclose(data.boxes, expected.boxes, atol=1e-4)
    assert data.attrs == expected.attrs
    assert data.attribute["bits"][:3] == ["africa", "asia", "europe"]
    assert data.crs == "EPSG:4326"
    fiji, russia, antarctica = data.boxes[[0, 18, 159], ::2].round().tolist()
    assert (fiji, russia, antarctica) == ([177, 180], [20, 190], [-180, 180])


@needs_shared
def test_the_committed_sample_has_the_geonames_cities():
    with (SHARED / "csv/geonames_cities15000.csv").open(encoding="utf-8") as file:
        expected = [(float(r["longitude"]), float(r["latitude"])) for r in csv.DictReader(file)]
    np.testing.assert_allclose(load(ROOT / "datasets/cities").points, expected, 0, 1e-5)


def run_recipe(name, source, output, *more):
    recipe = [sys.executable, ROOT / "datasets" / name, source, "-o", output, *more]
    subprocess.run(recipe, env={"PYTHONPATH": str(ROOT / "scripts")}, check=True)
    return load(output)


def test_cities_recipe(tmp_path):
    source = tmp_path / "cities.txt"
    source.write_text('1\t"A\tA\t#\t42.5\t1.5\tP\n2\tB\tB\t\t-10\t20\tP\n')
    data = run_recipe("cities.py", source, tmp_path / "out")
    assert data.points.tolist() == [[1.5, 42.5], [20, -10]]
    assert (data.name, data.licence) == ("cities", "CC-BY-4.0")


def test_coastlines_recipe(tmp_path):
    segments = np.zeros(360 * 180, np.int16)
    segments[[10, 100 * 360 + 200]] = 1
    with h5py.File(tmp_path / "coast.nc", "w") as file:
        file["N_points_in_file"] = [3]
        file["N_segments_in_a_bin"] = segments
        file["Id_of_first_point_in_a_segment"] = [0, 2]
        file["Relative_longitude_from_SW_corner_of_bin"] = np.int16([0, -1, 13107])
        file["Relative_latitude_from_SW_corner_of_bin"] = np.int16([0, -1, 0])
    data = run_recipe("coastlines.py", tmp_path / "coast.nc", tmp_path / "out")
    np.testing.assert_allclose(data.points, [[10, 89], [11, 90], [-159.8, -11]], atol=1e-4)
    rivers = run_recipe("coastlines.py", tmp_path / "coast.nc", tmp_path / "rivers", "--rivers")
    assert (data.name, rivers.name) == ("coastlines", "rivers")
