"""Fixtures for tests of the C program."""

import os
from types import SimpleNamespace

import pytest

from harness import Tilesweep
from sweeps import parts, setting


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.get_closest_marker("long"))


@pytest.fixture(scope="session")
def tilesweep(tmp_path_factory):
    """Runs $TILESWEEP_TEST_BINARY; see harness.Tilesweep. All pytest workers share its cache."""
    base = tmp_path_factory.getbasetemp()
    cache = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
    cache.mkdir(mode=0o700, exist_ok=True)
    return Tilesweep(cache)


@pytest.fixture(scope="session")
def finished(tilesweep, tmp_path_factory):
    """A run of sweeps.parts: its folder (to be left unchanged), output, and parts in order."""
    folder = tmp_path_factory.mktemp("finished")
    done = tilesweep(*parts(folder), code=0)
    order = [setting(row, "part") for row in tilesweep.rows(folder)]
    return SimpleNamespace(folder=folder, stdout=done.stdout, stderr=done.stderr, order=order)
