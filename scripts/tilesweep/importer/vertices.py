"""Vertices from numeric columns, and the boxes of vertices."""

from collections.abc import Sequence

import numpy as np

from tilesweep.errors import UsageError
from tilesweep.importer.model import Floats, Vertices

ANTIMERIDIAN = 180.0
POLE = 90.0


def from_columns(columns: Sequence[Floats]) -> Vertices:
    """Points from two columns, or the corners of boxes from four."""
    if len(columns) == 2:
        return Vertices(columns[0], columns[1])
    west, south, east, north = columns
    finite = np.isfinite(columns).all(axis=0)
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
    west, east = np.where(wraps, -ANTIMERIDIAN, west), np.where(wraps, ANTIMERIDIAN, east)
    return Vertices(
        np.column_stack([west, east, east, west]).ravel(),
        np.column_stack([south, south, north, north]).ravel(),
        np.full(len(west), 4, np.intp),
    )


def edges_of(vertices: Vertices) -> tuple[Floats, ...]:
    """Each feature's `Features.edges`: NaN if it has no vertex, or a NaN in any of them."""
    if vertices.counts is None:
        return vertices.x, vertices.y
    filled = vertices.counts > 0
    starts = (np.cumsum(vertices.counts) - vertices.counts)[filled]
    edges = []
    for extreme in (np.minimum, np.maximum):
        for axis in (vertices.x, vertices.y):
            edge = np.full(len(vertices), np.nan)
            edge[filled] = extreme.reduceat(axis, starts)
            edges.append(edge)
    return tuple(edges)
