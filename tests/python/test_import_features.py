"""What happens to features after they are read: origin, boxes, attributes, sampling, projection."""

import numpy as np
import pyproj
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from import_helpers import imported, refusal, write
from tilesweep.importer.model import BATCH_FEATURES, Features
from tilesweep.importer.sampling import sample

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


def test_an_extent_beyond_float32_is_refused(tmp_path):
    assert "too wide for float32" in refusal(array_file(tmp_path, [[0, 0], [-1.7e308, 0]]))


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


def test_a_wrapped_box_covers_both_sides(tmp_path):
    data = imported(write(tmp_path / "a.csv", "west,south,east,north\n177,-20,-178,-16\n"))
    assert data.boxes.tolist() == [[-180, -20, 180, -16]]
    assert "antimeridian" in data.notes[0]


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


@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(sizes=st.lists(st.integers(0, 40), min_size=1, max_size=8), size=st.integers(1, 100))
def test_a_sample_does_not_depend_on_batch_sizes(tmp_path_factory, sizes, size):
    def taken(parts):
        batches = sample((Features((x, x)) for x in parts), size, 1, tmp_path_factory.getbasetemp())
        return np.concatenate([batch.edges[0] for batch in batches]).tolist()

    x = np.arange(float(sum(sizes)))
    assert taken(np.split(x, np.cumsum(sizes))) == taken([x])
    assert len(taken([x])) == min(size, len(x))
