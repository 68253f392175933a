"""Pieces that several rules' charts share."""

from collections.abc import Iterable

from tilesweep.verdicts.estimate import Estimate
from tilesweep.verdicts.plot import Bar, Bars, Curve, Curves
from tilesweep.verdicts.rows import Rows, ratios

TIME = "time"
COINCIDENT = 0.02


def _would_hide(above: dict[float, Estimate], below: dict[float, Estimate]) -> bool:
    close = sum(abs(each.value - 1) < COINCIDENT for each in ratios(above, below).values())
    return close > len(below) / 2


def time_curves(rows: Rows, axis: str) -> Curves:
    """Each method's time along `axis`, for rows that differ in nothing else."""
    swept: list[Curve] = []
    for method, own in rows.by_method().items():
        times = own.times(axis)
        if len(times) > 1:
            dashed = any(_would_hide(times, below.points) for below in swept)
            swept.append(Curve(own.rows[0].name, method, times, style=int(dashed)))
    return Curves(axis, TIME, "µs", swept, rows.describe(axis))


def time_bars(labelled: Iterable[tuple[str, Rows]], workload: str) -> Bars:
    """The fastest row of each set. A label may place its method's name with {method}."""
    bars = [
        Bar(label.replace("{method}", best.name), best.method, best.time)
        for label, rows in labelled
        if (best := rows.best)
    ]
    return Bars(TIME, "µs", bars, workload)
