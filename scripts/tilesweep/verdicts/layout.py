"""Rules 12 and 18: how the input is ordered, laid out and shaped."""

from tilesweep.verdicts import jobs
from tilesweep.verdicts.common import time_bars
from tilesweep.verdicts.estimate import Estimate, ratio
from tilesweep.verdicts.evidence import Evidence
from tilesweep.verdicts.model import Check, Finding
from tilesweep.verdicts.plot import Curve, Curves
from tilesweep.verdicts.rows import Rows

LONGER = 1.1
GENERATED_AT_RANDOM = ("uniform", "clustered", "hotspot")


def _pair(first: Rows, second: Rows, *apart_from: str) -> tuple[Rows, Rows]:
    """Both at one workload, and with only the methods that both have there."""
    present = {(row.method, row.apart_from(*apart_from)) for row in second}
    first = first.where(lambda row: (row.method, row.apart_from(*apart_from)) in present).usual()
    return first, second.like(first.best, *apart_from).using(*first.by_method())


def _by_order(rows: Rows) -> tuple[Rows, Rows]:
    mixed = rows.where(
        lambda row: (
            row.job.order == "shuffled"
            or (row.job.order == "given" and row.job.dataset in GENERATED_AT_RANDOM)
        )
    )
    return _pair(mixed, rows.where(lambda row: row.job.order == "tiled"), "order")


def reads_faster(evidence: Evidence) -> Finding:
    rows = evidence.rows
    filters = rows.of("filter").kernels
    pairs = {
        ("Binning", "shuffled", "grouped by tile"): _by_order(jobs.count_and_scatter(rows)),
        ("Filter", "shuffled", "grouped by tile"): _by_order(filters),
        ("Filter", "records", "separate arrays"): _pair(rows.of("filter-records"), filters),
    }
    checks, labelled = [], []
    for (job, slow_name, fast_name), (slow, fast) in pairs.items():
        label = f"{job}: {slow_name} over {fast_name}"
        checks.append(Check(label, ratio(slow.time, fast.time), at_least=1))
        labelled += [(f"{job}, {slow_name}", slow), (f"{job}, {fast_name}", fast)]
    inputs = {own.describe("order", "tiles", "survival") for _, own in labelled if own}
    return Finding(checks, time_bars(labelled, "; ".join(sorted(inputs))))


def boxes_cost_more(evidence: Evidence) -> Finding:
    rows = evidence.rows.of("bin-boxes").where(lambda row: row.job.n).sweep("box")
    centres = evidence.rows.of("bin").like(rows.best, "box").using(*rows.by_method())
    entries = {
        box: Estimate.exact(count / best.job.n)
        for box, own in rows.along("box").items()
        if (best := own.best) and (count := best.number("entries"))
    }
    curves = [Curve("entries", "", entries, style=1)]
    for method, own in rows.by_method().items():
        if centre := centres.using(method).time:
            slowdowns = {box: time / centre for box, time in own.times("box").items()}
            curves.append(Curve(f"time, {method}", method, slowdowns))
    largest = max(rows.along("box"), default=0)
    boxes = rows.along("box").get(largest, Rows()).using(*centres.by_method())
    where = f", for boxes of {largest:g} × {largest:g} tiles" if rows else ""
    checks = [
        Check(f"Entries per feature{where}", entries.get(largest), at_least=LONGER),
        Check(f"Time over centres'{where}", ratio(boxes.time, centres.time), at_least=LONGER),
    ]
    return Finding(
        checks, Curves("box", "boxes over centres", "×", curves, rows.describe("box"), (1,))
    )
