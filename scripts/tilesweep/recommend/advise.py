"""Ranks each workload's rows, and finds the rule for each problem."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from tilesweep.recommend import rule, tuned
from tilesweep.recommend.model import (
    NOT_FOR_BROWSERS,
    Advice,
    Choice,
    Constraints,
    Question,
    Recommendation,
    Timing,
)
from tilesweep.recommend.question import check_axes, nearest, select_devices, select_problems
from tilesweep.recommend.trust import WEBGPU, distrusted, in_browsers
from tilesweep.results import Device, Job, Results, Run
from tilesweep.results.model import NATIVE_LIMITS

TEXTBOOK_METHODS = ("global", "plain", "exact")
USUAL_ATOMICS = "global"
USUAL_WORKGROUP = 256

Row = dict[Any, Any]


def _timing(row: Row) -> Timing:
    return Timing(
        id=row["id"],
        run=row["run"],
        candidate=row["candidate"],
        median_us=row["median_us"],
        ci_low_us=row["ci_low_us"],
        ci_high_us=row["ci_high_us"],
        worst_us=None if math.isnan(row["worst_us"]) else row["worst_us"],
        unstable=row["status"] == "unstable",
        ordered=row["ordered"],
        webgpu=row["in_browsers"],
        scratch_bytes=0 if math.isnan(row["scratch_bytes"]) else int(row["scratch_bytes"]),
        sanitized=row["sanitized"],
        wrong_elsewhere=row["distrusted"],
    )


def _rank(rows: Iterable[Row]) -> list[Timing]:
    timings = (_timing(row) for row in rows if row["timed"])
    return sorted(timings, key=lambda each: (each.median_us, each.unstable, each.candidate))


def _first_of_each_method(timings: Iterable[Timing]) -> tuple[Timing, ...]:
    firsts: dict[str, Timing] = {}
    for timing in timings:
        firsts.setdefault(timing.candidate.method, timing)
    return tuple(firsts.values())


def _baseline(rows: list[Row]) -> Timing | None:
    """What one writes first: the textbook method or else global atomics, at workgroup 256."""
    usual = [
        (row["method"] not in TEXTBOOK_METHODS, row["items"] > 1, row["median_us"], position)
        for position, row in enumerate(rows)
        if row["timed"]
        and row["workgroup"] == USUAL_WORKGROUP
        and (row["method"] in TEXTBOOK_METHODS or row["atomics"] == USUAL_ATOMICS)
    ]
    return _timing(rows[min(usual)[-1]]) if usual else None


def _why_none(rows: list[Row], verified: list[Timing], constraints: Constraints) -> str:
    if not rows:
        return "only peers and host loops were measured"
    causes = Counter(row["status"] for row in rows if not row["timed"])
    causes.update(fault for timing in verified for fault in constraints.broken_by(timing))
    counts = ", ".join(f"{count} {cause}" for cause, count in causes.most_common())
    fastest = f"; the fastest takes {verified[0].median_us:.1f} us" if verified else ""
    return f"of {len(rows)} configuration(s), {counts}{fastest}"


def _says_nothing(row: Row, limits: Constraints) -> bool:
    """A plan for the device's own limits does not show what the method does within a browser's."""
    native = row["timed"] and row["candidate"].limits == NATIVE_LIMITS
    return bool(native) and limits.broken_by(_timing(row)) == [NOT_FOR_BROWSERS]


def _choose(device: Device, rows: list[Row], limits: Constraints) -> Choice:
    # Rows that differ only in `repeats` share a candidate: a wrong one counts, or else the last.
    oldest_first = sorted(rows, key=lambda row: row["status"] == "wrong")
    current = {row["candidate"]: row for row in oldest_first}.values()
    own = [row for row in current if not row["comparison"]]
    verified = _rank(own)
    ranking = tuple(timing for timing in verified if not limits.broken_by(timing))
    tried = {row["method"] for row in own if not _says_nothing(row, limits)}
    loose = replace(limits, ordered=False, frame_us=None)
    any_order = [timing for timing in verified if not loose.broken_by(timing)]
    others = _rank(row for row in current if row["comparison"] or row["distrusted"])
    return Choice(
        device=device,
        workload=rows[0]["job"],
        ranking=ranking,
        why_none="" if ranking else _why_none(own, verified, limits),
        refused=frozenset(tried - {timing.candidate.method for timing in ranking}),
        baseline=_baseline(own),
        best_ordered=next((timing for timing in any_order if timing.ordered), None),
        best_any_order=next(iter(any_order), None),
        comparisons=_first_of_each_method(others),
    )


def _kernel_folders(runs: Iterable[Run]) -> tuple[str, ...]:
    commands = [info.get("command") for run in runs for info in run.history]
    typed = (str(word) for command in commands if isinstance(command, list) for word in command)
    words = [part for word in typed for part in word.split("=", 1)]
    return tuple(dict.fromkeys(b for a, b in itertools.pairwise(words) if a == "--kernels"))


def _counted(choices: list[Choice], constraints: Constraints) -> list[Choice]:
    """Those on GPUs if there are any, and of them, those through the API that is asked about."""

    def distance(choice: Choice) -> tuple[bool, bool]:
        return choice.device.cpu, (choice.device.api == WEBGPU) != constraints.webgpu

    least = min(map(distance, choices))
    return [choice for choice in choices if distance(choice) == least]


def _advise(
    results: Results,
    rows: list[Row],
    choices: list[Choice],
    outside: list[str],
    limits: Constraints,
) -> Advice:
    counted = _counted(choices, limits)
    found = rule.find([choice for choice in counted if choice.ranking])
    trusted = {row["method"] for row in rows if row["comparison"] or not row["distrusted"]}
    runs = sorted({pick.timing.run for pick in found.picks}) if found else []
    return Advice(
        problem=rows[0]["problem"],
        choices=tuple(choices),
        counted=tuple(counted),
        rule=found,
        distrusted=tuple(sorted({row["method"] for row in rows} - trusted)),
        outside=tuple(outside),
        kernels=_kernel_folders(results.runs[position] for position in runs),
    )


def recommend(
    results: Results, constraints: Constraints | None = None, question: Question | None = None
) -> Recommendation:
    """What to ship. A question about an unknown problem, device or axis is a UsageError."""
    question, doubted = question or Question(), distrusted(results.rows)
    given = tuned.own_constraints(results)
    constraints = (constraints or Constraints()).besides(given or Constraints())
    if given in (None, constraints):
        results = tuned.finalists_only(results)
    cells: dict[tuple[str, str], dict[Job, list[Row]]] = defaultdict(lambda: defaultdict(list))
    by_problem: dict[str, list[Row]] = defaultdict(list)
    table = results.rows.assign(
        distrusted=results.rows.index.isin(doubted), in_browsers=in_browsers(results.rows)
    )
    for row in table.reset_index().to_dict("records"):
        cells[row["problem"], row["device"]][row["job"]].append(row)
        by_problem[row["problem"]].append(row)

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
                choices += [_choose(device, rows[workload], constraints) for workload in workloads]
                outside += [f"{r} ({device.name})" if len(devices) > 1 else r for r in remarks]
        advice.append(_advise(results, by_problem[problem], choices, outside, constraints))
    unasked = Constraints(webgpu=constraints.webgpu).besides(given or Constraints())
    narrowed = bool(question.axes) or devices != results.devices or constraints != unasked
    return Recommendation(tuple(advice), devices, constraints, results.notes, narrowed)
