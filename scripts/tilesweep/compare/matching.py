"""Pairs two runs' rows, and reduces each timed row's samples to a median and its error."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tilesweep.errors import UsageError
from tilesweep.results import BAD_STATUSES, Results

NORMAL_95 = 1.96
_KEPT = ["device", "config", "status", "detail", "timed", "data_hash", "driver"]
_LIKENESS = ["problem", "method", "job", "atomics", "clock", "device_type"]


@dataclass(frozen=True)
class Matching:
    # Rows that are timed in both runs, with the columns that `judging.judge` takes.
    pairs: pd.DataFrame
    # The other rows, by what became of them: `device`, `config`, and old and new `status`.
    others: dict[str, pd.DataFrame]
    notes: list[str]


def summarise(samples: NDArray[np.float64], frames: int) -> tuple[float, float]:
    """The median over laps, and its standard error as a share of it, from order statistics."""
    whole = samples[: len(samples) // frames * frames].reshape(-1, frames)
    laps = np.sort(np.median(whole, axis=1) if frames > 1 else samples)
    count = len(laps)
    rank = max(0, int((count - NORMAL_95 * count**0.5) / 2))
    median = float(laps[(count - 1) // 2] + laps[count // 2]) / 2
    return median, float(laps[-1 - rank] - laps[rank]) / (2 * NORMAL_95 * median)


def _side(results: Results) -> pd.DataFrame:
    rows = results.rows
    timed = rows[rows["timed"]]
    every = results.samples["us"].to_numpy()
    places = results.samples.groupby("id").indices
    summaries = []
    for name, run, config, frames, count in zip(
        timed.index, timed["run"], timed["config"], timed["frames"].fillna(1).clip(lower=1),
        timed["samples"].fillna(0), strict=True,
    ):  # fmt: skip
        samples = every[places.get(name, [])]
        if len(samples) < max(frames, count) or not np.all(np.isfinite(samples) & (samples > 0)):
            folder = results.runs[run].folder
            if results.runs[run].file("samples.csv") is None:
                raise UsageError(f"{folder} has no samples.csv or samples.csv.gz; compare needs it")
            raise UsageError(f"{folder}: the samples of {config} are missing or damaged")
        summaries.append(summarise(samples, int(frames)))
    return rows[_KEPT + _LIKENESS].join(
        pd.DataFrame(summaries, timed.index, ["us", "error"], dtype=float)
    )


def _cards(results: Results) -> set[str]:
    devices = (run.info.get("device") for run in results.runs)
    return {str(each["uuid"]) for each in devices if isinstance(each, dict) and "uuid" in each}


def _notes(old: Results, new: Results, pairs: pd.DataFrame) -> list[str]:
    notes = [f"{name}: {note}" for name, run in (("old", old), ("new", new)) for note in run.notes]
    for driver_old, driver in sorted(set(zip(pairs["driver_old"], pairs["driver"], strict=True))):
        if driver_old != driver:
            notes.append(f"the driver changed from {driver_old} to {driver}")
    if changed := (pairs["data_hash_old"] != pairs["data_hash"]).sum():
        notes.append(f"{changed} matched row(s) ran on different data")
    if any(device.cpu for device in old.devices + new.devices):
        notes.append("times from a CPU driver say nothing about a GPU")
    return notes


def match(old: Results, new: Results) -> Matching:
    """Matches on device and config; on config alone if each run has one device."""
    before, after = _side(old), _side(new)
    notes = []
    if len(old.devices) == len(new.devices) == 1 and old.devices[0].name != new.devices[0].name:
        notes.append(f"the device changed from {old.devices[0].name} to {new.devices[0].name}")
        before["device"] = new.devices[0].name
    elif _cards(old) and _cards(new) and _cards(old) != _cards(new):
        notes.append("the devices' UUIDs differ, and two cards of one model can differ in speed")
    both = before.drop(columns=_LIKENESS).merge(
        after, "outer", on=["device", "config"], suffixes=("_old", "")
    )
    texts = ["status_old", "status", "detail"]
    both[texts] = both[texts].fillna("")
    was, now = both["status_old"], both["status"]
    if not ((was != "") & (now != "")).any():
        raise UsageError(
            "the runs have no configuration and device in common; the old has "
            f"'{before['config'].iloc[0]}', and the new '{after['config'].iloc[0]}'"
        )
    was_timed, is_timed = both["us_old"].notna(), both["us"].notna()
    newly_wrong = now.isin(BAD_STATUSES) & (was != now) & (was != "wrong")
    fates = {
        "newly_wrong": newly_wrong,
        "still_wrong": now.isin(BAD_STATUSES) & ~newly_wrong,
        "missing": (now == "") | (was_timed & (now == "unsupported")),
        "added": ~was_timed & is_timed,
    }
    pairs = both[was_timed & is_timed].reset_index(drop=True)
    pairs = pairs.assign(
        change=np.log(pairs["us"] / pairs["us_old"]),
        sample_error=np.hypot(pairs["error"], pairs["error_old"]),
        unstable=(pairs["status"] == "unstable") | (pairs["status_old"] == "unstable"),
        on_host=(pairs["clock"] == "host") | (pairs["device_type"] == "cpu"),
    )
    others = {fate: both.loc[found, ["device", "config", *texts]] for fate, found in fates.items()}
    return Matching(pairs, others, notes + _notes(old, new, pairs))
