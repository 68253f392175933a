"""A chart as small SVG and PNG files, the same for the same input."""

import io
import re
import warnings
from dataclasses import dataclass
from xml.etree import ElementTree as ET

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image, PngImagePlugin

from tilesweep.report.charts.bars import draw_bars
from tilesweep.report.charts.canvas import FONT, NARROW, POINTS_PER_INCH
from tilesweep.report.charts.curves import draw_curves
from tilesweep.report.charts.density import draw_density
from tilesweep.report.charts.grids import draw_grid
from tilesweep.report.charts.model import Chart, Grid, Stacks, printable
from tilesweep.report.charts.palette import Palette
from tilesweep.report.charts.stacks import draw_stacks
from tilesweep.report.output import stamp
from tilesweep.verdicts.plot import Bars, Curves

STYLE = {
    "font.family": FONT,
    "text.parse_math": False,  # a name with dollar signs is not a formula
    "text.hinting": "no_hinting",  # so that text is as wide as it was measured, at any scale
    "svg.fonttype": "none",
    "svg.hashsalt": "tilesweep",
}
# Text is measured in DejaVu Sans, which is as wide as Verdana and wider than other stand-ins.
SVG_FONTS = f"font-family:'{FONT}',Verdana,sans-serif"
SVG = "http://www.w3.org/2000/svg"
HEADLINE = "cost"
PNG_SCALE, HEADLINE_PNG_SCALE = 1.5, 2
PNG_COLOURS = 160


@dataclass(frozen=True)
class Picture:
    svg: bytes
    png: bytes
    width: int
    height: int

    @property
    def wide(self) -> bool:
        return self.width > NARROW


def figure_of(chart: Chart, palette: Palette) -> Figure:
    content = chart.content
    if isinstance(content, Curves):
        return draw_curves(chart, content, palette)
    if isinstance(content, Bars):
        return draw_bars(chart, content, palette)
    if isinstance(content, Stacks):
        return draw_stacks(chart, content, palette)
    if isinstance(content, Grid):
        return draw_grid(chart, content, palette)
    return draw_density(chart, content)


def _tidy(element: ET.Element) -> None:
    """Drops what makes matplotlib's SVG long: groups that do nothing, digits and repeated fonts."""
    children: list[ET.Element] = []
    for child in element:
        _tidy(child)
        child.tail = None
        idle = child.tag == f"{{{SVG}}}g" and set(child.attrib) <= {"id"}
        children += child if idle else [] if child.tag == f"{{{SVG}}}metadata" else [child]
    element[:] = children
    if children:
        element.text = None
    if re.match(r"rotate\(-?0 ", element.get("transform", "")):
        del element.attrib["transform"]
    for name in {"d", "x", "y", "width", "height"} & set(element.attrib):
        short = re.sub(r"(\.\d\d)\d+", r"\1", element.attrib[name])
        element.set(name, re.sub(r"\s*([A-Za-z])\s*", r"\1", short).strip())
    if style := element.get("style"):
        style = re.sub(rf"font-family: '{FONT}';?|text-anchor: start;?", "", style)
        element.set("style", re.sub(r"([:;]) +", r"\1", style).strip())


def _svg(figure: Figure, chart: Chart, width: int, height: int) -> bytes:
    raw = io.BytesIO()
    figure.savefig(raw, format="svg", metadata={"Date": None})
    root = ET.fromstring(raw.getvalue())
    _tidy(root)
    root.attrib |= {"width": str(width), "height": str(height), "style": SVG_FONTS, "role": "img"}
    title = ET.Element(f"{{{SVG}}}title")
    title.text = printable(chart.description)
    root[:0] = [ET.Comment(stamp(f"{chart.name}.svg")), title]
    ET.register_namespace("", SVG)
    ET.register_namespace("xlink", "http://www.w3.org/1999/xlink")
    return (ET.tostring(root, encoding="unicode") + "\n").encode()


def _png(figure: Figure, chart: Chart) -> bytes:
    figure.set_dpi(POINTS_PER_INCH * (HEADLINE_PNG_SCALE if chart.name == HEADLINE else PNG_SCALE))
    canvas = FigureCanvasAgg(figure)
    canvas.draw()  # type: ignore[no-untyped-call]
    pixels = np.asarray(canvas.buffer_rgba())  # type: ignore[no-untyped-call]
    image = Image.fromarray(pixels).convert("RGB").quantize(PNG_COLOURS, Image.Quantize.FASTOCTREE)
    # Averaging leaves the paper a shade off white.
    colours = np.reshape(image.getpalette() or [], (-1, 3))
    colours[np.asarray(image)[0, 0]] = 255
    image.putpalette(colours.ravel().tolist())
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Comment", stamp(f"{chart.name}.png"))
    raw = io.BytesIO()
    image.save(raw, "png", pnginfo=notes)
    return raw.getvalue()


def draw(chart: Chart, palette: Palette) -> Picture:
    # The user's own matplotlibrc plays no part.
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        # A name in another script shows as boxes in the PNG, and rightly in the SVG.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        figure = figure_of(chart, palette)
        width, height = (round(side * POINTS_PER_INCH) for side in figure.get_size_inches())
        return Picture(_svg(figure, chart, width, height), _png(figure, chart), width, height)
