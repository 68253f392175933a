"""scripts/export_speed times an export, and can tell a wrong output from another right one."""

import subprocess
import sys

import numpy as np
import pytest

from export_speed.outputs import differing
from harness import BINARY, ROOT

BINS = {"counts": [2, 0, 1], "binned": [0, 2, 1, 7]}
PAGES = {"total": [3], "survivors": [4, 5], "overflow": [6, 7]}
COPIES = {"total": [2], "survivors": [1, 2, 3, 4, 5, 6, 7, 8]}


@pytest.mark.parametrize(
    ("problem", "ordered", "ours", "changes", "wrong"),
    [
        ("bin", False, BINS, {"binned": [2, 0, 1, 9]}, []),
        ("bin", True, BINS, {"binned": [2, 0, 1, 7]}, ["binned"]),
        ("bin", False, BINS, {"binned": [0, 1, 2, 7]}, ["binned"]),
        ("filter-paged", False, PAGES, {"survivors": [6, 4], "overflow": [5, 9]}, []),
        ("filter-paged", False, PAGES, {"overflow": [7, 6]}, ["survivors"]),
        ("cull", False, COPIES, {"survivors": [5, 6, 7, 8, 1, 2, 3, 4]}, []),
        ("cull", False, COPIES, {"survivors": [5, 2, 3, 4, 1, 6, 7, 8]}, ["survivors"]),
    ],
)
def test_only_the_freedom_of_the_problem_is_forgiven(problem, ordered, ours, changes, wrong):
    sides = ({k: np.array(v, "u4") for k, v in side.items()} for side in (ours, ours | changes))
    assert differing(problem, ordered, *sides) == wrong


def test_a_header_is_timed_and_checked(tilesweep):
    script = (sys.executable, ROOT / "scripts/export_speed/run.py", BINARY, "c")
    sweep = ("frame", "-m", "global", "-a", "n=500", "--samples", "6", "--max-time", "0")
    out = subprocess.check_output([*script, *sweep], text=True, env=tilesweep.environment())
    assert " us, export " in out
