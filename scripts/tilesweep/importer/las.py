"""Reads LAS, LAZ and COPC point clouds, through laspy."""

import logging
import struct
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import laspy
import lazrs
import numpy as np
import pyproj

from tilesweep.errors import UsageError
from tilesweep.importer import names
from tilesweep.importer.model import BATCH_FEATURES, Batch, Options, Source, Vertices

# Many LAZ chunks at once, so that lazrs can decompress them in parallel.
_READ_POINTS = 1 << 20
# GeoTIFF's keys for the kind of system and for a projected one, and the kinds that are not degrees.
_MODEL_TYPE_KEY, _PROJECTED_KEY = 1024, 3072
_PROJECTED, _GEOCENTRIC = 1, 3


def _batches(
    reader: laspy.LasReader, attribute: str | None, dropped: Counter[str]
) -> Iterator[Batch]:
    for chunk in reader.chunk_iterator(_READ_POINTS):
        for start in range(0, len(chunk), BATCH_FEATURES):
            points = chunk[start : start + BATCH_FEATURES]
            # The specification says to take a withheld point as deleted.
            withheld = np.asarray(points.withheld, np.bool_)
            dropped["withheld"] += int(withheld.sum())
            kept = ~withheld if withheld.any() else slice(None)
            values = None if attribute is None else np.asarray(points[attribute], np.float64)[kept]
            if values is not None and values.ndim > 1:
                raise UsageError(f"{names.quote(attribute or '')} has several values per point")
            x, y, z = (np.asarray(axis)[kept] for axis in (points.x, points.y, points.z))
            yield Vertices(x, y, z=z), values


def _is_projected(header: laspy.LasHeader) -> bool:
    keys = {
        key.id: key.value_offset
        for record in [*header.vlrs, *(header.evlrs or ())]
        for key in getattr(record, "geo_keys", ())
    }
    return keys.get(_MODEL_TYPE_KEY) in (_PROJECTED, _GEOCENTRIC) or bool(keys.get(_PROJECTED_KEY))


def _source(reader: laspy.LasReader, options: Options) -> Source:
    header = reader.header
    dimensions = list(header.point_format.dimension_names)
    attribute = dimensions[names.find(options.attribute, dimensions)] if options.attribute else None
    dropped = Counter[str]()
    source = Source(
        _batches(reader, attribute, dropped),
        total=header.point_count,
        is_projected=_is_projected(header),
        dropped=dropped,
    )
    try:
        crs = header.parse_crs()
    except pyproj.exceptions.CRSError:
        source.notes.append("the coordinate system in the header cannot be read")
        return source
    # For a user-defined projection, laspy gives the geographic system that it starts from.
    if crs is not None and not (source.is_projected and crs.is_geographic):
        source.crs = crs.srs
    elif source.is_projected and not options.crs:
        source.notes.append("its projection is user-defined, and not in degrees; --crs names it")
    return source


@contextmanager
def open_source(path: Path, options: Options) -> Iterator[Source]:
    # laspy logs a short read and goes on. The pipeline counts the points and stops.
    logging.getLogger("laspy").setLevel(logging.CRITICAL)
    fields = laspy.DecompressionSelection
    selection = fields.all() if options.attribute else fields.base() | fields.Z | fields.FLAGS
    try:
        with laspy.open(path, decompression_selection=selection) as reader:
            yield _source(reader, options)
    except (laspy.LaspyException, lazrs.LazrsError, struct.error, ValueError) as error:
        raise UsageError(
            f"cannot be read as LAS or LAZ (damaged or cut short?): {error}"
        ) from error
