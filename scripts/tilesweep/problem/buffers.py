"""NumPy arrays as a device's buffers, laid out in the file that the C program shares."""

import ast
import math
import mmap
import operator
import re
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from numpy.typing import NDArray

from tilesweep.problem.source import ContractError

WORD, VECTOR, ALIGNMENT = 4, 16, 256
POISON = np.full(1 << 16, 0xDEADBEEF, "u4").view("u1")
WORD_TYPES = ("<u4", "<i4", "<f4")
# Not NumPy's defaults, int64 and float64: a shader would take each for two numbers.
SCALAR_TYPES = (*WORD_TYPES, "|u1", "|i1", "<u2", "<i2", "<f2", "<u8")


def round_up(value: int, step: int) -> int:
    return -(-value // step) * step


def check_name(what: str, name: Any) -> None:
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII)):
        raise ContractError(f"{what} cannot be called {name!r}; use letters, digits and '_'")


def check_dtype(name: str, dtype: np.dtype[Any]) -> None:
    for field in dtype.base.names or ():
        check_dtype(f"{name}.{field}", dtype.base[field])
    if not dtype.base.names and dtype.base.str not in SCALAR_TYPES:
        meant = {"f": "f4", "i": "i4"}.get(dtype.base.kind, "u4")
        raise ContractError(
            f"'{name}' has the dtype {dtype.base}, which a shader would misread; make it '{meant}'"
        )


def _word_types(dtype: np.dtype[Any]) -> str:
    """A letter for each word of an element: f, i, or u for all that is neither."""
    if not dtype.fields or dtype.itemsize % WORD:
        return dtype.kind if dtype.str in WORD_TYPES else "u"
    letters = ["u"] * (dtype.itemsize // WORD)
    for field, offset, *_ in dtype.fields.values():
        if offset % WORD == 0 and field.base.itemsize % WORD == 0:
            own = _word_types(field.base)
            for word in range(field.itemsize // WORD):
                letters[offset // WORD + word] = own[word % len(own)]
    return "".join(letters)


@dataclass
class Buffer:
    """The C program keeps these, as JSON, and sends them back with each request."""

    name: str
    role: str  # "input", "output", or "data" for one of a dataset's arrays
    dtype: str  # as in a .npy header
    shape: list[int]
    used: int = 0  # bytes, in whole words
    room: int = 0
    offset: int = 0
    word_types: str = "u"

    @classmethod
    def of(cls, name: Any, role: str, dtype: np.dtype[Any], shape: tuple[int, ...]) -> "Buffer":
        check_name("a buffer", name)
        check_dtype(name, dtype)
        shape, dtype = (*shape, *dtype.shape), dtype.base
        # A lone record or number may be a uniform, which WebGPU sizes in whole vectors.
        used = round_up(math.prod(shape) * dtype.itemsize, WORD if shape else VECTOR)
        dummy = max(round_up(math.prod(shape[1:]) * dtype.itemsize, WORD), VECTOR)
        descr = repr(dtype_to_descr(dtype))
        return cls(name, role, descr, [*shape], used, used or dummy, 0, _word_types(dtype))

    @classmethod
    def of_output(cls, name: Any, declared: Any) -> "Buffer":
        try:
            dtype, count = declared
            shape = tuple(map(operator.index, count if isinstance(count, tuple) else (count,)))
            np.broadcast_shapes(shape)
            return cls.of(name, "output", np.dtype(dtype), shape)
        except (TypeError, ValueError) as error:
            raise ContractError(f"output {name!r} must be (dtype, count): {error}") from None

    def view(self, memory: mmap.mmap) -> NDArray[Any]:
        dtype = descr_to_dtype(ast.literal_eval(self.dtype))
        array: NDArray[Any] = np.ndarray(self.shape, dtype, memory, self.offset)
        array.flags.writeable = self.role == "output"  # which is a copy
        return array

    def store(self, array: NDArray[Any], file: BinaryIO, stale: bool) -> None:
        """Past the array comes poison or, with `stale`, the array again, as in an engine."""
        content = np.ascontiguousarray(array).reshape(-1).view("u1")
        filler = content if stale and content.size else POISON
        file.seek(self.offset)
        file.write(content.data)  # in a fraction of the time that a mapping's page faults take
        file.seek(self.offset + self.used)
        file.writelines(
            filler[: self.room - start].data for start in range(self.used, self.room, filler.size)
        )


def fit(buffers: list[Buffer], rooms: list[Buffer], exactly: bool) -> list[Buffer]:
    """`buffers` in the order and the sizes of `rooms`, which are those of another call."""
    by_name = {(buffer.role, buffer.name): buffer for buffer in buffers}
    for _, name in sorted(by_name.keys() ^ {(room.role, room.name) for room in rooms}):
        raise ContractError(f"'{name}' is there for one rng or count, and missing for another")
    for room in rooms:
        own = by_name[room.role, room.name]
        if own.dtype != room.dtype or own.used > room.room or (exactly and own.used != room.used):
            raise ContractError(
                f"'{own.name}' is {own.dtype} {own.shape} here, but its buffer is for {room.dtype} "
                f"{room.shape}. Sizes must follow from the axes alone, and not shrink as n grows: "
                "the proof runs other input in the same buffers"
            )
        own.room = room.room
    return [by_name[room.role, room.name] for room in rooms]


def place(buffers: list[Buffer], start: int) -> int:
    """Lays them out one after the other, and returns the end."""
    for buffer in buffers:
        buffer.offset = round_up(start, ALIGNMENT)
        start = buffer.offset + buffer.room
    return start
