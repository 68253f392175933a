"""Keeps what has been measured, and picks what to measure next. Pure."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np

from tilesweep.tune.space import Point, Space, features
from tilesweep.tune.surrogate import Floats, Surrogate, chances

# A speed is the best time over a point's time, in the workload where that is lowest.
LEAST_SPEED = 1 / 3  # a method that is slower than this at its best is dropped
FINALIST_SPEED = 0.9  # as a share of the leader's
UNKNOWN_SPEED = 0.7  # assumed of a method that has yet to give a time
LEAST_PROMISE = 1e-9  # the expected gain in speed below which measuring is not worth it
DECLINED_COST = 0.05  # as a share of a measured configuration's
MOST_MODELLED = 400  # of a method's points, the fastest; the model's cost is cubic in them
LOGISTIC_SLOPE = 1.7  # makes the logistic curve the nearest to the normal distribution

# A method with poor defaults may yet be the best, so each contender is owed some measurements.
CONTENDER_SPEED = 0.6
FAIR_EFFORT = 16
FAIR_EVERY = 2  # one pick in so many goes to them


@dataclass(frozen=True)
class Outcome:
    """One row."""

    point: Point
    workload: Hashable
    us: float | None  # None if it gave no time
    allowed: bool  # it has a time, and meets the constraints


class _Prospects:
    """One method's untried points, and what each promises."""

    def __init__(self, space: Space, search: "Search", speeds: dict[Point, float]) -> None:
        own = {point: speed for point, speed in speeds.items() if point.method == space.method}
        leaders = sorted(own, key=own.__getitem__, reverse=True)[:MOST_MODELLED]
        tried = [point for point in search.outcomes if point.method == space.method]
        nearby = space.neighbours(leaders[0]) if leaders else ()
        self.points = list(dict.fromkeys([*tried, *nearby, *search.pools[space.method]]))
        index = {point: position for position, point in enumerate(tried)}
        self.speed = own[leaders[0]] if leaders else UNKNOWN_SPEED
        described = features(self.points)
        self.model = Surrogate(
            described,
            len(self.points),
            np.array([index[point] for point in leaders], dtype=np.intp),
            np.array([own[point] for point in leaders]),
            self.speed,
        )
        self.open = np.array([not search.is_settled(point) for point in self.points])
        rows = [search.outcomes[point].values() for point in tried]
        timed = np.array([all(row.us is not None for row in each) for each in rows])
        allowed = np.array([point in own for point in tried])
        self.cost = chances(described, len(self.points), timed) + DECLINED_COST
        self.chance = chances(described, len(self.points), allowed)
        self.effort = float(timed.sum() + DECLINED_COST * len(timed))

    def promise(self, to_beat: float) -> Floats:
        """Each point's expected improvement on `to_beat`, for its cost."""
        width = self.model.deviation / LOGISTIC_SLOPE
        gain = width * np.logaddexp(0, (self.model.mean - to_beat) / width)
        return np.where(self.open, gain * self.chance / self.cost, 0)

    def take(self, index: int) -> Point:
        self.open[index] = False
        self.effort += self.cost[index]
        self.model.expect(index, self.chance[index])
        return self.points[index]


class Search:
    def __init__(self, spaces: list[Space]) -> None:
        rng = np.random.default_rng(0)
        self.spaces = spaces
        self.pools = {space.method: space.points(rng) for space in spaces}
        self.outcomes: dict[Point, dict[Hashable, Outcome]] = defaultdict(dict)
        self.workloads: set[Hashable] = set()

    def record(self, outcomes: Iterable[Outcome]) -> None:
        for outcome in outcomes:
            self.outcomes[outcome.point][outcome.workload] = outcome
            self.workloads.add(outcome.workload)

    def is_settled(self, point: Point) -> bool:
        """Whether it was measured in every workload, or ruled out in one."""
        rows = self.outcomes.get(point, {}).values()
        return len(rows) == len(self.workloads) or not all(row.allowed for row in rows)

    def _fastest(self) -> dict[Hashable, tuple[float, Point]]:
        fastest: dict[Hashable, tuple[float, Point]] = {}
        for point, rows in self.outcomes.items():
            for workload, row in rows.items():
                if row.allowed and row.us:
                    entry = (row.us, point)
                    fastest[workload] = min(fastest.get(workload, entry), entry)
        return fastest

    def speeds(self) -> dict[Point, float]:
        """Of each point that has not been ruled out."""
        fastest = self._fastest()
        return {
            point: min(
                fastest[workload][0] / (row.us or math.inf) for workload, row in rows.items()
            )
            for point, rows in self.outcomes.items()
            if all(row.allowed for row in rows.values())
        }

    def _leading_speed(self, speeds: dict[Point, float]) -> float:
        return max((speeds[point] for point in speeds if self.is_settled(point)), default=0.0)

    def propose(self, allowance: float) -> list[Point]:
        """The most promising points, at the cost of about `allowance` measured ones."""
        speeds = self.speeds()
        to_beat = self._leading_speed(speeds)
        methods = []
        for space in self.spaces:
            own = [speed for point, speed in speeds.items() if point.method == space.method]
            if max(own, default=UNKNOWN_SPEED) >= LEAST_SPEED * to_beat:
                methods.append(_Prospects(space, self, speeds))
        promises = [method.promise(to_beat) for method in methods]
        batch: list[Point] = []
        while methods and allowance > 0:
            which = int(np.argmax([promise.max() for promise in promises]))
            if len(batch) % FAIR_EVERY == 0:
                owed = [
                    (method.effort, position)
                    for position, method in enumerate(methods)
                    if method.speed >= CONTENDER_SPEED * to_beat
                    and method.effort < FAIR_EFFORT
                    and promises[position].max() >= LEAST_PROMISE
                ]
                which = min(owed)[1] if owed else which
            method, index = methods[which], int(promises[which].argmax())
            if promises[which][index] < LEAST_PROMISE:
                break
            batch.append(method.take(index))
            allowance -= method.cost[index]
            promises[which] = method.promise(to_beat)
        return batch

    def finalists(self, most: int) -> list[Point]:
        """Up to `most` leaders over all workloads, and the fastest in each."""
        speeds = self.speeds()
        least = FINALIST_SPEED * self._leading_speed(speeds)
        close = [point for point in speeds if speeds[point] >= least]
        close.sort(key=lambda point: (not self.is_settled(point), -speeds[point]))
        return list(dict.fromkeys([*close[:most], *(p for _, p in self._fastest().values())]))
