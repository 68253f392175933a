"""Coordinate systems, and projection to Web Mercator."""

import math
from typing import TYPE_CHECKING

import numpy as np

from tilesweep.errors import UsageError
from tilesweep.importer import antimeridian
from tilesweep.importer.model import Floats, Mask, Vertices
from tilesweep.importer.names import quote
from tilesweep.importer.vertices import ANTIMERIDIAN, POLE, usable

if TYPE_CHECKING:
    import pyproj

WEB_MERCATOR = "EPSG:3857"
LON_LAT = ("OGC:CRS84", "EPSG:4326", "EPSG:4979")
_EARTH_RADIUS = 6378137.0
MERCATOR_EDGE = math.pi * _EARTH_RADIUS
# The latitude at which the map becomes square.
MERCATOR_LIMIT = math.degrees(math.atan(math.sinh(math.pi)))
# Files often overshoot the globe by a rounding error.
_SLACK_DEGREES = 1e-6


def parse(crs: str) -> "pyproj.CRS":
    import pyproj

    try:
        return pyproj.CRS(crs)
    except pyproj.exceptions.CRSError as error:
        raise UsageError(
            f"unknown coordinate system {quote(crs)}; name one as in --crs EPSG:4326"
        ) from error


def _is_geographic(crs: str | None) -> bool | None:
    try:
        return None if crs is None else crs in LON_LAT or parse(crs).is_geographic
    except UsageError:
        return None


def is_degrees(crs: str | None) -> bool:
    return _is_geographic(crs) is True


def may_be_degrees(crs: str | None) -> bool:
    return _is_geographic(crs) is not False


def off_globe(x: Floats, y: Floats) -> Mask:
    """Which positions cannot be degrees, with longitudes from -180 or from 0."""
    return (np.abs(x) > 2 * ANTIMERIDIAN + _SLACK_DEGREES) | (np.abs(y) > POLE + _SLACK_DEGREES)


class Mercator:
    """Projects vertices. Those nearer a pole than the map reaches move to its edge."""

    def __init__(self, crs: str | None) -> None:
        self.clamped = 0
        self._from_degrees = may_be_degrees(crs)
        self._to_degrees = None
        if crs is not None and crs not in LON_LAT:
            import pyproj

            try:
                self._to_degrees = pyproj.Transformer.from_crs(
                    parse(crs), LON_LAT[0], always_xy=True
                )
            except pyproj.exceptions.ProjError as error:
                raise UsageError(f"{quote(crs)} cannot be projected to Web Mercator") from error

    def to_degrees(self, vertices: Vertices) -> Vertices:
        x, y = vertices.x, vertices.y
        if self._from_degrees and (bad := off_globe(x, y) & usable(x, y)).any():
            raise UsageError(
                f"({x[bad][0]:.10g}, {y[bad][0]:.10g}) is not a longitude and latitude; for "
                "--mercator, name the coordinate system with --crs, or check --columns"
            )
        if self._to_degrees is None:
            return vertices
        # PROJ gives infinity for a position that it cannot transform.
        lon, lat = self._to_degrees.transform(x, y)
        return Vertices(np.asarray(lon), np.asarray(lat), vertices.counts)

    def project(self, edges: tuple[Floats, ...]) -> tuple[Floats, ...]:
        """Project finite points or boxes. Each axis maps by itself, so boxes stay exact."""
        self.clamped += int((np.abs(edges[1::2]) > MERCATOR_LIMIT).any(axis=0).sum())
        if edges[0].min(initial=0) < -ANTIMERIDIAN or edges[-2].max(initial=0) > ANTIMERIDIAN:
            edges = antimeridian.onto_map(edges, ANTIMERIDIAN, np.ones(len(edges[0]), np.bool_))
        projected = []
        for lon, lat in zip(edges[0::2], edges[1::2], strict=True):
            latitude = np.radians(np.clip(lat, -MERCATOR_LIMIT, MERCATOR_LIMIT))
            projected += [np.radians(lon), np.arcsinh(np.tan(latitude))]
        return tuple(_EARTH_RADIUS * edge for edge in projected)
