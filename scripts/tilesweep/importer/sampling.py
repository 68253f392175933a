"""A uniform sample of an exact size, whose members do not depend on the order of the rows.

A feature's key is a hash of the seed, its content, and how many equal features came before it.
The least keys win. Equal features are counted by sorting, a range of hashes at a time, so the
hashes wait on disk.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tilesweep.importer.model import Features, Indices, Words
from tilesweep.importer.spool import Spool

Keys = NDArray[np.uint64]

_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_RANGES = 32


def _mix(keys: Keys) -> Keys:
    """SplitMix64's finaliser (Steele, Lea and Flood)."""
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))


def hashes_of(features: Features, seed: int, identify: Callable[[Words], Words]) -> Keys:
    """A hash of each feature's content. `identify` gives what an attribute's code stands for."""
    heights = np.full(len(features), np.nan) if features.heights is None else features.heights
    columns = [*features.boxes, np.where(np.isnan(heights), np.inf, heights)]
    if features.codes is not None:
        columns.append(identify(features.codes))
    hashes = _mix(np.array([seed], np.uint64))
    for column in columns:
        # Adding 0 turns -0 into 0.
        hashes = _mix(hashes + _GOLDEN_GAMMA + np.add(column, 0.0, dtype="f8").view(np.uint64))
    return hashes


def _keyed(spool: Spool) -> tuple[Keys, Indices]:
    """The keys and rows of the features in one range of hashes."""
    hashes, rows = map(np.concatenate, zip(*spool, strict=True))
    order = np.argsort(hashes, kind="stable")
    hashes = hashes[order]
    equals_before = np.arange(len(hashes)) - np.searchsorted(hashes, hashes)
    return _mix(hashes + equals_before.astype(np.uint64) * _GOLDEN_GAMMA), rows[order]


def choose(batches: Iterable[Keys], size: int, scratch: Path) -> Indices:
    """The ascending rows of `size` features, or of all if there are no more, given their hashes."""
    keys, rows = np.empty(0, np.uint64), np.empty(0, np.intp)
    with ExitStack() as stack:
        spools = [stack.enter_context(closing(Spool(scratch))) for _ in range(_RANGES)]
        start = 0
        for hashes in batches:
            ranges = (hashes % np.uint64(_RANGES)).astype(np.uint8)
            for index, spool in enumerate(spools):
                within = np.flatnonzero(ranges == index)
                spool.add([hashes[within], start + within])
            start += len(hashes)
        for more_keys, more_rows in map(_keyed, spools):
            hopeful = more_keys < keys.max() if len(keys) == size else slice(None)
            keys = np.concatenate([keys, more_keys[hopeful]])
            rows = np.concatenate([rows, more_rows[hopeful]])
            if len(keys) > size:
                least = np.argpartition(keys, size - 1)[:size]
                keys, rows = keys[least], rows[least]
    return np.sort(rows)


def take(batches: Iterable[Features], rows: Indices) -> Iterator[Features]:
    start = 0
    for batch in batches:
        first, last = np.searchsorted(rows, [start, start + len(batch)])
        keep = np.zeros(len(batch), np.bool_)
        keep[rows[first:last] - start] = True
        start += len(batch)
        yield batch.select(keep)
