"""Holds bench/ to its layers: lint_layers.py BUILD, where BUILD has the objects of a build.

A folder may use only folders before it, devices may not use each other, and no two files may
depend on each other, however far round.
"""

import graphlib
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = [
    "base", "platform", "cache", "script", "shader", "plan", "data", "problem", "device",
    "measure", "sweep", "results", "run", "cli", "main.c",
]  # fmt: skip
DEVICE_LIST = Path("device/kinds.c")
BENCH = Path(__file__).resolve().parents[1] / "bench"

Uses = dict[Path, set[Path]]


def includes() -> Uses:
    return {
        path.relative_to(BENCH): {
            Path(name) for name in re.findall(r'^#include "(\w.+)"', path.read_text(), re.MULTILINE)
        }
        for path in BENCH.rglob("*.[ch]")
    }


def calls(build: Path) -> Uses:
    """The files whose functions or data each file refers to."""
    homes: dict[str, Path] = {}
    needs: dict[Path, list[str]] = {}
    for path in (path.relative_to(BENCH) for path in BENCH.rglob("*.c")):
        compiled = build / "bench" / path.with_suffix(".o")
        listing = subprocess.check_output(["nm", "-gP", compiled], text=True)
        symbols = [line.split()[:2] for line in listing.splitlines()]
        homes |= {name: path for name, kind in symbols if kind != "U"}
        needs[path] = [name for name, kind in symbols if kind == "U"]
    return {path: {homes[name] for name in names if name in homes} for path, names in needs.items()}


def may_use(user: Path, used: Path) -> bool:
    if used.parts[0] == "device" and len(used.parts) > 2 and used.suffix == ".h":
        return user.parent == used.parent
    if user.parts[0] == used.parts[0] == "device" and len(used.parts) > 2:
        return user.parent == used.parent or user == DEVICE_LIST
    return LAYERS.index(used.parts[0]) <= LAYERS.index(user.parts[0])


def faults(uses: Uses) -> Iterator[str]:
    for user in sorted(uses):
        yield from (f"{user} may not use {used}" for used in uses[user] if not may_use(user, used))
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        yield "a cycle: " + " uses ".join(map(str, reversed(error.args[1])))


if __name__ == "__main__":
    sys.exit("\n".join([*faults(includes()), *faults(calls(Path(sys.argv[1])))]) or 0)
