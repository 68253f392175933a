"""Pieces that several rules' charts share."""

from collections.abc import Iterable

from tilesweep.verdicts.plot import Bar, Bars, Curve, Curves
from tilesweep.verdicts.rows import Rows

TIME = "time"


def time_curves(rows: Rows, axis: str) -> Curves:
    """Each method's time along `axis`, for rows that differ in nothing else."""
    curves = [
        Curve(own.rows[0].name, method, own.times(axis)) for method, own in rows.by_method().items()
    ]
    swept = [curve for curve in curves if len(curve.points) > 1]
    return Curves(axis, TIME, "µs", swept, rows.describe(axis))


def time_bars(labelled: Iterable[tuple[str, Rows]], workload: str) -> Bars:
    """The fastest row of each set. A label may place its method's name with {method}."""
    bars = [
        Bar(label.replace("{method}", best.name), best.method, best.time)
        for label, rows in labelled
        if (best := rows.best)
    ]
    return Bars(TIME, "µs", bars, workload)
