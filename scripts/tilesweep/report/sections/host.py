"""What an application sees: whole frames, transfers and whole processes."""

from collections.abc import Sequence
from dataclasses import replace

from tilesweep.report.charts.model import device_label
from tilesweep.report.document import Block, Table, Text
from tilesweep.report.sections.common import TRANSFERS, arranged, per_device
from tilesweep.verdicts import Evidence, wording
from tilesweep.verdicts.estimate import Estimate
from tilesweep.verdicts.host import FRAME_US
from tilesweep.verdicts.plot import Bar, Bars, Curve, Curves
from tilesweep.verdicts.rows import Row, Rows


def _bests(rows: Rows) -> list[Row]:
    groups = sorted(rows.grouped(lambda row: (row.job, row.method)).items())
    return [best for _, own in groups if (best := own.best)]


def _worst(row: Row) -> Estimate | None:
    us = row.number("worst_us")
    return replace(Estimate.exact(us), marks=row.time.marks) if us else None


def _frame_bars(evidence: Evidence) -> Bars:
    rows = evidence.rows.of("frame").usual()
    bars = [
        Bar(f"{row.method}, {name}", row.method, time)
        for row in _bests(rows)
        for name, time in (("median", row.time), ("worst", _worst(row)))
        if time
    ]
    return Bars("time of a frame", "µs", bars, rows.describe(), (FRAME_US,))


def frames(evidence: Sequence[Evidence]) -> list[Block]:
    charts = per_device(evidence, "frames", "Frame time against 16 ms", _frame_bars)
    blocks = arranged("A whole frame's work, as the viewport moves.", [charts])
    for each in evidence:
        rows = [
            [
                row.describe(),
                row.method,
                wording.figure(row.time, "µs"),
                wording.figure(worst, "µs") if (worst := _worst(row)) else "–",
                wording.figure(worst * (1 / FRAME_US), "%") if worst else "–",
            ]
            for row in _bests(each.rows.of("frame"))
        ]
        header = ("Workload", "Method", "Median", "Worst", "Worst, of 16 ms")
        blocks += [Table(header, rows, (2, 3, 4), device_label(each.device))] if rows else []
    return blocks


def _transfer_curves(evidence: Evidence) -> Curves:
    uploads = evidence.rows.of("upload").sweep("n")
    reads = evidence.rows.of("read-survivors").sweep("survival")
    survivors = {
        round(best.job.n * share): best.time
        for own in reads.along("survival").values()
        if (best := own.best) and (share := best.number("survival_actual"))
    }
    appends = evidence.rows.of("append").sweep("chunk")
    lines: dict[str, dict[float, Estimate]] = {
        "upload": uploads.times("n"),
        "append": appends.times("chunk"),
        "read survivors": {float(count): time for count, time in survivors.items()},
    }
    curves = [
        Curve(label, "copy", points, style)
        for style, (label, points) in enumerate(lines.items())
        if len(points) > 1
    ]
    return Curves("moved", "time", "µs", curves, "")


def transfers(evidence: Sequence[Evidence]) -> list[Block]:
    charts = per_device(
        evidence, "transfers", "Transfers between host and device", _transfer_curves
    )
    blocks = arranged("From the host's call until the data can be used.", [charts])
    for each in evidence:
        rows = [
            [
                row.job.problem,
                row.describe("cache"),
                wording.figure(row.time, "µs"),
                wording.interval(row.time, "µs"),
            ]
            for problem in TRANSFERS
            for row in _bests(each.rows.of(problem))
        ]
        header = ("Transfer", "Workload", "Time", "95% interval")
        blocks += [Table(header, rows, (2, 3), device_label(each.device))] if rows else []
    return blocks


def _process_rows(evidence: Evidence) -> list[list[str]]:
    found = evidence.hyperfine
    facts = [str(found.get("whole_job", "file") or "")] + [
        f"{wording.count(count)} {name}"
        for name in ("features", "tiles")
        if (count := found.number("whole_job", name))
    ]
    job = ", ".join(filter(None, facts))
    times = {
        "Start-up, cold shader cache": found.time("startup", "cold"),
        "Start-up, warm shader cache": found.time("startup", "warm"),
        f"File to tile counts, tilesweep ({job})": found.time("whole_job", "tilesweep"),
        "The same, DuckDB": found.time("whole_job", "duckdb"),
        "DuckDB's query alone": found.time("whole_job", "duckdb_query"),
    }
    rows = [
        [name, wording.figure(time, "µs"), wording.interval(time, "µs")]
        for name, time in times.items()
        if time
    ]
    config = found.get("repeats", "config")
    slopes = (
        ("slope_us", f"One more repeat, by wall time ({config})", "µs", "‡"),
        ("timestamp_us", "The same, by timestamps", "µs", ""),
        ("ratio", "Wall time over timestamps", "×", "‡"),
    )
    return rows + [
        [name, wording.quantity(value, unit) + mark, ""]
        for key, name, unit, mark in slopes
        if (value := found.number("repeats", key)) is not None
    ]


def processes(evidence: Sequence[Evidence]) -> list[Block]:
    header = ("Measure", "Mean", "± one standard deviation")
    tables: list[Block] = [
        Table(header, rows, (1, 2), device_label(each.device))
        for each in evidence
        if (rows := _process_rows(each))
    ]
    return [Text("Whole processes, timed by hyperfine."), *tables] if tables else []
