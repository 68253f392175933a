"""Bars split by pass: the cost comparison, and where each method's time goes."""

from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tilesweep.report.charts.bars import CLEAR, bar_axes, reach, whisker
from tilesweep.report.charts.canvas import (
    BODY,
    MARGIN,
    SMALL,
    WIDE,
    Canvas,
    shorten,
    width_of,
)
from tilesweep.report.charts.model import Chart, Stack, Stacks
from tilesweep.report.charts.palette import FAINT, INK, PAPER, Palette, ink_on, tint
from tilesweep.verdicts import wording

ROW, THICKNESS, GROUP_ROW = 41, 20, 30
MOST_LABEL = 190
LABEL, FIGURE = BODY + 1, BODY + 2
# Bars more than this many times the next shorter one are cut, so that the others can be read.
OUTLIER = 2.2
CUT_AT = 1.25
TINTS = (0, 0.5, 0.25, 0.7)


@dataclass(frozen=True)
class Frame:
    canvas: Canvas
    axes: Axes
    left: float
    scale: float  # points per unit
    most: float
    unit: str


def _axis_end(stacks: list[Stack]) -> float:
    totals = sorted((stack.total for stack in stacks), key=lambda total: total.value)
    # At most a third of the bars are cut.
    for kept in range(len(totals) - len(totals) // 3, len(totals)):
        if totals[kept].value > OUTLIER * totals[kept - 1].value:
            return totals[kept - 1].value * CUT_AT
    return reach(totals)


def _cut_mark(frame: Frame, x: float, y: float) -> None:
    rise = THICKNESS / 2 + 2
    for colour, width, shift in ((PAPER, 5, 0), (INK, 0.9, -3), (INK, 0.9, 3)):
        xs = [x + shift - 3, x + shift + 3]
        frame.canvas.line(xs, [y + rise, y - rise], color=colour, lw=width, solid_capstyle="butt")


def _segments(frame: Frame, stack: Stack, y: float, colour: str) -> None:
    length = min(stack.total.value, frame.most)
    shares = stack.shares or {"": 1}
    by_size = sorted(shares, key=lambda name: -shares[name])
    start = 0.0
    for name, share in shares.items():
        fill = tint(colour, TINTS[by_size.index(name) % len(TINTS)])
        width = share * length
        frame.axes.barh(y, width, THICKNESS, start, color=fill, edgecolor=PAPER, linewidth=0.6)
        x, room = frame.left + start * frame.scale, width * frame.scale
        cut = length < stack.total.value and room > 60
        if name and width_of(name, SMALL) + (40 if cut else 6) < room:
            frame.canvas.text(x + room / 2, y, name, SMALL, color=ink_on(fill), ha="center")
        if cut:
            _cut_mark(frame, x + room - 14, y)
        start += width


def _breakdown(stack: Stack, unit: str) -> str:
    def part(share: float) -> str:
        value = share * stack.total.value
        return f"{value:.2f}" if unit == "×" else wording.quantity(value, unit)

    return " + ".join(f"{name} {part(share)}" for name, share in stack.shares.items())


def _stack(frame: Frame, stack: Stack, y: float, colour: str) -> None:
    canvas = frame.canvas
    canvas.text(frame.left - 10, y, shorten(stack.label, MOST_LABEL, LABEL), LABEL, ha="right")
    below = y + THICKNESS / 2 + 8.5
    if stack.role:
        canvas.text(frame.left - 10, below - 3, stack.role, SMALL, color=FAINT, ha="right")
    _segments(frame, stack, y, colour)
    end = frame.most if stack.total.value > frame.most else whisker(frame.axes, stack.total, y)
    x, figure = frame.left + end * frame.scale + 7, wording.figure(stack.total, frame.unit)
    canvas.text(x, y, figure, FIGURE, weight="bold", bbox=CLEAR)
    if stack.aside:
        x += width_of(figure, FIGURE, bold=True) + 7
        canvas.text(x, y, stack.aside, color=FAINT, bbox=CLEAR)
    if len(stack.shares) > 1:
        parts = shorten(_breakdown(stack, frame.unit), WIDE - MARGIN - frame.left, SMALL)
        canvas.text(frame.left + 2, below, parts, SMALL, color=FAINT, bbox=CLEAR | {"pad": 0.5})


def draw_stacks(chart: Chart, content: Stacks, palette: Palette) -> Figure:
    canvas = Canvas(chart, WIDE)
    groups = [group for group in content.groups if group.stacks]
    stacks = [stack for group in groups for stack in group.stacks]
    widest = max(max(width_of(s.label, LABEL), width_of(s.role, SMALL)) for s in stacks)
    left = MARGIN + min(widest, MOST_LABEL) + 20
    right = (WIDE - MARGIN - 14) - max(
        width_of(wording.figure(stack.total, content.unit), FIGURE, bold=True)
        + width_of(stack.aside)
        for stack in stacks
    )
    most, y = max(_axis_end(stacks), content.guide or 0), canvas.y
    height = ROW * len(stacks) + GROUP_ROW * sum(bool(group.title) for group in groups) + 4
    axes = bar_axes(canvas, left, right, height, most, content.unit)
    frame = Frame(canvas, axes, left, (right - left) / most, most, content.unit)
    if content.guide:
        axes.axvline(content.guide, color=FAINT, linewidth=1, linestyle=(0, (2, 2)), zorder=0.9)
    for group in groups:
        if group.title:
            middle = y + GROUP_ROW / 2 + 2
            cover = CLEAR | {"pad": 4}
            canvas.text(MARGIN, middle, group.title, FIGURE, weight="bold", bbox=cover)
            x = MARGIN + width_of(group.title, FIGURE, bold=True) + 9
            canvas.text(x, middle, group.remark, color=FAINT, bbox=cover)
            y += GROUP_ROW
        for stack in group.stacks:
            _stack(frame, stack, y + THICKNESS / 2 + 2, palette.colour(stack.method))
            y += ROW
    canvas.label_below(content.measure, left, right)
    notes = [
        "Passes are timed apart and scaled to the measured total. Whiskers: 95% intervals.",
        "A cut bar is longer than drawn." * any(stack.total.value > most for stack in stacks),
    ]
    return canvas.finish(notes, (mark for stack in stacks for mark in stack.total.marks))
