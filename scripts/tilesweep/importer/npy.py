"""Reads a NumPy array of points or boxes, with or without named fields."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tilesweep.errors import UsageError
from tilesweep.importer import names, vertices
from tilesweep.importer.model import BATCH_FEATURES, Batch, Floats, Labels, Options, Source, Values

_COLUMNS_BY_WIDTH = {2: ("0", "1"), 3: ("0", "1", "2"), 4: ("0", "1", "2", "3")}
_MOST_COLUMNS = 1024


def _holds_numbers(column: NDArray[Any]) -> bool:
    return column.dtype.kind in "biuf" and column.ndim == 1


def _floats(column: NDArray[Any]) -> Floats:
    if not _holds_numbers(column):
        raise UsageError(f"a column holds {column.dtype}, not one real number per row")
    return np.ascontiguousarray(column, np.float64)


def _values(column: NDArray[Any]) -> Values:
    if column.dtype.kind not in "SU" or column.ndim != 1:
        return _floats(column)
    distinct, codes = np.unique(column, return_inverse=True)
    if column.dtype.kind == "S":
        distinct = np.char.decode(distinct, "utf-8", "backslashreplace")
    return Labels(distinct.tolist(), codes)


def _batches(
    geometry: list[NDArray[Any]], heights: NDArray[Any] | None, attribute: NDArray[Any] | None
) -> Iterator[Batch]:
    for start in range(0, len(geometry[0]), BATCH_FEATURES):
        rows = slice(start, start + BATCH_FEATURES)
        z = None if heights is None else _floats(heights[rows])
        yield (
            vertices.from_columns([_floats(column[rows]) for column in geometry], z),
            None if attribute is None else _values(attribute[rows]),
        )


@contextmanager
def open_source(path: Path, options: Options) -> Iterator[Source]:
    try:
        array = np.lib.format.open_memmap(path, mode="r")  # type: ignore[no-untyped-call,unused-ignore]
    except (ValueError, TokenError) as error:
        raise UsageError(f"cannot be read as a NumPy array of numbers: {error}") from error
    wanted = options.columns
    if array.dtype.names and array.ndim == 1:
        fields = list(array.dtype.names)
        columns = [array[name] for name in fields]
    elif array.ndim == 2 and 2 <= array.shape[1] <= _MOST_COLUMNS:
        fields = [str(i) for i in range(array.shape[1])]
        columns = list(array.T)
        wanted = wanted or _COLUMNS_BY_WIDTH.get(len(fields), ())
    else:
        raise UsageError(f"the array's shape is {array.shape}; it needs one row per feature")
    chosen, height = names.split_height(fields, names.coordinate_columns(fields, wanted))
    if height is not None and not _holds_numbers(columns[height]):
        height = None
    if len(chosen) == 1:
        raise UsageError("an array needs two or four coordinate columns; use --columns X,Y")
    attribute = columns[names.find(options.attribute, fields)] if options.attribute else None
    yield Source(
        _batches(
            [columns[i] for i in chosen], None if height is None else columns[height], attribute
        ),
        total=len(array),
        columns=[fields[i] for i in chosen],
        height=None if height is None else fields[height],
    )
