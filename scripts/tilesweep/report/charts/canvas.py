"""A figure laid out from the top down, in points, so that each part gets the room it needs."""

from collections.abc import Iterable
from functools import cache
from typing import Any, cast

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, ScaledTranslation

from tilesweep.report.charts.model import Chart, printable
from tilesweep.report.charts.palette import FAINT, INK, LINE
from tilesweep.verdicts.estimate import HOST_TIMED, UNSTABLE

POINTS_PER_INCH = 72
NARROW, WIDE = 540, 880
MARGIN = 14
TITLE, BODY, SMALL = 15, 12, 10.5
LEADING = 1.35
FONT = "DejaVu Sans"
MARK_NOTES = {UNSTABLE: "unstable", HOST_TIMED: "timed on the host"}


@cache
def _letter_width(letter: str, bold: bool) -> float:
    font = FontProperties(family=FONT, size=100, weight="bold" if bold else "normal")
    between, alone = (
        text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]
        for text in (f"|{letter}|", "||")
    )
    return float(between - alone) / 100


def width_of(text: str, size: float = BODY, *, bold: bool = False) -> float:
    return size * sum(_letter_width(letter, bold) for letter in printable(text))


def shorten(text: str, room: float, size: float = BODY, *, bold: bool = False) -> str:
    """Cuts out the middle, since names tend to differ at either end."""
    text = printable(text)
    kept = min(len(text), int(room))
    short = text
    while kept and width_of(short, size, bold=bold) > room:
        kept -= 1
        short = f"{text[: kept - kept // 2]}…{text[len(text) - kept // 2 :]}"
    return short


def wrap(text: str, room: float, size: float, *, bold: bool = False) -> list[str]:
    lines: list[str] = []
    for word in printable(text).split():
        if lines and width_of(f"{lines[-1]} {word}", size, bold=bold) <= room:
            lines[-1] += f" {word}"
        else:
            lines.append(shorten(word, room, size, bold=bold))
    return lines


class Canvas:
    """`y` is how far down the figure is filled."""

    def __init__(self, chart: Chart, width: int) -> None:
        self.chart, self.width, self.y = chart, width, float(MARGIN)
        self.figure = Figure()
        self.from_top_left = (
            Affine2D().scale(1 / POINTS_PER_INCH, -1 / POINTS_PER_INCH)
            + self.figure.dpi_scale_trans
            + ScaledTranslation(0, 1, cast("Affine2D", self.figure.transFigure))
        )
        self._boxes: list[tuple[Axes, float, float, float, float]] = []
        self.paragraph(chart.title, TITLE if width == NARROW else TITLE + 3, INK, bold=True)
        self.paragraph(chart.subtitle, BODY if width == WIDE else SMALL + 0.5, FAINT)
        self.y += 8

    def text(self, x: float, y: float, text: str, size: float = BODY, **style: Any) -> None:
        style = {"color": INK, "va": "center_baseline"} | style
        self.figure.text(x, y, printable(text), size=size, transform=self.from_top_left, **style)

    def line(self, xs: list[float], ys: list[float], **style: Any) -> None:
        self.figure.add_artist(Line2D(xs, ys, transform=self.from_top_left, **style))

    def paragraph(self, text: str, size: float, colour: str, *, bold: bool = False) -> None:
        for line in wrap(text, self.width - 2 * MARGIN, size, bold=bold):
            weight = "bold" if bold else "normal"
            self.text(MARGIN, self.y + size, line, size, color=colour, weight=weight, va="baseline")
            self.y += size * LEADING

    def place(self, axes: Axes, left: float, right: float, top: float) -> None:
        """Gives `axes` the room from `top` down to `y`."""
        self._boxes.append((axes, left, top, right - left, self.y - top))

    def axes(self, left: float, right: float, height: float) -> Axes:
        """Takes the next `height` points."""
        axes, top = self.loose_axes(), self.y
        self.y += height
        self.place(axes, left, right, top)
        return axes

    def loose_axes(self) -> Axes:
        """To be placed once their height is known."""
        axes = self.figure.add_axes((0, 0, 1, 1), facecolor="none")
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.spines["bottom"].set_color(LINE)
        axes.tick_params(length=0, pad=5, labelsize=SMALL + 0.5, labelcolor=FAINT)
        axes.set_axisbelow(True)
        return axes

    def label_beside(self, text: str, middle: float) -> None:
        """Names the vertical axis."""
        self.text(MARGIN + 5, middle, text, rotation=90, rotation_mode="anchor", ha="center")

    def label_below(self, text: str, left: float, right: float) -> None:
        """Leaves room for the ticks, then names the horizontal axis."""
        self.text((left + right) / 2, self.y + 31, text, ha="center")
        self.y += 42

    def finish(self, notes: Iterable[str] = (), marks: Iterable[str] = ()) -> Figure:
        device, found = self.chart.device, set(marks)
        sentences = [
            self.chart.note,
            *notes,
            *(f"{mark} {note}." for mark, note in MARK_NOTES.items() if mark in found),
            "A CPU driver's times say nothing about a GPU." if device and device.cpu else "",
        ]
        self.y += 4
        self.paragraph(" ".join(filter(None, sentences)), SMALL, FAINT)
        height = round(self.y + MARGIN - 2)
        self.figure.set_size_inches(self.width / POINTS_PER_INCH, height / POINTS_PER_INCH)
        for axes, left, top, across, down in self._boxes:
            bottom = 1 - (top + down) / height
            axes.set_position((left / self.width, bottom, across / self.width, down / height))
        return self.figure
