"""The cost comparison, and each method's passes."""

from collections.abc import Sequence
from functools import partial

from tilesweep.report.charts.model import Group, Stack, Stacks
from tilesweep.report.charts.palette import is_shipped
from tilesweep.report.charts.picture import HEADLINE
from tilesweep.report.document import Block
from tilesweep.report.sections.common import arranged, charted_problems, per_device
from tilesweep.verdicts import Evidence, jobs, wording
from tilesweep.verdicts.estimate import Estimate
from tilesweep.verdicts.rows import Row, Rows

ROLES = {"global": "plain", "private": "privatised", "scan": "plain", jobs.FULL_SORT: "all 32 bits"}
OTHERS = "Other methods"
REMARKS = {
    jobs.COUNT_AND_SCATTER: "groups the points by tile, in any order",
    jobs.COMPACTION: "lists the points in a viewport, in order",
    jobs.RADIX_SORT: "groups the points by tile, with a stable sort",
    OTHERS: "bin or compact the same points in another way",
}
MOST_DATASETS = 3
MOST_METHODS = 16


def _slowest_first(rows: Rows) -> list[Row]:
    bests = [best for own in rows.by_method().values() if (best := own.best)]
    return sorted(bests, key=lambda row: -row.time.value)


def _group(job: str, rows: Rows, costs: jobs.Costs) -> Group:
    """The job's plain methods, its fastest, and the user's own."""
    fastest = None if job == OTHERS else rows.best
    ranked = _slowest_first(rows)
    stacks = [
        Stack(
            row.name if row.distrusted else row.method,
            "fastest" if row is fastest and len(ranked) > 1 else ROLES.get(row.method, ""),
            row.method,
            costs.passes(row),
            row.pass_shares,
            wording.quantity(row.time.value, "µs"),
        )
        for row in ranked
        if row is fastest or (fastest and row.method in ROLES) or not is_shipped(row.method)
    ]
    return Group(job, REMARKS[job], stacks[-MOST_METHODS:])


def _stacks(costs: jobs.Costs | None) -> Stacks | None:
    if costs is None:
        return None
    stream = Stack(
        "baseline", "", "", Estimate.exact(1), {}, wording.quantity(costs.stream_us, "µs")
    )
    groups = [Group("Streaming pass", "reads each point and writes one word for it", [stream])]
    groups += [_group(job, rows, costs) for job, rows in costs.jobs.items()]
    if (others := _group(OTHERS, costs.others, costs)).stacks:
        groups.append(others)
    return Stacks("time, in streaming passes", "×", groups, costs.workload)


def _on_dataset(dataset: str, evidence: Evidence) -> Stacks | None:
    """Only where it compares jobs, and is not the headline already."""
    costs = jobs.costs(evidence.rows.where(lambda row: row.job.dataset == dataset))
    headline = jobs.costs(evidence.rows)
    if not costs or not headline or headline.model.job.dataset == dataset:
        return None
    return _stacks(costs) if sum(map(bool, costs.jobs.values())) > 1 else None


def comparison(evidence: Sequence[Evidence]) -> list[Block]:
    title = "What binning, compaction and sorting cost on the same points"
    sets = [per_device(evidence, HEADLINE, title, lambda each: _stacks(jobs.costs(each.rows)))]
    for dataset in sorted({row.job.dataset for each in evidence for row in each.rows}):
        name = f"{HEADLINE}-data{len(sets)}"
        if charts := per_device(evidence, name, title, partial(_on_dataset, dataset)):
            sets.append(charts)
    return arranged(
        "A streaming pass reads each point once and writes as much as binning does, in order. "
        "It is about the least that any of these jobs could cost, so all are divided by it.",
        sets,
        1 + MOST_DATASETS,
    )


def _passes(problem: str, evidence: Evidence) -> Stacks:
    rows = evidence.rows.of(problem).where(lambda row: row.pass_shares)
    rows = rows.usual(*rows.by_method().values())
    stacks = [
        Stack(
            row.name,
            "ordered" * (row.ordered and row.name == row.method),
            row.method,
            row.time,
            row.pass_shares,
        )
        for row in _slowest_first(rows)[-MOST_METHODS:]
    ]
    return Stacks("time", "µs", [Group("", "", stacks)], rows.describe())


def passes(evidence: Sequence[Evidence]) -> list[Block]:
    return arranged(
        "Where each method's time goes. Passes of one name are added up.",
        (
            per_device(
                evidence, f"passes-{problem}", f"{problem}: time by pass", partial(_passes, problem)
            )
            for problem in charted_problems(evidence)
        ),
    )
