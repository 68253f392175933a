"""Counts a GeoJSON file's features, since GDAL silently skips what it does not understand."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any, cast

import rapidjson

from tilesweep.errors import UsageError

_RECORD_SEPARATOR = b"\x1e"  # RFC 8142
_NUMBERS = rapidjson.NM_NATIVE | rapidjson.NM_NAN
_SHAPES = ("point", "linestring", "polygon")
_RECORD_TYPES = {"feature", "geometrycollection", *_SHAPES, *(f"multi{each}" for each in _SHAPES)}
# GDAL takes any bytes in a string, and only the structure matters here. So all but printable ASCII
# becomes a space, and "d" a digit, which leaves no unpaired \ud800 to object to.
_PLAIN = bytes(
    ord("0") if byte in b"dD" else byte if byte in range(32, 127) else 32 for byte in range(256)
)


@dataclass(frozen=True)
class _PlainBytes:
    stream: IO[bytes]

    def read(self, size: int) -> bytes:
        return self.stream.read(size).translate(_PLAIN)


@dataclass(frozen=True)
class _Object:
    """What is kept of a JSON object."""

    type: str
    members: list[object] | None = None


_FEATURE = _Object("Feature")


class _Outliner(rapidjson.Decoder):
    def end_object(self, fields: dict[str, Any]) -> _Object:
        if fields.get("type") == "Feature":
            return _FEATURE
        members = fields.get("features")
        return _Object(
            sys.intern(str(fields.get("type"))), members if isinstance(members, list) else None
        )


def _records(stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each with its line's number. One that starts with the separator runs on to the next."""
    start, parts = 1, list[bytes]()
    for number, line in enumerate(stream, 1):
        if parts and (
            line.startswith(_RECORD_SEPARATOR) or not parts[0].startswith(_RECORD_SEPARATOR)
        ):
            yield start, b"".join(parts)
            start, parts = number, []
        parts.append(line)
    yield start, b"".join(parts)


def count_sequence(stream: IO[bytes]) -> int:
    outline, count = _Outliner(number_mode=_NUMBERS), 0
    for line, record in _records(stream):
        if not (text := record.translate(_PLAIN).strip()):
            continue
        try:
            found = outline(text)
        except (rapidjson.JSONDecodeError, RecursionError) as error:
            raise UsageError(f"line {line:,} is not one whole JSON value: {error}") from error
        if not isinstance(found, _Object) or found.type.lower() not in _RECORD_TYPES:
            raise UsageError(f'line {line:,} is neither a feature nor a geometry, by its "type"')
        count += 1
    return count


def count_document(stream: IO[bytes]) -> int:
    try:
        found = _Outliner(number_mode=_NUMBERS)(cast(IO[bytes], _PlainBytes(stream)))
    except (rapidjson.JSONDecodeError, RecursionError) as error:
        raise UsageError(f"it is not one whole JSON value: {error}") from error
    if not isinstance(found, _Object) or found.members is None:
        return 1
    for number, member in enumerate(found.members, 1):
        if member is not _FEATURE and member is not None:
            raise UsageError(f'member {number:,} of "features" lacks "type": "Feature"')
    return found.members.count(_FEATURE)
