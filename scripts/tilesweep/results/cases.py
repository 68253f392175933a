"""Tells rows apart by what they ran on, and keeps the latest of each case.

A case is a configuration, on one device, with the same data. Names decide neither: a device is a
model, an API, a card and a driver, and data is its content. Where one name stands for several, the
rows get names that differ, so that whoever reads them need only compare names.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from tilesweep.results.folder import Run
from tilesweep.results.model import Job, parse_settings

SHOWN_DIGITS = 8  # of a hash
# A row missed its survival if it is off by more than this share of it, or by more than this step.
SURVIVAL_SHARE, SURVIVAL_STEP = 0.1, 0.02
_DEVICE = ["model", "api", "latest_driver", "card"]


def version_mark(dataset_hash: str) -> str:
    """What follows a dataset's name where other data has the same."""
    return f"#{dataset_hash[:SHOWN_DIGITS]}"


def _workloads(rows: pd.DataFrame) -> list[Job]:
    names = ("problem", "dataset", "order", "n", "cols", "rows", "survival", "workload", "cache")
    return [
        Job(
            problem, dataset, order, n,
            None if math.isnan(width * height) else (int(width), int(height)),
            None if math.isnan(survival) else survival,
            parse_settings(extra), cache,
        )
        for problem, dataset, order, n, width, height, survival, extra, cache
        in zip(*(rows[name].tolist() for name in names), strict=True)
    ]  # fmt: skip


def _with_cards(rows: pd.DataFrame, runs: Sequence[Run]) -> pd.DataFrame:
    """A row is of the last run on its model that began no later than it."""
    rows = rows.assign(model=rows["device"], record=-1, card="")
    for position, run in enumerate(runs):
        for record, info in enumerate(run.history):
            device = info["device"] if isinstance(info.get("device"), dict) else {}
            first = info["first_row"] if isinstance(info.get("first_row"), int) else 0
            own = (rows["run"] == position) & (rows["row"] >= first)
            own &= rows["model"] == device.get("name", rows["model"])
            rows["record"] = rows["record"].mask(own, record)
            rows["card"] = rows["card"].mask(own, str(device.get("uuid", "")))
    return rows


def _pool_shards(rows: pd.DataFrame, runs: Sequence[Run]) -> "pd.Series[str]":
    """The cards that shared a sweep count as one. A shard's second copy is of another sweep."""
    cards = rows["card"].copy()
    for _, alike in rows.groupby("model"):
        pools: list[tuple[set[tuple[int, int]], set[str]]] = []
        for position, run in enumerate(runs):
            own = set(alike["card"][alike["run"] == position])
            if not own or run.shard[1] == 1:
                continue
            fitting = [pool for pool in pools if pool[1] & own]
            fitting += [pool for pool in pools if run.shard not in pool[0]]
            if not fitting:
                pools.append((set(), set()))
            shards, pooled = fitting[0] if fitting else pools[-1]
            shards.add(run.shard)
            pooled |= own
        for _, pooled in pools:
            cards[alike.index[alike["card"].isin(pooled)]] = min(pooled)
    return cards


def _name_devices(rows: pd.DataFrame, runs: Sequence[Run]) -> tuple["pd.Series[str]", list[str]]:
    names, notes = rows["model"].copy(), []
    for model, alike in rows.groupby("model"):
        for api, own in alike.groupby("api"):
            name = f"{model} ({api})" if len(own) < len(alike) else str(model)
            devices = [found for _, found in own.groupby(_DEVICE)]
            names[own.index] = name
            for number, found in enumerate(devices if len(devices) > 1 else (), 1):
                names[found.index] = f"{name} #{number}"
                last = found.iloc[-1]
                notes.append(
                    f"{name} #{number} is the one in {runs[last['run']].folder.resolve().name}, "
                    f"from row {found['row'][found['run'] == last['run']].min()} on, "
                    f"with {last['driver']}"
                )
    return names, notes


def _name_datasets(rows: pd.DataFrame) -> tuple["pd.Series[str]", list[str]]:
    shared = rows.groupby("dataset")["dataset_hash"].transform("nunique") > 1
    shared &= rows["dataset_hash"] != ""
    names = rows["dataset"].mask(shared, rows["dataset"] + rows["dataset_hash"].map(version_mark))
    return names, [
        f"different data has the name {name}; oldest first: {', '.join(own.unique())}"
        for name, own in names[shared].groupby(rows["dataset"])
    ]


def _reached_survival(rows: pd.DataFrame) -> tuple["pd.Series[float]", list[str]]:
    """Data can keep a query from the share that was asked for. Such a row is of what it reached."""
    asked = rows["survival"]
    job = ["device", "problem", "dataset", "order", "n", "cols", "rows", "survival", "workload"]
    alike = rows.groupby([*job, "seed"], dropna=False)["survival_actual"]
    actual = rows["survival_actual"].fillna(alike.transform("last"))
    allowed = (SURVIVAL_SHARE * asked).clip(upper=SURVIVAL_STEP).clip(lower=1 / rows["n"])
    missed = (actual - asked).abs() > allowed
    reached = actual[missed].map("{:.3g}".format).astype("float64")
    misses = zip(asked[missed], rows["dataset"][missed], reached, strict=True)
    return asked.mask(missed, reached), [
        f"survival={wanted:g} cannot be reached on {dataset}: those rows count as the {share:g} "
        "that they ran at"
        for wanted, dataset, share in dict.fromkeys(misses)
    ]


def _mark_later(rows: pd.DataFrame, axis: str, values: "pd.Series[str]") -> "pd.Series[Any]":
    """The jobs, with one more axis where a device ran the same job with another value before."""
    like = [rows["device"], pd.Series(pd.factorize(rows["job"])[0], rows.index)]
    # A row that crashed, or had no input, has no hash of it, and goes with the rows before it.
    known = values.where(values != "").groupby(like).ffill()
    later = known.notna() & (known != known.groupby(like).transform("first"))
    jobs = [
        replace(job, extra=(*job.extra, (axis, value))) if marked else job
        for job, value, marked in zip(rows["job"], known, later, strict=True)
    ]
    return pd.Series(jobs, rows.index, dtype=object)


def current(rows: pd.DataFrame, runs: Sequence[Run]) -> tuple[pd.DataFrame, list[str]]:
    """`rows`, which are oldest first, less those that were replaced; and notes for the user."""
    rows = _with_cards(rows, runs)
    rows["card"] = _pool_shards(rows, runs)
    # Only a folder that was resumed on the same card shows that a driver took another's place.
    rows["latest_driver"] = rows.groupby(["run", "model", "api", "card"])["driver"].transform(
        "last"
    )
    rows["device"], notes = _name_devices(rows, runs)
    rows["dataset"], dataset_notes = _name_datasets(rows)
    rows["survival"], survival_notes = _reached_survival(rows)
    rows["job"] = pd.Series(_workloads(rows), rows.index, dtype=object)
    rows["job"] = _mark_later(rows, "seed", rows["seed"].map("{:.0f}".format).replace("nan", ""))
    rows["job"] = _mark_later(rows, "data", rows["data_hash"].str[:SHOWN_DIGITS])
    rows = rows.drop_duplicates(["device", "job", "config"], keep="last")

    stale = rows["driver"] != rows.groupby(["device", "job"], sort=False)["driver"].transform(
        "last"
    )
    if stale.any():
        notes.append(
            f"left out {stale.sum()} row(s) from before a change of driver, such as "
            f"{rows['config'][stale].iloc[0]}"
        )
    return rows[~stale].drop(columns="latest_driver"), notes + dataset_notes + survival_notes
