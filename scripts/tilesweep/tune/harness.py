"""Has the C program measure rounds."""

import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from tilesweep import console, program
from tilesweep.errors import ProgramError, writing
from tilesweep.program import lua_text
from tilesweep.recommend import Constraints, recommend
from tilesweep.results import load
from tilesweep.tune.schedule import Round
from tilesweep.tune.search import Outcome
from tilesweep.tune.space import Point

POLL_S = 0.02
GRACE_S = 2.0  # for the program to stop by itself once it is interrupted
RESUME_HINT = ". Finished rows are kept; --resume measures the rest"  # not an option of tune
SEARCH_SAMPLING = ("--samples", "10", "--max-time", "0.02")
FINAL_SAMPLING = ("--samples", "20", "--max-time", "0.1")


def sweep_text(problem: str, points: list[Point]) -> str:
    entries = []
    for point in points:
        axes = ", ".join(f"[{lua_text(n)}] = {lua_text(v)}" for n, v in point.tunables)
        names = f"problem = {lua_text(problem)}, methods = {{ {lua_text(point.method)} }}"
        entries.append(f"  {{ {names}, axes = {{ {axes} }} }},\n")
    return f"return {{\n{''.join(entries)}}}\n"


def _has_rows(folder: Path) -> bool:
    table = folder / "results.csv"
    return table.is_file() and table.read_bytes().count(b"\n") > 1


def watch(process: "subprocess.Popen[bytes]", folder: Path, limit_s: float) -> tuple[float, bool]:
    """Waits for the end, or brings it about. Returns the time to the first row, and if it cut."""
    started = time.monotonic()
    first_row_s = None
    try:
        while process.poll() is None and time.monotonic() - started < limit_s:
            if first_row_s is None and _has_rows(folder):
                first_row_s = time.monotonic() - started
            time.sleep(POLL_S)
    finally:
        cut = process.poll() is None
        process.terminate()  # not SIGINT, which a shell's background job starts out ignoring
        try:
            process.wait(GRACE_S)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
    return first_row_s or time.monotonic() - started, cut and process.returncode != 0


@dataclass
class Harness:
    """Measures each round into a results folder of its own, inside `output`."""

    problem: str
    arguments: list[str]  # for every run
    constraints: Constraints
    output: Path
    deadline: float  # on the monotonic clock
    folders: list[Path] = field(default_factory=list)
    _references: list[Point] = field(default_factory=list)

    def seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def references(self) -> list[Point]:
        return self._references

    def measure(self, stage: str, points: list[Point], limit_s: float) -> Round:
        folder = self.output / f"{len(self.folders) + 1}-{stage}"
        with writing(folder):
            folder.mkdir(parents=True)
        console.note(f"{stage}: {len(points)} to try, {max(self.seconds_left(), 0):.0f} s left")
        started = time.monotonic()
        try:
            first_row_s, cut = self._run(stage, points, folder, min(limit_s, self.seconds_left()))
        finally:
            if _has_rows(folder):
                self.folders.append(folder)
            else:
                shutil.rmtree(folder)
        total_s = time.monotonic() - started
        return Round(self._read(folder) if folder.exists() else [], first_row_s, total_s, cut)

    def _run(
        self, stage: str, points: list[Point], folder: Path, limit_s: float
    ) -> tuple[float, bool]:
        sweep = folder.absolute() / "sweep.lua"
        with writing(sweep):
            sweep.write_text(sweep_text(self.problem, points), encoding="ascii")
        sampling = FINAL_SAMPLING if stage == "final" else SEARCH_SAMPLING
        command = [program.binary(), "run", str(sweep), f"--output={folder}"]
        command += [*sampling, *self.arguments]
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as log:
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=log)
            first_row_s, cut = watch(process, folder, limit_s)
            log.seek(0)
            said = "".join(line for line in log if not line.startswith("["))  # less its progress
        if not cut and (
            process.returncode not in (0, program.EXIT_FAILED) or not _has_rows(folder)
        ):
            raise ProgramError(process.returncode, said.replace(RESUME_HINT, ""))
        if not self.folders:
            for line in said.splitlines():
                if "interrupted" not in line:
                    console.note(line.removeprefix("tilesweep: "))
        return first_row_s, cut

    def _read(self, folder: Path) -> list[Outcome]:
        results = load([folder])
        # The frame budget rules nothing out here: the way to meet it is to find the fastest.
        (advice,) = recommend(results, replace(self.constraints, frame_us=None)).advice
        allowed = {timing.id for choice in advice.choices for timing in choice.ranking}
        if not self._references:
            wanted = (t for c in advice.choices for t in (c.baseline, c.best_ordered) if t)
            unordered = (c.best_any_order for c in advice.choices if self.constraints.ordered)
            points = (Point.of(t.candidate) for t in (*wanted, *unordered) if t)
            self._references = list(dict.fromkeys(points))
        return [
            Outcome(
                Point.of(row["candidate"]),
                row["job"],
                row["median_us"] if row["timed"] else None,
                row["id"] in allowed,
            )
            for row in results.rows.reset_index().to_dict("records")
        ]
