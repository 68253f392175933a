"""Reads GeoParquet and plain Parquet, as one file or a folder of parts, through pyarrow."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tilesweep.errors import UsageError
from tilesweep.importer import arrow, names, parts
from tilesweep.importer.model import BATCH_FEATURES, Batch, Labels, Options, Source

_DEFAULT_CRS = "OGC:CRS84"
# With a buffer, pyarrow reads a page at a time and not a whole row group.
_BUFFER_BYTES = 1 << 20
_SRID = re.compile(r"(?:srid:)?(\d+)", re.IGNORECASE)
_BY_KEY = "projjson:"

Description = dict[str, Any]


def _crs_text(crs: Any, metadata: dict[bytes, bytes]) -> str | None:
    """A code where there is one, whichever way GeoParquet, GeoArrow or Parquet spells a system."""
    if isinstance(crs, str):
        if srid := _SRID.fullmatch(crs):
            return f"EPSG:{srid[1]}" if int(srid[1]) else None
        if crs.lower().startswith(_BY_KEY):
            crs = json.loads(metadata[crs[len(_BY_KEY) :].encode()])
        elif crs.lstrip().startswith("{"):
            crs = json.loads(crs)
    if isinstance(crs, dict):
        code = crs.get("id", {})
        return f"{code['authority']}:{code['code']}" if "code" in code else json.dumps(crs)
    return str(crs) if crs else None


def _descriptions(file: pq.ParquetFile) -> Iterator[tuple[str, Description]]:
    """What GeoParquet says of geometry columns, then Parquet's own types, then GeoArrow."""
    if text := (file.metadata.metadata or {}).get(b"geo"):
        geo = json.loads(text)
        for name in (geo["primary_column"], *geo["columns"]):
            yield name, {"crs": _DEFAULT_CRS, **geo["columns"][name]}
    for column in file.schema:
        kind = column.logical_type
        if kind.type in ("GEOMETRY", "GEOGRAPHY") and column.path == column.name:
            crs = json.loads(kind.to_json()).get("crs") or _DEFAULT_CRS
            yield column.name, {"crs": crs, "edges": "planar" if kind.type == "GEOMETRY" else ""}
    for field in file.schema_arrow:
        metadata = field.metadata or {}
        if metadata.get(b"ARROW:extension:name", b"").startswith(b"geoarrow."):
            yield field.name, dict(json.loads(metadata.get(b"ARROW:extension:metadata") or b"{}"))


def _declared_geometries(file: pq.ParquetFile) -> dict[str, Description]:
    """The description of each geometry column, the primary one first, then of their boxes."""
    declared: dict[str, Description] = {}
    try:
        for name, description in _descriptions(file):
            crs = _crs_text(description.get("crs"), file.metadata.metadata or {})
            declared.setdefault(name, {**description, "crs": crs})
        for description in list(declared.values()):
            if covering := description.get("covering", {}).get("bbox"):
                declared.setdefault(covering["xmin"][0], {"crs": description["crs"]})
    except (ValueError, KeyError, TypeError, AttributeError, IndexError) as error:
        raise UsageError(f"its geometry metadata is damaged: {error!r}") from error
    if declared:
        declared.setdefault("bbox", {"crs": next(iter(declared.values()))["crs"]})
    return declared


@dataclass(frozen=True)
class _Part:
    path: Path
    label: str  # for messages; empty for a lone file
    rows: int
    columns: list[str]
    height: str | None
    attribute: str | None
    partition_value: str | None  # where the attribute is in the path, and not in the file
    crs: str | None
    planar: bool


@contextmanager
def _opened(path: Path, label: str) -> Iterator[pq.ParquetFile]:
    try:
        with (
            pa.OSFile(str(path)) as stream,
            pq.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False) as file,
        ):
            yield file
    except UsageError as error:
        raise UsageError(f"{label}{error}") from error
    except (pa.ArrowException, OSError) as error:
        # pyarrow reports a damaged page as an OSError with no number.
        if getattr(error, "errno", None):
            raise
        raise UsageError(f"{label}cannot be read as Parquet: {str(error).strip()}") from error


def _inspect(path: Path, root: Path, options: Options) -> _Part:
    relative = path.relative_to(root)
    label = "" if path == root else f"{relative}: "
    with _opened(path, label) as file:
        fields = file.schema_arrow.names
        declared = _declared_geometries(file)
        chosen = names.coordinate_columns(fields, options.columns or list(declared)[:1])
        chosen, height = names.split_height(fields, chosen)
        keys = {k: value for k, value in parts.partition(relative).items() if k not in fields}
        known = [*fields, *keys]
        attribute = known[names.find(options.attribute, known)] if options.attribute else None
        description = declared.get(fields[chosen[0]], {})
        return _Part(
            path,
            label,
            rows=file.metadata.num_rows,
            columns=[fields[i] for i in chosen],
            height=None if height is None else fields[height],
            attribute=attribute if attribute in fields else None,
            partition_value=keys.get(attribute or ""),
            crs=description.get("crs"),
            planar=description.get("edges", "planar") == "planar",
        )


def _batches(part: _Part) -> Iterator[Batch]:
    wanted = [name for name in (*part.columns, part.height, part.attribute) if name is not None]
    with _opened(part.path, part.label) as file:
        columns = list(dict.fromkeys(wanted))
        for batch in file.iter_batches(BATCH_FEATURES, columns=columns, use_threads=False):
            vertices, values = arrow.decode(batch, part.columns, part.height, part.attribute)
            if part.partition_value is not None:
                values = Labels([part.partition_value], np.zeros(len(batch), np.intp))
            yield vertices, values


@contextmanager
def open_source(path: Path, options: Options) -> Iterator[Source]:
    found = [
        _inspect(file, path, options) for file in (parts.find(path) if path.is_dir() else [path])
    ]
    found = [part for part in found if part.rows] or found[:1]
    first = found[0]
    for part in found:
        if part.crs != first.crs and not options.crs:
            raise UsageError(
                f"{part.label}its coordinate system is {names.quote(part.crs or 'unknown')}, but "
                f"{first.path.name} has {names.quote(first.crs or 'none')}; if they are the same, "
                "name it with --crs"
            )
    source = Source(
        (batch for part in found for batch in _batches(part)),
        total=sum(part.rows for part in found),
        crs=first.crs,
        columns=first.columns,
        height=next((part.height for part in found if part.height), None),
    )
    if not all(part.planar for part in found):
        source.notes.append("edges follow the globe, but each box holds only the vertices")
    yield source
