"""Rows without a time, or with a doubtful one."""

import pandas as pd

from tilesweep.report.charts.model import device_label
from tilesweep.report.document import Block, Cell, Fold, Table, Text
from tilesweep.results import BAD_STATUSES, Results

TITLE = "Rows that failed"
MOST_ROWS = 200  # in one table


def _tables(results: Results, rows: pd.DataFrame) -> list[Block]:
    blocks: list[Block] = []
    for device in results.devices:
        own = rows[rows["device"] == device.name].sort_values(["status", "config"])
        cells: list[list[str | Cell]] = [
            [Cell(status, "fails") if status in BAD_STATUSES else status, config, detail]
            for status, config, detail in own[["status", "config", "detail"]]
            .head(MOST_ROWS)
            .to_numpy()
        ]
        if cells:
            blocks.append(
                Table(("Status", "Configuration", "Why"), cells, (), device_label(device))
            )
        if len(own) > MOST_ROWS:
            blocks.append(Text(f"results.csv has {len(own) - MOST_ROWS:,} more."))
    return blocks


def blocks(results: Results) -> list[Block]:
    rows = results.rows
    out = _tables(results, rows[rows["status"].isin(BAD_STATUSES)]) or [
        Text("No row was wrong or failed.")
    ]
    for status in ("unsupported", "unstable"):
        own = rows[rows["status"] == status]
        if len(own):
            out.append(Fold(f"{len(own):,} {status}", _tables(results, own)))
    return out
