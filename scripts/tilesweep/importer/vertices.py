"""Vertices from numeric columns, and the boxes of vertices."""

from collections.abc import Sequence

import numpy as np

from tilesweep.errors import UsageError
from tilesweep.importer.model import Floats, Heights, Indices, Mask, Vertices

ANTIMERIDIAN = 180.0
POLE = 90.0
# Tools mark "no data" with the largest float32 or float64, with 1e30, or with netCDF's 9.97e36.
_NO_DATA = 9.99e29


def usable(*columns: Floats) -> Mask:
    """The rows with no NaN, infinity or no-data value."""
    keep = np.ones(len(columns[0]), np.bool_)
    for column in columns:
        keep &= (column > -_NO_DATA) & (column < _NO_DATA)
    return keep


def from_columns(columns: Sequence[Floats], heights: Floats | None = None) -> Vertices:
    """Points from two columns, or the corners of boxes from four."""
    if len(columns) == 2:
        return Vertices(columns[0], columns[1], z=heights)
    west, south, east, north = columns
    finite = usable(*columns)
    on_globe = (west <= ANTIMERIDIAN) & (east >= -ANTIMERIDIAN) & (south >= -POLE) & (north <= POLE)
    # GeoJSON and GeoParquet write a box across the antimeridian with west > east.
    wraps = finite & on_globe & (west > 0) & (east < 0)
    inverted = finite & ((south > north) | ((west > east) & ~wraps))
    if inverted.any():
        box = ", ".join(f"{column[inverted][0]:g}" for column in columns)
        raise UsageError(
            f"({box}) is not a box of min x, min y, max x, max y; give the four columns in that "
            "order with --columns, or two to read points"
        )
    east = np.where(wraps, east + 2 * ANTIMERIDIAN, east)
    return Vertices(
        np.column_stack([west, east, east, west]).ravel(),
        np.column_stack([south, south, north, north]).ravel(),
        np.full(len(west), 4, np.intp),
        wrapped=wraps,
    )


def _extremes(extreme: np.ufunc, axis: Floats, counts: Indices) -> Floats:
    filled = counts > 0
    found = np.full(len(counts), np.nan)
    found[filled] = extreme.reduceat(axis, (np.cumsum(counts) - counts)[filled])
    return found


def edges_of(vertices: Vertices) -> tuple[Floats, ...]:
    """Each feature's `Features.edges`: NaN if it has no vertex, or a NaN in any of them."""
    if vertices.counts is None:
        return vertices.x, vertices.y
    return tuple(
        _extremes(extreme, axis, vertices.counts)
        for extreme in (np.minimum, np.maximum)
        for axis in (vertices.x, vertices.y)
    )


def heights_of(vertices: Vertices) -> Heights | None:
    """The middle of each feature's range of heights."""
    if vertices.z is None:
        return None
    z = np.where(usable(vertices.z), vertices.z, np.nan)
    if vertices.counts is not None:
        z = (_extremes(np.fmin, z, vertices.counts) + _extremes(np.fmax, z, vertices.counts)) / 2
    return z.astype(np.float32)
