"""Each dataset's density, from the density.json that a run leaves."""

import math
from typing import Any

from tilesweep.errors import UsageError
from tilesweep.report.charts.model import Chart, Density
from tilesweep.report.document import Block, Figures, Text
from tilesweep.results import Dataset, Results
from tilesweep.verdicts.layout import GENERATED_AT_RANDOM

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


def _chart(number: int, name: str, dataset: Dataset) -> Chart:
    try:
        density = _density(dataset.picture)
    except (ValueError, KeyError, TypeError, OverflowError) as error:
        raise UsageError(f"{dataset.file} is damaged: {error}") from error
    credit, licence = dataset.facts.get("credit"), dataset.facts.get("licence")
    note = f"Data: {credit}{f' ({licence})' if licence else ''}." if credit else ""
    return Chart(f"density{number}", f"Density of {name}", None, density, note)


def blocks(results: Results) -> list[Block]:
    pictured = [name for name, dataset in results.datasets.items() if dataset.picture is not None]
    real_first = sorted(pictured, key=lambda name: (name in GENERATED_AT_RANDOM, name))
    charts = [
        _chart(number, name, results.datasets[name])
        for number, name in enumerate(real_first[:MOST_PICTURES], 1)
    ]
    introduction = Text("The more a dataset gathers in a few tiles, the more its atomics collide.")
    return [introduction, Figures(charts)] if charts else []
