"""Imported datasets, as the C program reads them."""

import json
import shutil

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from harness import ROOT
from import_helpers import load, write
from sweeps import BRIEF, TIMED

# Written by release 0.1.0: a stray at 0,0, then 15 lines with attributes.
FIRST_RELEASE = ROOT / "tests/python/import_fixtures/first_release"


def bin_into_16(tilesweep, data, folder):
    """The row, and each tile's count."""
    sweep = ("bin", "-m", "global", "--data", data, "-a", "tiles=16", *BRIEF)
    tilesweep("run", *sweep, "-o", folder, "--dump", folder / "dump", code=0)
    [row] = tilesweep.rows(folder)
    assert row["status"] in TIMED
    return row, np.fromfile(folder / "dump/counts.bin", "<u4").tolist()


def test_a_dataset_of_the_first_release_gives_what_it_gave(tilesweep, tmp_path):
    row, counts = bin_into_16(tilesweep, FIRST_RELEASE, tmp_path)
    assert (row["dataset_hash"], row["data_hash"]) == ("132d2ac290656e98", "c9de6a69c33f9806")
    assert counts == [1, *[0] * 14, 15]


def test_a_folder_of_parts_with_a_stray(tilesweep, tmp_path):
    east, north = np.divmod(np.arange(64), 8)
    city = {"x": 580000.1 + east * 100, "y": 4500000.1 + north * 100, "z": east}
    for name, columns in (("a", {"x": [0.0], "y": [0.0], "z": [0]}), ("b", city)):
        (tmp_path / f"city/key={name}").mkdir(parents=True)
        pq.write_table(pa.table(columns), tmp_path / f"city/key={name}/0.parquet")
    row, counts = bin_into_16(tilesweep, tmp_path / "city", tmp_path / "out")
    assert (row["dataset"], counts) == ("city", [5, *[4] * 15])


@pytest.mark.parametrize("bulk", [[0, 0, 1], [1, 0, 0, 1], [0, 0, "1", 1], [0, 0, 1e300, 1]])
def test_a_bulk_that_is_no_box_is_refused(tilesweep, tmp_path, bulk):
    folder = shutil.copytree(FIRST_RELEASE, tmp_path / "set")
    write(folder / "dataset.json", json.dumps({"format": 1, "count": 16, "bulk": bulk}))
    assert "bulk must be" in tilesweep("run", "bin", "--data", folder, "--dry-run", code=2).stderr


def test_heights_of_the_wrong_size_are_refused(tilesweep, tmp_path):
    folder = shutil.copytree(FIRST_RELEASE, tmp_path / "set")
    write(folder / "heights.f32", bytes(4 * load(folder).count - 4))
    done = tilesweep("run", "bin", "--data", folder, "--dry-run", code=2)
    assert "heights.f32 has 60 bytes" in done.stderr
