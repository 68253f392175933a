"""Bars split by pass: the cost comparison, and where each method's time goes."""

from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tilesweep.report.charts.bars import bar_axes, reach, whisker
from tilesweep.report.charts.canvas import BODY, MARGIN, SMALL, WIDE, Canvas, shorten, width_of
from tilesweep.report.charts.model import Chart, Group, Stack, Stacks
from tilesweep.report.charts.palette import FAINT, LINE, PAPER, Palette, ink_on, tint
from tilesweep.verdicts import wording

ROW, THICKNESS, GROUP_ROW = 27, 20, 33
MOST_LABEL = 190
LABEL, FIGURE = BODY + 1, BODY + 2
GAP = 8
TINTS = (0, 0.5, 0.25, 0.68, 0.38)  # from the longest pass down


@dataclass(frozen=True)
class Frame:
    canvas: Canvas
    axes: Axes
    left: float
    scale: float  # points per unit
    unit: str


def _breakdown(stack: Stack, unit: str) -> str:
    def part(share: float) -> str:
        value = share * stack.total.value
        return f"{value:.1f}" if unit == "×" else wording.quantity(value, unit)

    parts = [f"{name} {part(share)}" for name, share in stack.shares.items()]
    return " + ".join(parts) if len(parts) > 1 else ""


def _after_figures(stack: Stack, unit: str) -> float:
    """The room that the figures take after a bar."""
    figure = width_of(wording.figure(stack.total, unit), FIGURE, bold=True)
    return figure + 2 * GAP + (width_of(stack.aside) + GAP if stack.aside else 0)


def _segments(frame: Frame, stack: Stack, y: float, colour: str) -> None:
    shares = stack.shares or {"": 1}
    by_size = sorted(shares, key=lambda name: -shares[name])
    start = 0.0
    for name, share in shares.items():
        fill = tint(colour, TINTS[by_size.index(name) % len(TINTS)])
        width = share * stack.total.value
        frame.axes.barh(y, width, THICKNESS, start, color=fill, edgecolor=PAPER, linewidth=0.5)
        clear = min(width, stack.total.low - start)  # of the whisker
        if name and width_of(name, SMALL) + 6 < clear * frame.scale:
            x = frame.left + (start + clear / 2) * frame.scale
            frame.canvas.text(x, y, name, SMALL, color=ink_on(fill), ha="center")
        start += width


def _stack(frame: Frame, stack: Stack, top: float, colour: str) -> float:
    """Returns the height taken. The passes' figures go beside the bar, or else below it."""
    canvas, y = frame.canvas, top + ROW / 2
    label = shorten(stack.label, MOST_LABEL, LABEL)
    canvas.text(MARGIN + GAP, y, label, LABEL)
    if stack.role:
        canvas.text(frame.left - GAP, y, stack.role, SMALL, color=FAINT, ha="right")
    _segments(frame, stack, y, colour)
    x = frame.left + whisker(frame.axes, stack.total, y) * frame.scale
    figure = wording.figure(stack.total, frame.unit)
    canvas.text(x + GAP, y, figure, FIGURE, weight="bold")
    if stack.aside:
        canvas.text(x + 2 * GAP + width_of(figure, FIGURE, bold=True), y, stack.aside)
    x += _after_figures(stack, frame.unit) + GAP
    parts = _breakdown(stack, frame.unit)
    if not parts:
        return ROW
    if x + width_of(parts, SMALL) <= WIDE - MARGIN:
        canvas.text(x, y, parts, SMALL, color=FAINT)
        return ROW
    parts = shorten(parts, WIDE - MARGIN - frame.left, SMALL)
    canvas.text(frame.left + 2, y + THICKNESS / 2 + 9, parts, SMALL, color=FAINT)
    return ROW + 15


def _heading(canvas: Canvas, group: Group, top: float) -> float:
    canvas.line([MARGIN, WIDE - MARGIN], [top + 5] * 2, color=LINE, linewidth=0.8)
    canvas.text(MARGIN, top + 20, group.title, FIGURE, weight="bold")
    x = MARGIN + width_of(group.title, FIGURE, bold=True) + GAP
    canvas.text(x, top + 20.5, group.remark, color=FAINT)
    return GROUP_ROW


def draw_stacks(chart: Chart, content: Stacks, palette: Palette) -> Figure:
    canvas = Canvas(chart, WIDE)
    groups = [group for group in content.groups if group.stacks]
    stacks = [stack for group in groups for stack in group.stacks]
    labels = (min(width_of(s.label, LABEL), MOST_LABEL) + width_of(s.role, SMALL) for s in stacks)
    left = MARGIN + max(labels) + 3 * GAP
    right = WIDE - MARGIN - max(_after_figures(stack, content.unit) for stack in stacks) + GAP
    most, top = reach([stack.total for stack in stacks]), canvas.y
    axes = bar_axes(canvas, left, right, most, content.unit)
    frame = Frame(canvas, axes, left, (right - left) / most, content.unit)
    for group in groups:
        canvas.y += _heading(canvas, group, canvas.y) if group.title else 0
        for stack in group.stacks:
            canvas.y += _stack(frame, stack, canvas.y, palette.colour(stack.method))
    canvas.y += 4
    axes.set_ylim(canvas.y, top)
    axes.tick_params(length=3, color=FAINT)
    canvas.place(axes, left, right, top)
    canvas.label_below(content.measure, left, right)
    note = "Passes are timed apart and scaled to the measured total. Whiskers: 95% intervals."
    return canvas.finish([note], (mark for stack in stacks for mark in stack.total.marks))
