"""Coloured tables: heat maps, and the map of winners."""

import math

from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from tilesweep.report.charts.canvas import (
    BODY,
    MARGIN,
    MARK_NOTES,
    NARROW,
    SMALL,
    WIDE,
    Canvas,
    shorten,
    width_of,
)
from tilesweep.report.charts.model import Chart, Grid, Patch
from tilesweep.report.charts.palette import FAINT, Palette, ink_on

ROW, GAP = 36, 2
MOST_LABEL = 240
LEAST_CELL, MOST_CELL = 68, 120
DARKEST_SLOWDOWN = 2
EMPTY = "#e6e9ed"


def _fill(patch: Patch | None, palette: Palette) -> str:
    if patch is None:
        return EMPTY
    if patch.method:
        return palette.colour(patch.method)
    depth = math.log(max(patch.slowdown, 1), DARKEST_SLOWDOWN)
    return to_hex(colormaps["cividis_r"](min(depth, 1.0)))


def draw_grid(chart: Chart, content: Grid, palette: Palette) -> Figure:
    labels = [shorten(label, MOST_LABEL, SMALL + 0.5) for label, _ in content.lines]
    left = MARGIN + max(width_of(label, SMALL + 0.5) for label in labels) + 8
    left += 22 * bool(content.down)
    columns = len(content.columns)
    canvas = Canvas(chart, NARROW if left + columns * LEAST_CELL <= NARROW - MARGIN else WIDE)
    step = min((canvas.width - MARGIN - left) / columns, MOST_CELL)
    if content.down:
        canvas.label_beside(content.down, canvas.y + ROW * len(labels) / 2)
    marks = set()
    for label, (_, patches) in zip(labels, content.lines, strict=True):
        top = canvas.y
        canvas.text(left - 8, top + ROW / 2 - 1, label, SMALL + 0.5, ha="right")
        for column, patch in enumerate(patches):
            x, fill = left + column * step, _fill(patch, palette)
            box = Rectangle((x, top), step - GAP, ROW - GAP, facecolor=fill, linewidth=0)
            box.set_transform(canvas.from_top_left)
            canvas.figure.add_artist(box)
            if patch is None:
                continue
            for text, size, y in ((patch.text, BODY - 1, 11), (patch.detail, SMALL - 1, 25)):
                fitted = shorten(text, step - 2 * GAP, size)
                canvas.text(
                    x + (step - GAP) / 2, top + y, fitted, size, color=ink_on(fill), ha="center"
                )
            marks |= {mark for mark in MARK_NOTES if mark in patch.text + patch.detail}
        canvas.y += ROW
    for column, name in enumerate(content.columns):
        x = left + (column + 0.5) * step
        canvas.text(
            x, canvas.y + 10, shorten(name, step, SMALL), SMALL + 0.5, color=FAINT, ha="center"
        )
    canvas.label_below(content.across, left, left + columns * step)
    gaps = any(patch is None for _, patches in content.lines for patch in patches)
    return canvas.finish(["Blank: not measured, or declined." * gaps], marks)
