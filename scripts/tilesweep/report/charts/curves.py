"""Line charts."""

import math
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tilesweep.report.charts import scales
from tilesweep.report.charts.canvas import MARGIN, NARROW, Canvas, shorten, width_of
from tilesweep.report.charts.model import Chart
from tilesweep.report.charts.palette import INK, LINE, PAPER, Palette
from tilesweep.verdicts import wording
from tilesweep.verdicts.estimate import HOST_TIMED, UNSTABLE
from tilesweep.verdicts.plot import Curve, Curves

HEIGHT = 220
LEFT, RIGHT = 82, NARROW - 22
PADDING = 0.04
KEY_LINE, KEY_ROW = 26, 17
LOG_BEYOND = 6  # the ratio of largest to smallest
DASHES = ("-", (0, (4, 2)), (0, (1, 1.5)), (0, (5, 1.5, 1, 1.5)))
AXIS_NAMES = {
    "n": "features",
    "moved": "features moved",
    "survival": "share that survives",
    "workgroup": "workgroup size",
    "box": "side of a box, in tiles",
    "chunk": "features appended",
}


def _look(curve: Curve, palette: Palette) -> dict[str, Any]:
    return {
        "color": palette.colour(curve.method),
        "marker": palette.marker(curve.method),
        "linestyle": DASHES[curve.style % len(DASHES)],
        "linewidth": 1.7,
        "markersize": 5,
    }


def _legend(canvas: Canvas, curves: list[Curve], palette: Palette) -> None:
    x = float(MARGIN)
    for curve in curves:
        host = any(HOST_TIMED in point.marks for point in curve.points.values())
        label = shorten(curve.label, NARROW / 2) + HOST_TIMED * host
        width = KEY_LINE + 5 + width_of(label)
        if x + width > NARROW - MARGIN:
            x, canvas.y = MARGIN, canvas.y + KEY_ROW
        y = canvas.y + KEY_ROW / 2
        xs = [x, x + KEY_LINE / 2, x + KEY_LINE]
        canvas.line(xs, [y] * 3, markevery=[1], **_look(curve, palette))
        canvas.text(x + KEY_LINE + 5, y, label)
        x += width + 14
    canvas.y += KEY_ROW + 12


def _place_across(axes: Axes, axis: str, values: list[float]) -> tuple[dict[float, float], bool]:
    """Where each value stands, from 0 to 1, and whether that is by its logarithm."""
    logarithmic = values[0] > 0 and (values[-1] / values[0] > LOG_BEYOND or axis == "workgroup")
    spread = [math.log(value) if logarithmic else value for value in values]
    span = spread[-1] - spread[0]
    places = [(each - spread[0]) / span if span else 0.5 for each in spread]
    labels = [wording.axis_value(axis, value) for value in values]
    points = (RIGHT - LEFT) / (1 + 2 * PADDING)
    widths = list(map(width_of, labels))
    kept = scales.thinned([place * points for place in places], widths, ends_first=True)
    axes.set_xticks([places[i] for i in kept], [labels[i] for i in kept])
    axes.set_xlim(-PADDING, 1 + PADDING)
    return dict(zip(values, places, strict=True)), logarithmic


def _scale_up(axes: Axes, content: Curves, values: list[float]) -> bool:
    least, most = min(values), max(values)
    logarithmic = least > 0 and most / least > LOG_BEYOND and content.unit != "%"
    if logarithmic:
        axes.set_yscale("log")
        axes.minorticks_off()
    ticks = scales.log_ticks(least, most) if logarithmic else scales.linear_ticks(most * 1.02)
    axes.set_yticks(ticks, [wording.quantity(tick, content.unit, plain=True) for tick in ticks])
    axes.set_ylim(ticks[0], ticks[-1])
    axes.grid(axis="y", color=LINE, linewidth=0.8)
    return logarithmic


def _trace(axes: Axes, curve: Curve, places: dict[float, float], look: dict[str, Any]) -> None:
    points = [(places[x], point) for x, point in sorted(curve.points.items())]
    axes.plot([x for x, _ in points], [p.value for _, p in points], clip_on=False, **look)
    top = axes.get_ylim()[1]
    xs = [each for x, _ in points for each in (x, x, math.nan)]
    ys = [each for _, p in points for each in (p.low, min(p.high, top), math.nan)]
    axes.plot(xs, ys, color=look["color"], linewidth=1)
    if unstable := [(x, point.value) for x, point in points if UNSTABLE in point.marks]:
        hollow: dict[str, Any] = look | {
            "linestyle": "none",
            "markerfacecolor": PAPER,
            "markersize": 5.5,
        }
        axes.plot([x for x, _ in unstable], [y for _, y in unstable], clip_on=False, **hollow)


def draw_curves(chart: Chart, content: Curves, palette: Palette) -> Figure:
    canvas = Canvas(chart, NARROW)
    curves = [curve for curve in content.curves if curve.points]
    points = [point for curve in curves for point in curve.points.values()]
    _legend(canvas, curves, palette)
    middle = canvas.y + HEIGHT / 2
    axes = canvas.axes(LEFT, RIGHT, HEIGHT)
    across = sorted({x for curve in curves for x in curve.points})
    places, log_x = _place_across(axes, content.axis, across)
    log_y = _scale_up(axes, content, [*(point.value for point in points), *content.guides])
    for guide in content.guides:
        axes.axhline(guide, color=INK, linewidth=1, linestyle=(0, (2, 2)))
    for curve in curves:
        _trace(axes, curve, places, _look(curve, palette))

    up = content.measure + " (log scale)" * log_y
    canvas.label_beside(up, middle)
    name = AXIS_NAMES.get(content.axis, content.axis)
    canvas.label_below(name + " (log scale)" * log_x, LEFT, RIGHT)
    marks = {mark for point in points for mark in point.marks}
    notes = ["Whiskers: 95% intervals.", "Hollow points are unstable." * (UNSTABLE in marks)]
    return canvas.finish(notes, marks - {UNSTABLE})
