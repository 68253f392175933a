"""Reads LAS, LAZ and COPC point clouds, through laspy."""

import logging
import struct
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


def _batches(reader: laspy.LasReader, attribute: str | None) -> Iterator[Batch]:
    for chunk in reader.chunk_iterator(_READ_POINTS):
        for start in range(0, len(chunk), BATCH_FEATURES):
            points = chunk[start : start + BATCH_FEATURES]
            values = None if attribute is None else np.asarray(points[attribute], np.float64)
            if values is not None and values.ndim > 1:
                raise UsageError(f"{names.quote(attribute or '')} has several values per point")
            yield Vertices(np.asarray(points.x), np.asarray(points.y)), values


def _source(reader: laspy.LasReader, options: Options) -> Source:
    header = reader.header
    dimensions = list(header.point_format.dimension_names)
    attribute = dimensions[names.find(options.attribute, dimensions)] if options.attribute else None
    source = Source(_batches(reader, attribute), total=header.point_count)
    try:
        crs = header.parse_crs()
        source.crs = None if crs is None else crs.srs
    except pyproj.exceptions.CRSError:
        source.notes.append("the coordinate system in the header cannot be read")
    return source


@contextmanager
def open_source(path: Path, options: Options) -> Iterator[Source]:
    # laspy logs a short read and goes on. The pipeline counts the points and stops.
    logging.getLogger("laspy").setLevel(logging.CRITICAL)
    fields = laspy.DecompressionSelection
    selection = fields.all() if options.attribute else fields.base()
    try:
        with laspy.open(path, decompression_selection=selection) as reader:
            yield _source(reader, options)
    except (laspy.LaspyException, lazrs.LazrsError, struct.error, ValueError) as error:
        raise UsageError(
            f"cannot be read as LAS or LAZ (damaged or cut short?): {error}"
        ) from error
