"""A uniform sample of an exact size from a stream of unknown length, in the stream's order.

Each feature's key is a hash of the seed and its position, and the smallest keys win, so the
sample depends neither on the batch sizes nor on the version of numpy. Only keys stay in memory;
the features that may still win wait in a temporary file.
"""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tilesweep.importer.model import Features

Keys = NDArray[np.uint64]

_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)


def _mix(keys: Keys) -> Keys:
    """SplitMix64's finaliser (Steele, Lea and Flood). It is one-to-one, so keys never tie."""
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))


class _SmallestKeys:
    """Tracks `limit`, a bound on the `size` smallest keys, which `tighten` makes exact."""

    def __init__(self, size: int) -> None:
        self.limit = np.uint64(np.iinfo(np.uint64).max)
        self._size = size
        self._keys: list[Keys] = []
        self._held = 0

    def add(self, keys: Keys) -> None:
        self._keys.append(keys)
        self._held += len(keys)
        if self._held >= 2 * self._size:
            self.tighten()

    def tighten(self) -> None:
        if self._held > self._size:
            keys = np.concatenate(self._keys)
            keys.partition(self._size - 1)
            self.limit = keys[self._size - 1]
            self._keys, self._held = [keys[: self._size].copy()], self._size


def sample(batches: Iterable[Features], size: int, seed: int, scratch: Path) -> Iterator[Features]:
    """Yield `size` of the features, or all of them if there are no more than that."""
    start = _mix(np.array([seed], np.uint64))
    smallest = _SmallestKeys(size)
    position = 0
    have_codes = []
    with tempfile.TemporaryFile(dir=scratch) as spool:
        for batch in batches:
            positions = np.arange(position, position + len(batch), dtype=np.uint64)
            position += len(batch)
            keys = _mix(start + positions * _GOLDEN_GAMMA)
            hopeful = keys <= smallest.limit
            kept = batch.select(hopeful)
            smallest.add(keys[hopeful])
            np.save(spool, keys[hopeful])
            np.save(spool, np.stack(kept.edges))
            if kept.codes is not None:
                np.save(spool, kept.codes)
            have_codes.append(kept.codes is not None)
        smallest.tighten()
        spool.seek(0)
        for has_codes in have_codes:
            keys, edges = np.load(spool), tuple(np.load(spool))
            codes = np.load(spool) if has_codes else None
            yield Features(edges, codes).select(keys <= smallest.limit)
