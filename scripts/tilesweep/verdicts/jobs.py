"""The three jobs of the cost comparison: which rows do each, on the same points."""

from dataclasses import dataclass

from tilesweep.recommend.workloads import USUAL_N
from tilesweep.verdicts.estimate import Estimate
from tilesweep.verdicts.rows import Row, Rows

FULL_SORT = "radix32"
TILE_SORTS = ("radix", "cub")
SORTS = (FULL_SORT, *TILE_SORTS)

COUNT_AND_SCATTER = "Count and scatter"
COMPACTION = "Scan compaction"
RADIX_SORT = "Radix sort"


def count_and_scatter(rows: Rows) -> Rows:
    """Binning kernels that neither sort nor keep the input's order."""
    return rows.of("bin").kernels.where(lambda row: not row.ordered and row.method != FULL_SORT)


def is_about_4m(row: Row) -> bool:
    return USUAL_N / 2 <= row.job.n <= USUAL_N * 2


@dataclass(frozen=True)
class Costs:
    jobs: dict[str, Rows]
    others: Rows  # binning and compaction of the same points that is none of those
    stream_us: float  # bin's streaming pass
    model: Row  # a row of the binning workload

    def passes(self, row: Row) -> Estimate:
        return row.time * (1 / self.stream_us)

    @property
    def workload(self) -> str:
        survivals = {
            row.describe("n", "dataset", "order", "cache") for row in self.jobs[COMPACTION]
        }
        return ", ".join(
            [self.model.describe("cache"), *survivals, f"{self.model.job.cache} cache"]
        )


def costs(rows: Rows) -> Costs | None:
    """At the binning workload that has the most of the jobs, and is the most usual."""
    binning = rows.of("bin").kernels.where(lambda row: row.number("stream_us"))
    scans = rows.of("compact").kernels.where(lambda row: row.ordered)
    scanned = {row.apart_from("survival") for row in scans}
    chosen = binning.usual(
        count_and_scatter(binning),
        binning.using(*SORTS),
        binning.using(FULL_SORT),
        binning.where(lambda row: row.apart_from("tiles") in scanned),
    )
    model = chosen.best
    if model is None:
        return None
    jobs = {
        COUNT_AND_SCATTER: count_and_scatter(chosen),
        COMPACTION: scans.like(model, "tiles", "survival").usual(),
        RADIX_SORT: chosen.using(*SORTS),
    }
    selections = rows.of("compact").kernels.like(model, "tiles", "survival")
    if scan := jobs[COMPACTION].best:
        selections = selections.like(scan)
    placed = {row for own in jobs.values() for row in own}
    others = (chosen + selections.usual()).where(lambda row: row not in placed)
    return Costs(jobs, others, model.cells["stream_us"], model)
