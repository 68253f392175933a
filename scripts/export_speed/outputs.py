"""Compares two right outputs of one input, which a problem allows to differ in some ways."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Words = NDArray[np.uint32]


def read_outputs(folder: Path, names: list[str]) -> dict[str, Words]:
    return {name: np.fromfile(folder / f"{name}.bin", np.uint32) for name in names}


def canonical(problem: str, ordered: bool, outputs: dict[str, Words]) -> dict[str, Words]:
    """The outputs in one order, and without the parts that are not in use."""
    found = dict(outputs)
    if "binned" in found:
        counts = found["counts"]
        binned = found["binned"][: counts.sum()]
        if not ordered:
            ends = np.cumsum(counts, dtype=np.int64)
            tiles = np.searchsorted(ends, np.arange(len(binned)), side="right")
            binned = np.sort(tiles << 32 | binned).astype(np.uint32)
        found["binned"] = binned
    if "survivors" in found:
        pages = [found.pop(name) for name in ("survivors", "overflow") if name in found]
        width = 4 if problem == "cull" else 1
        rows = np.concatenate(pages).reshape(-1, width)[: found["total"][0]]
        found["survivors"] = rows if ordered else rows[np.lexsort(rows.T)]
    return found


def differing(problem: str, ordered: bool, *sides: dict[str, Words]) -> list[str]:
    """The names of the outputs in which two sides differ. Float sums must be equal too."""
    ours, theirs = (canonical(problem, ordered, side) for side in sides)
    return [name for name in ours if not np.array_equal(ours[name], theirs[name])]
