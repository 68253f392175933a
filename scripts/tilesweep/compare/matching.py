"""Pairs two runs' rows, and reduces each timed row's samples to a median and its error."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tilesweep.compare.noise import METHOD
from tilesweep.errors import UsageError
from tilesweep.results import BAD_STATUSES, Results

NORMAL_95 = 1.96
LEAST_STEPS = 100  # as in bench/device/webgpu/clock.h: a shorter run is timed in batches
_CASE = ["device", "config"]
_DATA = ["dataset_hash", "seed", "data_hash"]
_KEPT = [*_CASE, *_DATA, "status", "detail", "timed", "driver"]
_LIKENESS = ["problem", "method", "job", "atomics", "clock", "device_type"]


@dataclass(frozen=True)
class Matching:
    # Rows timed on the same data in both runs, with the columns that `judging.judge` takes.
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


def _timing(results: Results, timed: pd.DataFrame) -> "pd.Series[str]":
    """How each row was timed. A run alone pays for its pair of timestamps, and a batch does not."""
    steps_us = []
    for run, record in zip(timed["run"], timed["record"], strict=True):
        device = results.runs[run].history[record].get("device")
        step_ns = device.get("timestamp_period_ns") if isinstance(device, dict) else None
        steps_us.append(step_ns / 1e3 if isinstance(step_ns, int | float) else 0)
    shortest_us = results.samples.groupby("id")["us"].min().reindex(timed.index)
    on_webgpu, short = timed["api"] == "webgpu", shortest_us < LEAST_STEPS * np.array(steps_us)
    timing = pd.Series("alone", timed.index).mask(on_webgpu & short, "in batches")
    return timing.mask(on_webgpu & (timed["clock"] == "host"), "in batches on the host's clock")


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
            if not results.runs[run].files("samples.csv"):
                raise UsageError(f"{folder} has no samples.csv or samples.csv.gz; compare needs it")
            raise UsageError(f"{folder}: the samples of {config} are missing or damaged")
        summaries.append(summarise(samples, int(frames)))
    side = rows[_KEPT + _LIKENESS].assign(seed=rows["seed"].fillna(-1))
    side["timing"] = _timing(results, timed)
    return side.join(pd.DataFrame(summaries, timed.index, ["us", "error"], dtype=float))


def _twins(side: pd.DataFrame, other: pd.DataFrame) -> "pd.Series[str]":
    """What pairs a case's rows: their data if both runs have it, or else which is the latest."""
    own, others = (pd.MultiIndex.from_frame(each[_CASE + _DATA]) for each in (side, other))
    left = side[~own.isin(others)].groupby(_CASE).cumcount(ascending=False)
    data = side["dataset_hash"] + side["seed"].astype(str) + side["data_hash"]
    return left.astype(str).combine_first(data)


def _notes(old: Results, new: Results, pairs: pd.DataFrame) -> list[str]:
    notes = [f"{name}: {note}" for name, run in (("old", old), ("new", new)) for note in run.notes]
    for driver_old, driver in sorted(set(zip(pairs["driver_old"], pairs["driver"], strict=True))):
        if driver_old != driver:
            notes.append(f"the driver changed from {driver_old} to {driver}")
    unlike = Counter(zip(pairs["timing_old"], pairs["timing"], strict=True))
    notes += [
        f"{count} row(s) were timed {was} and now {now}, which itself changes a time by some "
        "microseconds; give both runs the same browser and flags"
        for (was, now), count in sorted(unlike.items())
        if was != now
    ]
    if any(device.cpu for device in old.devices + new.devices):
        notes.append("times from a CPU driver say nothing about a GPU")
    return notes


def match(old: Results, new: Results) -> Matching:
    """Matches on device, config and data; on any device if each run has one."""
    before, after = _side(old), _side(new)
    notes = []
    if len(old.devices) == len(new.devices) == 1 and old.devices[0].name != new.devices[0].name:
        notes.append(f"the device changed from {old.devices[0].name} to {new.devices[0].name}")
        before["device"] = new.devices[0].name
    elif len({frozenset(run.rows["card"]) for run in (old, new)} - {frozenset({""})}) > 1:
        notes.append("the devices' UUIDs differ, and two cards of one model can differ in speed")
    if before[METHOD].merge(after[METHOD].drop_duplicates()).empty:
        raise UsageError(
            "the runs have no method and device in common; the old has "
            f"'{before['config'].iloc[0]}', and the new '{after['config'].iloc[0]}'"
        )
    before["twin"], after["twin"] = _twins(before, after), _twins(after, before)
    both = before.drop(columns=_LIKENESS).merge(
        after, "outer", on=[*_CASE, "twin"], suffixes=("_old", "")
    )
    texts = ["status_old", "status", "detail"]
    both[texts] = both[texts].fillna("")
    was, now = both["status_old"], both["status"]
    was_timed, is_timed = both["us_old"].notna(), both["us"].notna()
    differs = (both["dataset_hash_old"] != both["dataset_hash"]) | (
        both["seed_old"] != both["seed"]
    )
    differs |= is_timed & (both["data_hash_old"] != both["data_hash"])
    newly_wrong = now.isin(BAD_STATUSES) & (was != now) & (was != "wrong")
    fates = {
        "newly_wrong": newly_wrong,
        "lost": was_timed & (now == "unsupported") & ~differs,
        "still_wrong": now.isin(BAD_STATUSES) & ~newly_wrong,
        "other_data": was_timed & (is_timed | (now == "unsupported")) & differs,
        "missing": now == "",
        "added": ~was_timed & is_timed,
    }
    pairs = both[was_timed & is_timed & ~differs].reset_index(drop=True)
    pairs = pairs.assign(
        change=np.log(pairs["us"] / pairs["us_old"]),
        sample_error=np.hypot(pairs["error"], pairs["error_old"]),
        unstable=(pairs["status"] == "unstable") | (pairs["status_old"] == "unstable"),
        timed_unlike=pairs["timing"] != pairs["timing_old"],
        on_host=(pairs["clock"] == "host") | (pairs["device_type"] == "cpu"),
    )
    others = {fate: both.loc[found, [*_CASE, *texts]] for fate, found in fates.items()}
    return Matching(pairs, others, notes + _notes(old, new, pairs))
