"""A made-up run of the claims preset, on a device where every rule holds."""

import csv
import json

import made_up_results
from made_up_results import row

M = 1 << 20
TILES = (16, 1024, 4096, 65536)
SURVIVAL = (0.01, 0.5, 1)
HOST = {"clock": "host", "language": "c", "workgroup": None}
PEER = {"language": "peer", "ordered": True, "workgroup": None}
HYPERFINE = {
    "format": 1,
    "device": "Test GPU",
    "startup": {"cold_s": 0.9, "warm_s": 0.4, "cold_sd_s": 0.02, "warm_sd_s": 0.01},
    "whole_job": {
        "file": "rivers.parquet",
        "features": 4 * M,
        "tiles": 1024,
        "tilesweep_s": 0.8,
        "tilesweep_sd_s": 0.02,
        "duckdb_s": 0.2,
        "duckdb_sd_s": 0.01,
        "duckdb_query_s": 0.05,
    },
    "repeats": {"config": "bin/staged", "slope_us": 24.5, "timestamp_us": 24, "ratio": 1.02},
}


def binning(method, passes, **cells):
    """`passes` is a total, or the time of each pass."""
    passes = passes if isinstance(passes, dict) else {"all": passes}
    return row(method, sum(passes.values()), passes=passes, **{"stream_us": 10} | cells)


def selection(problem, method, us, survival=0.5, **cells):
    cells = {"tiles": None, "buffer_bytes": 24 * 4 * M, "survival_actual": survival} | cells
    return row(method, us, problem=problem, survival=survival, stream_us=20, **cells)


def _bin_rows():
    for tiles in TILES:
        slow = 10 if tiles == 16 else 1
        passes = {"count": 100 * slow, "scan": 0.5, "scatter": 150 * slow}
        yield binning("global", passes, tiles=tiles)
        yield binning("radix", 80, tiles=tiles, ordered=True)
        yield binning("cub", 100, tiles=tiles, **PEER)
        if tiles <= 4096:
            yield binning("private", {"count": 10, "scan": 0.5, "scatter": 50}, tiles=tiles)
            yield binning("staged", {"count": 8, "scan": 0.5, "scatter": 15.5}, tiles=tiles)
    yield binning("radix32", {"keys": 12, "scatter": 80}, ordered=True)
    yield binning("stable", 40, ordered=True)
    yield binning("wgsl-staged", 30, language="wgsl")
    yield binning("cpu", 15_000, **HOST, ordered=True)
    yield binning("global", 3000, tiles=16, dataset="clustered")
    yield binning("global", 4000, tiles=16, dataset="hotspot")
    yield binning("staged", 20, order="tiled")
    for size in (128, 256):
        for items in (4, 8):
            yield binning("private", 70 + items + size / 64, workgroup=size, items=items)
    small = {"n": M, "repeats": 100}
    yield binning("global", 70, distinct_outputs=100, sum_spread_ulp=2, **small)
    yield binning("stable", 12, distinct_outputs=1, sum_spread_ulp=0, ordered=True, **small)
    for box, entries in ((0.1, 1.21), (1, 4)):
        cells = {"problem": "bin-boxes", "workload": f"box={box}", "entries": entries * 4 * M}
        yield binning("global", 300 * entries, **cells)


def _selection_rows():
    yield selection("compact", "scan", 40, ordered=True)
    yield selection("compact", "mask", 21, ordered=True)
    yield selection("filter", "private", 20, order="tiled")
    yield selection("filter", "cpu", 5000, **HOST, ordered=True)
    yield selection("filter-records", "private", 40)
    for survival in SURVIVAL:
        yield selection("filter", "global", 30 + 200 * survival, survival)
        yield selection("filter", "two-pass", 60, survival)
        best = 64 if survival < 0.5 else 512
        for size in (64, 256, 512):
            yield selection(
                "filter", "private", 25 if size == best else 30, survival, workgroup=size
            )
        yield selection("read-survivors", "copy", 50 + 900 * survival, survival, **HOST)
        yield selection("cull", "flat", 40, survival, tiles=1024)
        yield selection("cull", "private", 5 + 40 * survival, survival, tiles=1024)
        for method, us in (("exact", 300), ("two-stage", 20 + 290 * survival)):
            yield selection("filter-polygon", method, us, survival, workload="vertices=64")


def rows():
    made = [*_bin_rows(), *_selection_rows()]
    for chunk in (M // 4, M):
        cells = {"problem": "append", "tiles": None, "workload": f"chunk={chunk}"}
        made.append(row("copy", chunk / 1000, **cells, **HOST))
    return [*made, row("private", 90, problem="frame", worst_us=140, frames=32)]


def write(path, made, hyperfine=None, **info):
    """As made_up_results.write, but with the rows' own passes."""
    made_up_results.write(path, made, **info)
    with (path / "passes.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["row", "key", "index", "pass", "median_us", "bytes"])
        for number, cells in enumerate(made, 1):
            for index, (name, us) in enumerate(cells.get("passes", {}).items()):
                writer.writerow([number, cells["key"], index, name, us, 4])
    if hyperfine:
        (path / "hyperfine.json").write_text(json.dumps(hyperfine))
    return path
