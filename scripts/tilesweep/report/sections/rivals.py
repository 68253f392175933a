"""The kernels beside CUB, and WGSL beside GLSL."""

from collections.abc import Iterator, Sequence
from functools import partial

from tilesweep.report.charts.model import device_label
from tilesweep.report.charts.palette import WGSL
from tilesweep.report.document import Block, Table
from tilesweep.report.sections.common import arranged, charted_problems, per_device
from tilesweep.verdicts import Evidence, wording
from tilesweep.verdicts.plot import Bar, Bars
from tilesweep.verdicts.rows import Row, Rows

PEER = "cub"
MOST_BARS = 24

Pair = tuple[Row, Row]  # a row, and the one that it is compared with


def _by_job(rows: Rows) -> Iterator[Rows]:
    return (own for _, own in sorted(rows.grouped(lambda row: row.job).items()))


def _kind(row: Row) -> str:
    """What a row promises: its order, and any limits that it kept within."""
    order, limits = "ordered" if row.ordered else "any order", row.cells["limits"]
    return order if limits == "native" else f"{order}, {limits}"


def _peer_pairs(measured: Rows) -> list[Pair]:
    """The fastest kernel of each kind, with CUB's fastest."""
    pairs = []
    for rows in _by_job(measured):
        if peer := rows.using(PEER).best:
            kinds = sorted(rows.kernels.grouped(_kind).items())
            pairs += [(best, peer) for _, own in kinds if (best := own.best)]
    return pairs


def _language_pairs(evidence: Evidence) -> list[Pair]:
    """Where GLSL ran with the same workgroup and items, only those rows count, so that a wider
    sweep of tunables does not pass for a better language."""

    def sizes(row: Row) -> tuple[float | None, float | None]:
        return row.number("workgroup"), row.number("items")

    pairs = []
    for rows in _by_job(evidence.rows):
        methods = rows.by_method()
        for method, own in methods.items():
            glsl = methods.get(method.removeprefix(WGSL)) if method.startswith(WGSL) else None
            if glsl and (best := own.best):
                rival = glsl.grouped(sizes).get(sizes(best), glsl).best
                pairs += [(best, rival)] if rival else []
    return pairs


def _speeds(pairs: list[Pair], measure: str, *, with_kind: bool = False) -> Bars:
    """Labels name only the axes in which the workloads differ, or that only some have."""
    pairs = sorted(pairs, key=lambda pair: pair[0].oddness)[:MOST_BARS]
    pairs.sort(key=lambda pair: (pair[0].job, pair[0].ordered))
    axes = [row.job.axes for row, _ in pairs]
    names = {name for each in axes for name in each}
    fixed = {name for name in names if len({each.get(name) for each in axes}) == 1}
    mixed = len({row.job.problem for row, _ in pairs}) > 1
    bars = []
    for row, rival in pairs:
        size = wording.count(row.job.n) * ("n" not in fixed)
        parts = [row.job.problem * mixed, size, row.describe("n", *fixed)]
        label = ": ".join(filter(None, [", ".join(filter(None, parts)), row.method]))
        label += f" ({_kind(row)})" * with_kind
        bars.append(Bar(label, row.method, rival.time / row.time))
    return Bars(measure, "×", bars, pairs[0][0].describe(*names - fixed) if pairs else "", (1,))


def _tables(evidence: Sequence[Evidence], pairs: list[list[Pair]], rival: str) -> list[Block]:
    header = ("Problem", "Workload", "Method", "Time", rival, "Time", "Speed")
    return [
        Table(
            header,
            [
                [
                    row.job.problem,
                    row.describe(),
                    f"{row.method} ({_kind(row)})",
                    wording.figure(row.time, "µs"),
                    f"{other.candidate} ({_kind(other)})",
                    wording.figure(other.time, "µs"),
                    wording.figure(other.time / row.time, "×"),
                ]
                for row, other in own
            ],
            (3, 5, 6),
            device_label(each.device),
        )
        for each, own in zip(evidence, pairs, strict=True)
        if own
    ]


def peers(evidence: Sequence[Evidence]) -> list[Block]:
    ordered = (
        "CUB's binning and filtering are ordered, so they do more than the any-order methods "
        "beside them."
    )

    def speeds(problem: str, each: Evidence) -> Bars:
        return _speeds(_peer_pairs(each.rows.of(problem)), "CUB's time over ours", with_kind=True)

    charts = [
        per_device(
            evidence,
            f"peers-{problem}",
            f"{problem}: speed relative to CUB",
            partial(speeds, problem),
            f"Above 1× is faster than CUB. {ordered}",
        )
        for problem in charted_problems(evidence)
    ]
    introduction = f"Each workload's fastest kernels against its fastest CUB row. {ordered}"
    tables = _tables(evidence, [_peer_pairs(each.rows) for each in evidence], "CUB's fastest")
    return arranged(introduction, charts, len(charts)) + tables


def languages(evidence: Sequence[Evidence]) -> list[Block]:
    charts = per_device(
        evidence,
        "wgsl",
        "WGSL's speed relative to GLSL",
        lambda each: _speeds(_language_pairs(each), "GLSL's time over WGSL's"),
        "Above 1× the WGSL is faster.",
    )
    introduction = (
        "Each WGSL method beside its GLSL counterpart, at the same workgroup and items where both "
        "ran with them. Both run on Vulkan, not in a browser."
    )
    tables = _tables(evidence, list(map(_language_pairs, evidence)), "GLSL counterpart")
    return arranged(introduction, [charts]) + tables
