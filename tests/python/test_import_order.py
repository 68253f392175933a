"""The order of a file's rows, and where its batches end, never change the dataset."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from import_helpers import imported, write
from tilesweep.errors import UsageError
from tilesweep.importer import bulk, delimited, parquet

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=40)
CITY = st.tuples(st.integers(0, 99), st.integers(0, 99)).map(
    lambda p: (10 + p[0] / 800, 50 + p[1] / 800)
)
ODD = st.sampled_from([(0.0, 0.0), (-0.0, 0.0), (-3.4028235e38, 1.0), (np.nan, 1.0), (350.0, 10.0)])
POSITIONS = st.lists(CITY, min_size=12, max_size=30).flatmap(
    lambda city: st.lists(ODD, max_size=3).map(lambda odd: city + odd + city[:3])
)
OPTIONS = st.fixed_dictionaries(
    {"sample": st.sampled_from([None, 1, 7]), "mercator": st.booleans(), "attribute": st.just("v")}
)
VALUES = st.sampled_from([["1", "2", ""], ["1", "2", "3", "0.5", "road"], ["rail", "Road", "road"]])


def outcome(path, options, batch_rows):
    """The manifest and the set of features, or None for a refusal."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_BATCH_ROWS", batch_rows)
        patch.setattr(parquet, "BATCH_FEATURES", batch_rows)
        patch.setattr(bulk, "_POSITIONS", 12)
        try:
            fields = vars(imported(path, **options))
        except UsageError:
            return None
    arrays = [fields.pop(name) for name in ("points", "boxes", "attrs", "z")]
    features = np.column_stack([array for array in arrays if array is not None]) + 0.0
    # Notes point to rows by number.
    return repr({**fields, "notes": len(fields["notes"])}), sorted(map(repr, features.tolist()))


def assert_order_is_nothing(save, rows, options, random):
    expected = outcome(save(rows), options, 1000)
    assert outcome(save(random.sample(rows, len(rows))), options, 3) == expected
    return expected


@SEEDED
@given(POSITIONS, VALUES, OPTIONS, st.sampled_from(".,"), st.randoms(use_true_random=False))
def test_points_in_csv(tmp_path_factory, positions, values, options, mark, random):
    def save(rows):
        return write(tmp_path_factory.getbasetemp() / "order.csv", "x;y;z;v\n" + "".join(rows))

    rows = [
        f"{x};{y};{random.choice(['', 1.5, 7])};".replace(".", mark) + f"{random.choice(values)}\n"
        for x, y in positions
    ]
    result = assert_order_is_nothing(save, rows, options, random)
    assert result or "0.5" in values


@SEEDED
@given(POSITIONS, VALUES, OPTIONS, st.randoms(use_true_random=False))
def test_shapes_in_parquet(tmp_path_factory, positions, values, options, random):
    def save(rows):
        path = tmp_path_factory.getbasetemp() / "order.parquet"
        pq.write_table(pa.Table.from_pylist(rows), path)
        return path

    forms = ["POINT ({} {})", "POINT Z ({} {} 4)", "LINESTRING ({} {}, 10 50)"]
    shapes = [random.choice(forms).format(*each) for each in positions]
    shapes += ["LINESTRING (179 0, -179 1)", None]
    rows = [{"wkt": shape, "v": random.choice(values)} for shape in shapes]
    result = assert_order_is_nothing(save, rows, options, random)
    assert result or "0.5" in values
