"""Divides the budget into rounds: every method's defaults, the search, and the finalists."""

from dataclasses import dataclass
from typing import Protocol

from tilesweep.tune.search import Outcome, Search
from tilesweep.tune.space import Point, Space

MOST_SEARCH_ROUNDS = 4
LEAST_ROUND_POINTS = 4
ROUND_IN_STARTS = 2.2  # a round lasts at least this many times what it costs to start one
OVERRUN = 1.3  # a round may run this much over its share, as the rate is only an estimate
MOST_FINALISTS = 8
LEAST_FINALISTS = 2
FINAL_COST = 1.7  # of a finalist, which takes more samples, against another configuration
FINAL_SHARE = 0.25  # of the time left, the most that the finalists' measuring takes
ENOUGH_POINTS = 60  # a search that ends sooner for lack of time is reported as too short


@dataclass(frozen=True)
class Round:
    outcomes: list[Outcome]
    first_row_s: float  # from the start until the first row
    total_s: float
    cut: bool  # stopped at its time limit


class Rounds(Protocol):
    def seconds_left(self) -> float: ...

    def measure(self, stage: str, points: list[Point], limit_s: float) -> Round: ...

    def references(self) -> list[Point]:
        """What the advice is compared with, so that it is measured beside the finalists."""


@dataclass(frozen=True)
class Tuned:
    finalists: list[Point]  # with the references; empty unless they were measured again
    shortfalls: list[str]  # what the budget had no room for


@dataclass
class _Pace:
    """What a start and a measured row cost, going by the latest round."""

    start_s: float = 0.0
    row_s: float = 0.0

    def learn(self, latest: Round) -> None:
        rows = sum(outcome.us is not None for outcome in latest.outcomes)
        if rows > 1 or not self.row_s:
            after_first_s = latest.total_s - latest.first_row_s
            self.row_s = after_first_s / (rows - 1) if rows > 1 else latest.total_s / 2
            self.row_s = max(self.row_s, 1e-3)
        if latest.outcomes:
            self.start_s = max(latest.total_s - rows * self.row_s, latest.first_row_s / 2)


def _finalists_within(seconds: float, point_s: float, references: int) -> int:
    return min(int(seconds / (point_s * FINAL_COST)) - references, MOST_FINALISTS)


def _explore(rounds: Rounds, search: Search, pace: _Pace) -> bool:
    """Runs the search rounds. Returns whether they had time enough."""
    measured = 0
    for rounds_left in range(MOST_SEARCH_ROUNDS, 0, -1):
        point_s, left_s = pace.row_s * len(search.workloads), rounds.seconds_left()
        references = len(rounds.references())
        finalists = _finalists_within(left_s * FINAL_SHARE, point_s, references)
        final_s = (max(finalists, LEAST_FINALISTS) + references) * point_s * FINAL_COST
        spare_s = left_s - final_s - pace.start_s * OVERRUN
        shortest_s = max(
            pace.start_s * ROUND_IN_STARTS, pace.start_s + LEAST_ROUND_POINTS * point_s
        )
        share_s = spare_s / max(1, min(rounds_left, int(spare_s / shortest_s)))
        allowance = (share_s - pace.start_s) / point_s
        batch = search.propose(max(allowance, 1))
        if not batch:
            return True
        if allowance < 1:
            break
        latest = rounds.measure("search", batch, min(share_s * OVERRUN, spare_s))
        search.record(latest.outcomes)
        pace.learn(latest)
        measured += sum(outcome.us is not None for outcome in latest.outcomes)
    return measured >= ENOUGH_POINTS * len(search.workloads) or not search.propose(1)


def tune(rounds: Rounds, spaces: list[Space], ordered: bool) -> Tuned:
    """Methods that cannot meet `ordered` are measured once, to give the price of order."""
    search = Search([space for space in spaces if space.ordered or not ordered])
    first = rounds.measure("defaults", [space.default for space in spaces], rounds.seconds_left())
    if first.cut:
        return Tuned([], ["not every method was measured"])
    search.record(first.outcomes)
    pace = _Pace()
    pace.learn(first)
    shortfalls = [] if _explore(rounds, search, pace) else ["few tunables were tried"]

    references = rounds.references()
    point_s = pace.row_s * len(search.workloads)
    room = _finalists_within(rounds.seconds_left() - pace.start_s, point_s, len(references))
    leaders = search.finalists(max(room, LEAST_FINALISTS))
    if not leaders:
        return Tuned([], shortfalls)
    if rounds.seconds_left() < pace.start_s + point_s:
        return Tuned([], [*shortfalls, "the finalists were not measured again"])
    finalists = list(dict.fromkeys([*leaders, *references]))
    if rounds.measure("final", finalists, rounds.seconds_left()).cut:
        return Tuned([], [*shortfalls, "not every finalist was measured again"])
    return Tuned(finalists, shortfalls)
