"""Finds the one answer for a problem: a method, or a few of them along one axis.

A slowdown is a time over the best time in its case, and the rule is the one whose worst slowdown
is least, after the handicaps below. docs/reference/advice.md gives the reasons.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cache

from tilesweep.recommend.model import NOISE, Choice, Pick, Rule, Step
from tilesweep.recommend.workloads import UNPLANNED_AXES, sizes
from tilesweep.results import Candidate

MOST_STEPS = 3
MOST_CUTS = 12  # places along one axis at which a new step is tried
STEP_HANDICAP = 1.15  # what a further step must gain
GAP_HANDICAP = 1.5  # what a method must gain to be advised where it was not measured


def _worst(picks: Sequence[Pick]) -> float:
    return max(pick.slowdown for pick in picks)


def _steadiest(choices: Sequence[Choice], method: str) -> list[Pick]:
    """The method's row in each case that has one, from as few configurations as will do."""
    by_candidate: dict[Candidate, list[Pick]] = defaultdict(list)
    for choice in choices:
        for timing in choice.by_method.get(method, ()):
            by_candidate[timing.candidate].append(Pick(choice, timing))

    def rank(picks: list[Pick]) -> tuple[int, float, float]:
        return -len(picks), _worst(picks), sum(pick.slowdown for pick in picks)

    chosen: dict[Choice, Pick] = {}
    for picks in sorted(by_candidate.values(), key=rank):
        for pick in picks:
            chosen.setdefault(pick.choice, pick)
    return list(chosen.values())


def _picks(choices: Sequence[Choice], method: str) -> list[Pick]:
    """Tunables follow the size, as a method's own defaults do, unless fixed ones are as good."""
    by_size: dict[Hashable, list[Choice]] = defaultdict(list)
    for choice in choices:
        planned = (size for size in sizes(choice.workload).items() if size[0] not in UNPLANNED_AXES)
        by_size[tuple(planned)].append(choice)
    sized = [pick for some in by_size.values() for pick in _steadiest(some, method)]
    fixed = _steadiest(choices, method)
    frozen = len({pick.timing.candidate for pick in fixed}) == 1
    return fixed if frozen and _worst(fixed) <= _worst(sized) * (1 + NOISE) else sized


def _beats(challenger: list[Pick], holder: list[Pick]) -> bool:
    """Head to head, in the cases that both ran in. The fewer those are, the more it must gain."""
    shared = {pick.choice for pick in challenger} & {pick.choice for pick in holder}
    if not shared:
        return False
    ours, theirs = ([p for p in picks if p.choice in shared] for picks in (challenger, holder))
    handicap = 1 + (GAP_HANDICAP - 1) * (1 - len(shared) / len(holder))
    return _worst(ours) * handicap < _worst(theirs)


def _step(choices: Sequence[Choice], above: float | None, up_to: float | None) -> Step | None:
    """The best method for these cases, of those that none of them refused."""
    methods = {method for choice in choices for method in choice.by_method}
    methods -= {method for choice in choices for method in choice.refused}
    entries = [_picks(choices, method) for method in sorted(methods)]
    entries.sort(key=lambda picks: (-len(picks), sum(pick.slowdown for pick in picks)))
    if not entries:
        return None
    best = entries[0]
    for challenger in entries[1:]:
        if _beats(challenger, best):
            best = challenger
    covered = {pick.choice for pick in best}
    return Step(above, up_to, tuple(best), tuple(c for c in choices if c not in covered))


def _cuts(choices: Sequence[Choice], axis: str) -> list[float]:
    """The values of `axis` past which other methods win, or are refused.

    Some dataset must lie on both sides, or a difference in the data would pass for one of size.
    """
    outcomes: dict[float, set[tuple[str, frozenset[str]]]] = defaultdict(set)
    by_dataset: dict[str, list[float]] = defaultdict(list)
    for choice in choices:
        size = sizes(choice.workload)[axis]
        outcomes[size].add((choice.ranking[0].candidate.method, choice.refused))
        by_dataset[choice.workload.dataset].append(size)
    spans = [(min(found), max(found)) for found in by_dataset.values()]
    cuts = [
        cut
        for cut, above in itertools.pairwise(sorted(outcomes))
        if outcomes[cut] != outcomes[above] and any(low <= cut < high for low, high in spans)
    ]
    return cuts[:: math.ceil(len(cuts) / MOST_CUTS) or 1]


def _rules_along(choices: Sequence[Choice], axis: str) -> Iterator[Rule]:
    @cache
    def step(above: float | None, up_to: float | None) -> Step | None:
        low, high = -math.inf if above is None else above, math.inf if up_to is None else up_to
        return _step([c for c in choices if low < sizes(c.workload)[axis] <= high], above, up_to)

    cuts = _cuts(choices, axis)
    for count in range(1, MOST_STEPS):
        for bounds in itertools.combinations(cuts, count):
            steps = [s for pair in itertools.pairwise((None, *bounds, None)) if (s := step(*pair))]
            if len(steps) > count and all(
                a.method != b.method for a, b in itertools.pairwise(steps)
            ):
                yield Rule(axis, tuple(steps))


def _stretches(step: Step, axis: str) -> bool:
    """Whether the step takes its method past the largest size that it ran at, where it may fail."""
    largest = max(sizes(pick.choice.workload)[axis] for pick in step.picks)
    beyond = any(sizes(choice.workload)[axis] > largest for choice in step.unmeasured)
    return beyond and axis not in UNPLANNED_AXES


def find(choices: Sequence[Choice]) -> Rule | None:
    """The rule for cases that each have a ranking. None if every rule meets a refusal."""
    if not choices:
        return None
    first, *others = (sizes(choice.workload) for choice in choices)
    axes = [axis for axis in first if all(axis in each for each in others)]
    single = _step(choices, None, None)
    rules = [Rule(None, (single,))] if single else []
    rules += [rule for axis in axes for rule in _rules_along(choices, axis)]

    def rank(rule: Rule) -> tuple[float, int, float]:
        stretched = sum(_stretches(step, axis) for step in rule.steps for axis in axes)
        handicap = STEP_HANDICAP ** (len(rule.steps) - 1) * GAP_HANDICAP**stretched
        total = sum(pick.slowdown for pick in rule.picks)
        return rule.worst.slowdown * handicap, len(rule.unmeasured), total

    return min(rules, key=rank, default=None)
