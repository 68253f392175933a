"""The values that pass between the steps of an import."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Heights = NDArray[np.float32]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]
Words = NDArray[np.uint32]

# Small enough that a batch of points stays in the CPU's cache from one step to the next.
BATCH_FEATURES = 1 << 16


@dataclass(frozen=True)
class Options:
    """Every choice that changes the dataset made from a file. The cache's key holds them all."""

    layer: str | None = None
    columns: tuple[str, ...] = ()
    decimal: str | None = None
    attribute: str | None = None
    attribute_as: str | None = None
    sample: int | None = None
    seed: int = 1
    crs: str | None = None
    srid: int | None = None  # what the geometries themselves state, once a first reading has met it
    mercator: bool = False
    antimeridian: str = "keep"
    name: str | None = None
    credit: str | None = None
    licence: str | None = None


class WrongGuessError(Exception):
    """Later rows disproved what earlier ones suggested. The import restarts with these options."""

    def __init__(self, **settled: Any) -> None:
        super().__init__(settled)
        self.settled = settled


@dataclass(frozen=True)
class Vertices:
    """The vertices of consecutive features, and how many each has (None: exactly one)."""

    x: Floats
    y: Floats
    counts: Indices | None = None
    z: Floats | None = None
    wrapped: Mask | None = None  # for boxes given as such: those across the antimeridian
    srids: frozenset[int] = frozenset()  # those that EWKT or EWKB states

    def __len__(self) -> int:
        return len(self.x if self.counts is None else self.counts)


@dataclass(frozen=True)
class Labels:
    """A text column: feature i has the value `distinct[codes[i]]`, and "" stands for null."""

    distinct: list[str]
    codes: Indices
    decimal: str | None = None  # the decimal mark of the file, where it is known


# An attribute column as read. In a numeric one, NaN stands for null.
Values = Floats | Labels
Batch = tuple[Vertices, Values | None]


@dataclass
class Source:
    """An open file. `batches` can be read once, and may add to `notes` and `dropped`."""

    batches: Iterator[Batch]
    total: int | None = None
    total_is_exact: bool = True
    crs: str | None = None
    is_projected: bool = False  # so not in degrees, even though `crs` is unknown
    columns: list[str] = field(default_factory=list)
    height: str | None = None  # the column, unless heights are part of the geometry
    dropped: Counter[str] = field(default_factory=Counter)  # by reason; these are in no batch
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Features:
    """Consecutive features. `edges` is (x, y) for points, else (min x, min y, max x, max y)."""

    edges: tuple[Floats, ...]
    codes: Words | None = None
    heights: Heights | None = None  # NaN for a feature without one

    def __len__(self) -> int:
        return len(self.edges[0])

    @property
    def are_points(self) -> bool:
        return len(self.edges) == 2

    @property
    def boxes(self) -> tuple[Floats, ...]:
        return self.edges * 2 if self.are_points else self.edges

    @property
    def centres(self) -> tuple[Floats, ...]:
        if self.are_points:
            return self.edges
        west, south, east, north = self.edges
        # In this form a point stays itself to the bit, even at -0.
        return west - (west - east) / 2, south - (south - north) / 2

    def select(self, keep: Mask) -> "Features":
        if keep.all():
            return self
        codes = None if self.codes is None else self.codes[keep]
        heights = None if self.heights is None else self.heights[keep]
        return Features(tuple(edge[keep] for edge in self.edges), codes, heights)
