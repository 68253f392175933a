"""The steps of hyperfine.sh between its measurements: python steps.py STEP WORK ARGS..."""

import csv
import json
import math
import statistics
import sys
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from agreement import disagreement
from duckdb_job import Job, count_query, open_points

FORMAT = 1
# Up to 20 samples, --samples also lengthens the timing of the streaming pass.
FEWEST_SAMPLES = 20
MOST_SAMPLES = 100_000
# A batch of up to 0.1 s has one untimed run, which at this length adds 2% to its wall time.
LONGEST_SAMPLE_US = 2000
QUERY_RUNS = 7
GRID_DIMS = slice(4, 6)  # among the words of the `grid` buffer
SLOPE_TOLERANCE = 0.1


def only_row(folder: Path) -> dict[str, str]:
    with (folder / "results.csv").open(newline="", encoding="utf-8") as file:
        (row,) = csv.DictReader(file)
    if not row["median_us"]:
        sys.exit(f"hyperfine.sh: {row['config']} is {row['status']}: {row['detail']}")
    return row


def timings(work: Path, name: str) -> list[dict[str, Any]]:
    return list(json.loads((work / f"{name}.json").read_bytes())["results"])


def mean_and_deviation(work: Path, name: str) -> dict[str, float]:
    (timing,) = timings(work, name)
    return {f"{name}_s": timing["mean"], f"{name}_sd_s": timing["stddev"]}


def generate(work: Path) -> None:
    """Write as many uniform points as the pilot run had."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    n = int(only_row(work / "pilot")["n"])
    random = np.random.default_rng(1)
    points = pa.table({"x": random.uniform(-180, 180, n), "y": random.uniform(-90, 90, n)})
    # DuckDB gives each row group to one thread, so they have the size that it writes itself.
    pq.write_table(points, work / "points.parquet", row_group_size=122_880)


def describe(work: Path, file: str) -> None:
    """Tell DuckDB which columns and how many tiles tilesweep took."""
    (manifest,) = work.glob("cache/tilesweep/datasets/*/dataset.json")
    dataset = json.loads(manifest.read_bytes())
    if len(dataset["columns"]) != 2:
        sys.exit("hyperfine.sh: the comparison with DuckDB needs two coordinate columns")
    if not (work / "dump/grid.bin").exists():
        sys.exit(f"hyperfine.sh: the method did not run:\n{(work / 'log').read_text()}")
    cols, rows = np.fromfile(work / "dump/grid.bin", "<u4")[GRID_DIMS].tolist()
    job = Job(file, dataset["columns"], cols, rows, has_gaps=dataset["dropped"] > 0)
    (work / "job.json").write_text(json.dumps(job._asdict()), encoding="utf-8")


def sizes(work: Path, span_s: str) -> None:
    """Print an n whose samples are short, and three repeat counts that take up to `span_s`."""
    pilot = only_row(work / "pilot")
    pilot_us = float(pilot["median_us"])
    sample_us = min(pilot_us, LONGEST_SAMPLE_US)
    most = np.clip(float(span_s) * 1e6 / sample_us, 3 * FEWEST_SAMPLES, MOST_SAMPLES)
    counts = np.linspace(FEWEST_SAMPLES, most, 3, dtype=int)
    print(math.ceil(int(pilot["n"]) * (sample_us / pilot_us)), ",".join(map(str, counts)))


def whole_job(work: Path, file: str) -> dict[str, Any]:
    job = Job.read(work / "job.json")
    ours = np.fromfile(work / "dump/counts.bin", "<u4").astype(np.int64)
    theirs = np.zeros_like(ours)
    tiles, found = np.loadtxt(work / "counts.csv", np.int64, delimiter=",", skiprows=1, ndmin=2).T
    theirs[tiles] = found
    database = open_points(job, load=True)
    if fault := disagreement(database, job, ours, theirs):
        sys.exit(f"hyperfine.sh: {fault}")
    query = count_query(database, job)
    times = timeit.repeat(lambda: database.execute(query).fetchall(), number=1, repeat=QUERY_RUNS)
    return {
        "file": Path(file).name,
        "features": int(ours.sum()),
        "tiles": len(ours),
        **mean_and_deviation(work, "tilesweep"),
        **mean_and_deviation(work, "duckdb"),
        "duckdb_query_s": statistics.median(times),
    }


def sampled_us(folder: Path) -> float:
    with (folder / "samples.csv").open(newline="", encoding="utf-8") as file:
        return sum(float(sample["us"]) for sample in csv.DictReader(file))


def repeats(work: Path) -> dict[str, Any]:
    """Wall time and timestamps over the sample count, both from the same runs."""
    fastest: dict[int, tuple[float, Path]] = {}  # a slow start only ever adds time
    for run in timings(work, "repeats"):
        count, folder = int(run["parameters"]["count"]), "repeats-{count}-{turn}"
        timed = (run["min"], work / folder.format(**run["parameters"]))
        fastest[count] = min(timed, fastest.get(count, timed))
    samples = list(fastest)
    wall_s = [seconds for seconds, _ in fastest.values()]
    device_us = [sampled_us(folder) for _, folder in fastest.values()]
    slope_us = statistics.linear_regression(samples, wall_s).slope * 1e6
    timestamp_us = statistics.linear_regression(samples, device_us).slope
    return {
        "config": only_row(fastest[samples[0]][1])["config"],
        "counts": samples,
        "wall_s": wall_s,
        "slope_us": slope_us,
        "timestamp_us": timestamp_us,
        "ratio": slope_us / timestamp_us,
    }


def summarise(work: Path, file: str, output: str) -> None:
    """Check the counts, then write and print the figures."""
    row = only_row(work / "pilot")
    start = mean_and_deviation(work, "cold") | mean_and_deviation(work, "warm")
    job = whole_job(work, file)
    line = repeats(work)
    figures = {"device": row["device"], "startup": start, "whole_job": job, "repeats": line}
    text = json.dumps({"format": FORMAT, **figures}, indent=2)
    Path(output).write_text(text + "\n", encoding="utf-8")
    note = " (a CPU driver: its times say nothing about a GPU)" * (row["device_type"] == "cpu")
    verdict = "agrees" if abs(line["ratio"] - 1) <= SLOPE_TOLERANCE else "does NOT agree"
    print(
        f"{row['device']}{note}\n"
        f"Start-up:  {start['cold_s']:.2f} s cold, {start['warm_s']:.2f} s warm\n"
        f"Whole job: {job['tilesweep_s']:.2f} s for {job['features']:,} points; DuckDB takes "
        f"{job['duckdb_s']:.2f} s, or {job['duckdb_query_s'] * 1e3:.1f} ms on a loaded table\n"
        f"Repeats:   {line['slope_us']:.1f} us each by wall time, which {verdict} with "
        f"{line['timestamp_us']:.1f} us by timestamps (ratio {line['ratio']:.3f})\n"
        f"Wrote {output}"
    )


STEPS: dict[str, Callable[..., None]] = {
    step.__name__: step for step in (generate, describe, sizes, summarise)
}

if __name__ == "__main__":
    STEPS[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])
