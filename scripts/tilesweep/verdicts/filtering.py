"""Rules 10, 11, 13, 14 and 16: filtering and culling."""

from tilesweep.verdicts import jobs, wording
from tilesweep.verdicts.common import time_curves
from tilesweep.verdicts.estimate import Estimate, least
from tilesweep.verdicts.evidence import Evidence
from tilesweep.verdicts.model import Check, Finding
from tilesweep.verdicts.plot import Bar, Bars, Curve, Curves
from tilesweep.verdicts.rows import Rows, ratios

SELECTIVE = 0.1
MOST_COVERAGE = 0.5
SERIALISED = 2
CURED = 1.5
CLAIMED_BYTES = 24
BYTES_WITHIN = 0.1
PER_TILE = ("global", "private")


def _rise(times: dict[float, Estimate]) -> Estimate | None:
    """From the least survival to the most, if they are far enough apart to tell."""
    if not times or min(times) > SELECTIVE or max(times) < MOST_COVERAGE:
        return None
    return times[max(times)] / times[min(times)]


def shared_counter(evidence: Evidence) -> Finding:
    rows = evidence.rows.of("filter").using("global", "subgroup", "private", "scan")
    rows = rows.sweep("survival")
    plain, private = (_rise(rows.using(name).times("survival")) for name in ("global", "private"))
    checks = [
        Check("One shared counter: most survival over least", plain, at_least=SERIALISED),
        Check("One atomic per workgroup: most survival over least", private, at_most=CURED),
    ]
    return Finding(checks, time_curves(rows, "survival"))


def _up_to(gains: dict[float, Estimate], survival: float) -> list[Estimate]:
    return [gain for x, gain in gains.items() if x <= survival]


def tiles_beat_flat(evidence: Evidence) -> Finding:
    rows = evidence.rows.of("cull").using("flat", *PER_TILE).sweep("survival", "dataset")
    checks, curves = [], []
    for style, (dataset, own) in enumerate(sorted(rows.grouped(lambda r: r.job.dataset).items())):
        flat, tiled = own.using("flat").times("survival"), own.using(*PER_TILE).times("survival")
        gains = ratios(flat, tiled)
        label = f"{dataset}: flat over per tile"
        worst = least(_up_to(gains, MOST_COVERAGE))
        checks.append(Check(f"{label}, least up to 50% survival", worst, at_least=1))
        curves.append(Curve(dataset, "private", gains, style))
        first = jobs.count_and_scatter(evidence.rows).like(own.best, "survival", "layers").time
        if first and gains:
            paid = ratios(flat, {x: time + first for x, time in tiled.items()})
            label += f" with binning first, at {wording.share(min(paid))} survival"
            checks.append(Check(label, paid[min(paid)]))
            curves.append(Curve(f"{dataset}, binned first", "", paid, style))
    workload = rows.describe("survival", "dataset")
    return Finding(checks, Curves("survival", "flat over per tile", "×", curves, workload, (1,)))


def one_pass(evidence: Evidence) -> Finding:
    rows = evidence.rows.of("filter").kernels
    two = rows.using("two-pass").sweep("survival")
    model = two.best
    one = rows.like(model, "survival").where(
        lambda row: model and row.method != model.method and row.ordered == model.ordered
    )
    gains = ratios(two.times("survival"), one.times("survival"))
    label = "Two passes over the fastest single pass, least over survival"
    one = one.where(lambda row: row.axis("survival") in gains)
    swept = one.by_method().values()
    shown = sum((own for own in swept if len(own.along("survival")) == len(gains)), two)
    return Finding(
        [Check(label, least(gains.values()), at_least=1)], time_curves(shown, "survival")
    )


def box_test_pays(evidence: Evidence) -> Finding:
    rows = evidence.rows.of("filter-polygon").sweep("survival", "vertices")
    checks, curves = [], []
    for style, (vertices, own) in enumerate(rows.along("vertices").items()):
        gains = ratios(*(own.using(name).times("survival") for name in ("exact", "two-stage")))
        name = f"{wording.count(vertices)} vertices"
        label = f"{name}: one stage over two, least up to 10% survival"
        checks.append(Check(label, least(_up_to(gains, SELECTIVE)), at_least=1))
        if gains and max(gains) > SELECTIVE:
            label = f"{name}: the same at {wording.share(max(gains))} survival"
            checks.append(Check(label, gains[max(gains)]))
        curves.append(Curve(name, "two-stage", gains, style))
    workload = rows.describe("survival", "vertices")
    return Finding(checks, Curves("survival", "one stage over two", "×", curves, workload, (1,)))


def _bytes_each(rows: Rows) -> Estimate | None:
    best = rows.best
    return Estimate.exact(best.cells["buffer_bytes"] / best.job.n) if best else None


def memory(evidence: Evidence) -> Finding:
    rows = evidence.rows.of("filter").kernels
    rows = rows.where(lambda row: row.job.n and row.number("buffer_bytes")).usual()
    bounds = CLAIMED_BYTES * (1 - BYTES_WITHIN), CLAIMED_BYTES * (1 + BYTES_WITHIN)
    check = Check("Bytes per feature that the fastest filter holds", _bytes_each(rows), "", *bounds)
    bars = [
        Bar(method, method, each)
        for method, own in rows.by_method().items()
        if (each := _bytes_each(own))
    ]
    return Finding([check], Bars("bytes per feature", "", bars, rows.describe(), (CLAIMED_BYTES,)))
