"""A made-up GPU for the tuner: a clock, and methods whose best tunables are known."""

import math

import numpy as np

from tilesweep.tune import schedule
from tilesweep.tune.search import Outcome
from tilesweep.tune.space import Point, Space

WORKGROUPS = [32, 64, 128, 256, 512, 1024]
ITEMS = [1, 2, 4, 8, 12, 16, 24, 32]
MORE = {"groups": [64, 128, 256, 512, 1024], "copies": [1, 2, 4], "load": ["scalar", "wide"]}
# Each method's best time over the best method's, and how many tunables it has.
METHODS = [
    (1, 5),
    (1.08, 4),
    (1.25, 4),
    (1.6, 3),
    (2, 3),
    (2.2, 2),
    (3, 2),
    (4, 2),
    (9, 1),
    (15, 1),
]


def method_times(rng, best, tunables):
    """A bowl with a slanted valley, steps, roughness, and a corner that is declined."""
    values = dict(list(({"workgroup": WORKGROUPS, "items": ITEMS} | MORE).items())[:tunables])
    values = {name: list(map(str, listed)) for name, listed in values.items()}
    centre = {name: rng.uniform(0.5, len(listed) - 1) for name, listed in values.items()}
    curve = {name: rng.uniform(0.005, 0.05) for name in values}
    steps = {name: rng.normal(0, 0.025, len(listed)) for name, listed in values.items()}
    chunk, limit = rng.uniform(10, 14), 2 ** rng.integers(13, 16)
    times = {}
    for point in Space("", False, values).points(rng):
        tune = dict(point.tunables)
        size = int(tune["workgroup"]) * int(tune.get("items", 16))
        if size * int(tune.get("copies", 1)) <= limit:
            cost = 0.05 * (math.log2(size) - chunk) ** 2 + rng.normal(0, 0.015)
            for name, value in tune.items():
                rank = values[name].index(value)
                cost += curve[name] * (rank - centre[name]) ** 2 + steps[name][rank]
            times[point.tunables] = math.exp(cost)
    if tunables == 4:  # a further tunable, with values that this device lacks
        values["subgroup"] = ["0", "8", "16", "32", "64"]
        times = {
            tuple(sorted((*key, ("subgroup", size)))): time
            for key, time in times.items()
            for size in ("0", "32")
        }
    least = min(times.values())
    return values, {tunables: 50 * best * time / least for tunables, time in times.items()}


class MadeUpRounds:
    """Defaults are 10% to 50% slower than a method's best, and rows move by 0.7% between runs."""

    def __init__(self, seed, budget_s=28.5, start_s=(2, 3), row_s=(0.05, 0.1), methods=METHODS):
        self.rng = np.random.default_rng(seed)
        self.left_s = budget_s
        self.start_s, self.row_s = self.rng.uniform(*start_s), self.rng.uniform(*row_s)
        self.spaces, self.times, self.defaults, self.stages, self.seen = [], {}, {}, [], {}
        for number, (best, tunables) in enumerate(methods):
            name = f"m{number}"
            values, times = method_times(self.rng, best, tunables)
            self.spaces.append(Space(name, number % 2 == 1, values))
            self.times |= {Point(name, key): time for key, time in times.items()}
            target = 50 * best * self.rng.uniform(1.1, 1.5)
            self.defaults[name] = Point(name, min(times, key=lambda t: abs(times[t] - target)))

    def seconds_left(self):
        return self.left_s

    def references(self):
        return [self.defaults[self.spaces[-1].method]]

    def measure(self, stage, points, limit_s):
        self.stages.append(stage)
        spent_s, first_row_s, outcomes = self.start_s * self.rng.uniform(0.9, 1.1), None, []
        for index in self.rng.permutation(len(points)):
            point = points[index] if points[index].tunables else self.defaults[points[index].method]
            us = self.times.get(point)
            spent_s += self.row_s * (1.3 if stage == "final" else 1) if us else 0.001
            if spent_s > limit_s:
                break
            first_row_s = first_row_s or spent_s
            if us:
                us = self.seen[point] = us * math.exp(self.rng.normal(0, 0.007))
            outcomes.append(Outcome(point, "job", us, us is not None))
        self.left_s -= min(spent_s, limit_s)
        total_s = min(spent_s, limit_s)
        return schedule.Round(outcomes, first_row_s or total_s, total_s, spent_s > limit_s)

    def regret(self, tuned):
        """How much slower than the true best the choice really is."""
        choice = min(tuned.finalists or self.seen, key=self.seen.get)
        return self.times[choice] / min(self.times.values()) - 1
