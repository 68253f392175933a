"""Rules 3 to 6: atomics that collide, and the cures."""

from tilesweep.recommend.workloads import USUAL_TILES
from tilesweep.verdicts import jobs, wording
from tilesweep.verdicts.common import TIME, time_curves
from tilesweep.verdicts.estimate import Estimate, greatest, least, ratio
from tilesweep.verdicts.evidence import Evidence
from tilesweep.verdicts.model import Check, Finding
from tilesweep.verdicts.plot import Bar, Bars, Curve, Curves
from tilesweep.verdicts.rows import Rows

FEW_TILES = 16
BAND = (1000, 4096)
NEAR = 1.25
COLLAPSE = 2
WORSE = 1.1
LEFT_OVER = 0.1
NEGLIGIBLE = 0.05


def tile_band(evidence: Evidence) -> Finding:
    rows = evidence.rows.of("bin").sweep("tiles")
    plain = rows.using("global").times("tiles")
    inside = least(time for tiles, time in plain.items() if BAND[0] <= tiles <= BAND[1])
    above = least(time for tiles, time in plain.items() if tiles > BAND[1])
    scatters, sorts = jobs.count_and_scatter(rows), rows.using(*jobs.TILE_SORTS)
    ours, theirs = scatters.times("tiles"), sorts.times("tiles")
    most = max((tiles for tiles in ours if tiles > BAND[1] and tiles in theirs), default=0)
    checks = [
        Check(
            "Global atomics at their best in the band, over their best above it",
            ratio(inside, above),
            at_most=NEAR,
        ),
        Check(
            f"Best sort over best count and scatter, at {wording.count(most) if most else 'more'} "
            "tiles",
            ratio(theirs.get(most), ours.get(most)),
            at_most=NEAR,
        ),
    ]
    shown = rows.using("global", "staged", "split", *jobs.TILE_SORTS)
    return Finding(checks, time_curves(shown, "tiles"))


def collapse(evidence: Evidence) -> Finding:
    rows = evidence.rows.of("bin").using("global")
    few = rows.along("tiles").get(FEW_TILES, Rows())
    many = rows.along("tiles").get(USUAL_TILES, Rows())
    spread = few.where(lambda row: row.job.dataset == "uniform" and row.job.order != "tiled")
    model = spread.usual().best
    dense = few.like(model, "dataset").grouped(lambda row: row.job.dataset)
    time = model.time if model else None
    checks = [
        Check(
            "Global atomics on uniform data: 16 tiles over 1,024",
            ratio(time, many.like(model, "tiles").time),
            at_least=COLLAPSE,
        ),
    ]
    checks += [
        Check(
            f"At 16 tiles: {name} over uniform",
            ratio(dense.get(name, Rows()).time, time),
            at_least=WORSE,
        )
        for name in ("clustered", "hotspot")
    ]
    # Real data comes at its own size, so bars are in streaming passes.
    same_size = few.like(model, "dataset", "order")
    generated = {row.job.dataset for row in same_size}
    shown = same_size + few.like(model, "dataset", "order", "n").where(
        lambda row: row.job.dataset not in generated
    )
    bars = []
    for job, own in sorted(shown.grouped(lambda row: row.job).items()):
        if (best := own.best) and (stream_us := best.number("stream_us")):
            label = best.describe("tiles", "cache", "n" if job.dataset in generated else "")
            bars.append(Bar(label, best.method, best.time * (1 / stream_us)))
    workload = f"global, {model.describe('dataset', 'order')}" if model else ""
    return Finding(checks, Bars("streaming passes", "×", bars, workload))


def _pass_times(rows: Rows, name: str) -> dict[float, Estimate]:
    return {
        tiles: best.time * share
        for tiles, own in rows.along("tiles").items()
        if (best := own.best) and (share := best.pass_share(name))
    }


def _penalty(times: dict[float, Estimate]) -> Estimate | None:
    """What a pass loses at 16 tiles, against its best with more of them."""
    relaxed = least(time for tiles, time in times.items() if tiles >= BAND[0])
    return times[FEW_TILES].excess_over(relaxed) if relaxed and FEW_TILES in times else None


def privatising(evidence: Evidence) -> Finding:
    rows = evidence.rows.of("bin").using("global", "private").sweep("tiles")
    checks, curves = [], []
    for style, name in enumerate(("count", "scatter")):
        times = {method: _pass_times(rows.using(method), name) for method in ("global", "private")}
        curves += [Curve(f"{method}: {name}", method, own, style) for method, own in times.items()]
        plain = _penalty(times["global"])
        left = ratio(_penalty(times["private"]), plain)
        if plain and plain.high == 0:  # there was no contention to remove
            left = None
        label = f"Share of the {name} pass's penalty at 16 tiles that privatising leaves"
        checks.append(Check(label, left, "%", at_most=LEFT_OVER))
    return Finding(checks, Curves("tiles", TIME, "µs", curves, rows.describe("tiles")))


def _scan_shares(rows: Rows) -> dict[float, Estimate]:
    return {
        tiles: best.time * (share / best.time.value)
        for tiles, own in rows.along("tiles").items()
        if (best := own.best) and (share := best.pass_share("scan"))
    }


def scan_is_negligible(evidence: Evidence) -> Finding:
    rows = jobs.count_and_scatter(evidence.rows).where(lambda row: row.pass_share("scan"))
    rows = rows.sweep("tiles")
    shares = _scan_shares(rows)
    check = Check(
        "The scan's largest share of the fastest method with a scan pass, over tile counts",
        greatest(shares.values()) if len(shares) > 1 else None,
        "%",
        at_most=NEGLIGIBLE,
    )
    curves = [Curve(name, name, _scan_shares(own)) for name, own in rows.by_method().items()]
    swept = [curve for curve in curves if len(curve.points) > 1]
    plot = Curves("tiles", "scan's share", "%", swept, rows.describe("tiles"), (NEGLIGIBLE,))
    return Finding([check], plot)
