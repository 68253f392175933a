"""Finds the header of a delimited text file: a row that names coordinates, with data under it."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from clevercsv.consistency import ConsistencyDetector
from clevercsv.dialect import SimpleDialect

from tilesweep.errors import UsageError
from tilesweep.importer import names, numerals

_HEAD_LINES = 200
_HEAD_CHARACTERS = 1 << 18
# A spreadsheet's limit. A wider row is WKT, split at the wrong separator.
_MOST_COLUMNS = 1 << 14
_SEPARATORS = ",;\t|"
_SCORED_CHARACTERS = 200
_GEOMETRY_START = re.compile(
    r"\s*(SRID=|0[01][0-9A-F]{8}|(MULTI)?(POINT|LINESTRING|POLYGON)|GEOMETRYCOLLECTION)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Header:
    separator: str
    fields: list[str]
    columns: list[int]  # of the geometry, within `fields`
    lines: int  # before the first data row
    confirmed: bool  # the next row has coordinates in those columns


def is_blank(row: Sequence[str]) -> bool:
    return not "".join(row).strip()


def _head(lines: Iterator[str]) -> Iterator[str]:
    characters = 0
    for line in islice(lines, _HEAD_LINES):
        if "\0" in line:
            raise UsageError("it is not a text file: it has NUL bytes")
        yield line
        if (characters := characters + len(line)) > _HEAD_CHARACTERS:
            return


def _separators(head: list[str]) -> list[str]:
    """From the likeliest down. The space is not among them: names and WKT are full of it."""
    text = "\n".join(line.rstrip("\r\n")[:_SCORED_CHARACTERS] for line in head)
    dialects = [SimpleDialect(separator, '"', "") for separator in _SEPARATORS]
    scores = ConsistencyDetector(skip=False).compute_consistency_scores(text, dialects)
    dialects.sort(key=lambda each: -(scores[each].Q or 0))
    return [str(each.delimiter) for each in dialects]


def _rows(head: list[str], separator: str) -> list[tuple[int, int, list[str]]]:
    """Each row that is not blank, after the number of lines up to its start and its end."""
    reader = csv.reader(head, delimiter=separator, skipinitialspace=True)
    rows = []
    start = 0
    for row in reader:
        if not is_blank(row):
            # numpy.savetxt writes its header as a comment.
            commented = separator == " " and row[0] == "#"
            rows.append((start, reader.line_num, row[commented:_MOST_COLUMNS]))
        start = reader.line_num
    return rows


def _holds_data(row: list[str], columns: list[int]) -> bool:
    if max(columns) >= len(row):
        return False
    if len(columns) == 1:
        text = row[columns[0]]
        return text.strip().lower() in numerals.NULLS or bool(_GEOMETRY_START.match(text))
    return all(numerals.is_number(row[i]) for i in columns)


def _by_position(wanted: Sequence[str]) -> bool:
    return bool(wanted) and all(name.isdecimal() for name in wanted)


def _candidates(head: list[str], separator: str, wanted: Sequence[str]) -> Iterator[Header]:
    rows = _rows(head, separator)
    for index, (start, end, row) in enumerate(rows):
        if _by_position(wanted) and _holds_data(row, columns := [int(name) for name in wanted]):
            positions = [str(i) for i in range(len(row))]
            if len(row) > 1 and row in (positions, ["", *positions[:-1]]):
                raise UsageError(
                    f"line {end} could be data, or the numbered header that pandas writes; give "
                    "the file a header with names, such as x and y"
                )
            yield Header(separator, positions, columns, start, True)
            return
        with suppress(UsageError):
            columns = names.coordinate_columns(row, wanted)
            confirmed = index + 1 < len(rows) and _holds_data(rows[index + 1][2], columns)
            yield Header(separator if len(row) > 1 else ",", row, columns, end, confirmed)


def find(lines: Iterator[str], wanted: Sequence[str]) -> Header:
    """The header among a file's first lines, under the likeliest separator that shows one.

    The likeliest alone would not do: lists in cells, titles and WKT can outscore the real one.
    """
    head = list(_head(lines))
    separators = _separators(head)
    found = [header for mark in separators for header in _candidates(head, mark, wanted)]
    if not any(header.confirmed for header in found):
        found += [header for header in _candidates(head, " ", wanted) if header.confirmed]
    if found:
        # A position exists under any separator, and means the most under the one that splits most.
        widest = _by_position(wanted)
        return min(found, key=lambda h: (not h.confirmed, h.lines, -len(h.fields) * widest))
    rows = [row for mark in separators for _, _, row in _rows(head, mark)]
    if not rows:
        raise UsageError("it is empty")
    # No row will do. Explain why with the one that looks most like a header.
    likeliest = max(rows, key=lambda row: sum(not numerals.is_number(text) for text in row))
    if all(numerals.is_number(text) for field in likeliest for text in field.split()):
        raise UsageError("it has no header; give the coordinates' positions, as in --columns 0,1")
    names.coordinate_columns(likeliest, wanted)
    raise UsageError(f"no header in its first {len(head)} lines")
