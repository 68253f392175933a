"""The two halves of a configuration: the job (`Job`) and the way to do it (`Candidate`)."""

import re
from dataclasses import dataclass
from functools import total_ordering

from tilesweep.counts import count_text

Settings = tuple[tuple[str, str], ...]

NATIVE_LIMITS = "native"


def parse_settings(text: str) -> Settings:
    """The pairs in a cell of space-separated name=value. A value may hold spaces."""
    pairs = (item.partition("=") for item in re.split(r" (?=[\w.-]+=)", text) if item)
    return tuple((name, value) for name, _, value in pairs)


def settings_text(settings: Settings) -> str:
    return " ".join(f"{name}={value}" for name, value in settings)


@total_ordering
@dataclass(frozen=True)
class Job:
    """Times on one device can be ranked if, and only if, their jobs are equal."""

    problem: str
    dataset: str
    order: str
    n: int
    grid: tuple[int, int] | None  # columns and rows
    survival: float | None
    extra: Settings  # the problem's further axes
    cache: str

    @property
    def tiles(self) -> int | None:
        return self.grid[0] * self.grid[1] if self.grid else None

    @property
    def axes(self) -> dict[str, str]:
        """Each axis that the problem has, with its value as `run -a` takes it."""
        axes = {"n": count_text(self.n)}
        if self.grid:
            axes["tiles"] = f"{self.grid[0]}x{self.grid[1]}"
        if self.survival is not None:
            axes["survival"] = f"{self.survival:.7g}"
        last = {"dataset": self.dataset, "order": self.order, "cache": self.cache}
        return axes | dict(self.extra) | last

    def __str__(self) -> str:
        return f"{self.problem} {settings_text(tuple(self.axes.items()))}"

    def _position(self) -> tuple[object, ...]:
        # By length first, so that whole numbers sort by size.
        extra = tuple((name, len(value), value) for name, value in self.extra)
        sizes = (self.n, self.tiles or 0, self.grid or (), self.survival or 0.0)
        return (self.problem, self.dataset, self.order, self.cache, extra, *sizes)

    def __lt__(self, other: "Job") -> bool:
        return self._position() < other._position()


@dataclass(frozen=True, order=True)
class Candidate:
    """A method with its tunables. `limits` is part of it, since a plan adapts to them."""

    method: str
    tunables: Settings = ()
    limits: str = NATIVE_LIMITS

    @property
    def settings(self) -> str:
        """All but the method, as in "workgroup=256 items=8"."""
        limits = () if self.limits == NATIVE_LIMITS else (("limits", self.limits),)
        return settings_text(self.tunables + limits)

    def __str__(self) -> str:
        return f"{self.method} {self.settings}".rstrip()
