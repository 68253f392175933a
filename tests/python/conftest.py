"""Fixtures for tests of the C program."""

import os

import pytest

from harness import DRIVERS, Tilesweep, manifest_of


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
