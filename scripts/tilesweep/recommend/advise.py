"""Ranks each workload's rows, and finds the defaults that are safest over all of them."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from typing import Any

from tilesweep.recommend.model import (
    NOISE,
    Advice,
    Choice,
    Constraints,
    Default,
    Question,
    Recommendation,
    Timing,
)
from tilesweep.recommend.question import check_axes, nearest, select_devices, select_problems
from tilesweep.results import Candidate, Device, Results, Workload

USUAL_ATOMICS = "global"
USUAL_WORKGROUP = 256

Row = dict[Any, Any]


def _timing(row: Row, wrong: set[Candidate]) -> Timing:
    return Timing(
        id=row["id"],
        candidate=row["candidate"],
        median_us=row["median_us"],
        ci_low_us=row["ci_low_us"],
        ci_high_us=row["ci_high_us"],
        worst_us=None if math.isnan(row["worst_us"]) else row["worst_us"],
        unstable=row["status"] == "unstable",
        ordered=row["ordered"],
        webgpu=row["webgpu"],
        scratch_bytes=0 if math.isnan(row["scratch_bytes"]) else int(row["scratch_bytes"]),
        wrong_elsewhere=row["candidate"] in wrong,
    )


def _rank(rows: Iterable[Row], wrong: set[Candidate]) -> list[Timing]:
    timings = (_timing(row, wrong) for row in rows if row["timed"])
    return sorted(timings, key=lambda each: (each.ranked_us, each.unstable, each.candidate))


def _first_of_each(timings: Iterable[Timing], key: Callable[[Timing], Hashable]) -> list[Timing]:
    firsts: dict[Hashable, Timing] = {}
    for timing in timings:
        firsts.setdefault(key(timing), timing)
    return list(firsts.values())


def _baseline(rows: list[Row], wrong: set[Candidate]) -> Timing | None:
    """What one writes first: of the rows with global atomics and workgroup 256, the plainest."""
    usual = [
        row
        for row in rows
        if row["timed"] and (row["atomics"], row["workgroup"]) == (USUAL_ATOMICS, USUAL_WORKGROUP)
    ]
    usual.sort(key=lambda row: (row["method"] != "global", row["items"] > 1, row["median_us"]))
    return _timing(usual[0], wrong) if usual else None


def _why_none(rows: list[Row], verified: list[Timing], constraints: Constraints) -> str:
    if not rows:
        return "only peers and host loops were measured"
    causes = Counter(row["status"] for row in rows if not row["timed"])
    causes.update(fault for timing in verified for fault in constraints.broken_by(timing))
    counts = ", ".join(f"{count} {cause}" for cause, count in causes.most_common())
    fastest = f"; the fastest takes {verified[0].median_us:.1f} us" if verified else ""
    return f"of {len(rows)} configuration(s), {counts}{fastest}"


def _choose(device: Device, rows: list[Row], wrong: set[Candidate], limits: Constraints) -> Choice:
    # Rows that differ only in `repeats` share a candidate: a wrong one counts, or else the last.
    oldest_first = sorted(rows, key=lambda row: row["status"] == "wrong")
    current = {row["candidate"]: row for row in oldest_first}.values()
    own = [row for row in current if not row["comparison"]]
    verified = _rank(own, wrong)
    ranking = tuple(timing for timing in verified if not limits.broken_by(timing))
    loose = replace(limits, ordered=False, frame_us=None)
    any_order = [timing for timing in verified if not loose.broken_by(timing)]
    others = _rank((row for row in current if row["comparison"]), wrong)
    return Choice(
        device=device,
        workload=rows[0]["job"],
        ranking=ranking,
        why_none="" if ranking else _why_none(own, verified, limits),
        baseline=_baseline(own, wrong),
        best_ordered=next((timing for timing in any_order if timing.ordered), None),
        best_any_order=next(iter(any_order), None),
        comparisons=tuple(_first_of_each(others, lambda timing: timing.candidate.method)),
    )


def _defaults(
    choices: list[Choice], key: Callable[[Timing], Hashable], least_picks: float
) -> list[Default]:
    """For each value of `key`, its best row in each choice. Safest first."""
    picks: dict[Hashable, dict[int, Timing]] = defaultdict(dict)
    for position, choice in enumerate(choices):
        trusted = (timing for timing in choice.ranking if not timing.wrong_elsewhere)
        for timing in _first_of_each(trusted, key):
            picks[key(timing)][position] = timing
    defaults = [
        Default(
            method=next(iter(found.values())).candidate.method,
            picks=tuple((choices[position], timing) for position, timing in found.items()),
            missing=tuple(each for position, each in enumerate(choices) if position not in found),
        )
        for found in picks.values()
        if len(found) >= least_picks
    ]
    return sorted(defaults, key=lambda d: (len(d.missing), d.worst_slowdown, sum(d.slowdowns)))


def _first_better(defaults: list[Default], rival: Default | None) -> Default | None:
    bar = rival.worst_slowdown / (1 + NOISE) if rival else math.inf
    return next((default for default in defaults if default.worst_slowdown < bar), None)


def _advise(problem: str, choices: list[Choice], outside: list[str]) -> Advice:
    cpu = all(choice.device.cpu for choice in choices)
    counted = [choice for choice in choices if choice.device.cpu == cpu]
    answered = [choice for choice in counted if choice.ranking]
    default = _first_better(_defaults(answered, lambda each: each.candidate, len(answered)), None)
    methods = _defaults(answered, lambda each: each.candidate.method, len(answered) / 2)
    retuned = _first_better([each for each in methods if not each.missing], default)
    # A method with one workload to its name is no more than that workload's best.
    gapped = [each for each in methods if each.missing and len(each.picks) > 1]
    partial = _first_better(gapped, retuned or default)
    unanswered = tuple(choice for choice in counted if not choice.ranking)
    return Advice(
        problem, tuple(choices), cpu, default, retuned, partial, unanswered, tuple(outside)
    )


def recommend(
    results: Results, constraints: Constraints | None = None, question: Question | None = None
) -> Recommendation:
    """What to ship. A question about an unknown problem, device or axis is a UsageError."""
    constraints, question = constraints or Constraints(), question or Question()
    cells: dict[tuple[str, str], dict[Workload, list[Row]]] = defaultdict(lambda: defaultdict(list))
    wrong: dict[str, set[Candidate]] = defaultdict(set)
    for row in results.rows.reset_index().to_dict("records"):
        cells[row["problem"], row["device"]][row["job"]].append(row)
        if row["status"] == "wrong":
            wrong[row["problem"]].add(row["candidate"])

    devices = select_devices(results.devices, question)
    names = {device.name for device in devices}
    problems = select_problems({problem for problem, name in cells if name in names}, question)
    check_axes({job for job in results.rows["job"] if job.problem in problems}, question)
    advice = []
    for problem in problems:
        choices, outside = [], []
        for device in devices:
            if rows := cells.get((problem, device.name)):
                workloads, remarks = nearest(sorted(rows), question)
                choices += [
                    _choose(device, rows[w], wrong[problem], constraints) for w in workloads
                ]
                outside += [f"{r} ({device.name})" if len(devices) > 1 else r for r in remarks]
        advice.append(_advise(problem, choices, outside))
    return Recommendation(tuple(advice), devices, constraints, results.notes)
