"""Finds the Parquet files of a folder, as Spark, DuckDB and pyarrow write them."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from tilesweep.errors import UsageError

SUFFIXES = (".parquet", ".geoparquet", ".pq")
_MAGIC = b"PAR1"
_HIVE_NULLS = ("__HIVE_DEFAULT_PARTITION__", "NULL")
# Markers, checksums, summaries and unfinished work.
_HIDDEN = (".", "_")


def _is_part(file: Path) -> bool:
    if file.suffix.lower() in SUFFIXES:
        return True
    if not file.is_file():
        return False
    with file.open("rb") as stream:  # Athena's parts have no ending
        return stream.read(len(_MAGIC)) == _MAGIC


def _natural(file: Path) -> list[str | int]:
    """A key by which part-2 comes before part-10."""
    return [int(text) if i % 2 else text for i, text in enumerate(re.split(r"(\d+)", str(file)))]


def _fail(error: OSError) -> None:
    raise error


def find(folder: Path) -> list[Path]:
    files: list[Path] = []
    seen = set()
    for parent, folders, names in os.walk(folder, onerror=_fail, followlinks=True):
        if "_delta_log" in folders or any(name.endswith(".metadata.json") for name in names):
            raise UsageError(
                f"{folder} is a Delta or Iceberg table, which keeps rows that were replaced or "
                "deleted; export it to plain Parquet"
            )
        if Path(parent).resolve() in seen:
            folders.clear()
            continue
        seen.add(Path(parent).resolve())
        folders[:] = sorted(name for name in folders if "=" in name or not name.startswith(_HIDDEN))
        files += [Path(parent, name) for name in names if not name.startswith(_HIDDEN)]
    return sorted(filter(_is_part, files), key=_natural)


def partition(part: Path) -> dict[str, str]:
    """The columns that a part's relative path spells out as key=value, with "" for null."""
    pairs = (name.split("=", 1) for name in part.parent.parts if "=" in name)
    return {unquote(key): "" if value in _HIVE_NULLS else unquote(value) for key, value in pairs}
