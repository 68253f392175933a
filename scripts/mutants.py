"""Removes each barrier and each bounds guard of the tuned kernels in turn, and prints its fate:

caught     the simulator found the mutant wrong
needless   the line took effect, and those runs were right without it
unreached  none of the jobs below made the line take effect

.venv/bin/python scripts/mutants.py [--sample N] [--files TEXT] [PROBLEM/METHOD ...]
"""

import argparse
import csv
import itertools
import json
import os
import random
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
BINARY = os.environ.get("TILESWEEP_BINARY", ROOT / "build" / "tilesweep")
TEXTBOOK = {"global", "subgroup", "scan", "plain", "copy", "wgsl-global"}
MOST_RUNS = 12  # of one mutant

# Subgroup size, limits and axes. Between them they leave blocks, tables and dispatches part empty,
# force windows and folded dispatches, and take the paths without subgroups.
JOBS: list[tuple[int, str, dict[str, object]]] = [
    (32, "native", {"n": 5003, "tiles": 157, "workgroup": 128}),
    (8, "vulkan-min", {"n": 2503, "tiles": "3x50", "dataset": "edges"}),
    (8, "max_shared_bytes=12K,max_groups=4", {"n": 10007, "tiles": 1031, "items": 16}),
    (64, "max_shared_bytes=16K", {"n": 9001, "tiles": 20011, "workgroup": 192, "groups": 2}),
    (128, "native", {"n": 2503, "tiles": 300, "workgroup": 256, "order": "tiled"}),
    (64, "native", {"n": 0, "max_n": 1, "tiles": 7}),
    (32, "max_groups=2", {"n": 1009, "max_n": 6001, "tiles": 35, "box": 2, "max_entries": 301}),
    (16, "max_groups=4", {"n": 9001, "tiles": 11, "dataset": "hotspot", "survival": 1, "items": 4}),
    (32, "native", {"n": 3001, "tiles": "24x20", "box": 9, "expanders": 64, "fill": 300}),
]

BARRIER = re.compile(r"\b(subgroupB|b)arrier\(\)")
COMPARISON = re.compile(r" (<|>=) ")
CLAMP = re.compile(r"\bmin\(")
NOT_CODE = re.compile(r"\s*(//|#(?!define)|const |shared |.*\b(for|while) \()")
OPERAND_END = re.compile(r"&&|\|\||[?:,;]|(?<= )[-+|]?=(?= )|return\b")
ARGUMENT_END = re.compile(",")
TRAP = "bool[](true)[gl_NumWorkGroups.x]"
INCLUDE = re.compile(r'#include "(.+)"')


@dataclass(frozen=True)
class Mutant:
    file: Path
    line: int
    kind: str
    removed: str
    text: str  # the line without it
    trap: str  # the line, made to stray wherever that part takes effect


def operand_edge(line: str, start: int, step: int, enders: re.Pattern[str]) -> int:
    """Where the operand that runs from `start`, to the left or right, ends."""
    opening, closing = ("([", ")]")[::step]
    ends = {found.end() - 1 if step < 0 else found.start() for found in enders.finditer(line)}
    depth, at = 0, start
    while 0 <= at < len(line) and (depth or (at not in ends and line[at] not in closing)):
        depth += (line[at] in opening) - (line[at] in closing)
        at += step
    return at + (step < 0)


def edits(line: str) -> Iterator[tuple[str, int, int, str, str]]:
    """A guard is a test with < or >=, which then always finds room, or a min, which then keeps its
    first operand."""
    for found in BARRIER.finditer(line):
        yield "barrier", *found.span(), "", f"if ({TRAP})"
    for found in COMPARISON.finditer(line):
        start, end = (
            operand_edge(line, found.start(), -1, OPERAND_END),
            operand_edge(line, found.end(), 1, OPERAND_END),
        )
        instead, unless = (" true ", "||") if found[1] == "<" else (" false ", "&&")
        yield "guard", start, end, instead, f" ({line[start:end]} {unless} {TRAP}) "
    for found in CLAMP.finditer(line):
        comma = operand_edge(line, found.end(), 1, ARGUMENT_END)
        end = operand_edge(line, comma + 1, 1, ARGUMENT_END) + 1
        if end <= len(line):
            whole, first = line[found.start() : end], f"({line[found.end() : comma]})"
            trap = f"({whole} == {first} || {TRAP} ? {whole} : {whole})"
            yield "guard", found.start(), end, first, trap


def mutants_of(file: Path) -> Iterator[Mutant]:
    for number, whole in enumerate(file.read_text().splitlines(), 1):
        line = whole.split("//")[0]
        for kind, start, end, *instead in () if NOT_CODE.match(line) else edits(line):
            removed = line[start:end].strip()
            yield Mutant(
                file, number, kind, removed, *(line[:start] + new + line[end:] for new in instead)
            )


def tilesweep(*arguments: object) -> str:
    command = [BINARY, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def runs_of(problem: dict[str, Any], method: dict[str, Any]) -> Iterator[list[str]]:
    """Each job, and the first again with each other choice of a path through the shaders."""
    tunables = method["tunables"]
    choices = [
        (*JOBS[0][:2], {**JOBS[0][2], name: value})
        for name, values in tunables.items()
        for value in values[1:]
        if isinstance(value, str) and name != "ranks"
    ]
    for size, limits, axes in JOBS + choices:
        known = [name for name in axes if name in tunables or name in problem["axes"]]
        yield [
            problem["name"],
            *(f"--methods={method['name']}", f"--device=sim:{size}", f"--limits={limits}"),
            *(f"--axis={name}={axes[name]}" for name in known),
        ]


def with_includes(file: Path, folders: list[Path]) -> set[Path]:
    files = {file}
    for name in INCLUDE.findall(file.read_text()):
        found = [folder / name for folder in (file.parent, *folders) if (folder / name).exists()]
        files |= with_includes(found[0], folders) if found else set()  # behind an #if
    return files


def runs_by_file(kernels: Path, named: list[str]) -> dict[Path, list[list[str]]]:
    """For each shader file, runs that use it, taking the methods in turn and the jobs in turn."""
    found: dict[Path, list[tuple[int, list[str]]]] = {}
    for problem in json.loads(tilesweep("list", "--json"))["problems"]:
        for method in problem["methods"]:
            tuned = method["kind"] == "plan" and method["name"] not in TEXTBOOK
            if f"{problem['name']}/{method['name']}" not in named and (named or not tuned):
                continue
            for job, run in enumerate(runs_of(problem, method)):
                (entry,) = json.loads(
                    tilesweep("run", *run, f"--kernels={kernels}", "--dry-run", "--json")
                )
                folders = [Path(name) for name in entry.get("folders", ())]
                steps = entry.get("plan", {}).get("passes", ())
                shaders = {Path(step["shader"]) for step in steps if "shader" in step}
                for file in set().union(*(with_includes(shader, folders) for shader in shaders)):
                    found.setdefault(file, []).append((job, run))
    return {file: varied(runs) for file, runs in sorted(found.items())}


def varied(runs: list[tuple[int, list[str]]]) -> list[list[str]]:
    by_job = [[run for job, run in runs if job == wanted] for wanted in sorted(dict(runs))]
    turned = [own[turn % len(own) :] + own[: turn % len(own)] for turn, own in enumerate(by_job)]
    return [run for row in itertools.zip_longest(*turned) for run in row if run][:MOST_RUNS]


class Judge:
    def __init__(self, kernels: Path) -> None:
        self.kernels = kernels
        self.clean: set[tuple[str, ...]] = set()

    def row(self, run: list[str]) -> dict[str, str]:
        with tempfile.TemporaryDirectory() as out:
            tilesweep("run", *run, f"--kernels={self.kernels}", f"--output={out}")
            with Path(out, "results.csv").open(newline="") as file:
                return next(csv.DictReader(file))

    def first_fault(self, mutant: Mutant, text: str, runs: list[list[str]]) -> str | None:
        """What the first run that is not right says, with `text` for the mutant's line."""
        original = mutant.file.read_text()
        lines = original.splitlines()
        lines[mutant.line - 1] = text
        for run in runs:
            mutant.file.write_text("\n".join(lines) + "\n")
            row = self.row(run)
            mutant.file.write_text(original)
            if row["status"] in ("wrong", "failed"):
                if tuple(run) not in self.clean and self.row(run)["status"] != "ok":
                    raise SystemExit(f"{row['config']} is not right as it is")
                self.clean.add(tuple(run))
                return f"{row['status']}: {row['detail']}"
        return None

    def fate(self, mutant: Mutant, runs: list[list[str]]) -> tuple[str, str]:
        if fault := self.first_fault(mutant, mutant.text, runs):
            return "caught" if fault.startswith("wrong") else "invalid", fault
        if fault := self.first_fault(mutant, mutant.trap, runs):
            return ("needless", "") if fault.startswith("wrong") else ("invalid", fault)
        return "unreached", ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", metavar="PROBLEM/METHOD")
    parser.add_argument("--sample", type=int, metavar="N", help="a seeded choice of so many")
    parser.add_argument("--files", default="", metavar="TEXT", help="only paths that hold this")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        kernels = Path(shutil.copytree(ROOT / "kernels", Path(folder, "kernels"))).resolve()
        runs = runs_by_file(kernels, options.methods)
        mutants = [one for file in runs if options.files in str(file) for one in mutants_of(file)]
        if options.sample:
            mutants = random.Random(1).sample(mutants, options.sample)
        judge, tally = Judge(kernels), Counter[str]()
        for mutant in mutants:
            fate, detail = judge.fate(mutant, runs[mutant.file])
            tally[f"{mutant.kind}s {fate}"] += 1
            place = f"{mutant.file.relative_to(kernels)}:{mutant.line}"
            print(fate, place, mutant.removed, detail.partition("\n")[0], sep="\t", flush=True)
    print(", ".join(f"{count} {what}" for what, count in sorted(tally.items())))


if __name__ == "__main__":
    main()
