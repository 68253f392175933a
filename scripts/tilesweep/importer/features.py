"""Reduces vertices to points and boxes, and accounts for every feature that it drops."""

from collections import Counter
from functools import cached_property

import numpy as np

from tilesweep.importer import antimeridian, crs
from tilesweep.importer.attributes import Encoder
from tilesweep.importer.model import Features, Floats, Mask, Options, Values, Vertices
from tilesweep.importer.vertices import ANTIMERIDIAN, edges_of, heights_of, usable

_MOST_NAMED = 10


class _Tally:
    """How many features are of some kind, and the rows of the first few."""

    def __init__(self) -> None:
        self.count = 0
        self._rows: list[int] = []

    def add(self, which: Mask, start: int) -> None:
        self.count += int(which.sum())
        self._rows += (start + np.flatnonzero(which)[: _MOST_NAMED - len(self._rows)]).tolist()

    def __str__(self) -> str:
        more = ", ..." if self.count > _MOST_NAMED else ""
        return f"{self.count:,} (row {', '.join(map(str, self._rows))}{more}, counting from 0)"


class Cleaner:
    def __init__(self, source_crs: str | None, options: Options, encoder: Encoder | None) -> None:
        self.read = 0
        self.dropped: Counter[str] = Counter()
        self.crossing, self.wide = _Tally(), _Tally()
        self._crs = source_crs
        self._options = options
        self._encoder = encoder
        # Web Mercator input is left as it is, without a round trip through degrees.
        projects = options.mercator and source_crs != crs.WEB_MERCATOR
        self._mercator = crs.Mercator(source_crs) if projects else None

    def clean(self, vertices: Vertices, values: Values | None) -> Features:
        placed = self._mercator.to_degrees(vertices) if self._mercator else vertices
        edges = edges_of(placed)
        keep = usable(*edges)
        if not keep.all():
            self._count_unusable(vertices, keep)
        if placed.counts is not None and self._options.antimeridian != "flat":
            edges, keep = self._join_sides(placed, edges, keep)
        self.read += len(vertices)

        kept = Features(edges, heights=heights_of(vertices)).select(keep)
        edges = self._mercator.project(kept.edges) if self._mercator else kept.edges
        if self._encoder is None or values is None:
            return Features(edges, heights=kept.heights)
        return Features(edges, self._encoder.encode(values, keep), kept.heights)

    def _count_unusable(self, vertices: Vertices, keep: Mask) -> None:
        if vertices.counts is None:
            # WKB and GeoArrow spell an empty point as two NaNs.
            empty = np.isnan(vertices.x) & np.isnan(vertices.y)
        else:
            empty = vertices.counts == 0
        edges = edges_of(vertices)
        no_data = np.isfinite(edges).all(axis=0) & ~usable(*edges)
        self.dropped += {
            "empty or null": int(empty.sum()),
            "no-data value": int(no_data.sum()),
            "non-finite": int((~keep & ~empty & ~no_data).sum()),
        }

    @cached_property
    def _may_be_degrees(self) -> bool:
        return self._mercator is not None or crs.may_be_degrees(self._crs)

    def _join_sides(
        self, vertices: Vertices, edges: tuple[Floats, ...], keep: Mask
    ) -> tuple[tuple[Floats, ...], Mask]:
        west, south, east, north = edges
        if self._crs == crs.WEB_MERCATOR:
            half_turn, on_map = crs.MERCATOR_EDGE, keep
        else:
            half_turn = ANTIMERIDIAN
            on_map = keep & ~crs.off_globe(west, south) & ~crs.off_globe(east, north)
        wide = on_map & (east > west + half_turn)
        crossing = wide if vertices.wrapped is None else keep & vertices.wrapped
        if not (wide | crossing).any() or (half_turn == ANTIMERIDIAN and not self._may_be_degrees):
            return edges, keep
        if vertices.wrapped is None:
            edges, crossing = antimeridian.join(vertices, edges, wide, half_turn)
        else:
            edges = antimeridian.onto_map(edges, half_turn, crossing)
        self.crossing.add(crossing, self.read)
        self.wide.add(wide & ~crossing, self.read)
        if self._options.antimeridian == "drop":
            self.dropped["across the antimeridian"] += int((wide | crossing).sum())
            keep = keep & ~wide & ~crossing
        return edges, keep

    def notes(self) -> list[str]:
        notes = []
        if self.crossing.count and self._options.antimeridian == "keep":
            notes.append(
                f"features across the antimeridian: {self.crossing}. Each has a box that goes the "
                "short way round, past the map's edge; see --antimeridian"
            )
        if self.wide.count and self._options.antimeridian == "keep":
            notes.append(
                f"features over 180 degrees wide: {self.wide}. Each has its point at the centre "
                "of its box; --antimeridian drop leaves them out"
            )
        if self._mercator and self._mercator.clamped:
            notes.append(
                f"features past latitude {crs.MERCATOR_LIMIT:.2f}, clamped to the edge of Web "
                f"Mercator: {self._mercator.clamped:,}"
            )
        return notes
