"""Reads CSV and its kin, with coordinate columns or WKT."""

import csv
import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import compress, islice
from pathlib import Path
from typing import TextIO

import numpy as np

from tilesweep.errors import UsageError
from tilesweep.importer import header, names, numerals, totals, vertices
from tilesweep.importer.model import Batch, Floats, Labels, Options, Source, Vertices

_BATCH_ROWS = 1 << 14
# One WKT field can hold a continent's outline.
_LONGEST_FIELD = 1 << 28

Rows = list[list[str]]


def _open(path: Path) -> TextIO:
    with path.open("rb") as raw:
        encoding = json.detect_encoding(raw.read(4))
    # Coordinates are ASCII, so text in a legacy code page need only stay distinct.
    return path.open(encoding=encoding, errors="backslashreplace", newline="")


def _geometries(texts: list[str]) -> Vertices:
    from tilesweep.importer import well_known

    return well_known.from_text([None if t.strip().lower() in numerals.NULLS else t for t in texts])


class _Table:
    """The rows under a header. What depends on all of them is found by reading the file again."""

    def __init__(self, path: Path, options: Options) -> None:
        with _open(path) as file:
            self._layout = header.find(file, options.columns)
        self._path, self._decimal = path, options.decimal
        fields = self._layout.fields
        self._columns, self._height = names.split_height(fields, self._layout.columns)
        self._attribute = names.find(options.attribute, fields) if options.attribute else None
        self.names = [fields[i].strip() for i in self._columns]
        self.height = None if self._height is None else fields[self._height].strip()
        self.notes: list[str] = []

    def batches(self) -> Iterator[Batch]:
        for lines, rows in self._chunks():
            if len(self._columns) == 1:
                yield _geometries([row[self._columns[0]] for row in rows]), self._labels(rows)
            else:
                yield self._batch(lines, rows)

    def _batch(self, lines: list[int], rows: Rows) -> Batch:
        if totals.has_label(rows) and self._totals:
            keep = [line not in self._totals for line in lines]
            self.notes += [f"skipped the totals on line {n}" for n in lines if n in self._totals]
            lines, rows = list(compress(lines, keep)), list(compress(rows, keep))
        heights = None
        if self._height is not None:
            texts = [row[self._height] for row in rows]
            heights = numerals.parse_or_nan(
                texts, (numerals.has_mark(texts) and self._mark) or None
            )
        coordinates = list(self._coordinates(lines, rows))
        return vertices.from_columns(coordinates, heights), self._labels(rows)

    def _chunks(self) -> Iterator[tuple[list[int], Rows]]:
        numbered = self._rows()
        while chunk := list(islice(numbered, _BATCH_ROWS)):
            yield [line for line, _ in chunk], [row for _, row in chunk]

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each data row, at least as wide as the header, with its line number."""
        layout = self._layout
        fields, width = layout.fields, len(layout.fields)
        first, last = self._columns[0], max(self._columns)
        following = layout.lines + 1
        with _open(self._path) as file:
            lines = islice(file, layout.lines, None)
            # Strict, or an unclosed quote would swallow the rows after it.
            reader = csv.reader(
                lines, delimiter=layout.separator, skipinitialspace=True, strict=True
            )
            try:
                for row in reader:
                    line, following = following, layout.lines + reader.line_num + 1
                    if len(row) != width:
                        if not row or (row[0].startswith("#") and len(row) <= last):
                            continue
                        if not header.is_blank(row[width:]):
                            raise UsageError(
                                f"line {line} has {len(row)} fields but the header has {width}; "
                                f"put quotes around values that contain {layout.separator!r}"
                            )
                        row.extend([""] * (width - len(row)))
                    # Files joined end to end repeat their header.
                    is_header = row == fields and not numerals.is_number(row[first])
                    if not is_header and (row[first].strip() or not header.is_blank(row)):
                        yield line, row
            except csv.Error as error:
                message = f"line {following} has a stray or unclosed quote: {error}"
                raise UsageError(message) from error

    @cached_property
    def _totals(self) -> set[int]:
        return totals.find((*chunk, self._coordinates(*chunk)) for chunk in self._chunks())

    @cached_property
    def _mark(self) -> str | None:
        """The decimal mark of the coordinates, or None if they are all whole numbers."""
        if self._decimal or len(self._columns) == 1:
            return self._decimal
        unproven: dict[str, str] = {}
        for line, row in self._rows():
            texts = [row[i] for i in self._columns if "." in row[i] or "," in row[i]]
            if mark := numerals.proven_mark(texts):
                return mark
            for text in filter(numerals.is_number, texts):
                unproven.setdefault(
                    "," if "," in text else ".", f"line {line}: {names.quote(text)}"
                )
        if (usual := "," if self._layout.separator == ";" else ".") in unproven:
            return usual
        # No longitude or latitude runs to thousands.
        if unproven and not names.are_degrees(self.names):
            raise UsageError(
                f"{unproven.popitem()[1]} could have a decimal mark or a thousands mark; say which "
                "is the decimal mark with --decimal . or --decimal ,"
            )
        return next(iter(unproven), None)

    def _coordinates(self, lines: list[int], rows: Rows) -> Floats:
        named = zip(self.names, self._columns, strict=True)
        return np.stack([self._numbers(name, [row[i] for row in rows], lines) for name, i in named])

    def _numbers(self, name: str, texts: list[str], lines: list[int]) -> Floats:
        mark = (self._mark if numerals.has_mark(texts) else None) or "."
        if (plain := numerals.parse_plain(texts, mark)) is not None:
            return plain
        numbers = [numerals.parse(text, mark) for text in texts]
        if names.are_degrees(self.names):
            # Among decimal commas, a longitude of 12.345 is a slip, not twelve thousand.
            other = "," if mark == "." else "."
            numbers = [None if other in t else n for t, n in zip(texts, numbers, strict=True)]
        if None in numbers:
            at = numbers.index(None)
            why = f" with the decimal mark {mark!r}" if numerals.is_number(texts[at]) else ""
            raise UsageError(
                f"line {lines[at]}: {names.quote(texts[at])} in column {names.quote(name)} is "
                f"not a number{why}"
            )
        return np.array(numbers, np.float64)

    def _labels(self, rows: Rows) -> Labels | None:
        if self._attribute is None:
            return None
        seen: dict[str, int] = {}
        codes = [seen.setdefault(row[self._attribute], len(seen)) for row in rows]
        mark = self._mark if numerals.has_mark(seen) else None
        return Labels(list(seen), np.array(codes, np.intp), mark)


@contextmanager
def open_source(path: Path, options: Options) -> Iterator[Source]:
    csv.field_size_limit(_LONGEST_FIELD)
    table = _Table(path, options)
    yield Source(table.batches(), columns=table.names, height=table.height, notes=table.notes)
