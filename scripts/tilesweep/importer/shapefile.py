"""Checks that a Shapefile is whole.

GDAL reads the lost part of a short one as null features, and stops where the table of attributes
does. Each check returns a description if the table and the shapes differ in number.
"""

import struct
import zipfile
from pathlib import Path

from tilesweep.errors import UsageError

_HEADER_BYTES = 32
_INDEX_START, _INDEX_RECORD_BYTES = 100, 8
_BLOCK_BYTES = 1 << 20


def _declared_bytes(ending: str, header: bytes) -> int:
    if ending == ".dbf":
        records, header_bytes, record_bytes = struct.unpack_from("<IHH", header, 4)
        return int(header_bytes + records * record_bytes)
    return 2 * int(struct.unpack_from(">I", header, 24)[0])


def _check_part(name: str, header: bytes, size: int) -> dict[str, int]:
    """The number of records by the part's ending, if it is the index or the table."""
    ending = name[-4:].lower()
    if ending in (".shp", ".shx", ".dbf") and (
        size < _HEADER_BYTES or size < _declared_bytes(ending, header)
    ):
        raise UsageError(f"its {ending} file is damaged or cut short")
    if ending == ".shx":
        return {ending: (_declared_bytes(ending, header) - _INDEX_START) // _INDEX_RECORD_BYTES}
    return {ending: struct.unpack_from("<I", header, 4)[0]} if ending == ".dbf" else {}


def _mismatch(records: dict[str, int]) -> str | None:
    shapes, rows = records[".shx"], records.get(".dbf")
    return (
        None
        if rows in (shapes, None)
        else f"it has {shapes:,} shapes, but its .dbf has {rows:,} rows"
    )


def _check_index(names: list[str]) -> None:
    if not any(name.lower().endswith(".shx") for name in names):
        raise UsageError("its .shx file is missing or empty; a Shapefile needs it beside the .shp")


def check_files(files: list[Path]) -> str | None:
    _check_index([file.name for file in files])
    records: dict[str, int] = {}
    for file in files:
        with file.open("rb") as stream:
            records |= _check_part(file.name, stream.read(_HEADER_BYTES), file.stat().st_size)
    return _mismatch(records)


def check_zipped(path: Path, member: str) -> str | None:
    records: dict[str, int] = {}
    with zipfile.ZipFile(path) as archive:
        parts = [info for info in archive.infolist() if info.filename[:-4] == member[:-4]]
        _check_index([info.filename for info in parts])
        for info in parts:
            with archive.open(info) as stream:
                records |= _check_part(info.filename, stream.read(_HEADER_BYTES), info.file_size)
                while stream.read(_BLOCK_BYTES):  # zipfile tests the checksum at the end
                    pass
    return _mismatch(records)
