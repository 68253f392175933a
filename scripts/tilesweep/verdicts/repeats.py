"""Rules 7 and 19: what changes when the same input runs again."""

from tilesweep.verdicts.estimate import Estimate, greatest
from tilesweep.verdicts.evidence import Evidence
from tilesweep.verdicts.model import Check, Finding
from tilesweep.verdicts.plot import Bar, Bars
from tilesweep.verdicts.rows import Rows

LEAST_REPEATS = 10
TWO_BITS_ULP = 4


def _repeated(evidence: Evidence) -> Rows:
    return evidence.rows.kernels.where(
        lambda row: row.cells["repeats"] >= LEAST_REPEATS and row.number("distinct_outputs")
    )


def _most(rows: Rows, column: str) -> Estimate | None:
    values = (row.number(column) for row in rows)
    return greatest(Estimate.exact(value) for value in values if value is not None)


def _bars(rows: Rows, column: str, measure: str, guides: tuple[float, ...] = ()) -> Bars:
    groups = rows.grouped(lambda row: (row.ordered, row.job.problem, row.method))
    bars = [
        Bar(f"{problem}/{method}{' (ordered)' if ordered else ''}", method, most)
        for (ordered, problem, method), own in sorted(groups.items())
        if (most := _most(own, column))
    ]
    runs = " or ".join(f"{count:.0f}" for count in sorted({row.cells["repeats"] for row in rows}))
    inputs = {row.describe("tiles", "survival", "cache") for row in rows}
    workload = f"{runs} runs each" + (f", {inputs.pop()}" if len(inputs) == 1 else "")
    return Bars(measure, "", bars, workload, guides)


def order_changes(evidence: Evidence) -> Finding:
    rows, column = _repeated(evidence), "distinct_outputs"
    atomic, ordered = rows.where(lambda row: not row.ordered), rows.where(lambda row: row.ordered)
    checks = [
        Check(
            "Most distinct outputs of an any-order method", _most(atomic, column), "", at_least=2
        ),
        Check("Most distinct outputs of an ordered method", _most(ordered, column), "", at_most=1),
    ]
    return Finding(checks, _bars(rows, column, "distinct outputs"))


def sums_barely_move(evidence: Evidence) -> Finding:
    rows, column = _repeated(evidence).of("bin"), "sum_spread_ulp"
    reordered = rows.where(lambda row: row.cells["distinct_outputs"] > 1)
    label = "Widest spread of one tile's sum, in units of last place"
    check = Check(label, _most(reordered, column), "", at_most=TWO_BITS_ULP)
    return Finding([check], _bars(rows, column, "units of last place", (TWO_BITS_ULP,)))
