"""The ranking that ends a run."""

import csv
import re

from sweeps import BRIEF


def test_it_ranks_by_the_median_and_tells_what_is_in_doubt(tilesweep, tmp_path):
    which = ("run", "compact", "-m", "global,private", "-a", "n=1000", *BRIEF, "-o", tmp_path)
    assert "ran at survival" not in tilesweep(*which, code=0).stdout
    times = {"private": (584, 500, 3000, "unstable"), "global": (2556, 2550, 2560, "ok")}
    rows = tilesweep.rows(tmp_path)
    with (tmp_path / "results.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], lineterminator="\n")
        writer.writeheader()
        for row in rows:
            names = ("median_us", "ci_low_us", "ci_high_us", "status", "survival_actual")
            writer.writerow(row | dict(zip(names, (*times[row["method"]], 0.05), strict=True)))
    out = tilesweep(*which, "--resume", code=0).stdout
    assert re.findall(r"\d\. (\w+) +(\d+)", out) == [("private", "584"), ("global", "2556")]
    assert "too noisy to tell private from global" in out
    assert "ran at survival=0.05" in out
