"""How far rows move between runs of the same code, estimated from the runs being compared.

A row's own samples do not show this, and it differs by method, so each row is judged by its
like. Real changes are among those rows too, and must not pass for noise. All figures are standard
deviations of a change, which is the logarithm of a ratio of times.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats = NDArray[np.float64]

METHOD = ["device", "problem", "method"]
# Their time depends on contention and on where buffers land, so they speak for each other.
ATOMICS_BOUND = ("global", "subgroup")
ATOMICS_MARGIN = 1.5  # on their largest swing, as their tails are the heaviest

PRIOR_ROWS = 3  # the weight of an assumption, or of the whole run, against a method's own rows
MOST_ROWS_PAIRED = 400
QN_TO_DEVIATION = 2.219  # for normal data
SWING_IN_DEVIATIONS = 3.0  # what the largest swing among a row's like is taken to be
TICK_US = 0.03  # a timestamp's step, which matters to the shortest rows
UNSTABLE_NOISE = 0.2  # an unstable row may have been taken at a lower clock


@dataclass(frozen=True)
class _Clock:
    least: float
    assumed: float  # where there are too few rows to tell
    largest_swing: float  # in a quiet run; a larger one is a real change


DEVICE_CLOCK = _Clock(least=0.003, assumed=0.01, largest_swing=0.15)
HOST_CLOCK = _Clock(least=0.05, assumed=0.1, largest_swing=1.0)


def _spread(changes: Floats, prior: float) -> float:
    """Rousseeuw and Croux's Qn, drawn towards `prior` where there are few rows.

    It rests on the gaps between rows, so it is blind to a shift of all of them, or of half.
    """
    if len(changes) < 2:
        return prior
    changes = changes[:: len(changes) // MOST_ROWS_PAIRED + 1]
    gaps = np.abs(np.subtract.outer(changes, changes))[np.triu_indices(len(changes), 1)]
    # A few rows have no robust spread: one real change would be most of their gaps.
    own = QN_TO_DEVIATION * np.quantile(gaps, 0.25)
    own = min(own, SWING_IN_DEVIATIONS * prior) if len(changes) <= PRIOR_ROWS + 1 else own
    weight = (len(changes) - 1) / (len(changes) - 1 + PRIOR_ROWS)
    return float(np.sqrt(weight * own**2 + (1 - weight) * prior**2))


def _swing(changes: Floats, largest: float) -> float:
    """The furthest that any of these rows fell. Noise goes both ways; a slowdown does not."""
    falls = min(float(np.median(changes)), 0) - changes
    return float(falls[falls < largest].max(initial=0))


def estimate(pairs: pd.DataFrame) -> pd.DataFrame:
    """For each pair, its noise other than that of its samples:

    floor    what is assumed whatever the rows say
    core     the usual movement of its method's rows
    up/down  the same, widened by its like's rare swings; to judge a rise, and a fall
    """
    changes = pairs["change"].to_numpy()
    floor, core, up, down = np.zeros((4, len(pairs)))
    for _, alike in pairs.groupby(["device", "on_host"]):
        clock = HOST_CLOCK if alike["on_host"].iloc[0] else DEVICE_CLOCK
        floor[alike.index] = clock.least
        steady = alike.index[~alike["unstable"]]
        overall = _spread(changes[steady], clock.assumed)
        largest = max(clock.largest_swing, 2 * SWING_IN_DEVIATIONS * overall)
        for _, method in alike.groupby(METHOD):
            rows = method.index
            own = changes[rows[~method["unstable"]]]
            core[rows] = _spread(own, overall)
            if len(own):
                up[rows], down[rows] = _swing(own, largest), _swing(-own, largest)
        bound = alike.index[alike["atomics"].isin(ATOMICS_BOUND)]
        for side in (up, down):
            side[bound] = ATOMICS_MARGIN * side[bound].max(initial=0)
    floor = np.hypot(np.where(pairs["unstable"], UNSTABLE_NOISE, floor), TICK_US / pairs["us"])
    usual = np.maximum(floor, core)
    up, down = (np.maximum(usual, side / SWING_IN_DEVIATIONS) for side in (up, down))
    return pd.DataFrame({"floor": floor, "core": core, "up": up, "down": down})
