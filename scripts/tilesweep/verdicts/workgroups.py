"""Rule 9: the size of a filter's workgroups."""

from tilesweep.verdicts import wording
from tilesweep.verdicts.common import TIME
from tilesweep.verdicts.estimate import Estimate, greatest, least
from tilesweep.verdicts.evidence import Evidence
from tilesweep.verdicts.model import Check, Finding
from tilesweep.verdicts.plot import Curve, Curves
from tilesweep.verdicts.rows import Rows

USUAL_WORKGROUP = 256
LEAST_SIZES = 3
TIE = 1.03
RARELY = 1 / 3

Table = dict[float, dict[float, Estimate]]  # times by survival and workgroup size


def _table(rows: Rows) -> Table:
    """For one method, with its other tunables held where they give the largest table."""

    def others(tunables: tuple[tuple[str, str], ...]) -> tuple[tuple[str, str], ...]:
        return tuple(pair for pair in tunables if pair[0] != "workgroup")

    tables = []
    held = rows.grouped(lambda row: (others(row.candidate.tunables), row.candidate.limits))
    for _, own in sorted(held.items()):
        lines = {x: each.times("workgroup") for x, each in own.along("survival").items()}
        tables.append(
            {
                survival: line
                for survival, line in lines.items()
                if len(line) >= LEAST_SIZES and USUAL_WORKGROUP in line
            }
        )
    return max(tables, key=lambda table: sum(map(len, table.values())), default={})


def _slowdown(line: dict[float, Estimate], size: float) -> Estimate:
    """Against the best of the other sizes, and 1 where it is itself the best."""
    rival = least(time for other, time in line.items() if other != size) or line[size]
    return greatest([line[size] / rival, Estimate.exact(1)]) or Estimate.exact(1)


def _cost_of_one_size(table: Table) -> Estimate | None:
    lines = list(table.values())
    if len(lines) < 2:
        return None
    shared = set(lines[0]).intersection(*lines)
    return least(greatest(_slowdown(line, size) for line in lines) for size in shared)


def _share_tied(slowdowns: list[Estimate]) -> Estimate | None:
    if len(slowdowns) < 2:
        return None
    tied = Estimate(
        sum(each.value <= TIE for each in slowdowns),
        sum(each.high <= TIE for each in slowdowns),
        sum(each.low <= TIE for each in slowdowns),
        frozenset[str]().union(*(each.marks for each in slowdowns)),
    )
    return tied / Estimate.exact(len(slowdowns))


def rarely_best(evidence: Evidence) -> Finding:
    rows = evidence.rows.of("filter").kernels.sweep("survival")
    tables = {method: _table(own) for method, own in rows.by_method().items()}
    tables = {method: table for method, table in tables.items() if table}
    slowdowns = [
        _slowdown(line, USUAL_WORKGROUP) for table in tables.values() for line in table.values()
    ]
    checks = [
        Check(
            "Share of methods and survivals at which 256 is within 3% of the best size",
            _share_tied(slowdowns),
            "%",
            at_most=RARELY,
        ),
        Check(
            "Worst slowdown of the best single size over all survivals",
            greatest(map(_cost_of_one_size, tables.values())),
            at_least=TIE,
        ),
        Check("Worst slowdown of 256", greatest(slowdowns)),
    ]
    curves = []
    for method, table in tables.items():
        for style, (survival, line) in enumerate(table.items()):
            curves.append(Curve(f"{method}, {wording.share(survival)}", method, line, style))
            ties = [f"{size:.0f}" for size in line if _slowdown(line, size).low <= TIE]
            label = (
                f"{method}, {wording.share(survival)} survive: best or tied are {', '.join(ties)}"
            )
            checks.append(Check(f"{label}; 256 over the best", _slowdown(line, USUAL_WORKGROUP)))
    return Finding(checks, Curves("workgroup", TIME, "µs", curves, rows.describe("survival")))
