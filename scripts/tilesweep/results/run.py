"""Joins results folders into one run, and keeps the rows that are current."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from tilesweep.errors import UsageError
from tilesweep.results import folder
from tilesweep.results.folder import Run
from tilesweep.results.model import NATIVE_LIMITS, Candidate, Workload, parse_settings

# Peers and host loops are there to be compared with. Neither can go into a user's engine.
COMPARISON_LANGUAGES = ("peer", "c")


@dataclass(frozen=True)
class Device:
    name: str
    driver: str
    cpu: bool  # a CPU driver, whose times say nothing about a GPU


@dataclass(frozen=True, eq=False)
class Results:
    """One or more results folders, read as one run.

    `rows` holds the current rows, oldest first, under an index named `id`. It has the columns of
    results.csv: text as str ("" if empty), flags as bool, `row` and `n` as int64, and every other
    number as float64 (NaN if empty). It adds:

    job         the row's `Workload` (the column `workload` is only its further axes, as text)
    candidate   the row's `Candidate`
    timed       whether the status is ok or unstable; only such a row has times
    comparison  whether it is a peer or a host loop: shown, but never advised
    run         the position in `runs` of its folder
    """

    rows: pd.DataFrame
    runs: tuple[Run, ...]  # oldest first
    notes: tuple[str, ...]  # what was left out, for the user to read

    @cached_property
    def devices(self) -> tuple[Device, ...]:
        """GPUs first, each with its latest driver."""
        last = self.rows.drop_duplicates("device", keep="last")
        devices = map(Device, last["device"], last["driver"], last["device_type"] == "cpu")
        return tuple(sorted(devices, key=lambda device: (device.cpu, device.name)))

    @cached_property
    def passes(self) -> pd.DataFrame:
        """The current rows' passes: `id`, `index`, `pass`, `median_us` and `bytes`."""
        return self._details("passes.csv", folder.PASS_COLUMNS)

    @cached_property
    def samples(self) -> pd.DataFrame:
        """The current rows' samples: `id`, `sample` and `us`. A folder may have none."""
        return self._details("samples.csv", folder.SAMPLE_COLUMNS)

    def _details(self, name: str, columns: dict[str, str]) -> pd.DataFrame:
        tables = [
            folder.read_details(run, name, columns).assign(run=position)
            for position, run in enumerate(self.runs)
        ]
        link = ["run", "row", "key"]
        return pd.concat(tables).merge(self.rows[link].reset_index(), on=link)[["id", *columns]]


def _holds_results(path: Path) -> bool:
    return any((path / name).is_file() for name in ("run.json", "results.csv"))


def _find_folders(path: Path) -> list[Path]:
    if path.is_file() and path.name in ("results.csv", "run.json"):
        return [path.parent]
    if not path.is_dir():
        raise UsageError(f"{path}: {'not a results folder' if path.exists() else 'no such folder'}")
    if _holds_results(path):
        return [path]
    shards = sorted(child for child in path.iterdir() if _holds_results(child))
    if not shards:
        raise UsageError(
            f"{path} holds no results, nor do the folders in it; 'tilesweep run -o DIR' makes some"
        )
    return shards


def _workloads(rows: pd.DataFrame) -> list[Workload]:
    names = ("problem", "dataset", "order", "n", "cols", "rows", "survival", "workload", "cache")
    return [
        Workload(
            problem, dataset, order, n,
            None if math.isnan(width * height) else (int(width), int(height)),
            None if math.isnan(survival) else survival,
            parse_settings(extra), cache,
        )
        for problem, dataset, order, n, width, height, survival, extra, cache
        in zip(*(rows[name].tolist() for name in names), strict=True)
    ]  # fmt: skip


def _candidate(method: str, workgroup: float, items: float, tuning: str, limits: str) -> Candidate:
    sizes = {"workgroup": workgroup, "items": items}
    own = tuple((name, f"{value:.0f}") for name, value in sizes.items() if not math.isnan(value))
    return Candidate(method, own + parse_settings(tuning), limits or NATIVE_LIMITS)


# A column, the rows over which it must agree, and what a difference means. A dataset that changed
# size is also another workload, so its own hash is needed.
_REPLACEABLE = (
    ("driver", "job", "another driver"),
    ("dataset_hash", "dataset", "another version of the dataset"),
    ("data_hash", "job", "other data"),
)


def _drop_replaced(rows: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """Drops the rows that were measured with another driver or data than the last of their like."""
    notes = []
    for column, like, cause in _REPLACEABLE:
        # A declined row has no data hash: it neither replaces nor is replaced.
        known = rows[column].where(rows[column] != "")
        latest = known.groupby([rows["device"], rows[like]], sort=False).transform("last")
        stale = known.notna() & (known != latest)
        if stale.any():
            notes.append(
                f"left out {stale.sum()} row(s) measured with {cause} than the device's latest "
                f"rows of their kind, such as {rows['config'][stale].iloc[0]}"
            )
        rows = rows[~stale]
    return rows, notes


def _missing_shards(runs: list[Run]) -> list[str]:
    seen: dict[int, set[int]] = {}
    for run in runs:
        index, _, count = str(run.info.get("shard", "")).partition("/")
        if index.isdecimal() and count.isdecimal():
            seen.setdefault(int(count), set()).add(int(index))
    return [
        f"only {len(found)} of {count} shards are here"
        for count, found in seen.items()
        if len(found) < count
    ]


def load(paths: Iterable[str | Path]) -> Results:
    """Reads results folders, or folders of them, as one run. Bad input is a UsageError.

    Folders count in the order of their runs' dates, and where those are equal, as given.
    """
    given = [Path(path) for path in paths]
    found = {each.resolve(): each for path in given for each in _find_folders(path)}
    runs = sorted(map(folder.read_run, found.values()), key=lambda run: str(run.info.get("date")))
    tables = [folder.read_rows(run).assign(run=position) for position, run in enumerate(runs)]
    if all(table.empty for table in tables):
        raise UsageError(f"no finished row in {', '.join(map(str, given))}")

    rows = pd.concat([table for table in tables if not table.empty], ignore_index=True)
    rows = rows.drop_duplicates(["device", "config"], keep="last")
    parts = (rows[name].tolist() for name in ("method", "workgroup", "items", "tuning", "limits"))
    rows = rows.assign(
        job=pd.Series(_workloads(rows), rows.index, dtype=object),
        candidate=pd.Series(list(map(_candidate, *parts)), rows.index, dtype=object),
        comparison=rows["language"].isin(COMPARISON_LANGUAGES),
    )
    rows, notes = _drop_replaced(rows)
    rows = rows.reset_index(drop=True).rename_axis("id")
    return Results(rows, tuple(runs), (*notes, *_missing_shards(runs)))
