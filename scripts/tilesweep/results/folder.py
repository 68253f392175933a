"""Reads the files of one results folder, and checks them."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tilesweep.errors import UsageError
from tilesweep.results.table import read_table

FORMAT = 1
TIMED_STATUSES = ("ok", "unstable")
BAD_STATUSES = ("wrong", "failed")
STATUSES = (*TIMED_STATUSES, "wrong", "unsupported", "failed")
APIS = ("vulkan", "webgpu")  # a row that names none is of the first

# fmt: off
TEXT_COLUMNS = (
    "config", "key", "status", "problem", "method", "dataset", "order", "workload", "cache",
    "limits", "tuning", "clock", "atomics", "language", "requires", "data_hash", "device",
    "dataset_hash", "device_type", "api", "sanitized", "driver", "detail",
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


@dataclass(frozen=True)
class Run:
    """A results folder, and what its run.json says."""

    folder: Path
    info: dict[str, Any]

    def files(self, name: str) -> list[Path]:
        """A table's files, oldest first: a resume adds a plain one beside one that is gzipped."""
        return [path for path in (self.folder / f"{name}.gz", self.folder / name) if path.is_file()]

    @property
    def history(self) -> list[dict[str, Any]]:
        """What run.json says of each run that added to the folder, oldest first."""
        earlier = self.info.get("earlier")
        infos = [*(earlier if isinstance(earlier, list) else ()), self.info]
        return [info for info in infos if isinstance(info, dict)]

    @property
    def shard(self) -> tuple[int, int]:
        """Which of how many."""
        index, _, count = str(self.info.get("shard")).partition("/")
        return (int(index), int(count)) if index.isdecimal() and count.isdecimal() else (1, 1)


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


def read_rows(run: Run) -> pd.DataFrame:
    """Every finished row in results.csv, typed, in the order of writing."""
    if not (paths := run.files("results.csv")):
        raise UsageError(f"{run.folder} has no results.csv")
    path = paths[-1]
    table = read_table(path, REQUIRED_COLUMNS)
    cells = table.cells()
    # The harness writes `api` last, so that a row cut short in its last cell shows.
    if table.header[-1] == "api":
        unended = cells.index == table.first_line + table.body.count("\n")
        cells = cells[~unended | cells["api"].isin(APIS)]
    blank = pd.Series("", cells.index, dtype=str)

    def refuse(bad: "pd.Series[bool]", name: str, expected: str) -> None:
        if bad.any():
            line, found = next(iter(cells.get(name, blank)[bad].items()))
            raise UsageError(f"{path}, line {line}: {name} is '{found}', not {expected}")

    columns: dict[str, pd.Series[Any]] = {name: cells[name] for name in cells.columns}
    columns |= {name: blank for name in TEXT_COLUMNS if name not in cells}
    for name in FLAG_COLUMNS:
        text = cells.get(name, blank).str.lower()
        refuse(~text.isin(["true", "false", ""]), name, "true or false")
        columns[name] = text == "true"
    for name in WHOLE_COLUMNS + NUMBER_COLUMNS:
        text = cells.get(name, blank)
        if table.decimal == ",":  # a point then groups thousands, and is refused as a comma is
            text = text.str.translate(str.maketrans(",.", ".,"))
        columns[name] = pd.to_numeric(text, errors="coerce").astype("float64")
        refuse((text != "") & ~np.isfinite(columns[name]), name, "a number")
    for name in WHOLE_COLUMNS:
        refuse(~columns[name].between(0, 2**53) | (columns[name] % 1 != 0), name, "a whole number")
        columns[name] = columns[name].astype("int64")

    columns["status"] = columns["status"].str.lower()
    columns["api"] = columns["api"].replace("", APIS[0])
    refuse(~columns["status"].isin(STATUSES), "status", f"one of {', '.join(STATUSES)}")
    refuse(columns["row"].duplicated(), "row", "a number of its own")
    timed = columns["status"].isin(TIMED_STATUSES)
    for name in ("median_us", "ci_low_us", "ci_high_us"):
        refuse(timed & ~(columns[name] > 0), name, "a time above zero")
        columns[name] = columns[name].where(timed)
    return pd.DataFrame(columns | {"timed": timed}).sort_values("row")


def read_details(run: Run, name: str, columns: dict[str, str], keys: set[str]) -> pd.DataFrame:
    """passes.csv or samples.csv, in order: `row`, `key` and `columns`. Empty if it is absent.

    These are written before results.csv, so a torn line is of no finished row, and has no key
    among `keys`.
    """
    types = {"row": "int64", "key": "str"} | columns
    found = pd.DataFrame(columns=list(types)).astype(types)
    for path in run.files(name):
        table = read_table(path, tuple(types)).typed(types, keys)
        found = pd.concat([found[~found["row"].isin(table["row"])], table])
    return found.sort_values(["row", next(iter(columns))])
