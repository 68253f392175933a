"""A write that fails is named, and exits 1."""

import resource
from functools import partial
from pathlib import Path

import pytest

from made_up_results import row, write

SMALL_FILES = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (1000, 1000))


def test_a_report_that_does_not_fit(tilesweep, tmp_path):
    source, out = write(tmp_path / "in", [row(status="failed")]), tmp_path / "out"
    done = tilesweep("report", source, "-o", out, preexec_fn=SMALL_FILES, code=1)
    assert f"cannot write {out}/" in done.stderr
    assert not list(out.glob(".*"))


@pytest.mark.parametrize("workloads", [1, 40], ids=["buffered", "past the buffer"])
def test_advice_that_does_not_fit(tilesweep, tmp_path, workloads):
    source = write(tmp_path, [row(tiles=tiles + 1) for tiles in range(workloads)])
    with Path("/dev/full").open("w") as full:
        done = tilesweep("recommend", source, "--format", "json", stdout=full, code=1)
    assert done.stderr == "tilesweep: cannot write standard output: No space left on device\n"


def test_a_folder_that_cannot_be_made(tilesweep, tmp_path):
    (tmp_path / "file").touch()
    out = tmp_path / "file" / "tuned"
    assert f"cannot write {out}" in tilesweep("tune", "bin", "-o", out, code=1).stderr
