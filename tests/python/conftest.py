"""Fixtures for tests of the C program."""

import os
from types import SimpleNamespace

import pytest

from harness import DRIVERS, Tilesweep, manifest_of
from sweeps import parts, setting


@pytest.fixture(scope="session")
def tilesweep(tmp_path_factory):
    """Runs $TILESWEEP_TEST_BINARY; see harness.Tilesweep. All pytest workers share its cache."""
    base = tmp_path_factory.getbasetemp()
    cache = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
    cache.mkdir(mode=0o700, exist_ok=True)
    return Tilesweep(cache)


@pytest.fixture(params=DRIVERS)
def driver(request):
    """Repeats a test on each CPU driver: pass it on as `tilesweep(..., driver=driver)`."""
    manifest_of(request.param)
    return request.param


@pytest.fixture(scope="session")
def finished(tilesweep, tmp_path_factory):
    """A run of sweeps.parts: its folder (to be left unchanged), output, and parts in order."""
    folder = tmp_path_factory.mktemp("finished")
    done = tilesweep(*parts(folder), code=0)
    order = [setting(row, "part") for row in tilesweep.rows(folder)]
    return SimpleNamespace(folder=folder, stdout=done.stdout, stderr=done.stderr, order=order)
