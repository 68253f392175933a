"""Vertices from WKB and WKT, through shapely."""

import io
import re
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from tilesweep.errors import UsageError
from tilesweep.importer.model import Vertices
from tilesweep.importer.names import quote

_SRID_PREFIX = re.compile(r"^SRID=(\d{1,9});", re.IGNORECASE)
_HEX_WKB_STARTS = ("00", "01")
_WKT_VERTEX = re.compile(r"[(,]\s*([-+.\d][^\s(),]*|nan|inf)\s+([^\s(),]+)", re.IGNORECASE)
_POINT, _LINE, _POLYGON = 1, 2, 3
_EWKB_Z_AND_M, _EWKB_SRID = 0xC0000000, 0x20000000


def _decode(decoder: Callable[..., Any], encoded: NDArray[np.object_]) -> Vertices:
    try:
        with np.errstate(invalid="ignore"):
            # An unclosed ring is closed, which leaves its box as it is.
            shapes = decoder(encoded, on_invalid="fix")
    except NotImplementedError as error:
        raise UsageError(
            "curved geometries cannot be read; straighten them with ogr2ogr -nlt CONVERT_TO_LINEAR"
        ) from error
    for index in np.flatnonzero(shapely.is_missing(shapes)):
        if encoded[index]:
            shapes[index] = _degenerate(decoder, encoded[index])
    has_z = bool(shapely.has_z(shapes).any())
    x, y, *z = shapely.get_coordinates(shapes, include_z=has_z).T
    counts = shapely.get_num_coordinates(shapes).astype(np.intp)
    srids = shapely.get_srid(shapes)
    return Vertices(x, y, counts, z[0] if z else None, srids=frozenset(srids[srids > 0].tolist()))


def _degenerate(decoder: Callable[..., Any], value: str | bytes) -> Any:
    """The vertices, as a multipoint, of a shape that GEOS will not build.

    Clipping leaves rings and lines with too few vertices. They still have a box.
    """
    try:
        with np.errstate(invalid="ignore"):
            return decoder(value)
    except shapely.errors.GEOSException as error:
        cause = str(error).strip()
    if cause.startswith("IllegalArgumentException"):
        with suppress(ValueError, struct.error):
            if decoder is shapely.from_wkt:
                pairs = [(float(x), float(y)) for x, y in _WKT_VERTEX.findall(str(value))]
            else:
                data = value if isinstance(value, bytes) else bytes.fromhex(value)
                pairs = list(_wkb_vertices(io.BytesIO(data)))
            return shapely.multipoints(np.reshape(pairs, (-1, 2)))
    shown = quote(value) if isinstance(value, str) else "a WKB value"
    raise UsageError(f"{shown} is not a geometry: {cause}")


def _wkb_vertices(stream: io.BytesIO) -> Iterator[tuple[float, float]]:
    order = "<" if stream.read(1) == b"\1" else ">"

    def take(layout: str) -> Any:
        return struct.unpack(order + layout, stream.read(struct.calcsize(order + layout)))

    [word] = take("I")
    iso_dimensions, kind = divmod(word & 0xFFFF, 1000)
    if word & _EWKB_SRID:
        take("I")
    vertex = "d" * (2 + iso_dimensions.bit_count() + (word & _EWKB_Z_AND_M).bit_count())
    for _ in range(1 if kind in (_POINT, _LINE) else take("I")[0]):
        if kind in (_POINT, _LINE, _POLYGON):
            yield from (take(vertex)[:2] for _ in range(1 if kind == _POINT else take("I")[0]))
        else:
            yield from _wkb_vertices(stream)


def from_wkb(values: NDArray[np.object_]) -> Vertices:
    """Decode an array of bytes and None."""
    return _decode(shapely.from_wkb, values)


def from_text(values: Sequence[str | None]) -> Vertices:
    """Decode WKT, or the EWKT or hexadecimal WKB that PostGIS prints."""
    parts = [_SRID_PREFIX.split((value or "").strip()) for value in values]
    texts = [each[-1] or None for each in parts]
    is_hex = next(filter(None, texts), "").startswith(_HEX_WKB_STARTS)
    found = _decode(shapely.from_wkb if is_hex else shapely.from_wkt, np.array(texts, dtype=object))
    stated = {int(each[1]) for each in parts if len(each) > 1} - {0}
    return replace(found, srids=found.srids | stated)
