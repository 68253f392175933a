"""A document as the files of a report."""

import base64
import html
import re
from importlib import resources

import jinja2

from tilesweep.report import output
from tilesweep.report.charts.model import printable
from tilesweep.report.charts.palette import Palette
from tilesweep.report.charts.picture import Picture, draw
from tilesweep.report.document import Document

PAGE = "index.html"
MARKDOWN = "README.md"

# Markup anywhere, list markers at the start, and what a code host would turn into a link.
_MARKUP = re.compile(
    r"[\\`*_\[\]<>|&$~#@]|^[-+=]|:(?=\S)|(?<=www)\.|(?<=^\d)[.)](?= )", re.IGNORECASE
)


def _markdown(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text).strip())


def _data_url(picture: Picture) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(picture.svg).decode()


def _fill(name: str, document: Document, pictures: dict[str, Picture]) -> bytes:
    is_page = name == PAGE
    environment = jinja2.Environment(
        autoescape=is_page,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {
        "md": _markdown,
        "html": lambda text: html.escape(printable(text)),
        "data_url": _data_url,
    }
    templates = resources.files("tilesweep.report") / "templates"
    template = environment.from_string((templates / f"{name}.jinja").read_text("utf-8"))
    text = template.render(
        document=document,
        pictures=pictures,
        stamp=output.stamp(name),
        folder=output.CHARTS,
        style=(templates / "style.css").read_text("utf-8"),
    )
    return (text if is_page else re.sub(r"\n{3,}", "\n\n", text).rstrip() + "\n").encode(
        errors="replace"
    )


def file_names(document: Document) -> list[str]:
    charts = (f"{output.CHARTS}/{chart.name}" for chart in document.charts)
    return [PAGE, MARKDOWN, *(f"{chart}.{kind}" for chart in charts for kind in ("svg", "png"))]


def files(document: Document) -> dict[str, bytes]:
    palette = Palette(document.methods)
    pictures = {chart.name: draw(chart, palette) for chart in document.charts}
    made = {}
    for name, picture in pictures.items():
        made[f"{output.CHARTS}/{name}.svg"] = picture.svg
        made[f"{output.CHARTS}/{name}.png"] = picture.png
    return made | {name: _fill(name, document, pictures) for name in (MARKDOWN, PAGE)}
