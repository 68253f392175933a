"""Writes the files of a dataset folder, in one pass over the features."""

import json
import math
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from tilesweep.errors import UsageError
from tilesweep.importer.model import BATCH_FEATURES, Features, Floats, Words

FORMAT_VERSION = 1
MOST_FEATURES = 1 << 30
MANIFEST = "dataset.json"
POINTS, BOXES, ATTRS = "points.f32", "boxes.f32", "attrs.u32"
_BYTES_PER_FEATURE = {POINTS: 8, BOXES: 16, ATTRS: 4}
_LARGEST_EXTENT = float(np.finfo(np.float32).max)

Manifest = dict[str, Any]


def check_count(count: int) -> None:
    if count > MOST_FEATURES:
        raise UsageError(
            f"a dataset holds at most {MOST_FEATURES:,} features; take fewer with --sample"
        )


def _chunks(path: Path, dtype: str) -> Iterator[NDArray[Any]]:
    with path.open("rb") as file:
        while data := file.read(BATCH_FEATURES * _BYTES_PER_FEATURE[path.name]):
            yield np.frombuffer(data, dtype)


class Writer(ExitStack):
    """Appends features to the arrays in a folder, and closes them as its `with` block ends.

    The origin is the first feature's point. That is known from the start, and no coordinate is
    farther from it than from the worst corner of the bounds.
    """

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.count = 0
        self.origin: list[float] = []
        self.bounds = [math.inf, math.inf, -math.inf, -math.inf]
        self._folder = folder
        self._files: dict[str, BinaryIO] = {}
        self._records: NDArray[np.float32] = np.empty(0, "<f4")

    @property
    def arrays(self) -> list[str]:
        return sorted(self._files)

    def append(self, features: Features) -> None:
        if not len(features):
            return
        check_count(self.count + len(features))
        west, south, east, north = features.boxes
        self._grow_bounds(west.min(), south.min(), east.max(), north.max())
        centres = features.edges
        if not features.are_points:
            centres = (west + (east - west) / 2, south + (north - south) / 2)
            if BOXES not in self._files and ((west < east) | (south < north)).any():
                self._start_boxes()
        self.origin = self.origin or [float(axis[0]) for axis in centres]
        self._write(POINTS, self._relative(centres))
        if BOXES in self._files:
            self._write(BOXES, self._relative(features.boxes))
        if features.codes is not None:
            self._write(ATTRS, features.codes.astype("<u4", copy=False))
        self.count += len(features)

    def _grow_bounds(self, *box: float) -> None:
        west, south = (float(min(pair)) for pair in zip(self.bounds[:2], box[:2], strict=True))
        east, north = (float(max(pair)) for pair in zip(self.bounds[2:], box[2:], strict=True))
        self.bounds = [west, south, east, north]
        if max(east - west, north - south) > _LARGEST_EXTENT:
            raise UsageError(
                f"the bounds {self.bounds} are too wide for float32; is one a no-data value?"
            )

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

    def _start_boxes(self) -> None:
        """Give the points written so far their boxes, now that some feature needs one."""
        self._write(BOXES, np.empty(0, "<f4"))
        if self.count:
            self._files[POINTS].flush()
            for points in _chunks(self._folder / POINTS, "<f4"):
                self._write(BOXES, np.tile(points.reshape(-1, 2), 2))

    def _write(self, name: str, array: NDArray[Any]) -> None:
        if name not in self._files:
            self._files[name] = self.enter_context((self._folder / name).open("xb"))
        self._files[name].write(array.data)


def map_attributes(folder: Path, words: Callable[[Words], Words], mask: int) -> int:
    """Replace the stored codes with their words, and count the words that meet `mask`."""
    passing = 0
    with (folder / ATTRS).open("r+b") as file:
        for codes in _chunks(folder / ATTRS, "<u4"):
            mapped = words(codes).astype("<u4", copy=False)
            passing += int(np.count_nonzero(mapped & mask))
            file.write(mapped.data)
    return passing


def write_manifest(folder: Path, manifest: Manifest) -> None:
    text = json.dumps(manifest, indent=2, ensure_ascii=False, allow_nan=False)
    (folder / MANIFEST).write_text(text + "\n", encoding="utf-8", errors="replace")


def read_if_whole(folder: Path) -> Manifest | None:
    """The manifest of an imported folder, unless a file is missing or has the wrong size."""
    try:
        manifest: Manifest = json.loads((folder / MANIFEST).read_bytes())
        whole = all(
            (folder / name).stat().st_size == manifest["count"] * _BYTES_PER_FEATURE[name]
            for name in manifest["arrays"]
        )
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None
    return manifest if whole else None
