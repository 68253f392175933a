"""Horizontal bars, each with its figure and interval."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tilesweep.report.charts import scales
from tilesweep.report.charts.canvas import MARGIN, NARROW, WIDE, Canvas, shorten, width_of
from tilesweep.report.charts.model import Chart
from tilesweep.report.charts.palette import INK, LINE, PAPER, Palette
from tilesweep.verdicts import wording
from tilesweep.verdicts.estimate import Estimate
from tilesweep.verdicts.plot import Bars

ROW, THICKNESS = 23, 15
BESIDE_LABELS = 240  # for the margins, the bars and their figures
FARTHEST_WHISKER = 1.5  # times the longest bar, so that one wide interval does not squash the rest
CLEAR = {"facecolor": PAPER, "edgecolor": "none", "pad": 1}


def bar_axes(canvas: Canvas, left: float, right: float, most: float, unit: str) -> Axes:
    """x runs from 0 to `most`. The caller places them, and makes their y the canvas's own."""
    axes = canvas.loose_axes()
    count = max(2, int((right - left) / 50))
    ticks = [tick for tick in scales.linear_ticks(most, count) if tick <= most]
    labels = [wording.quantity(tick, unit, plain=True) if tick else "0" for tick in ticks]
    kept = scales.thinned([t / most * (right - left) for t in ticks], list(map(width_of, labels)))
    axes.set_xticks([ticks[i] for i in kept], [labels[i] for i in kept])
    axes.set(xlim=(0, most), yticks=[])
    return axes


def whisker(axes: Axes, estimate: Estimate, y: float) -> float:
    """Returns where it ends."""
    end = min(estimate.high, axes.get_xlim()[1])
    if estimate.low < estimate.high:
        axes.plot([estimate.low, end], [y, y], "|-", color=INK, lw=0.8, mew=0.8, clip_on=False)
    return max(end, estimate.value)


def reach(estimates: list[Estimate]) -> float:
    longest = max(each.value for each in estimates)
    return min(max(each.high for each in estimates), FARTHEST_WHISKER * longest)


def draw_bars(chart: Chart, content: Bars, palette: Palette) -> Figure:
    bars = content.bars
    width = NARROW if all(width_of(bar.label) <= NARROW - BESIDE_LABELS for bar in bars) else WIDE
    canvas = Canvas(chart, width)
    top = canvas.y
    labels = [shorten(bar.label, width - BESIDE_LABELS) for bar in bars]
    figures = [wording.figure(bar.value, content.unit) for bar in bars]
    left = MARGIN + max(map(width_of, labels)) + 8
    right = width - MARGIN - max(map(width_of, figures)) - 12
    claims = [bar.claimed for bar in bars if bar.claimed]
    most = max([reach([bar.value for bar in bars]), *content.guides, *claims]) * 1.01 or 1
    axes = bar_axes(canvas, left, right, most, content.unit)
    canvas.y += ROW * len(bars) + 4
    axes.set_ylim(canvas.y, top)
    axes.grid(axis="x", color=LINE, linewidth=0.8)
    canvas.place(axes, left, right, top)
    for guide in content.guides:
        axes.axvline(guide, color=INK, linewidth=1, linestyle=(0, (2, 2)))
    for index, (bar, label, figure) in enumerate(zip(bars, labels, figures, strict=True)):
        y = top + ROW * (index + 0.5)
        axes.barh(y, bar.value.value, THICKNESS, color=palette.colour(bar.method))
        end = max(whisker(axes, bar.value, y), bar.claimed or 0)
        if bar.claimed:
            axes.plot([bar.claimed], [y], "D", color=INK, markeredgecolor=PAPER, clip_on=False)
        canvas.text(left - 8, y, label, ha="right")
        length = (width_of(figure) + 10) * most / (right - left)
        end = max([end, *(guide for guide in content.guides if guide < end + length)])
        canvas.text(left + (right - left) * end / most + 7, y, figure, bbox=CLEAR)
    canvas.label_below(content.measure, left, right)
    guides = ", ".join(wording.quantity(each, content.unit, plain=True) for each in content.guides)
    notes = [
        "Whiskers: 95% intervals." * any(bar.value.low < bar.value.high for bar in bars),
        "Diamonds: the rule's figures." * bool(claims),
        f"Dashed line: {guides}." * bool(guides),
    ]
    return canvas.finish(notes, (mark for bar in bars for mark in bar.value.marks))
