"""Which rows may be advised: by their output, and for a browser."""

import pandas as pd

WEBGPU = "webgpu"


def in_browsers(rows: pd.DataFrame) -> "pd.Series[bool]":
    """Whether each row fits any browser, or was measured through WebGPU."""
    return rows["webgpu"] | (rows["api"] == WEBGPU)


def distrusted(rows: pd.DataFrame) -> set[int]:
    """The ids of the rows whose configuration gave wrong output on any workload or device.

    A method's default tunables change with the workload, so one that was wrong somewhere, and
    right there with no other tunables, is distrusted whole.
    """
    wrong = rows[rows["status"] == "wrong"]
    configurations = set(zip(wrong["problem"], wrong["candidate"], strict=True))
    doubted = [
        each in configurations for each in zip(rows["problem"], rows["candidate"], strict=True)
    ]

    def cases(some: pd.DataFrame) -> set[tuple[str, str, object, str]]:
        return set(zip(some["problem"], some["method"], some["job"], some["device"], strict=True))

    right = rows[rows["timed"] & ~pd.Series(doubted, rows.index, dtype=bool)]
    methods = {case[:2] for case in cases(wrong) - cases(right)}
    return {
        row_id
        for row_id, doubt, problem, method in zip(
            rows.index, doubted, rows["problem"], rows["method"], strict=True
        )
        if doubt or (problem, method) in methods
    }
