"""Sorts results into what each device has to show."""

from dataclasses import dataclass

from tilesweep.results import Device, Results, Run
from tilesweep.verdicts.hyperfine import Hyperfine, read_hyperfine
from tilesweep.verdicts.rows import Row, Rows


@dataclass(frozen=True)
class Evidence:
    device: Device
    rows: Rows
    runs: tuple[Run, ...]  # oldest first
    hyperfine: Hyperfine


def gather(results: Results) -> list[Evidence]:
    """One for each device, GPUs first."""
    passes: dict[int, list[tuple[str, float]]] = {}
    table = results.passes.dropna(subset="median_us").sort_values(["id", "index"])
    for row_id, name, us in zip(table["id"], table["pass"], table["median_us"], strict=True):
        passes.setdefault(row_id, []).append((name, us))
    timings = [found for run in results.runs if (found := read_hyperfine(run.folder))]

    gathered = []
    for device in results.devices:
        own = results.rows[results.rows["device"] == device.name]
        timed = own[own["timed"]]
        rows = tuple(
            Row(cells["job"], cells["candidate"], cells, tuple(passes.get(row_id, ())))
            for row_id, cells in zip(timed.index, timed.to_dict("records"), strict=True)
        )
        runs = tuple(results.runs[position] for position in sorted(set(own["run"])))
        mine = [each for each in timings if each.content.get("device") == device.name]
        gathered.append(Evidence(device, Rows(rows), runs, mine[-1] if mine else Hyperfine({})))
    return gathered
