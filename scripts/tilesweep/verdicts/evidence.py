"""Sorts results into what each device has to show."""

from dataclasses import dataclass
from typing import Any

from tilesweep.recommend.trust import distrusted
from tilesweep.results import Device, Results
from tilesweep.verdicts.hyperfine import Hyperfine, read_hyperfine
from tilesweep.verdicts.rows import Row, Rows


@dataclass(frozen=True)
class Evidence:
    device: Device
    rows: Rows
    model: str  # the device's name in the results' files
    history: tuple[dict[str, Any], ...]  # what run.json says of each run in its folders
    hyperfine: Hyperfine


def gather(results: Results) -> list[Evidence]:
    """One for each device, GPUs first."""
    passes: dict[int, list[tuple[str, float]]] = {}
    table = results.passes.dropna(subset="median_us").sort_values(["id", "index"])
    for row_id, name, us in zip(table["id"], table["pass"], table["median_us"], strict=True):
        passes.setdefault(row_id, []).append((name, us))
    timings = [found for run in results.runs if (found := read_hyperfine(run.folder))]

    doubted = distrusted(results.rows)
    gathered = []
    for device in results.devices:
        own = results.rows[results.rows["device"] == device.name]
        timed = own[own["timed"]]
        rows = tuple(
            Row(
                cells["job"],
                cells["candidate"],
                cells,
                tuple(passes.get(row_id, ())),
                row_id in doubted,
            )
            for row_id, cells in zip(timed.index, timed.to_dict("records"), strict=True)
        )
        model = own["model"].iloc[0]
        runs = [results.runs[position] for position in sorted(set(own["run"]))]
        history = tuple(info for run in runs for info in run.history)
        mine = [each for each in timings if each.content.get("device") == model]
        hyperfine = mine[-1] if mine else Hyperfine({})
        gathered.append(Evidence(device, Rows(rows), model, history, hyperfine))
    return gathered
