"""Rules 15 and 17: the host's side, in transfers and as a rival."""

from tilesweep.verdicts import jobs, wording
from tilesweep.verdicts.common import TIME, time_bars
from tilesweep.verdicts.estimate import Estimate, least, ratio
from tilesweep.verdicts.evidence import Evidence
from tilesweep.verdicts.model import Check, Finding
from tilesweep.verdicts.plot import Bars, Curve, Curves
from tilesweep.verdicts.rows import Rows, ratios

FRAME_US = 16_000
IN_PROPORTION = 1.5


def _proportion(appends: dict[float, Estimate]) -> Check:
    sizes = [size for size in appends if size > 0][-2:]
    label, figure = "Appending: time per feature of the largest chunk over the next", None
    if len(sizes) == 2:
        small, large = sizes
        label = f"Appending {wording.count(large)} over {wording.count(small)}, time per feature"
        figure = appends[large] / appends[small] * (small / large)
    return Check(label, figure, "×", 1 / IN_PROPORTION, IN_PROPORTION)


def transfers(evidence: Evidence) -> Finding:
    reads = evidence.rows.of("read-survivors").sweep("survival")
    filters = evidence.rows.of("filter").kernels.like(reads.best, "survival")
    reading, filtering = reads.times("survival"), filters.times("survival")
    checks = [
        Check(
            "Reading survivors back over the fastest filter, least over survival",
            least(ratios(reading, filtering).values()),
            at_least=1,
        ),
        _proportion(evidence.rows.of("append").sweep("chunk").times("chunk")),
    ]
    curves = [Curve("read back", "copy", reading), Curve("fastest filter", "private", filtering)]
    return Finding(checks, Curves("survival", TIME, "µs", curves, reads.describe("survival")))


def _frame(binning: Rows, filtering: Rows) -> Estimate | None:
    return binning.time + filtering.time if binning.time and filtering.time else None


def cpu_against_gpu(evidence: Evidence) -> Finding:
    rows = evidence.rows.where(jobs.is_about_4m)
    binning = rows.of("bin").using("cpu").usual()
    filtering = rows.of("filter").using("cpu").like(binning.best, "tiles", "survival").usual()
    gpu_binning, gpu_filtering = (
        rows.of(problem).kernels.like(own.best)
        for problem, own in (("bin", binning), ("filter", filtering))
    )
    ours, duckdb = (evidence.hyperfine.time("whole_job", name) for name in ("tilesweep", "duckdb"))
    checks = [
        Check("A C loop bins and filters in", _frame(binning, filtering), "µs", at_least=FRAME_US),
        Check("File to tile counts: tilesweep over DuckDB", ratio(ours, duckdb), at_least=1),
    ]
    if on_device := _frame(gpu_binning, gpu_filtering):
        checks.append(Check("The device bins and filters in", on_device, "µs"))
    per_frame = time_bars(
        [
            ("Bin: C loop", binning),
            ("Bin: {method}", gpu_binning),
            ("Filter: C loop", filtering),
            ("Filter: {method}", gpu_filtering),
        ],
        binning.describe(),
    )
    return Finding(checks, Bars(TIME, "µs", per_frame.bars, per_frame.workload, (FRAME_US,)))
