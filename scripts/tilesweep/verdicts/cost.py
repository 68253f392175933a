"""Rules 1, 2 and 8: what binning costs beside scanning and sorting."""

from tilesweep.verdicts import jobs
from tilesweep.verdicts.common import time_bars
from tilesweep.verdicts.estimate import ratio
from tilesweep.verdicts.evidence import Evidence
from tilesweep.verdicts.model import Check, Finding
from tilesweep.verdicts.plot import Bar, Bars
from tilesweep.verdicts.rows import Rows

CLAIMED_PASSES = {jobs.COUNT_AND_SCATTER: 2.4, jobs.COMPACTION: 2.1, jobs.RADIX_SORT: 9.2}
ABOUT = 0.25
CHEAPER_THAN_SORTING = 3


def streaming_passes(evidence: Evidence) -> Finding:
    # At small sizes a GPU's multiples are those of launching kernels. A CPU driver has no such
    # floor, and is too slow to sweep at 4M.
    sized = evidence.rows if evidence.device.cpu else evidence.rows.where(jobs.is_about_4m)
    costs = jobs.costs(sized)
    if costs is None:
        return Finding()
    checks, bars = [], []
    for job, claimed in CLAIMED_PASSES.items():
        rows = costs.jobs[job]
        # The rule is about a sort of all 32 bits.
        best = (rows.using(jobs.FULL_SORT) if job == jobs.RADIX_SORT else rows).best
        label = f"{job}{f' ({best.method})' if best else ''} over the streaming pass"
        figure = costs.passes(best) if best else None
        checks.append(Check(label, figure, "×", claimed * (1 - ABOUT), claimed * (1 + ABOUT)))
        if best and figure:
            bars.append(Bar(f"{job}: {best.method}", best.method, figure, claimed))
    return Finding(checks, Bars("streaming passes", "×", bars, costs.workload))


def _against_sorts(rows: Rows, ours: Rows, name: str, at_least: float) -> Finding:
    binning = rows.of("bin")
    full, short = binning.using(jobs.FULL_SORT), binning.using(*jobs.TILE_SORTS)
    ours = ours.usual(full, short)
    sorts = {
        "32-bit sort": full.like(ours.best),
        "Sort of the tile's bits": short.like(ours.best),
    }
    checks = [
        Check(f"{sort} over {name.lower()}", ratio(own.time, ours.time), at_least=at_least)
        for sort, own in sorts.items()
    ]
    labelled = [(f"{label}: {{method}}", own) for label, own in ({name: ours} | sorts).items()]
    return Finding(checks, time_bars(labelled, ours.describe()))


def binning_beats_sorting(evidence: Evidence) -> Finding:
    ours = jobs.count_and_scatter(evidence.rows)
    return _against_sorts(evidence.rows, ours, jobs.COUNT_AND_SCATTER, CHEAPER_THAN_SORTING)


def scan_beats_sorting(evidence: Evidence) -> Finding:
    ours = evidence.rows.of("bin").using("stable")
    return _against_sorts(evidence.rows, ours, "Ordered binning", at_least=1)
