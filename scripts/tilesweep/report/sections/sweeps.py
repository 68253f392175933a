"""Time along one axis: size, tiles, survival, boxes, a sort's keys, and workgroup."""

from collections.abc import Callable, Sequence
from functools import partial

from tilesweep.report.document import Block
from tilesweep.report.sections.common import arranged, charted_problems, per_device
from tilesweep.verdicts import Evidence
from tilesweep.verdicts.common import time_bars, time_curves
from tilesweep.verdicts.plot import Bars, Curves
from tilesweep.verdicts.rows import Row, Rows

SORT_FORM = ("key_type", "key_bits", "values")


def _along_axis(rows: Rows, axis: str) -> Curves:
    # A host loop lies so far above a GPU's curves that it would flatten them.
    shown = rows if axis == "n" else rows.where(lambda row: row.cells["language"] != "c") or rows
    return time_curves(shown.sweep(axis), axis)


def _along_workgroup(rows: Rows, axis: str) -> Curves:
    swept = [
        own
        for own in rows.grouped(lambda row: (row.method, row.job)).values()
        if len(own.along(axis)) > 1
    ]
    rows = sum(swept, Rows())
    return time_curves(rows.usual(*rows.by_method().values()), axis)


def _section(
    evidence: Sequence[Evidence],
    axis: str,
    words: str,
    introduction: str,
    curves_of: Callable[[Rows, str], Curves] = _along_axis,
) -> list[Block]:
    def content(problem: str, each: Evidence) -> Curves:
        return curves_of(each.rows.of(problem), axis)

    sets = (
        per_device(
            evidence,
            f"{axis}-{problem}",
            f"{problem}: time over {words}",
            partial(content, problem),
        )
        for problem in charted_problems(evidence)
    )
    return arranged(introduction, sets)


def sizes(evidence: Sequence[Evidence]) -> list[Block]:
    introduction = "Where a curve is flat, the time is that of launching passes, not of the work."
    return _section(evidence, "n", "the number of features", introduction)


def tiles(evidence: Sequence[Evidence]) -> list[Block]:
    introduction = (
        "Few tiles make atomics collide, and many make writes scatter. A curve ends where its "
        "method declines, or was not measured."
    )
    return _section(evidence, "tiles", "the number of tiles", introduction)


def survival(evidence: Sequence[Evidence]) -> list[Block]:
    introduction = "Survival is the share of features that the query was fitted to let through."
    return _section(evidence, "survival", "survival", introduction)


def boxes(evidence: Sequence[Evidence]) -> list[Block]:
    def content(problem: str, axis: str, each: Evidence) -> Curves:
        return _along_axis(each.rows.of(problem), axis)

    sets = (
        per_device(
            evidence,
            f"entries-{problem}",
            f"{problem}: time over {words}",
            partial(content, problem, axis),
        )
        for problem, axis, words in (
            ("bin-boxes", "box", "the side of a box"),
            ("splat", "n", "the number of splats"),
        )
    )
    return arranged("A box makes an entry in every tile that it touches.", sets)


def _form_of(row: Row) -> str:
    return ", ".join(f"{name} {value}" for name, value in row.job.extra if name in SORT_FORM)


def _over_forms(each: Evidence) -> Bars | None:
    rows = each.rows.of("sort").sweep(*SORT_FORM)
    forms = sorted(rows.grouped(_form_of).items())
    labelled = [
        (f"{form or 'u32 pairs'}: {{method}}", side)
        for form, own in forms
        for side in (own.kernels, own.where(lambda row: row.cells["comparison"]))
    ]
    return time_bars(labelled, rows.describe(*SORT_FORM)) if len(forms) > 1 else None


def sort_keys(evidence: Sequence[Evidence]) -> list[Block]:
    charts = per_device(evidence, "keys-sort", "sort: time by kind of key and value", _over_forms)
    return arranged("The fastest method for each, and any peer.", [charts])


def workgroups(evidence: Sequence[Evidence]) -> list[Block]:
    introduction = "Each workgroup size with the fastest of the other tunables measured at it."
    return _section(evidence, "workgroup", "workgroup size", introduction, _along_workgroup)
