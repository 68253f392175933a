"""Reads a results folder's tables, as the harness writes them or as a spreadsheet saves them."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from tilesweep.errors import UsageError

SEPARATORS = ",;\t"
LONGEST_HEADER = 1 << 16
RESAVED = "if another program saved it, save it as CSV in UTF-8"


@dataclass(frozen=True)
class Table:
    """A record is always one line."""

    path: Path
    separator: str
    header: list[str]
    first_line: int  # the number of the line after the header
    body: str  # the lines that have an end
    tail: str  # what follows them: nothing, a whole record, or one that a kill cut short

    @cached_property
    def decimal(self) -> str:
        """Where a comma is the decimal mark, spreadsheets separate by something else."""
        cell = r'(?m)(^|[;\t])"?[\d.]+,\d+([eE][+-]?\d+)?"?([;\t]|$)'
        return "," if self.separator != "," and re.search(cell, self.body + self.tail) else "."

    def _last_record(self) -> list[str] | None:
        try:
            cells = _split(self.tail, self.separator)
        except csv.Error:
            return None
        return cells if len(cells) == len(self.header) else None

    def cells(self) -> pd.DataFrame:
        """Every record as text, indexed by line number."""
        lines = self.body.split("\n")[:-1] + [self.tail] * bool(self._last_record())
        records = {}
        for number, line in enumerate(lines, self.first_line):
            where = f"{self.path}, line {number}"
            try:
                cells = _split(line, self.separator)
            except csv.Error as error:
                raise UsageError(f"{where}: {error}; {RESAVED}") from error
            if not "".join(cells).strip():
                continue
            if len(cells) != len(self.header):
                raise UsageError(f"{where}: {len(cells)} cells, not {len(self.header)}")
            records[number] = [cell.strip(" ").removeprefix("'") for cell in cells]
        table = pd.DataFrame(list(records.values()), list(records), self.header, dtype=str)
        return table.loc[:, ~table.columns.duplicated()]

    def typed(self, types: dict[str, str], keys: Container[str]) -> pd.DataFrame:
        """Some columns of a long table. A last line without an end must have one of `keys`."""
        last = self._last_record()
        body = self.body + self.tail * bool(last and last[self.header.index("key")] in keys)
        texts = [name for name, kind in types.items() if kind == "str"]
        loose = {name: "str" if name in texts else "float64" for name in types}
        try:
            table = pd.read_csv(
                io.StringIO(body), sep=self.separator, header=None, index_col=False,
                names=range(len(self.header)), keep_default_na=False, na_values=[""],
                dtype={self.header.index(name): kind for name, kind in loose.items()},
                decimal=self.decimal, skipinitialspace=True,
            )  # fmt: skip
            table = table.set_axis(self.header, axis="columns")[list(types)].dropna(how="all")
            table[texts] = table[texts].fillna("")
            table = table.astype(types)
        except ValueError as error:
            raise UsageError(f"{self.path}: {error}; {RESAVED}") from error
        return table.assign(
            **{name: table[name].str.strip(" ").str.removeprefix("'") for name in texts}
        )


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, strict=True, skipinitialspace=True), [])


def _text(path: Path) -> str:
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
            return str(file.read())
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UsageError(f"{path} is damaged: {error}") from error


def read_table(path: Path, required: tuple[str, ...]) -> Table:
    """The header is the first line that names `row` and `key`, and tells the separator."""
    text = _text(path)
    lines = io.StringIO(text)
    for number, line in enumerate(lines, 1):
        for separator in SEPARATORS:
            cells = next(csv.reader([line[:LONGEST_HEADER]], delimiter=separator))
            header = [name.strip().lower() for name in cells]
            if {"row", "key"} <= set(header):
                body, end, tail = lines.read().rpartition("\n")
                missing = [name for name in required if header.count(name) != 1]
                if missing and line.endswith("\n"):
                    raise UsageError(f"{path} needs one column '{missing[0]}'; {RESAVED}")
                return Table(path, separator, header + missing, number + 1, body + end, tail)
    if "\n" in text:
        raise UsageError(f"{path} has no header with the columns 'row' and 'key'; {RESAVED}")
    return Table(path, ",", list(required), 1, "", "")  # a kill cut the header short
