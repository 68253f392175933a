"""Calls each matched row, and each method as a whole, slower, faster, the same or unclear. Pure."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from tilesweep.compare import noise
from tilesweep.compare.noise import Floats

MIN_EFFECT = 0.03
ALPHA = 0.01  # the chance of calling anything slower by mistake, shared by rows and groups
VERDICTS = ("slower", "faster", "same", "unclear")

FREEDOM = 15  # of the t distribution, as noise is estimated and its tails are not normal
CLEARANCE = 1.645  # deviations by which a row is beyond, or within, the minimum effect
MEDIAN_VARIANCE = math.pi / 2  # against the mean's
SHARED_VARIANCE = 0.25  # of a method's noise, taken as common to its rows in one workload
LEAST_GROUP = 3
WHOLE_RUN = "every method"


@dataclass(frozen=True)
class Judgement:
    rows: pd.DataFrame  # the pairs, with `noise` and `verdict`
    groups: pd.DataFrame  # `device`, `name`, `count`, `change`, `noise` and `verdict`

    @property
    def slower(self) -> bool:
        return any((table["verdict"] == "slower").any() for table in (self.rows, self.groups))


def holm(p_values: Floats, alpha: float) -> NDArray[np.bool_]:
    """Which tests stand, with at most a chance of `alpha` that any stands by luck."""
    order = np.argsort(p_values)
    stands = np.zeros(len(order), dtype=bool)
    bars = alpha / np.arange(len(order), 0, -1)
    stands[order] = np.logical_and.accumulate(p_values[order] <= bars)
    return stands


def _significant(change: Floats, deviation: Floats, alpha: float) -> NDArray[np.bool_]:
    return holm(special.stdtr(FREEDOM, -change / deviation), alpha)


def _groups(rows: pd.DataFrame) -> tuple[pd.DataFrame, list["pd.Index[int]"]]:
    """Each method's median change and the whole run's, which show what no single row can."""
    methods = [(f"{key[1]}/{key[2]}", found) for key, found in rows.groupby(noise.METHOD)]
    runs = [(WHOLE_RUN, found) for _, found in rows.groupby("device")]
    records, members = [], []
    for name, found in runs + methods:
        if len(found) < LEAST_GROUP:
            continue
        shared = SHARED_VARIANCE * found["core"].median() ** 2 / found["job"].nunique()
        apart = MEDIAN_VARIANCE * (found["core"] ** 2 + found["sample_error"] ** 2).median()
        deviation = math.sqrt(found["floor"].median() ** 2 + shared + apart / len(found))
        device = found["device"].iloc[0]
        records.append((device, name, len(found), found["change"].median(), deviation))
        members.append(found.index)
    return pd.DataFrame(records, columns=["device", "name", "count", "change", "noise"]), members


def judge(pairs: pd.DataFrame, min_effect: float = MIN_EFFECT, alpha: float = ALPHA) -> Judgement:
    """`pairs` is `Matching.pairs`."""
    least = math.log1p(min_effect)
    rows = pairs.join(noise.estimate(pairs))
    groups, members = _groups(rows)
    rows["noise"] = np.hypot(
        rows["up"].where(rows["change"] > 0, rows["down"]), rows["sample_error"]
    )
    for table in (rows, groups):
        within = table["change"].abs() + CLEARANCE * table["noise"] < least
        table["verdict"] = np.where(within.astype(bool), "same", "unclear")

    for verdict, sign in (("slower", 1), ("faster", -1)):
        change, deviation = sign * rows["change"].to_numpy(float), rows["noise"].to_numpy(float)
        called = _significant(change, deviation, alpha / 2)
        called &= change - CLEARANCE * deviation >= least

        shift = sign * groups["change"].to_numpy(float)
        moved = _significant(shift, groups["noise"].to_numpy(float), alpha / 2) & (shift >= least)
        groups.loc[moved, "verdict"] = verdict
        # A group that has moved vouches for its rows, but not for a change inside a row's interval.
        plain = (change >= least) & (
            change > CLEARANCE * np.hypot(rows["floor"], rows["sample_error"])
        )
        for position in np.flatnonzero(moved):
            called[members[position]] |= plain.to_numpy()[members[position]]
        rows.loc[called, "verdict"] = verdict
    return Judgement(rows, groups)
