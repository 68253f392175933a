"""Reads CSV and its kin, with coordinate columns or WKT."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path

import numpy as np

from tilesweep.errors import UsageError
from tilesweep.importer import header, names, numerals, vertices
from tilesweep.importer.model import Batch, Floats, Labels, Options, Source, Vertices

_BATCH_ROWS = 1 << 14
# One WKT field can hold a continent's outline.
_LONGEST_FIELD = 1 << 28
_TOTALS = re.compile(
    r"\s*(grand )?(totaa?l[es]?|sum(a|me)?|somme|gesamt|average|mean)\b", re.IGNORECASE
)
_TOTALS_ROUNDING = 0.01

Rows = list[list[str]]


def _geometries(texts: list[str]) -> Vertices:
    from tilesweep.importer import well_known

    return well_known.from_text([None if t.strip().lower() in numerals.NULLS else t for t in texts])


class _Table:
    """The rows under a header."""

    def __init__(self, layout: header.Header, options: Options) -> None:
        self.layout = layout
        self.names = [layout.fields[i].strip() for i in layout.columns]
        self.attribute = names.find(options.attribute, layout.fields) if options.attribute else None
        self.mark = options.decimal
        self.notes: list[str] = []
        self._sums = np.zeros(len(self.names))
        self._counts = np.zeros(len(self.names), np.intp)

    def batches(self, lines: Iterable[str]) -> Iterator[Batch]:
        numbered = self._rows(lines)
        while chunk := list(islice(numbered, _BATCH_ROWS)):
            rows = [row for _, row in chunk]
            columns = [[row[i] for row in rows] for i in self.layout.columns]
            if len(columns) == 1:
                yield _geometries(columns[0]), self._labels(rows)
                continue
            numbers = self._coordinates(columns, [line for line, _ in chunk])
            if self._ends_in_totals(rows[-1], numbers):
                self.notes.append(f"skipped the totals on line {chunk[-1][0]}")
                rows, numbers = rows[:-1], numbers[:, :-1]
            yield vertices.from_columns(list(numbers)), self._labels(rows)

    def _ends_in_totals(self, row: list[str], numbers: Floats) -> bool:
        """Whether a batch's last row says that it sums or averages the rows above, and does."""
        finite = np.isfinite(numbers)
        self._sums += np.where(finite, numbers, 0).sum(axis=1)
        self._counts += finite.sum(axis=1)
        if not finite[:, -1].all() or not any(_TOTALS.match(text) for text in row):
            return False
        last = numbers[:, -1]
        sums, counts = self._sums - last, self._counts - 1
        return bool(counts.all()) and any(
            np.allclose(last, expected, atol=_TOTALS_ROUNDING) for expected in (sums, sums / counts)
        )

    def _rows(self, lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
        """Each data row, at least as wide as the header, with its line number."""
        fields, width = self.layout.fields, len(self.layout.fields)
        first, last = self.layout.columns[0], max(self.layout.columns)
        # Strict, or an unclosed quote would swallow the rows after it.
        reader = csv.reader(
            lines, delimiter=self.layout.separator, skipinitialspace=True, strict=True
        )
        following = self.layout.lines + 1
        try:
            for row in reader:
                line, following = following, self.layout.lines + reader.line_num + 1
                if len(row) != width:
                    if not row or (row[0].startswith("#") and len(row) <= last):
                        continue
                    if not header.is_blank(row[width:]):
                        raise UsageError(
                            f"line {line} has {len(row)} fields but the header has {width}; put "
                            f"quotes around values that contain {self.layout.separator!r}"
                        )
                    row.extend([""] * (width - len(row)))
                # Files joined end to end repeat their header.
                is_header = row == fields and not numerals.is_number(row[first])
                if not is_header and (row[first].strip() or not header.is_blank(row)):
                    yield line, row
        except csv.Error as error:
            raise UsageError(f"line {following} has a stray or unclosed quote: {error}") from error

    def _coordinates(self, columns: Rows, lines: list[int]) -> Floats:
        self.mark = self.mark or self._decimal_mark(columns, lines)
        named = zip(self.names, columns, strict=True)
        return np.stack([self._numbers(name, texts, lines) for name, texts in named])

    def _decimal_mark(self, columns: Rows, lines: list[int]) -> str | None:
        """The file's decimal mark, or None while no value has had one."""
        if mark := numerals.proven_mark(chain(*columns)):
            return mark
        usual = "," if self.layout.separator == ";" else "."
        for texts in columns:
            for line, text in zip(lines, texts, strict=True):
                mark = "," if "," in text else "." if "." in text else None
                if mark is None or not numerals.is_number(text):
                    continue
                # No longitude or latitude runs to thousands.
                if mark == usual or names.are_degrees(self.names):
                    return mark
                raise UsageError(
                    f"line {line}: {names.quote(text)} could have a decimal mark or a thousands "
                    "mark; say which is the decimal mark with --decimal . or --decimal ,"
                )
        return None

    def _numbers(self, name: str, texts: list[str], lines: list[int]) -> Floats:
        mark = self.mark or "."
        joined = "".join(texts)
        if "_" not in joined and (mark == "." or "." not in joined):
            with suppress(ValueError):
                plain = texts if mark == "." else [text.replace(",", ".") for text in texts]
                return np.fromiter(map(float, plain), np.float64, len(texts))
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
        if self.attribute is None:
            return None
        seen: dict[str, int] = {}
        codes = [seen.setdefault(row[self.attribute], len(seen)) for row in rows]
        return Labels(list(seen), np.array(codes, np.intp), self.mark)


@contextmanager
def open_source(path: Path, options: Options) -> Iterator[Source]:
    csv.field_size_limit(_LONGEST_FIELD)
    with path.open("rb") as raw:
        encoding = json.detect_encoding(raw.read(4))
    # Coordinates are ASCII, so text in a legacy code page need only stay distinct.
    with path.open(encoding=encoding, errors="backslashreplace", newline="") as file:
        head = header.read_head(file)
        layout = header.find(head, options.columns)
        table = _Table(layout, options)
        batches = table.batches(chain(head[layout.lines :], file))
        yield Source(batches, columns=table.names, notes=table.notes)
