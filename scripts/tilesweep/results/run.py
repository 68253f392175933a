"""Joins results folders into one run, and keeps the rows that are current."""

import json
import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from tilesweep.errors import UsageError
from tilesweep.results import cases, folder
from tilesweep.results.folder import Run
from tilesweep.results.model import NATIVE_LIMITS, Candidate, parse_settings

# Peers and host loops are there to be compared with. Neither can go into a user's engine.
COMPARISON_LANGUAGES = ("peer", "c")


@dataclass(frozen=True)
class Device:
    name: str  # unique: its model's, with more added where two devices share that
    driver: str
    cpu: bool  # a CPU driver, whose times say nothing about a GPU
    api: str = folder.APIS[0]


@dataclass(frozen=True)
class Dataset:
    facts: dict[str, Any]  # its dataset.json; empty for generated data
    picture: Any  # its entry in density.json, unchecked, or None
    file: Path  # that density.json


@dataclass(frozen=True, eq=False)
class Results:
    """One or more results folders, read as one run.

    `rows` holds the current rows, oldest first, under an index named `id`. It has the columns of
    results.csv: text as str ("" if empty), flags as bool, `row` and `n` as int64, and every other
    number as float64 (NaN if empty). `device` and `dataset` are made unique, as `cases` describes.
    It adds:

    job         the row's `Job` (the column `workload` is only its further axes, as text)
    candidate   the row's `Candidate`
    timed       whether the status is ok or unstable; only such a row has times
    comparison  whether it is a peer or a host loop: shown, but never advised
    run         the position in `runs` of its folder
    record      the position in that folder's `history` of the run that measured it
    model       the device's name, as results.csv has it
    card        the device's UUID; the cards that shared a sweep's shards have one
    """

    rows: pd.DataFrame
    runs: tuple[Run, ...]  # oldest first
    notes: tuple[str, ...]  # what was left out, for the user to read

    @cached_property
    def devices(self) -> tuple[Device, ...]:
        """GPUs first."""
        last = self.rows.drop_duplicates("device", keep="last")
        cpu = last["device_type"] == "cpu"
        devices = map(Device, last["device"], last["driver"], cpu, last["api"])
        return tuple(sorted(devices, key=lambda device: (device.cpu, device.name)))

    @cached_property
    def datasets(self) -> dict[str, Dataset]:
        """By the names in the column `dataset`."""
        found = {}
        for position, rows in self.rows.groupby("run"):
            run = self.runs[int(str(position))]
            file = run.folder / "density.json"
            pictures = _pictures(file)
            for row in rows.drop_duplicates("dataset", keep="last")[::-1].to_dict("records"):
                name = row["dataset"].removesuffix(cases.version_mark(row["dataset_hash"]))
                # The plain name is that of the latest data that has no picture under its hash.
                picture = pictures.get(f"{name}#{row['dataset_hash']}") or pictures.pop(name, None)
                described = run.history[row["record"]].get("datasets")
                facts = described.get(name) if isinstance(described, dict) else None
                if picture or row["dataset"] not in found:
                    facts = facts if isinstance(facts, dict) else {}
                    found[row["dataset"]] = Dataset(facts, picture, file)
        return found

    @cached_property
    def passes(self) -> pd.DataFrame:
        """The current rows' passes: `id`, `index`, `pass`, `median_us` and `bytes`."""
        return self._details("passes.csv", folder.PASS_COLUMNS)

    @cached_property
    def samples(self) -> pd.DataFrame:
        """The current rows' samples: `id`, `sample` and `us`. A folder may have none."""
        return self._details("samples.csv", folder.SAMPLE_COLUMNS)

    def _details(self, name: str, columns: dict[str, str]) -> pd.DataFrame:
        keys = set(self.rows["key"])
        tables = [
            folder.read_details(run, name, columns, keys).assign(run=position)
            for position, run in enumerate(self.runs)
        ]
        link = ["run", "row", "key"]
        return pd.concat(tables).merge(self.rows[link].reset_index(), on=link)[["id", *columns]]


def _pictures(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, TypeError) as error:
        raise UsageError(f"{path} is damaged: {error}") from error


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


def _candidate(method: str, workgroup: float, items: float, tuning: str, limits: str) -> Candidate:
    sizes = {"workgroup": workgroup, "items": items}
    own = tuple((name, f"{value:.0f}") for name, value in sizes.items() if not math.isnan(value))
    return Candidate(method, own + parse_settings(tuning), limits or NATIVE_LIMITS)


def _missing_shards(runs: list[Run]) -> list[str]:
    seen: dict[int, set[int]] = {}
    for index, count in (run.shard for run in runs):
        seen.setdefault(count, set()).add(index)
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
    rows, notes = cases.current(rows, runs)
    parts = (rows[name].tolist() for name in ("method", "workgroup", "items", "tuning", "limits"))
    rows = rows.assign(
        candidate=pd.Series(list(map(_candidate, *parts)), rows.index, dtype=object),
        comparison=rows["language"].isin(COMPARISON_LANGUAGES),
    )
    rows = rows.reset_index(drop=True).rename_axis("id")
    return Results(rows, tuple(runs), (*notes, *_missing_shards(runs)))
