"""Reads GeoParquet and plain Parquet, through pyarrow."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from tilesweep.errors import UsageError
from tilesweep.importer import arrow, names
from tilesweep.importer.model import BATCH_FEATURES, Batch, Options, Source

_DEFAULT_CRS = "OGC:CRS84"
# With a buffer, pyarrow reads a page at a time and not a whole row group.
_BUFFER_BYTES = 1 << 20


def _declared_geometries(file: pq.ParquetFile) -> dict[str, dict[str, Any]]:
    """The description of each geometry column, the primary one first."""
    declared: dict[str, dict[str, Any]] = {}
    try:
        if text := (file.metadata.metadata or {}).get(b"geo"):
            geo = json.loads(text)
            for name in (geo["primary_column"], *geo["columns"]):
                declared[name] = {"crs": _DEFAULT_CRS, **geo["columns"][name]}
        # Parquet's own GEOMETRY and GEOGRAPHY types arrive as GeoArrow fields.
        for field in file.schema_arrow:
            metadata = field.metadata or {}
            if metadata.get(b"ARROW:extension:name", b"").startswith(b"geoarrow."):
                text = metadata.get(b"ARROW:extension:metadata") or b"{}"
                declared.setdefault(field.name, dict(json.loads(text)))
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"its GeoParquet metadata is damaged: {error!r}") from error
    return declared


def _crs_text(crs: Any) -> str | None:
    if isinstance(crs, dict):
        code = crs.get("id", {})
        return f"{code['authority']}:{code['code']}" if "code" in code else json.dumps(crs)
    return str(crs) if crs else None


def _batches(file: pq.ParquetFile, columns: list[str], attribute: str | None) -> Iterator[Batch]:
    wanted = list(dict.fromkeys(columns if attribute is None else [*columns, attribute]))
    for batch in file.iter_batches(BATCH_FEATURES, columns=wanted, use_threads=False):
        yield (
            arrow.geometry([batch[name] for name in columns]),
            None if attribute is None else arrow.values(batch[attribute]),
        )


def _source(file: pq.ParquetFile, options: Options) -> Source:
    fields = file.schema_arrow.names
    declared = _declared_geometries(file)
    wanted = options.columns or list(declared)[:1]
    columns = [fields[i] for i in names.coordinate_columns(fields, wanted)]
    attribute = fields[names.find(options.attribute, fields)] if options.attribute else None
    description = declared.get(columns[0], {})
    source = Source(
        _batches(file, columns, attribute),
        total=file.metadata.num_rows,
        crs=_crs_text(description.get("crs")),
        columns=columns,
    )
    if description.get("edges", "planar") != "planar":
        source.notes.append("edges follow the globe, but each box holds only the vertices")
    return source


@contextmanager
def open_source(path: Path, options: Options) -> Iterator[Source]:
    try:
        with (
            pa.OSFile(str(path)) as stream,
            pq.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False) as file,
        ):
            yield _source(file, options)
    except (pa.ArrowException, OSError) as error:
        # pyarrow reports a damaged page as an OSError with no number.
        if getattr(error, "errno", None):
            raise
        raise UsageError(f"cannot be read as Parquet: {str(error).strip()}") from error
