"""Reduces vertices to points and boxes, and accounts for every feature that it drops."""

from collections import Counter

import numpy as np

from tilesweep.importer import crs
from tilesweep.importer.attributes import Encoder
from tilesweep.importer.model import Features, Floats, Mask, Options, Values, Vertices
from tilesweep.importer.vertices import ANTIMERIDIAN, edges_of

_MOST_NAMED = 10


class Cleaner:
    def __init__(self, source_crs: str | None, options: Options, encoder: Encoder | None) -> None:
        self.read = 0
        self.dropped: Counter[str] = Counter()
        self._crs = source_crs
        self._options = options
        self._encoder = encoder
        # Web Mercator input is left as it is, without a round trip through degrees.
        projects = options.mercator and source_crs != crs.WEB_MERCATOR
        self._mercator = crs.Mercator(source_crs) if projects else None
        self._in_degrees = True if projects else None
        self._wide = 0
        self._first_wide: list[int] = []

    def clean(self, vertices: Vertices, values: Values | None) -> Features:
        edges = edges_of(self._mercator.to_degrees(vertices) if self._mercator else vertices)
        keep = np.isfinite(edges[0])
        for edge in edges[1:]:
            keep &= np.isfinite(edge)
        if not keep.all():
            self._count_unusable(vertices, keep)
        if vertices.counts is not None:
            keep = self._check_antimeridian(edges, keep)
        self.read += len(vertices)

        edges = Features(edges).select(keep).edges
        if self._mercator:
            edges = self._mercator.project(edges)
        if self._encoder is None or values is None:
            return Features(edges)
        return Features(edges, self._encoder.encode(values, keep))

    def _count_unusable(self, vertices: Vertices, keep: Mask) -> None:
        if vertices.counts is None:
            # WKB and GeoArrow spell an empty point as two NaNs.
            empty = np.isnan(vertices.x) & np.isnan(vertices.y)
        else:
            empty = vertices.counts == 0
        self.dropped += {
            "empty or null": int(empty.sum()),
            "non-finite": int((~keep & ~empty).sum()),
        }

    def _check_antimeridian(self, edges: tuple[Floats, ...], keep: Mask) -> Mask:
        west, south, east, north = edges
        wide = keep & (east > west + ANTIMERIDIAN)
        wide &= ~crs.off_globe(west, south) & ~crs.off_globe(east, north)
        if wide.any() and self._in_degrees is None:
            self._in_degrees = crs.may_be_degrees(self._crs)
        if not (wide.any() and self._in_degrees):
            return keep
        if self._options.antimeridian == "drop":
            self.dropped["across the antimeridian"] += int(wide.sum())
            return keep & ~wide
        self._wide += int(wide.sum())
        room = _MOST_NAMED - len(self._first_wide)
        self._first_wide += (self.read + np.flatnonzero(wide)[:room]).tolist()
        return keep

    def notes(self) -> list[str]:
        notes = []
        if self._wide:
            named = ", ".join(map(str, self._first_wide))
            more = ", ..." if self._wide > _MOST_NAMED else ""
            notes.append(
                f"features over 180 degrees wide, which may cross the antimeridian: {self._wide:,} "
                f"(row {named}{more}, counting from 0). Each has one box across the map, and its "
                "point at that box's centre; --antimeridian drop leaves them out"
            )
        if self._mercator and self._mercator.clamped:
            notes.append(
                f"features past latitude {crs.MERCATOR_LIMIT:.2f}, clamped to the edge of Web "
                f"Mercator: {self._mercator.clamped:,}"
            )
        return notes
