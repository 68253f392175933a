"""Times `tilesweep import` against the libraries' bare read and decode of the same file.

PYTHONPATH=scripts .venv/bin/python scripts/import_speed.py

Each side is a whole process, start-up included. They take turns, and medians are printed.
"""

import argparse
import multiprocessing
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

READ_XY = """
import sys, numpy, pyarrow.parquet
for batch in pyarrow.parquet.ParquetFile(sys.argv[1]).iter_batches(): pass
"""
READ_WKB = """
import sys, pyarrow.parquet, shapely
for batch in pyarrow.parquet.ParquetFile(sys.argv[1]).iter_batches():
    shapely.get_coordinates(shapely.from_wkb(batch[0].to_numpy(zero_copy_only=False)))
"""
READ_LAZ = """
import sys, laspy, numpy
with laspy.open(sys.argv[1]) as reader:
    for points in reader.chunk_iterator(1 << 20): numpy.asarray(points.x), numpy.asarray(points.y)
"""
BARE_READS = {
    "columns.parquet": READ_XY,
    "native.parquet": READ_XY,
    "wkb.parquet": READ_WKB,
    "points.laz": READ_LAZ,
}
MAXRSS_PER_MIB = 1 << 20 if sys.platform == "darwin" else 1 << 10


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    peak_mib: float


def write_files(folder: Path, count: int) -> None:
    """Write the same uniform random points in each format, with the libraries' defaults."""
    import laspy
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet as pq
    import shapely

    x, y = np.random.default_rng(1).uniform((-180, -85), (180, 85), (count, 2)).T.copy()
    pq.write_table(pa.table({"x": x, "y": y}), folder / "columns.parquet")
    native = pa.StructArray.from_arrays([x, y], ["x", "y"])
    pq.write_table(pa.table({"geometry": native}), folder / "native.parquet")
    parts = np.array_split(np.column_stack([x, y]), 16)
    wkb = pa.chunked_array([shapely.to_wkb(shapely.points(xy)) for xy in parts], pa.binary())
    pq.write_table(pa.table({"geometry": wkb}), folder / "wkb.parquet")
    cloud = laspy.create(point_format=0, file_version="1.2")
    cloud.header.scales = [1e-5, 1e-5, 1.0]
    cloud.x, cloud.y = x, y
    cloud.write(folder / "points.laz")


def measure(*arguments: str | Path) -> Cost:
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as child:
        messages = child.stderr.read() if child.stderr else ""
        _, status, usage = os.wait4(child.pid, 0)
    wall = time.perf_counter() - start
    if status:
        sys.exit(f"a measured command failed:\n{messages}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / MAXRSS_PER_MIB)


def compare(file: Path, repeats: int) -> tuple[Cost, Cost]:
    """The median costs of the bare read and of the import."""
    output = file.with_name("dataset")
    reads, imports = [], []
    for _ in range(repeats):
        reads.append(measure("-c", BARE_READS[file.name], file))
        imports.append(measure("-m", "tilesweep", "import", file, "-o", output))
        shutil.rmtree(output)
    read, whole = (
        Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in (reads, imports)
    )
    return read, whole


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # In another process, because a child's peak memory starts from its parent's.
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            pool.apply(write_files, (folder, args.points))
        print("| File | Read, s | Import, s | Ratio | Read, CPU s | Import, CPU s | Ratio | MiB |")
        print("|---" * 8 + "|")
        for file in BARE_READS:
            read, whole = compare(folder / file, args.repeats)
            print(
                f"| {file} | {read.wall_s:.2f} | {whole.wall_s:.2f} "
                f"| {whole.wall_s / read.wall_s:.2f} | {read.cpu_s:.2f} | {whole.cpu_s:.2f} "
                f"| {whole.cpu_s / read.cpu_s:.2f} | {whole.peak_mib:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
