"""How large a workload is and how usual, and which problems come first."""

import math
import re
from collections.abc import Iterable
from functools import cache

from tilesweep.counts import SUFFIXES
from tilesweep.results import Job

MAIN_PROBLEMS = ("bin", "filter", "sort")
MAXIMA = {"n": "max_n", "tiles": "max_tiles"}
# Axes whose values are names even where they look like numbers.
NAMED_AXES = ("dataset", "order", "cache", "keys", "seed", "data")
# Facts of the data and of the measuring, which an engine cannot choose its tunables by.
UNPLANNED_AXES = (*NAMED_AXES, "survival")

USUAL_N = 4 << 20
USUAL_TILES = 1024
USUAL_SURVIVAL = 0.5


def main_first(problems: Iterable[str]) -> list[str]:
    found = set(problems)
    return [name for name in MAIN_PROBLEMS if name in found] + sorted(found - set(MAIN_PROBLEMS))


def size_of(text: str) -> float | None:
    """An axis's value as a number, if it is one; for a grid, its number of tiles."""
    value = text.strip().upper()
    if grid := re.fullmatch(r"(\d+)([KM]?)X(\d+)([KM]?)", value):
        return math.prod(float(grid[k]) * SUFFIXES.get(grid[k + 1], 1) for k in (1, 3))
    match = re.fullmatch(r"((?:\d+\.?\d*|\.\d+)(?:E[-+]?\d+)?)([KM]?)", value)
    size = float(match[1]) * SUFFIXES.get(match[2], 1) if match else math.inf
    return size if math.isfinite(size) else None


def all_axes(workload: Job) -> dict[str, str]:
    """With the maxima, which a row leaves out where they are the real values."""
    axes = workload.axes
    return {most: axes[name] for name, most in MAXIMA.items() if name in axes} | axes


@cache
def sizes(workload: Job) -> dict[str, float]:
    """The numeric axes as a plan sees them: `n` and `tiles` are the most that it is made for."""
    axes = all_axes(workload)
    axes |= {name: axes.pop(most) for name, most in MAXIMA.items() if most in axes}
    found = {name: size_of(text) for name, text in axes.items() if name not in NAMED_AXES}
    return {name: size for name, size in found.items() if size is not None}


def oddness(workload: Job) -> float:
    """How far a workload is from the default one."""
    return (
        abs(math.log2(max(workload.n, 1) / USUAL_N))
        + abs(math.log2((workload.tiles or USUAL_TILES) / USUAL_TILES))
        + (0 if workload.survival is None else abs(workload.survival - USUAL_SURVIVAL))
        + (workload.dataset != "uniform")
        + (workload.order != "given")
        + (workload.cache != "cold")
        + sum(name in MAXIMA.values() for name, _ in workload.extra)
    )
