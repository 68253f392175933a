"""Each dataset's density, from the density.json that a run leaves."""

import json
import math
from pathlib import Path
from typing import Any

from tilesweep.errors import UsageError
from tilesweep.report.charts.model import Chart, Density
from tilesweep.report.document import Block, Figures, Text
from tilesweep.results import Results
from tilesweep.verdicts.layout import GENERATED_AT_RANDOM

FILE = "density.json"
MOST_PICTURES = 6


def _density(entry: Any) -> Density:
    side, counts = int(entry["side"]), [int(count) for count in entry["counts"]]
    west, south, east, north = map(float, entry["bounds"])
    if side < 1 or len(counts) != side * side or not 0 <= min(counts) <= max(counts) < 1 << 53:
        raise ValueError(f"{side} by {side} counts are expected")
    if not math.isfinite(west + south + east + north):
        raise ValueError("the bounds are not finite")
    workload = f"{sum(counts):,} sampled features, in {side} × {side} cells"
    return Density(side, counts, (west, south, east, north), workload)


def _read(path: Path) -> dict[str, Density]:
    if not path.is_file():
        return {}
    try:
        return {name: _density(entry) for name, entry in json.loads(path.read_bytes()).items()}
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
        raise UsageError(f"{path} is damaged: {error}") from error


def blocks(results: Results) -> list[Block]:
    found: dict[str, Density] = {}
    credit: dict[str, str] = {}
    for run in results.runs:
        found |= _read(run.folder / FILE)
        described = run.info.get("datasets")
        for name, facts in described.items() if isinstance(described, dict) else ():
            if isinstance(facts, dict) and facts.get("credit"):
                licence = f" ({facts['licence']})" if facts.get("licence") else ""
                credit[name] = f"Data: {facts['credit']}{licence}."
    used = set(found) & set(results.rows["dataset"])
    real_first = sorted(used, key=lambda name: (name in GENERATED_AT_RANDOM, name))
    charts = [
        Chart(f"density{number}", f"Density of {name}", None, found[name], credit.get(name, ""))
        for number, name in enumerate(real_first[:MOST_PICTURES], 1)
    ]
    introduction = Text("The more a dataset gathers in a few tiles, the more its atomics collide.")
    return [introduction, Figures(charts)] if charts else []
