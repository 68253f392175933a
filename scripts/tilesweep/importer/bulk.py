"""Finds where most of the features lie, so that a few strays set neither origin nor grid."""

import numpy as np
from numpy.typing import NDArray

from tilesweep.importer.model import Floats

_POSITIONS = 1 << 12
# With fewer, no position is the odd one out.
_FEWEST_POSITIONS = 10
# The core leaves out this share of the positions on each of its four sides.
_TAIL = 0.02
# A stray is farther from the core than this many times the core's longer side.
_REACH = 4
_ODD_CONSTANT = np.uint64(0x9E3779B97F4A7C15)


def _keys(x: Floats, y: Floats) -> NDArray[np.uint64]:
    """A hash of each position, cheaper than `sampling`'s."""
    keys = x.view(np.uint64) * _ODD_CONSTANT
    keys ^= keys >> np.uint64(32)
    keys ^= y.view(np.uint64)
    keys *= _ODD_CONSTANT
    return keys


class Bulk:
    """Holds the distinct positions with the least hashes: the same ones in any order of rows.

    A placeholder such as 0,0 is one position, however many rows have it.
    """

    def __init__(self) -> None:
        self._keys: NDArray[np.uint64] = np.empty(0, np.uint64)
        self._positions: Floats = np.empty((2, 0))

    def add(self, x: Floats, y: Floats) -> None:
        keys = _keys(x, y)
        if len(self._keys) == _POSITIONS:
            hopeful = np.flatnonzero(keys < self._keys[-1])
            keys, x, y = keys[hopeful], x[hopeful], y[hopeful]
        keys, first = np.unique(np.concatenate([self._keys, keys]), return_index=True)
        self._keys = keys[:_POSITIONS]
        self._positions = np.hstack([self._positions, [x, y]])[:, first[:_POSITIONS]]

    def _ranked(self, rank: int) -> Floats:
        return np.sort(self._positions)[:, rank] + 0.0  # -0 and 0 sort as equals

    def median(self) -> Floats:
        return self._ranked((len(self._keys) - 1) // 2)

    def core(self) -> tuple[Floats, Floats]:
        """The least and greatest corner of a box around nearly all positions."""
        count = len(self._keys)
        tail = int(np.ceil(count * _TAIL)) if count >= _FEWEST_POSITIONS else 0
        return self._ranked(tail), self._ranked(-1 - tail)

    def reach(self) -> tuple[Floats, Floats]:
        """The corners of the box beyond which a point is a stray."""
        least, greatest = self.core()
        margin = _REACH * (greatest - least).max()
        return least - margin, greatest + margin
