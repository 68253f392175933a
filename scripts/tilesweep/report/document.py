"""The report as plain data, from which both the page and the Markdown are written.

Every string is plain text. The templates escape it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from tilesweep.report.charts.model import Chart


@dataclass(frozen=True)
class Text:
    kind: ClassVar[str] = "text"
    text: str
    warning: bool = False


@dataclass(frozen=True)
class Heading:
    kind: ClassVar[str] = "heading"
    text: str
    anchor: str


@dataclass(frozen=True)
class Cell:
    text: str
    tone: str = ""  # a class of the style sheet; any tone is bold in Markdown
    anchor: str = ""  # makes it a link within the report


@dataclass(frozen=True)
class Table:
    kind: ClassVar[str] = "table"
    header: Sequence[str]
    rows: Sequence[Sequence[str | Cell]]
    figures: tuple[int, ...] = ()  # the columns that hold numbers
    caption: str = ""

    @property
    def cells(self) -> list[list[Cell]]:
        return [[Cell(c) if isinstance(c, str) else c for c in row] for row in self.rows]


@dataclass(frozen=True)
class Figures:
    """Charts that stand side by side where there is room."""

    kind: ClassVar[str] = "figures"
    charts: Sequence[Chart]


@dataclass(frozen=True)
class Fold:
    kind: ClassVar[str] = "fold"
    summary: str
    blocks: Sequence["Block"]


@dataclass(frozen=True)
class Command:
    """A line to paste into a shell."""

    kind: ClassVar[str] = "command"
    text: str


@dataclass(frozen=True)
class Card:
    topic: str
    title: str
    blocks: Sequence["Block"]  # no charts


@dataclass(frozen=True)
class Cards:
    """They stand side by side where there is room."""

    kind: ClassVar[str] = "cards"
    cards: Sequence[Card]


Block = Text | Heading | Table | Figures | Fold | Command | Cards


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]

    @property
    def anchor(self) -> str:
        """As code hosts make it from a heading."""
        return self.title.lower().replace(" ", "-")


def _charts(blocks: Sequence[Block]) -> Iterator[Chart]:
    for block in blocks:
        if isinstance(block, Figures):
            yield from block.charts
        elif isinstance(block, Fold):
            yield from _charts(block.blocks)


@dataclass(frozen=True)
class Document:
    title: str
    opening: Sequence[Block]
    sections: Sequence[Section]
    methods: frozenset[str]

    @property
    def charts(self) -> list[Chart]:
        return [chart for section in self.sections for chart in _charts(section.blocks)]
