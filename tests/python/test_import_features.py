"""What happens to features after they are read: origin, boxes, attributes, sampling, projection."""

import numpy as np
import pyproj
import pytest

from import_helpers import imported, refusal, write
from tilesweep.importer.model import BATCH_FEATURES

MERCATOR_EDGE = 20037508.342789244


def wkt_file(folder, *shapes):
    return write(folder / "a.csv", "wkt\n" + "".join(f'"{shape}"\n' for shape in shapes))


def attribute_file(folder, values):
    return write(folder / "a.csv", "x,y,v\n" + "".join(f"1,2,{value}\n" for value in values))


def array_file(folder, array):
    np.save(folder / "a.npy", array)
    return folder / "a.npy"


def test_millimetres_survive_far_from_zero(tmp_path):
    points = np.array([[20000000.001, 5000000.002], [20000000.004, 5000000.001]])
    data = imported(array_file(tmp_path, points))
    np.testing.assert_allclose(data.points, points, 0, 1e-8)
    assert data.bounds == [20000000.001, 5000000.001, 20000000.004, 5000000.002]


def test_an_extent_of_zero(tmp_path):
    data = imported(array_file(tmp_path, [[3, 4]] * 2))
    assert (data.bounds, data.points.tolist()) == ([3, 4, 3, 4], [[3, 4]] * 2)


@pytest.mark.parametrize("no_data", [-3.4028235e38, 9.96921e36, 1e30, -1.7e308])
@pytest.mark.parametrize(
    "options", [{}, {"mercator": True}, {"mercator": True, "crs": "EPSG:4269"}]
)
def test_no_data_values_are_dropped(tmp_path, no_data, options):
    points = np.random.default_rng(1).uniform((-75, 40), (-74, 41), (5000, 2))
    data = imported(array_file(tmp_path, [[no_data] * 2, [-74, no_data], *points]), **options)
    assert data.dropped_reasons == {"no-data value": 2}
    assert len(np.unique(data.points, axis=0)) == 5000


def test_no_data_in_boxes_and_shapes(tmp_path):
    boxes = array_file(tmp_path, [[1, 2, -3.4e38, 4], [1, 2, 3, 4]])
    for path in (boxes, wkt_file(tmp_path, "LINESTRING (1 2, -3.4e38 4)", "LINESTRING (1 2, 3 4)")):
        data = imported(path)
        assert (data.bounds, data.dropped_reasons) == ([1, 2, 3, 4], {"no-data value": 1})


@pytest.mark.parametrize(("count", "strays"), [(12, 1), (5000, 1), (5000, 3000)])
def test_strays_set_neither_origin_nor_grid(tmp_path, count, strays):
    city = np.random.default_rng(1).uniform((580e3, 4500e3), (590e3, 4510e3), (count, 2))
    data = imported(array_file(tmp_path, [*np.zeros((strays, 2)), *city]))
    np.testing.assert_allclose(data.points[strays:], city, 0, 0.001)
    assert (data.count, data.strays, data.bounds[:2]) == (count + strays, strays, [0, 0])
    assert data.bulk == [*city.min(axis=0), *city.max(axis=0)]
    assert f"strays far from all other features: {strays:,}" in data.notes[0]


def test_a_tail_or_a_second_city_is_no_stray(tmp_path):
    cloud = np.random.default_rng(1).normal(size=(5000, 2))
    for points in (cloud, [*cloud, *(cloud[:500] + 1000)], cloud * [1, 0]):
        assert imported(array_file(tmp_path, points)).notes == []


@pytest.mark.parametrize(
    ("text", "options", "heights"),
    [
        ("x,y,z\n1,2,3.5\n,,9\n4,5,6\n", {}, [3.5, 6]),
        ("lon;lat;Elevation (m)\n1,5;2;1.003,5\n4;5;tall\n", {}, [1003.5, np.nan]),
        ("x;y;alt\n1;2;3,5\n4;5;-3.4e38\n", {}, [3.5, np.nan]),
        ("1 2 3\n4 5 6\n", {"columns": ("0", "1", "2")}, [3, 6]),
        ('wkt\nPOINT Z (1 2 3)\nPOINT (1 2)\n"LINESTRING Z (0 0 2, 1 1 6)"\n', {}, [3, np.nan, 4]),
        ("wkt\nPOINT M (1 2 3)\n", {}, None),
        ("x,y,height\n1,2,tall\n", {}, None),
    ],
)
def test_heights(tmp_path, text, options, heights):
    np.testing.assert_equal(imported(write(tmp_path / "a.csv", text), **options).z, heights)


def test_points_get_boxes_when_a_later_batch_has_one(tmp_path):
    boxes = np.tile(np.arange(BATCH_FEATURES + 2.0)[:, None], 4)
    boxes[-1, 2:] += 2
    data = imported(array_file(tmp_path, boxes))
    np.testing.assert_array_equal(data.boxes, boxes)
    np.testing.assert_array_equal(data.points[-1], boxes[-1, :2] + 1)


def test_one_bad_vertex_drops_its_feature(tmp_path):
    shapes = ["LINESTRING (0 0, nan 1, 2 2)", "LINESTRING (0 0, 1 inf)", "LINESTRING (5 6)"]
    data = imported(wkt_file(tmp_path, *shapes))
    assert (data.points.tolist(), data.dropped_reasons) == ([[5, 6]], {"non-finite": 2})


def test_antimeridian_is_named_or_dropped(tmp_path):
    path = wkt_file(tmp_path, "POINT EMPTY", "LINESTRING (0 0, 2 2)", "LINESTRING (179 0, -179 2)")
    [note] = imported(path).notes
    assert "antimeridian: 1 (row 2," in note
    data = imported(path, antimeridian="drop")
    assert data.boxes.tolist() == [[0, 0, 2, 2]]
    assert data.dropped_reasons == {"across the antimeridian": 1, "empty or null": 1}
    in_metres = imported(path, antimeridian="drop", crs="EPSG:32618")
    assert (in_metres.count, in_metres.notes) == (2, [])


ISLAND = "POLYGON ((179 -17, -179 -17, -179 -16, 179 -16, 179 -17))"
SPLIT_ISLAND = (
    "MULTIPOLYGON (((179 -17, 180 -17, 180 -16, 179 -17)), "
    "((-180 -17, -179 -17, -180 -16, -180 -17)))"
)


@pytest.mark.parametrize(
    ("shape", "options", "box"),
    [
        (ISLAND, {}, [179, -17, 181, -16]),
        (SPLIT_ISLAND, {}, [179, -17, 181, -16]),
        (ISLAND, {"antimeridian": "flat"}, [-179, -17, 179, -16]),
        ("LINESTRING (179 0, -170 1)", {}, [-181, 0, -170, 1]),
        ("LINESTRING (359 0, 3 1)", {}, [-1, 0, 3, 1]),
        ("LINESTRING (-170 0, 0 0, 170 1)", {}, [-170, 0, 170, 1]),
        ("POLYGON ((-100 0, 100 0, 100 1, -100 1, -100 0))", {}, [-100, 0, 100, 1]),
        ("POLYGON ((-180 -90, 180 -90, 180 90, -180 90, -180 -90))", {}, [-180, -90, 180, 90]),
        ("LINESTRING (19e6 0, -2e7 1)", {"crs": "EPSG:3857"}, [19e6, 0, 20075016.69, 1]),
        ("LINESTRING (179 0, -179 0)", {"mercator": True}, [19926188.85, 0, 20148827.83, 0]),
    ],
)
def test_boxes_go_the_short_way_round(tmp_path, shape, options, box):
    data = imported(wkt_file(tmp_path, shape), **options)
    assert data.bounds == pytest.approx(box, abs=0.01)
    assert data.points[0] == pytest.approx(np.add(box[:2], box[2:]) / 2, abs=0.01)


def test_box_columns_wrap_only_where_they_say_so(tmp_path):
    path = write(tmp_path / "a.csv", "west,south,east,north\n177,-20,-178,-16\n-170,0,170,1\n")
    data = imported(path)
    assert data.boxes.tolist() == [[177, -20, 182, -16], [-170, 0, 170, 1]]
    assert "antimeridian: 1 (row 0," in data.notes[0]


@pytest.mark.parametrize("antimeridian", ["keep", "drop"])
def test_a_plane_has_no_antimeridian(tmp_path, antimeridian):
    path = wkt_file(tmp_path, "LINESTRING (-170 0, 170 1)", "POINT (500 700)")
    assert imported(path, antimeridian=antimeridian).boxes[0].tolist() == [-170, 0, 170, 1]


@pytest.mark.parametrize("system", [None, "EPSG:4326", "EPSG:4269"])
def test_mercator_takes_longitudes_from_0_to_360(tmp_path, system):
    data = imported(array_file(tmp_path, [[10, 0], [200, 0], [350, 0]]), mercator=True, crs=system)
    assert data.points[:, 0] == pytest.approx([1113195, -17811119, -1113195], abs=2)


def test_swapped_degrees_are_pointed_out(tmp_path):
    assert "swapped" in imported(write(tmp_path / "a.csv", "lon,lat\n35,139\n")).notes[0]


def test_mercator_agrees_with_proj(tmp_path):
    degrees = np.random.default_rng(1).uniform((-180, -85), (180, 85), (50, 2))
    expected = pyproj.Transformer.from_crs(4326, 3857, always_xy=True).transform(*degrees.T)
    data = imported(array_file(tmp_path, degrees), mercator=True)
    np.testing.assert_allclose(data.points, np.transpose(expected), 0, 2)
    assert (data.crs, data.notes) == ("EPSG:3857", [])


def test_mercator_clamps_the_poles_aloud(tmp_path):
    data = imported(array_file(tmp_path, [[-180, -90], [180, 89], [0, np.inf]]), mercator=True)
    assert data.bounds == pytest.approx([-MERCATOR_EDGE] * 2 + [MERCATOR_EDGE] * 2)
    assert (data.dropped, data.notes[0][-3:]) == (1, ": 2")


def test_mercator_boxes_come_from_projected_vertices(tmp_path):
    path = wkt_file(tmp_path, "LINESTRING (200000 6000000, 300000 6100000)")
    assert "--crs" in refusal(path, mercator=True)
    to_mercator = pyproj.Transformer.from_crs(32618, 3857, always_xy=True).transform
    expected = [*to_mercator(200000, 6000000), *to_mercator(300000, 6100000)]
    data = imported(path, mercator=True, crs="EPSG:32618")
    assert data.bounds == pytest.approx(expected, abs=1e-3)
    assert imported(path, mercator=True, crs="EPSG:3857").bounds == [2e5, 6e6, 3e5, 6.1e6]


@pytest.mark.parametrize(
    ("values", "mode", "words"),
    [
        ([5, "", 16, "7.0", 4294967295], None, [5, 0, 16, 7, 4294967295]),
        (["TRUE", "false"], None, [1, 0]),
        (["rail", "Road", "road ", "", "path"], None, [4, 1, 1, 0, 2]),
        (["\xe9", "e\u0301", "a"], None, [1, 1, 2]),
        ([-1, 16, 16, 0.5], "class", [2, 1, 1, 4]),
        ([f"c{i:02}" for i in range(34)], None, [1 << min(i, 31) for i in range(34)]),
    ],
)
def test_attribute_words(tmp_path, values, mode, words):
    data = imported(attribute_file(tmp_path, values), attribute="v", attribute_as=mode)
    assert data.attrs == words
    assert data.attribute["pass_default_mask"] == sum(word & 0x0F != 0 for word in words)


@pytest.mark.parametrize("value", [-1, 0.5, 2**32, "7.000"])
def test_numbers_that_are_no_word_are_refused(tmp_path, value):
    message = refusal(attribute_file(tmp_path, [1, value]), attribute="v")
    assert str(value) in message
    assert "--attribute-as class" in message


def test_classes_are_ranked_over_the_whole_file(tmp_path):
    kinds = np.repeat([7, 3], [BATCH_FEATURES, BATCH_FEATURES + 1])
    path = array_file(tmp_path, np.column_stack([kinds] * 3))
    data = imported(path, attribute="2", attribute_as="class")
    np.testing.assert_array_equal(data.attrs, np.where(kinds == 3, 1, 2))
    assert data.attribute["bits"] == ["3", "7"]


def test_an_id_column_is_not_classes(tmp_path):
    path = array_file(tmp_path, np.arange(3 * 70000).reshape(-1, 3))
    assert "too many" in refusal(path, attribute="2", attribute_as="class")


def test_a_sample_is_exact_even_and_seeded(tmp_path):
    ids = np.arange(200000)
    path = array_file(tmp_path, np.column_stack([ids, -ids, ids]))
    data = imported(path, sample=4000, attribute="2")
    assert (data.count, data.dropped, data.sample["of"]) == (4000, 0, 200000)
    assert data.attrs == data.points[:, 0].tolist() == sorted(set(data.attrs))
    assert data.bounds == [data.attrs[0], -data.attrs[-1], data.attrs[-1], -data.attrs[0]]
    assert np.abs(np.bincount(np.array(data.attrs) // 20000) - 400).max() < 80
    assert imported(path, sample=4000, attribute="2").attrs == data.attrs
    other = imported(path, sample=4000, attribute="2", seed=2).attrs
    assert len(set(other) & set(data.attrs)) < 160


def test_a_sample_takes_its_share_of_equal_features(tmp_path):
    points = np.concatenate([np.zeros((6000, 2)), np.arange(1, 8001).reshape(-1, 2)])
    data = imported(array_file(tmp_path, points), sample=1000)
    assert data.count == 1000
    assert 550 < (data.points == 0).all(axis=1).sum() < 650
