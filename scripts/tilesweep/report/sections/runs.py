"""How each run was made: its command, its calibration and its canary."""

import math
import shlex
from collections.abc import Sequence
from typing import Any

from tilesweep.report.charts.model import device_label
from tilesweep.report.document import Block, Table, Text
from tilesweep.report.sections.common import shareable
from tilesweep.verdicts import Evidence, wording

# Each is a label, its place in run.json, and a unit.
FACTS = (
    ("Date", "date", ""),
    ("tilesweep", "version", ""),
    ("Driver", "driver", ""),
    ("Vulkan", "device.api", ""),
    ("Driver warning", "device.warning", ""),
    ("Seed", "seed", ""),
    ("Duration", "elapsed_s", "s"),
    ("Empty dispatch", "calibration.empty_dispatch_us", "µs"),
    ("Device copy", "calibration.copy_gb_per_s", "GB/s"),
    ("Device clock over host clock", "calibration.clock_ratio", "×"),
    ("Canary, reference", "canary.reference_us", "µs"),
    ("Canary, first", "canary.first_us", "µs"),
    ("Canary, last", "canary.last_us", "µs"),
    ("Canary, slowest kept", "canary.slowest_kept_us", "µs"),
    ("Canary, drift", "canary.drift", "%"),
    ("Canary, tolerance", "canary.tolerance", "%"),
    ("Batches discarded", "canary.discarded_batches", ""),
)
RUNS_ABREAST = 3


def _fact(info: Any, place: str, unit: str) -> str:
    for key in place.split("."):
        info = info.get(key) if isinstance(info, dict) else None
    if unit and isinstance(info, int | float) and math.isfinite(info):
        return wording.quantity(info, unit)
    return "" if info is None else str(info)


def _command(info: dict[str, Any]) -> str:
    words = info.get("command")
    return shlex.join(shareable(str(word)) for word in words) if isinstance(words, list) else ""


def blocks(evidence: Sequence[Evidence]) -> list[Block]:
    out: list[Block] = [
        Text(
            "The canary is a fixed kernel, timed around each batch of samples. A batch taken while "
            "it ran slower than its tolerance was discarded and taken again."
        )
    ]
    for each in evidence:
        infos = [
            info for info in each.history if _fact(info, "device.name", "") in ("", each.model)
        ]
        for first in range(0, len(infos), RUNS_ABREAST):
            some = infos[first : first + RUNS_ABREAST]
            rows = [["Command", *map(_command, some)]]
            rows += [[name, *(_fact(info, *how) for info in some)] for name, *how in FACTS]
            header = ("", *(f"Run {first + index + 1}" for index in range(len(some))))
            out.append(
                Table(header, [row for row in rows if any(row[1:])], (), device_label(each.device))
            )
    return out
