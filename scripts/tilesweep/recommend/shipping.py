"""The configuration that results advise, for `export --from`."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tilesweep.errors import UsageError
from tilesweep.recommend import text
from tilesweep.recommend.advise import recommend
from tilesweep.recommend.model import Constraints, Pick, Question
from tilesweep.recommend.workloads import sizes
from tilesweep.results import Job, load

TUNABLES_REACH = 2  # tunables hold for sizes within this factor of the one that they ran at


@dataclass(frozen=True)
class Advised:
    method: str
    ordered: bool
    tunables: dict[str, str]  # as `-a` takes them; empty where the method should choose its own
    limits: str  # as `--limits` takes them, or "native"
    device: dict[str, Any]  # as run.json has it: its `name`, `type`, `limits` and so on
    workload: Job  # the measured case that this rests on
    kernels: tuple[str, ...]  # the `--kernels` folders of its run, as they were typed
    notes: tuple[str, ...]  # for the user to read


def advised(
    folder: Path,
    problem: str,
    *,
    webgpu: bool = False,
    max_n: int | None = None,
    max_tiles: int | None = None,
) -> Advised:
    """What `recommend` advises at that size, or else at the most usual one that was measured.

    `folder` is from `run`, `survey` or `tune`. With no advice, it is a UsageError that says why.
    """
    results = load([folder])
    (advice,) = recommend(results, Constraints(webgpu=webgpu), Question(problem)).advice
    rule = advice.rule
    if rule is None:
        raise UsageError(f"{folder} advises nothing for {problem}. {' '.join(text.gaps(advice))}")
    usual = sizes(rule.usual.choice.workload)
    given = {"n": max_n, "tiles": max_tiles}
    asked = {axis: size for axis, size in given.items() if size is not None and axis in usual}
    step = rule.step_at((usual | asked).get(rule.axis or "", 0))

    def ratios(pick: Pick) -> list[float]:
        own = sizes(pick.choice.workload)
        pairs = ((max(own[axis], 1), max(size, 1)) for axis, size in asked.items())
        return [max(pair) / min(pair) for pair in pairs]

    pick = min(step.picks, key=lambda each: (math.prod(ratios(each)), each.oddness))
    candidate, near = pick.timing.candidate, max(ratios(pick), default=1) <= TUNABLES_REACH
    row = results.rows.loc[[pick.timing.id]].to_dict("records")[0]
    notes = [f"the results were {text.CPU_WARNING}"] * advice.cpu
    if not near:
        notes.append(
            f"{candidate.method} was not measured near this size, so it takes its own defaults"
        )
    return Advised(
        method=candidate.method,
        ordered=bool(row["ordered"]),
        tunables=dict(candidate.tunables) if near else {},
        limits=candidate.limits,
        device=results.runs[row["run"]].history[row["record"]].get("device", {}),
        workload=pick.choice.workload,
        kernels=advice.kernels,
        notes=tuple(notes),
    )
