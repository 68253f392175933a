"""Keeps batches of arrays on disk, to be read back once the last is known."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = list[NDArray[Any] | None]


class Spool:
    """A nameless file in `folder`, which goes with `close` or with the process."""

    def __init__(self, folder: Path) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self._layouts: list[list[tuple[np.dtype[Any], int] | None]] = []

    def add(self, arrays: Arrays) -> None:
        for array in arrays:
            if array is not None:
                self._file.write(np.ascontiguousarray(array).data)
        self._layouts.append([None if a is None else (a.dtype, a.nbytes) for a in arrays])

    def __iter__(self) -> Iterator[list[Any]]:
        self._file.seek(0)
        for layouts in self._layouts:
            yield [each and np.frombuffer(self._file.read(each[1]), each[0]) for each in layouts]

    def close(self) -> None:
        # Closing would retry a write that failed, and hide the first error.
        with suppress(OSError):
            self._file.close()
