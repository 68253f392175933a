"""Made-up pairs of GPU runs, noisy in the way that real ones are."""

import numpy as np
import pandas as pd

from tilesweep.compare.matching import summarise

TICK_US = 0.032
SAMPLE_NOISE = 0.002
WORKLOADS, ROWS_PER_WORKLOAD = 10, 6
# Twenty methods: what each is called, its atomics, and how far a row moves between two runs.
METHODS = [
    *((f"bound{k}", "global", noise) for k, noise in enumerate((0.025, 0.02, 0.012))),
    ("scattered", "workgroup", 0.012),
    *((f"quiet{k}", "workgroup", 0.002 + 0.0002 * k) for k in range(16)),
]
TAIL_FREEDOM = {"global": 4, "workgroup": 8}  # of Student's t: heavy tails, heavier with atomics


def layout():
    """The 1,200 rows: what they are, without times."""
    return pd.DataFrame(
        [
            (method, atomics, noise, job, variant)
            for method, atomics, noise in METHODS
            for job in range(WORKLOADS)
            for variant in range(ROWS_PER_WORKLOAD)
        ],
        columns=["method", "atomics", "movement", "job", "variant"],
    ).assign(device="GPU", problem="bin", unstable=False, on_host=False)


def samples(rng, rows, true_us):
    """One run: ten samples for each row."""
    own = rng.standard_t(rows["atomics"].map(TAIL_FREEDOM)) * rows["movement"].to_numpy()
    level = true_us * np.exp((own + rng.normal(0, 0.002)) / np.sqrt(2))
    raw = level[:, None] * np.exp(rng.normal(0, SAMPLE_NOISE, (len(rows), 10)))
    return np.round(raw / TICK_US) * TICK_US


def two_runs(rng):
    """The rows, and their samples in two runs of the same code."""
    rows = layout()
    true_us = np.exp(rng.uniform(np.log(20), np.log(2000), len(rows)))
    return rows, samples(rng, rows, true_us), samples(rng, rows, true_us)


def pairs(seed):
    """Two runs of the same code, as `judge` takes them."""
    rows, old, new = two_runs(np.random.default_rng(seed))
    before, after = (np.array([summarise(each, 1) for each in run]).T for run in (old, new))
    return rows.assign(
        us=after[0], change=np.log(after[0] / before[0]), sample_error=np.hypot(before[1], after[1])
    )


def slowed(rows, which, ratio=1.05):
    return rows.assign(change=rows["change"] + np.log(ratio) * which)
