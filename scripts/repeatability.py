"""Sums up the runs that repeatability.sh leaves in a folder."""

import json
import sys
from pathlib import Path

import pandas as pd

MIB = 2**20
HOST_ALLOWANCE = 2**30


def _rows(folder: Path) -> pd.DataFrame:
    return pd.read_csv(folder / "results.csv").set_index("config")


def _changes(old: Path, new: Path) -> "pd.Series[float]":
    """Each shared row's time in `new` over its time in `old`, less one."""
    return (_rows(new)["median_us"] / _rows(old)["median_us"] - 1).dropna()


def _describe_run(folder: Path) -> str:
    rows, run = _rows(folder), json.loads((folder / "run.json").read_text())
    timed = int(rows["median_us"].count())
    allowed = 3 * rows["buffer_bytes"].max() + HOST_ALLOWANCE
    return (
        f"{folder.name}: {timed} of {len(rows)} timed, "
        f"{(rows['status'] == 'unstable').sum()} unstable, in {run['elapsed_s']:.1f} s "
        f"({timed / run['elapsed_s']:.1f} a second); "
        f"peak memory {run['peak_memory_bytes'] / MIB:.0f} MiB of {allowed / MIB:.0f} allowed; "
        f"canary drift {run['canary']['drift']:+.1%}, "
        f"{run['canary']['discarded_batches']} batches discarded; "
        f"device clock {run['calibration']['clock_ratio']:.3f} of the host's"
    )


def main(folder: Path) -> None:
    device = json.loads((folder / "first" / "run.json").read_text())["device"]
    print(f"{device['name']}, {device['driver']}\n")
    for name in ("first", "second", "large"):
        print(_describe_run(folder / name))
    apart = _changes(folder / "first", folder / "second").abs()
    print(
        f"\nsecond against first, {len(apart)} rows: {(apart <= 0.02).mean():.1%} within 2%, "
        f"{(apart <= 0.05).mean():.1%} within 5%, median {apart.median():.2%}, "
        f"worst {apart.max():.1%}"
    )
    for name in ("paused", "robust"):
        print(f"\n{name} against main:")
        for config, change in _changes(folder / "main", folder / name).items():
            print(f"  {str(config).split()[0]:16} {change:+.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
