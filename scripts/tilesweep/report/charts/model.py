"""The kinds of chart, beyond the curves and bars that verdicts use too."""

import re
from dataclasses import dataclass

from tilesweep.results import Device
from tilesweep.verdicts.estimate import Estimate
from tilesweep.verdicts.plot import Bars, Curves


def printable(text: str) -> str:
    """One line, without what XML forbids or what would turn the text around."""
    return re.sub(
        r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]", " ", text
    )


def device_label(device: Device) -> str:
    return f"{device.name} (CPU driver)" if device.cpu else device.name


@dataclass(frozen=True)
class Stack:
    label: str
    role: str
    method: str
    total: Estimate
    shares: dict[str, float]  # by pass; they add up to 1
    aside: str = ""


@dataclass(frozen=True)
class Group:
    title: str
    remark: str
    stacks: list[Stack]


@dataclass(frozen=True)
class Stacks:
    measure: str
    unit: str
    groups: list[Group]
    workload: str

    def __bool__(self) -> bool:
        return any(group.stacks for group in self.groups)


@dataclass(frozen=True)
class Patch:
    """A cell of a grid, coloured by `method`, or without one by `slowdown`."""

    text: str
    detail: str
    method: str = ""
    slowdown: float = 1


@dataclass(frozen=True)
class Grid:
    across: str
    down: str
    columns: list[str]
    lines: list[tuple[str, list[Patch | None]]]
    workload: str

    def __bool__(self) -> bool:
        return bool(self.lines)


@dataclass(frozen=True)
class Density:
    side: int
    counts: list[int]  # row by row, from the least y
    bounds: tuple[float, float, float, float]
    workload: str


Content = Curves | Bars | Stacks | Grid | Density


@dataclass(frozen=True)
class Chart:
    name: str  # of its files; never a user's text
    title: str
    device: Device | None
    content: Content
    note: str = ""

    @property
    def subtitle(self) -> str:
        parts = [device_label(self.device) if self.device else "", self.content.workload]
        return " · ".join(filter(None, parts))

    @property
    def description(self) -> str:
        return f"{self.title}. {self.subtitle}"
