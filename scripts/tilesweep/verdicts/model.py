"""What a verdict is made of, and how figures and thresholds decide it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum

from tilesweep.verdicts import wording
from tilesweep.verdicts.estimate import Estimate
from tilesweep.verdicts.evidence import Evidence
from tilesweep.verdicts.plot import Plot

# Runs of the same code differ by about this much, however tight one run's interval is.
NOISE_FLOOR = 0.02


class Outcome(Enum):
    """In order of precedence: a rule takes the first that any of its checks has."""

    FAILS = "does not hold"
    UNMEASURED = "not measured"
    CLOSE = "too close to call"
    HOLDS = "holds"


@dataclass(frozen=True)
class Check:
    """A figure that must lie within bounds. With neither bound, it only gives context."""

    label: str
    figure: Estimate | None
    unit: str = "×"
    at_least: float = -math.inf
    at_most: float = math.inf

    @property
    def decides(self) -> bool:
        return math.isfinite(self.at_least) or math.isfinite(self.at_most)

    @property
    def outcome(self) -> Outcome:
        if self.figure is None:
            return Outcome.UNMEASURED
        figure = self.figure
        if figure.low < figure.high:
            figure = figure.widened(NOISE_FLOOR)
        if figure.high < self.at_least or figure.low > self.at_most:
            return Outcome.FAILS
        inside = self.at_least <= figure.low and figure.high <= self.at_most
        return Outcome.HOLDS if inside else Outcome.CLOSE

    @property
    def threshold(self) -> str:
        low, high = (
            wording.quantity(bound, self.unit, plain=True) if math.isfinite(bound) else ""
            for bound in (self.at_least, self.at_most)
        )
        if low and high:
            return f"exactly {low}" if low == high else f"{low} to {high}"
        return f"at least {low}" if low else f"at most {high}" if high else ""


@dataclass(frozen=True)
class Finding:
    """What one rule's experiment showed on one device."""

    checks: list[Check] = field(default_factory=list)
    plot: Plot | None = None

    @property
    def outcome(self) -> Outcome:
        found = {check.outcome for check in self.checks if check.decides}
        return next((outcome for outcome in Outcome if outcome in found), Outcome.UNMEASURED)


@dataclass(frozen=True)
class Rule:
    number: int
    judge: Callable[[Evidence], Finding]
    topic: str  # its chart's title
    text: str
