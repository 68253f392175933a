"""A recommendation as plain data, for JSON."""

import re
from dataclasses import asdict
from typing import Any

from tilesweep.recommend.model import Advice, Choice, Recommendation, Rule, Step, Timing
from tilesweep.recommend.text import verdict
from tilesweep.results import Candidate, Job

FORMAT = 1

Value = bool | int | float | str


def typed(text: str) -> Value:
    """A tunable's value. Only a number's usual spelling is a number: "007" stays text."""
    if re.fullmatch(r"0|-?[1-9][0-9]{0,14}", text):
        return int(text)
    if re.fullmatch(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+(e[-+][0-9]{2})?|e[-+][0-9]{2})", text):
        return float(text)
    return {"true": True, "false": False}.get(text, text)


def _candidate(candidate: Candidate) -> dict[str, Any]:
    tunables = {name: typed(value) for name, value in candidate.tunables}
    return {"method": candidate.method, "tunables": tunables, "limits": candidate.limits}


def _timing(timing: Timing | None) -> dict[str, Any] | None:
    if timing is None:
        return None
    facts = {name: v for name, v in vars(timing).items() if name not in ("id", "run", "candidate")}
    return _candidate(timing.candidate) | facts


def _workload(workload: Job) -> dict[str, Any]:
    axes: dict[str, Any] = workload.axes | {"n": workload.n}
    if workload.grid:
        axes |= {"tiles": workload.tiles, "cols": workload.grid[0], "rows": workload.grid[1]}
    if workload.survival is not None:
        axes["survival"] = workload.survival
    return axes | {name: typed(value) for name, value in workload.extra}


def _place(choice: Choice) -> dict[str, Any]:
    return {"device": choice.device.name, "workload": _workload(choice.workload)}


def _choice(choice: Choice) -> dict[str, Any]:
    return _place(choice) | {
        "cpu_driver": choice.device.cpu,
        "best": _timing(choice.best),
        "why_none": choice.why_none or None,
        "ties": [_timing(tie) for tie in choice.ties],
        "baseline": _timing(choice.baseline),
        "gain": choice.gain,
        "best_ordered": _timing(choice.best_ordered),
        "ordered_price": choice.ordered_price,
        "comparisons": [_timing(other) for other in choice.comparisons],
    }


def _step(step: Step) -> dict[str, Any]:
    picks = [_place(pick.choice) | _candidate(pick.timing.candidate) for pick in step.picks]
    bounds = {"above": step.above, "up_to": step.up_to}
    return _candidate(step.usual.timing.candidate) | bounds | {"by_workload": picks}


def _rule(rule: Rule | None) -> dict[str, Any] | None:
    if rule is None:
        return None
    return _candidate(rule.usual.timing.candidate) | {
        "axis": rule.axis,
        "steps": [_step(step) for step in rule.steps],
        "gain": rule.usual.gain,
        "worst_slowdown": rule.worst.slowdown,
        "worst_at": _place(rule.worst.choice),
        "cases": len(rule.picks),
        "unstable": rule.unstable,
        "too_noisy": [_place(pick.choice) for pick in rule.picks if pick.blurred],
        "missing": [_place(choice) for choice in rule.unmeasured],
    }


def _advice(advice: Advice) -> dict[str, Any]:
    return {
        "problem": advice.problem,
        "verdict": verdict(advice),
        "cpu_driver": advice.cpu,
        "outside": list(advice.outside),
        "default": _rule(advice.rule),
        "choices": [_choice(choice) for choice in advice.choices],
    }


def document(recommendation: Recommendation) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "devices": [asdict(device) for device in recommendation.devices],
        "constraints": asdict(recommendation.constraints),
        "notes": list(recommendation.notes),
        "problems": [_advice(advice) for advice in recommendation.advice],
    }
