"""Reads the files of one results folder, and checks them."""

import csv
import gzip
import io
import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tilesweep.errors import UsageError

FORMAT = 1
TIMED_STATUSES = ("ok", "unstable")
BAD_STATUSES = ("wrong", "failed")
STATUSES = (*TIMED_STATUSES, "wrong", "unsupported", "failed")

# fmt: off
TEXT_COLUMNS = (
    "config", "key", "status", "problem", "method", "dataset", "order", "workload", "cache",
    "limits", "tuning", "clock", "atomics", "language", "requires", "data_hash", "device",
    "dataset_hash", "device_type", "driver", "detail",
)
FLAG_COLUMNS = ("robust", "ordered", "webgpu")
WHOLE_COLUMNS = ("row", "n")
NUMBER_COLUMNS = (
    "tiles", "cols", "rows", "survival", "repeats", "workgroup", "items", "median_us", "ci_low_us",
    "ci_high_us", "worst_us", "samples", "frames", "discarded", "features_per_s", "gb_per_s",
    "stream_us", "stream_bytes", "x_stream", "canary_us", "shared_bytes", "scratch_bytes",
    "buffer_bytes", "compile_ms", "upload_us", "readback_us", "survival_actual", "fullest_tile",
    "empty_share", "entries", "distinct_outputs", "sum_spread_ulp", "seed",
)
# Without one of these, rows would be mixed up or misjudged. Any other may be absent.
REQUIRED_COLUMNS = (
    "row", "config", "key", "status", "problem", "method", "dataset", "order", "n", "cols", "rows",
    "survival", "workload", "cache", "limits", "workgroup", "items", "tuning", "median_us",
    "ci_low_us", "ci_high_us", "language", "device", "device_type",
)
# fmt: on
PASS_COLUMNS = {"index": "int64", "pass": "str", "median_us": "float64", "bytes": "float64"}
SAMPLE_COLUMNS = {"sample": "int64", "us": "float64"}
RESAVED = "was it saved by another program, or with another separator than the comma?"


@dataclass(frozen=True)
class Run:
    """A results folder, and what its run.json says."""

    folder: Path
    info: dict[str, Any]

    def file(self, name: str) -> Path | None:
        """A table's file, plain or gzipped, if it is there."""
        paths = (self.folder / name, self.folder / f"{name}.gz")
        return next((path for path in paths if path.is_file()), None)


def read_run(folder: Path) -> Run:
    path = folder / "run.json"
    if not path.is_file():
        raise UsageError(f"{folder} has no run.json; keep a results folder's files together")
    try:
        info = json.loads(path.read_bytes())
    except ValueError as error:
        raise UsageError(f"{path} is not JSON: {error}") from error
    version = info.get("format") if isinstance(info, dict) else None
    if version != FORMAT:
        found = "names no format" if version is None else f"is of format {version!r}"
        raise UsageError(f"{path} {found}; this version of tilesweep reads format {FORMAT}")
    return Run(folder, info)


def _read_bytes(path: Path) -> bytes:
    try:
        return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UsageError(f"{path} is damaged: {error}") from error


def _unguard(cells: "pd.Series[str]") -> "pd.Series[str]":
    """Takes off the apostrophe that keeps a spreadsheet from reading a formula."""
    return cells.str.removeprefix("'")


def _read_cells(path: Path) -> pd.DataFrame:
    """results.csv as text, indexed by line number. A record is always one line."""
    lines = _read_bytes(path).decode("utf-8-sig", "replace").split("\n")
    header: list[str] = []
    records = {}
    for number, line in enumerate(lines, 1):
        may_be_torn = number == len(lines)
        try:
            cells = next(csv.reader([line], strict=True), [])
        except csv.Error as error:
            if may_be_torn:
                break
            raise UsageError(f"{path}, line {number}: {error}; {RESAVED}") from error
        if not any(cells) or (may_be_torn and len(cells) != len(header)):
            continue
        if not header:
            header = cells
            if missing := [name for name in REQUIRED_COLUMNS if header.count(name) != 1]:
                raise UsageError(f"{path} needs one column '{missing[0]}'; {RESAVED}")
        elif len(cells) == len(header):
            records[number] = cells
        else:
            raise UsageError(f"{path}, line {number}: {len(cells)} cells, not {len(header)}")
    table = pd.DataFrame(list(records.values()), list(records), header or None, dtype=str)
    return table.loc[:, ~table.columns.duplicated()]


def read_rows(run: Run) -> pd.DataFrame:
    """Every finished row in results.csv, typed, in the order of writing."""
    path = run.file("results.csv")
    if path is None:
        raise UsageError(f"{run.folder} has no results.csv")
    cells = _read_cells(path)
    blank = pd.Series("", cells.index, dtype=str)

    def refuse(bad: "pd.Series[bool]", name: str, expected: str) -> None:
        if bad.any():
            line, found = next(iter(cells.get(name, blank)[bad].items()))
            raise UsageError(f"{path}, line {line}: {name} is '{found}', not {expected}")

    columns: dict[str, pd.Series[Any]] = {name: _unguard(cells[name]) for name in cells.columns}
    columns |= {name: blank for name in TEXT_COLUMNS if name not in cells}
    for name in FLAG_COLUMNS:
        text = cells.get(name, blank).str.lower()
        refuse(~text.isin(["true", "false", ""]), name, "true or false")
        columns[name] = text == "true"
    for name in WHOLE_COLUMNS:
        refuse(~cells.get(name, blank).str.fullmatch("[0-9]{1,18}"), name, "a whole number")
        columns[name] = cells.get(name, blank).astype("int64")
    for name in NUMBER_COLUMNS:
        text = cells.get(name, blank)
        columns[name] = pd.to_numeric(text, errors="coerce").astype("float64")
        refuse((text != "") & ~np.isfinite(columns[name]), name, "a number")

    refuse(~columns["status"].isin(STATUSES), "status", f"one of {', '.join(STATUSES)}")
    refuse(columns["row"].duplicated(), "row", "a number of its own")
    timed = columns["status"].isin(TIMED_STATUSES)
    for name in ("median_us", "ci_low_us", "ci_high_us"):
        refuse(timed & ~(columns[name] > 0), name, "a time above zero")
        columns[name] = columns[name].where(timed)
    return pd.DataFrame(columns | {"timed": timed})


def read_details(run: Run, name: str, columns: dict[str, str]) -> pd.DataFrame:
    """passes.csv or samples.csv: `row`, `key` and `columns`. Empty if the file is absent."""
    types = {"row": "int64", "key": "str"} | columns
    path = run.file(name)
    data = _read_bytes(path) if path else b""
    # These files are written before results.csv, so a torn line belongs to no finished row.
    whole = data[: data.rfind(b"\n") + 1] or ",".join(types).encode()
    blanks = {column: [""] for column, kind in types.items() if kind == "float64"}
    try:
        table = pd.read_csv(
            io.BytesIO(whole), usecols=list(types), dtype=types, keep_default_na=False,
            na_values=blanks,
        )  # fmt: skip
    except ValueError as error:
        raise UsageError(f"{path}: {error}; {RESAVED}") from error
    for column, kind in columns.items():
        if kind == "str":
            table[column] = _unguard(table[column])
    return table
