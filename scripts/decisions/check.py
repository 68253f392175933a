"""Measures `tune` and `compare` on the best device.

It runs `tune bin`, and then every combination of every method's tunables but `subgroup`. It times
the choice and the full sweep's leaders afresh, and prints the gap. Then it gives `compare` two runs
of the same filters, and three in which filter/private does needless work, aimed at 2%, 5% and 10%
of its time. It prints each real slowdown with its verdict.

Further options, such as --data and -m, go to `tune bin` and to the full sweep that it is held to.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PROGRAM = os.environ.get("TILESWEEP") or str(HERE.parents[1] / "build" / "tilesweep")
FINALISTS = 5  # of the full sweep, as its very best is partly luck
CAREFULLY = ("--samples", "100")
FILTERS = ("filter", "-m", "private,mask", "-a", "workgroup=128,256,512", "-a", "items=4,8")
SLOWDOWNS = (0.02, 0.05, 0.1)
TRIAL_ROUNDS = 1000  # of the planted loop, to learn what one costs
VERDICT_CODES = (1, 4)  # of compare: a regression, and that it cannot tell


def tilesweep(*arguments: object, also_fine: tuple[int, ...] = ()) -> str:
    done = subprocess.run(
        [PROGRAM, *map(str, arguments)], stdout=subprocess.PIPE, text=True, check=False
    )
    if done.returncode not in (0, *also_fine):
        sys.exit(f"check.py: tilesweep {arguments[0]} ended with code {done.returncode}")
    return done.stdout


def choice(recommendation: str) -> dict[str, Any]:
    (problem,) = json.loads(recommendation)["problems"]
    if len(problem["choices"]) != 1:
        sys.exit("check.py: the options must name one workload")
    return dict(problem["choices"][0])


def every_tunable(options: list[str]) -> list[str]:
    """Options for all combinations of the chosen methods' tunables, but `subgroup`."""
    plans = json.loads(tilesweep("run", "bin", "--dry-run", "--json", *options))
    methods = {entry["method"]: entry["tune"] for entry in plans if "plan" in entry}
    names = {name for tune in methods.values() for name in tune} - {"subgroup"}
    return ["-m", ",".join(methods), *(f"--axis={name}=all" for name in sorted(names))]


def afresh(timing: dict[str, Any], options: list[str], folder: Path) -> float:
    axes = [f"--axis={name}={value}" for name, value in timing["tunables"].items()]
    tilesweep("run", "bin", *options, "-m", timing["method"], *axes, *CAREFULLY, "-o", folder)
    median_us = choice(tilesweep("recommend", folder, "--format=json"))["best"]["median_us"]
    return float(median_us)


def label(timing: dict[str, Any]) -> str:
    return " ".join([timing["method"], *(f"{k}={v}" for k, v in timing["tunables"].items())])


def check_tune(folder: Path, methods: list[str], options: list[str]) -> None:
    start = time.monotonic()
    advice = tilesweep("tune", "bin", *methods, *options, "--format=json", "-o", folder / "tune")
    seconds = time.monotonic() - start
    tilesweep("run", "bin", *options, *every_tunable([*methods, *options]), "-o", folder / "full")
    full = choice(tilesweep("recommend", folder / "full", "--format=json"))
    timings = [choice(advice)["best"], *[full["best"], *full["ties"]][:FINALISTS]]
    times = [afresh(timing, options, folder / f"afresh-{i}") for i, timing in enumerate(timings)]
    print(f"tune, in {seconds:.1f} s: {times[0] / min(times[1:]) - 1:+.1%} against the full sweep")
    for index, (timing, us) in enumerate(zip(timings, times, strict=True)):
        print(f"  {'full' if index else 'tune'} {us:9.1f} us  {label(timing)}")


def compared(folder: Path, name: str, rounds: int) -> tuple[float, str]:
    """Runs the filters again, with so many needless rounds. Returns the change, and the verdict."""
    kernels, after = folder / f"kernels-{name}", folder / f"after-{name}"
    shutil.copytree(HERE / "kernels", kernels)
    (kernels / "filter/private/rounds.lua").write_text(f"return {rounds}\n", encoding="ascii")
    tilesweep("run", *FILTERS, *(["--kernels", kernels] if rounds else []), "-o", after)
    found = json.loads(
        tilesweep("compare", folder / "before", after, "--format=json", also_fine=VERDICT_CODES)
    )
    rows = [row for row in found["rows"] if row["config"].startswith("filter/private ")]
    change = statistics.median(row["ratio"] for row in rows) - 1
    quiet = "cannot tell" if found["doubts"] else "no regression"
    return change, (
        f"{change:+.1%}, {'a regression' if found['regression'] else quiet}, "
        f"{sum(row['verdict'] == 'slower' for row in rows)} of {len(rows)} rows slower"
    )


def check_compare(folder: Path) -> None:
    tilesweep("run", *FILTERS, "-o", folder / "before")
    print(f"compare, the same code: {compared(folder, 'same', 0)[1]}")
    trial, _ = compared(folder, "trial", TRIAL_ROUNDS)
    for slowdown in SLOWDOWNS:
        rounds = round(TRIAL_ROUNDS * slowdown / max(trial, SLOWDOWNS[0]))
        print(f"compare, {slowdown:.0%} planted: {compared(folder, str(slowdown), rounds)[1]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("folder", type=Path, metavar="NEW_DIR")
    parser.add_argument("-m", "--methods", metavar="NAME,...")
    parser.add_argument("--only", choices=("tune", "compare"))
    known, options = parser.parse_known_args()
    if known.only != "compare":
        check_tune(known.folder, ["-m", known.methods] if known.methods else [], options)
    if known.only != "tune":
        check_compare(known.folder)


if __name__ == "__main__":
    main()
