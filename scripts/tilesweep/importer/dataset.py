"""Writes the files of a dataset folder."""

import json
import math
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilesweep.errors import UsageError
from tilesweep.importer.bulk import Bulk
from tilesweep.importer.model import BATCH_FEATURES, Features, Floats, Words

FORMAT_VERSION = 1
MOST_FEATURES = 1 << 30
MANIFEST = "dataset.json"
POINTS, BOXES, ATTRS, HEIGHTS = "points.f32", "boxes.f32", "attrs.u32", "heights.f32"

Manifest = dict[str, Any]
_NOWHERE = [math.inf, math.inf, -math.inf, -math.inf]


def check_count(count: int) -> None:
    if count > MOST_FEATURES:
        raise UsageError(
            f"a dataset holds at most {MOST_FEATURES:,} features; take fewer with --sample"
        )


def arrays_for(features: Features) -> Iterator[str]:
    """The optional arrays that these features need."""
    west, south, east, north = features.boxes
    if not features.are_points and ((west < east) | (south < north)).any():
        yield BOXES
    if features.codes is not None:
        yield ATTRS
    if features.heights is not None and not np.isnan(features.heights).all():
        yield HEIGHTS


def _around(west: Floats, south: Floats, east: Floats, north: Floats) -> list[float]:
    """Adding 0 turns -0 into 0, which would otherwise win a tie by coming first."""
    return [float(edge) + 0.0 for edge in (west.min(), south.min(), east.max(), north.max())]


def _union(one: list[float], other: list[float]) -> list[float]:
    return [*map(min, one[:2], other[:2]), *map(max, one[2:], other[2:])]


class Writer(ExitStack):
    """Appends features to the arrays in a folder, and closes them as its `with` block ends."""

    def __init__(self, folder: Path, arrays: Collection[str], bulk: Bulk) -> None:
        super().__init__()
        self.count = self.strays = self.without_height = 0
        self.origin: list[float] = bulk.median().tolist()
        self.bounds = _NOWHERE
        self.bulk = _NOWHERE  # around the points that are no strays
        self._reach: list[float] = np.concatenate(bulk.reach()).tolist()
        self._files = {name: self.enter_context((folder / name).open("xb")) for name in arrays}
        self._records: NDArray[np.float32] = np.empty(0, "<f4")

    def append(self, features: Features) -> None:
        if not len(features):
            return
        self.count += len(features)
        centres = features.centres
        self._measure(features, *centres)
        self._files[POINTS].write(self._relative(centres).data)
        if BOXES in self._files:
            self._files[BOXES].write(self._relative(features.boxes).data)
        if features.codes is not None:
            self._files[ATTRS].write(features.codes.astype("<u4", copy=False).data)
        if HEIGHTS in self._files:
            heights = features.heights
            heights = np.full(len(features), np.nan, "<f4") if heights is None else heights
            self.without_height += int(np.isnan(heights).sum())
            self._files[HEIGHTS].write(heights.astype("<f4", copy=False).data)

    def _measure(self, features: Features, x: Floats, y: Floats) -> None:
        box = _around(x, y, x, y)
        self.bounds = _union(self.bounds, box if features.are_points else _around(*features.boxes))
        if _union(self._reach, box) != self._reach:
            west, south, east, north = self._reach
            near = (x >= west) & (x <= east) & (y >= south) & (y <= north)
            self.strays += int((~near).sum())
            box = _around(*(x[near], y[near]) * 2) if near.any() else _NOWHERE
        self.bulk = _union(self.bulk, box)

    def _relative(self, columns: tuple[Floats, ...]) -> NDArray[np.float32]:
        """Interleave the columns, less the origin. The result lasts until the next call."""
        # A fresh array for each batch would cost more in page faults than the arithmetic does.
        size = len(columns[0]) * len(columns)
        if len(self._records) < size:
            self._records = np.empty(size, "<f4")
        records = self._records[:size].reshape(-1, len(columns))
        for index, column in enumerate(columns):
            np.subtract(column, self.origin[index % 2], out=records[:, index], dtype=np.float64)
        return records


def map_attributes(folder: Path, words: Callable[[Words], Words], mask: int) -> int:
    """Replace the stored codes with their words, and count the words that meet `mask`."""
    passing = 0
    with (folder / ATTRS).open("rb") as codes, (folder / ATTRS).open("r+b") as file:
        while data := codes.read(4 * BATCH_FEATURES):
            mapped = words(np.frombuffer(data, "<u4")).astype("<u4", copy=False)
            passing += int(np.count_nonzero(mapped & mask))
            file.write(mapped.data)
    return passing


def write_manifest(folder: Path, manifest: Manifest) -> None:
    text = json.dumps(manifest, indent=2, ensure_ascii=False, allow_nan=False)
    (folder / MANIFEST).write_text(text + "\n", encoding="utf-8", errors="replace")
