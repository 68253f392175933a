"""Writes made-up results folders, in the form that the harness writes."""

import csv
import hashlib
import json
import math
import statistics

from tilesweep.results import folder

COLUMNS = [
    *folder.WHOLE_COLUMNS,
    *folder.NUMBER_COLUMNS,
    *folder.FLAG_COLUMNS,
    *folder.TEXT_COLUMNS,
]
NAMING = ("n", "tiles", "survival", "dataset", "order", "workload", "cache", "repeats")
DEFAULTS = {
    "status": "ok",
    "problem": "bin",
    "dataset": "uniform",
    "order": "given",
    "n": 4 << 20,
    "tiles": 1024,
    "cache": "cold",
    "limits": "native",
    "workgroup": 256,
    "clock": "device",
    "ordered": False,
    "language": "glsl",
    "webgpu": True,
    "scratch_bytes": 4096,
    "frames": 1,
    "data_hash": "d1",
    "dataset_hash": "",
    "device": "Test GPU",
    "device_type": "discrete",
    "driver": "driver 1",
}


def row(method="global", us=100.0, *, spread=0.002, raw=None, **cells):
    """A row with median `us`, and an interval of `spread` to each side. `raw` gives samples."""
    atomics = "global" if method == "global" else "workgroup"
    cells = DEFAULTS | {"method": method, "atomics": atomics} | cells
    if cells["tiles"]:
        height = max(h for h in range(1, math.isqrt(cells["tiles"]) + 1) if not cells["tiles"] % h)
        cells = {"cols": cells["tiles"] // height, "rows": height} | cells
    if cells["status"] in folder.TIMED_STATUSES:
        if raw is None:
            raw = [us * (1 + spread * step / 5) for step in range(-5, 6)]
        times = {"median_us": statistics.median(raw), "ci_low_us": min(raw), "ci_high_us": max(raw)}
        cells = times | {"samples": len(raw), "raw": raw} | cells
    names = (*NAMING, "workgroup", "items", "tuning", "limits")
    settings = " ".join(f"{name}={cells[name]}" for name in names if cells.get(name) is not None)
    config = f"{cells['problem']}/{method} {settings}"
    return {"config": config, "key": hashlib.sha256(config.encode()).hexdigest()[:16]} | cells


def _cell(value):
    if isinstance(value, bool):
        return str(value).lower()
    return f"'{value}" if isinstance(value, str) and value[:1] in tuple("=+-@'") else value


def _write_table(path, header, records):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        writer.writerows([_cell(value) for value in record] for record in records)


def write(path, rows, **info):
    """Writes `rows` as a results folder, with `info` added to run.json. Returns `path`."""
    path.mkdir(parents=True, exist_ok=True)
    rows = [{"row": number} | cells for number, cells in enumerate(rows, 1)]
    run = {"format": 1, "date": "2026-01-01T00:00:00Z", "shard": "1/1"} | info
    (path / "run.json").write_text(json.dumps(run))
    _write_table(path / "results.csv", COLUMNS, ([r.get(name) for name in COLUMNS] for r in rows))
    _write_table(
        path / "samples.csv",
        ["row", "key", "sample", "us"],
        ([r["row"], r["key"], k, us] for r in rows for k, us in enumerate(r.get("raw", ()))),
    )
    _write_table(
        path / "passes.csv",
        ["row", "key", "index", "pass", "median_us", "bytes"],
        ([r["row"], r["key"], 0, "all", r["median_us"], 4] for r in rows if "raw" in r),
    )
    return path
