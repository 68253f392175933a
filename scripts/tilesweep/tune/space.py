"""A method's combinations of tunables."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tilesweep.results import Candidate

MOST_POINTS = 5000  # a larger space is sampled


@dataclass(frozen=True, order=True)
class Point:
    """A method, with tunables in the order of their names. It chooses any that are left out."""

    method: str
    tunables: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, candidate: Candidate) -> "Point":
        return cls(candidate.method, tuple(sorted(candidate.tunables)))


def _is_number(text: str) -> bool:
    return re.fullmatch(r"-?\d+(\.\d+)?(e[-+]?\d+)?", text) is not None


@dataclass(frozen=True)
class Space:
    method: str
    ordered: bool
    values: dict[str, list[str]]  # by tunable
    pinned: tuple[str, ...] = ()  # tunables that the user narrowed, so that no default applies

    @property
    def default(self) -> Point:
        return Point(self.method, tuple((n, self.values[n][0]) for n in sorted(self.pinned)))

    def neighbours(self, point: Point) -> Iterator[Point]:
        """The points that differ from `point` in at most one tunable."""
        for name, values in self.values.items():
            for value in values:
                changed = dict(point.tunables) | {name: value}
                yield Point(self.method, tuple(sorted(changed.items())))

    def points(self, rng: np.random.Generator) -> list[Point]:
        axes = [[(name, value) for value in self.values[name]] for name in sorted(self.values)]
        if math.prod(map(len, axes)) <= MOST_POINTS:
            return [Point(self.method, settings) for settings in itertools.product(*axes)]
        draws = [[axis[i] for i in rng.integers(len(axis), size=MOST_POINTS)] for axis in axes]
        return [Point(self.method, settings) for settings in zip(*draws, strict=True)]


@dataclass(frozen=True)
class Feature:
    """One respect in which points differ: a level for each, and the distances between levels."""

    levels: NDArray[np.intp]
    distances: NDArray[np.float64]


def _feature(texts: list[str]) -> Feature:
    """Numbers are as far apart as their ranks; names are all equally far apart."""
    numeric = all(map(_is_number, set(texts)))
    values = sorted(set(texts), key=float) if numeric else sorted(set(texts))
    rank = {value: position for position, value in enumerate(values)}
    steps = np.abs(np.subtract.outer(np.arange(len(values)), np.arange(len(values))))
    distances = steps / max(len(values) - 1, 2) if numeric else (steps > 0) / 2
    return Feature(np.array([rank[text] for text in texts]), distances)


def features(points: list[Point]) -> list[Feature]:
    """One for each tunable that varies, and one for the features that a workgroup takes."""
    settings = [dict(point.tunables) for point in points]
    columns = {name: [each.get(name, "") for each in settings] for name in settings[0]}
    varying = {name: texts for name, texts in columns.items() if len(set(texts)) > 1}
    found = [_feature(texts) for texts in varying.values()]
    sizes = [varying.get(name, [""]) for name in ("workgroup", "items")]
    if all(text.isdecimal() for texts in sizes for text in texts):
        found.append(_feature([str(int(a) * int(b)) for a, b in zip(*sizes, strict=True)]))
    return found
