"""Charts as plain data, which the report draws."""

from dataclasses import dataclass

from tilesweep.verdicts.estimate import Estimate


@dataclass(frozen=True)
class Curve:
    label: str
    method: str  # picks the colour
    points: dict[float, Estimate]
    style: int = 0  # tells one method's curves apart


@dataclass(frozen=True)
class Bar:
    label: str
    method: str
    value: Estimate
    claimed: float | None = None


@dataclass(frozen=True)
class Curves:
    axis: str
    measure: str
    unit: str
    curves: list[Curve]
    workload: str
    guides: tuple[float, ...] = ()

    def __bool__(self) -> bool:
        return any(curve.points for curve in self.curves)


@dataclass(frozen=True)
class Bars:
    measure: str
    unit: str
    bars: list[Bar]
    workload: str
    guides: tuple[float, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.bars)


Plot = Curves | Bars
