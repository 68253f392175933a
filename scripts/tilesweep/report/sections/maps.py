"""Heat maps of workgroup by items, and the map of which method wins where."""

from collections.abc import Sequence
from functools import partial

from tilesweep.report.charts.model import Chart, Grid, Patch
from tilesweep.report.document import Block
from tilesweep.report.sections.common import arranged, charted_problems, per_device
from tilesweep.verdicts import Evidence, wording
from tilesweep.verdicts.estimate import UNSTABLE, Estimate
from tilesweep.verdicts.model import NOISE_FLOOR
from tilesweep.verdicts.rows import Rows

MOST_HEAT_MAPS = 6
MOST_COLUMNS, MOST_LINES = 10, 16
WINNER_AXES = ("tiles", "survival", "n")


def _spaced(values: list[float], most: int) -> list[float]:
    """At most `most` of the values, from the first to the last."""
    if len(values) <= most:
        return values
    return [values[round(step * (len(values) - 1) / (most - 1))] for step in range(most)]


def _crossed(rows: Rows, axis: str, other: str) -> list[float]:
    """The values of `axis` that were measured with several of `other`."""
    return [value for value, own in rows.along(axis).items() if len(own.along(other)) > 1]


def _heat(time: Estimate | None, best: Estimate) -> Patch | None:
    if time is None:
        return None
    spread = (time.high - time.low) / 2 / time.value
    detail = f"{'best ' * (time is best)}±{100 * spread:.1f}%"
    return Patch(wording.figure(time, "µs"), detail, slowdown=time.value / best.value)


def _heat_map(problem: str, method: str, evidence: Evidence) -> Grid | None:
    by_job = evidence.rows.of(problem).using(method).grouped(lambda row: row.job)
    rows = min(
        by_job.values(),
        key=lambda own: (-len(own), own.rows[0].oddness, own.rows[0].job),
        default=Rows(),
    )
    sizes = _spaced(_crossed(rows, "workgroup", "items"), MOST_COLUMNS)
    items = _spaced(_crossed(rows, "items", "workgroup"), MOST_LINES)
    best = rows.time
    if len(sizes) < 2 or len(items) < 2 or best is None:
        return None
    lines = []
    for count in reversed(items):
        times = rows.along("items")[count].times("workgroup")
        lines.append((wording.count(count), [_heat(times.get(size), best) for size in sizes]))
    columns = list(map(wording.count, sizes))
    return Grid("workgroup size", "items", columns, lines, rows.describe())


def heat_maps(evidence: Sequence[Evidence]) -> list[Block]:
    note = "Yellow is the best time, and dark blue twice that or more. ±: the 95% interval."
    sets: list[list[Chart]] = []
    for problem in charted_problems(evidence):
        methods = sorted({row.method for each in evidence for row in each.rows.of(problem)})
        for method in methods:
            name, title = f"heat{len(sets) + 1}", f"{problem}/{method}: workgroup by items"
            if charts := per_device(
                evidence, name, title, partial(_heat_map, problem, method), note
            ):
                sets.append(charts)
    return arranged(
        "Items are the features that one invocation takes. Each cell has the fastest of the other "
        "tunables measured there.",
        sets,
        MOST_HEAT_MAPS,
    )


def _winner(rows: Rows) -> Patch | None:
    best = rows.best
    rival = rows.where(lambda row: best and row.method != best.method).best
    if best is None or rival is None:
        return None
    lead = rival.time / best.time
    detail = "by " + wording.figure(lead, "×")
    if lead.low <= 1 or lead.value <= 1 + NOISE_FLOOR:
        detail = ("too noisy" if UNSTABLE in lead.marks else "tie") + lead.mark
    return Patch(best.method, detail, best.method)


def _winners(problem: str, evidence: Evidence) -> Grid | None:
    trusted = evidence.rows.of(problem).kernels.where(lambda row: not row.distrusted)
    jobs = trusted.grouped(lambda row: row.job)
    rows = sum((own for own in jobs.values() if len(own.by_method()) > 1), Rows())
    axis = next((axis for axis in WINNER_AXES if len(rows.along(axis)) > 1), "n")
    if len({row.job for row in rows}) < 2:
        return None
    values = _spaced(list(rows.along(axis)), MOST_COLUMNS)
    groups = rows.grouped(lambda row: row.apart_from(axis)).values()
    fullest = sorted(groups, key=lambda own: (-len(own.along(axis)), min(r.job for r in own)))
    shown = sorted(fullest[:MOST_LINES], key=lambda own: min(row.job for row in own))
    settings = [dict(own.rows[0].apart_from(axis)) for own in shown]
    varying = [name for name in settings[0] if len({each.get(name) for each in settings}) > 1]
    fixed = [name for name in settings[0] if name not in varying]
    lines = [
        (
            own.describe(axis, *fixed).replace(" features", ""),
            [_winner(own.along(axis).get(value, Rows())) for value in values],
        )
        for own in shown
    ]
    columns = [wording.axis_value(axis, value) for value in values]
    across = "features" if axis == "n" else axis
    return Grid(across, "", columns, lines, shown[0].describe(axis, *varying))


def winners(evidence: Sequence[Evidence]) -> list[Block]:
    note = "Below each winner: its lead over the next method."
    return arranged(
        "The fastest of the methods measured at each workload, peers and host loops apart. A tie "
        "is a lead within the intervals, or within 2%.",
        (
            per_device(
                evidence,
                f"winners-{problem}",
                f"{problem}: the fastest method",
                partial(_winners, problem),
                note,
            )
            for problem in charted_problems(evidence)
        ),
    )
