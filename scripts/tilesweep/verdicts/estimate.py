"""A figure with its interval, and arithmetic that keeps the interval honest."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

UNSTABLE = "†"
HOST_TIMED = "‡"


@dataclass(frozen=True)
class Estimate:
    """Bounds combine at their worst, and the marks of every row used carry over."""

    value: float
    low: float
    high: float
    marks: frozenset[str] = frozenset()

    @staticmethod
    def exact(value: float) -> "Estimate":
        return Estimate(value, value, value)

    @property
    def mark(self) -> str:
        return "".join(sorted(self.marks))

    def widened(self, share: float) -> "Estimate":
        """With an interval of at least `share` of the value on each side."""
        low, high = self.value * (1 - share), self.value * (1 + share)
        return Estimate(self.value, min(self.low, low), max(self.high, high), self.marks)

    def __mul__(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.low * factor, self.high * factor, self.marks)

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(
            self.value + other.value,
            self.low + other.low,
            self.high + other.high,
            self.marks | other.marks,
        )

    def excess_over(self, other: "Estimate") -> "Estimate":
        """The difference, which stops at zero."""
        return Estimate(
            max(self.value - other.value, 0),
            max(self.low - other.high, 0),
            max(self.high - other.low, 0),
            self.marks | other.marks,
        )

    def __truediv__(self, other: "Estimate") -> "Estimate":
        return Estimate(
            _quotient(self.value, other.value),
            _quotient(self.low, other.high),
            self.high / other.low if other.low > 0 else math.inf,
            self.marks | other.marks,
        )


def _quotient(above: float, below: float) -> float:
    if below > 0:
        return above / below
    return math.inf if above > 0 else 0


def _extreme(estimates: list[Estimate], *, largest: bool) -> Estimate | None:
    if not estimates:
        return None
    pick = max if largest else min
    return Estimate(
        pick(each.value for each in estimates),
        pick(each.low for each in estimates),
        pick(each.high for each in estimates),
        frozenset[str]().union(*(each.marks for each in estimates)),
    )


def least(estimates: Iterable[Estimate | None]) -> Estimate | None:
    return _extreme([each for each in estimates if each], largest=False)


def greatest(estimates: Iterable[Estimate | None]) -> Estimate | None:
    return _extreme([each for each in estimates if each], largest=True)


def ratio(above: Estimate | None, below: Estimate | None) -> Estimate | None:
    return above / below if above and below else None
