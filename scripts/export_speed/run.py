"""Times exports as a user's program would, beside their rows, and checks their output.

    .venv/bin/python scripts/export_speed/run.py build/tilesweep c sizes -a n=100K,4M
    .venv/bin/python scripts/export_speed/run.py build/tilesweep js sort -m radix -a n=1M

What follows the form goes to `tilesweep run`, and each row that it times is exported. Both sides
have the same input and a hot cache, and the export must give the output that the row was proved
with. A header needs cc and Vulkan's headers; a module runs on npm's webgpu, from NODE_PATH.
"""

import argparse
import csv
import json
import re
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from outputs import differing, read_outputs

HERE = Path(__file__).resolve().parent
EXAMPLE = HERE.parents[1] / "examples" / "vulkan"
AT_ONCE = 12  # exports that are built together, and whose buffers are on the disk
BATCH_US, LEAST_SAMPLES, MOST_SAMPLES = 20_000, 3, 201
EXIT_BAD_ROW = 1

Row = dict[str, str]


def output(*command: object, worst: int = 0) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if not 0 <= done.returncode <= worst:
        raise SystemExit(f"{command[0]} ended with {done.returncode}: {done.stderr}")
    return done.stdout


def table(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


@dataclass
class Export:
    """One row's export, in a folder with the row's buffers in `dump`, and its own outputs."""

    row: Row
    folder: Path

    def build(self, options: argparse.Namespace, limits: object) -> list[object]:
        """The command that times it, writes its outputs, and prints its config and median."""
        row, folder, dump = self.row, self.folder, self.folder / "dump"
        settings = re.split(r" (?=\w+=)", row["config"])[1:]
        which = [row["problem"], "-m", row["method"], "--no-sanitize", *options.sources]
        which += [f"--{each}" if each.startswith("limits=") else f"-a{each}" for each in settings]
        output(options.tilesweep, "run", *which, *options.device, "--dump", dump)
        which += [f"--device=typical:{json.dumps(limits)}", "--as", options.form, "--name=it"]
        output(options.tilesweep, "export", *which, "-o", folder)
        samples = int(min(max(BATCH_US / float(row["median_us"]), LEAST_SAMPLES), MOST_SAMPLES))
        if options.form == "js":
            (folder / "package.json").write_text('{"type": "module"}')
            (inputs,) = re.findall(r"type Input = (.*)", (folder / "it.d.ts").read_text())
            return ["node", HERE / "time.js", samples, folder, *re.findall(r'"(.*?)"', inputs)]
        sources = (HERE / "time.c", EXAMPLE / "gpu.c", f"-I{folder}", f"-I{EXAMPLE}")
        output("cc", "-std=c11", *sources, "-l:libvulkan.so.1", "-o", folder / "time")
        members = re.findall(r"(\w+); /\* (input|output) ", (folder / "it.h").read_text())
        files = ((dump if role == "input" else folder) / f"{name}.bin" for name, role in members)
        return [folder / "time", samples, *files]

    def fault(self, config: str) -> str:
        if config != self.row["config"]:
            return f"it took {config}"
        names = [path.stem for path in self.folder.glob("*.bin")]
        sides = (read_outputs(folder, names) for folder in (self.folder, self.folder / "dump"))
        wrong = differing(self.row["problem"], self.row["ordered"] == "true", *sides)
        return f"other {', '.join(wrong)}" if wrong else "" if names else "no output"


def row_us(row: Row, samples: list[Row]) -> float:
    """Where the input moves, a dump holds the last frame of the lap."""
    frames = int(row["frames"])
    own = [float(each["us"]) for each in samples if each["row"] == row["row"]]
    return statistics.median(own[frames - 1 :: frames])


def compare(options: argparse.Namespace, results: Path, rows: list[Row]) -> bool:
    """Nothing else runs while an export is timed."""
    limits = json.loads((results / "run.json").read_bytes())["device"]["limits"]
    samples, right = table(results / "samples.csv"), True
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(AT_ONCE) as pool:
        exports = [Export(row, Path(scratch, row["row"])) for row in rows]
        commands = list(pool.map(lambda export: export.build(options, limits), exports))
        for export, command in zip(exports, commands, strict=True):
            config, median = output(*command).splitlines()
            us, time, fault = row_us(export.row, samples), float(median), export.fault(config)
            outcome = f"WRONG: {fault}" if fault else f"export {time:8.2f} us {time / us - 1:+7.1%}"
            print(f"row {us:8.2f} us, {outcome}  {export.row['config']}", flush=True)
            right &= not fault
    return right


def parse() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tilesweep")
    parser.add_argument("form", choices=("c", "js"))
    for name in ("--data", "--kernels"):
        keep = (name + "={}").format
        parser.add_argument(name, dest="sources", action="append", type=keep, metavar="PATH")
    parser.set_defaults(sources=[])
    options, sweep = parser.parse_known_args()
    options.device = ["--device=dawn"] * (options.form == "js")
    return options, [*sweep, *options.sources, *options.device, "-a", "cache=hot", "--no-sanitize"]


def main() -> int:
    options, sweep = parse()
    with tempfile.TemporaryDirectory() as folder:
        output(options.tilesweep, "run", *sweep, "-o", folder, worst=EXIT_BAD_ROW)
        rows, right = [], []
        for row in sorted(table(Path(folder, "results.csv")), key=lambda row: row["config"]):
            if row["median_us"] and row["language"] not in ("c", "peer"):
                rows.append(row)
            else:
                print(f"{row['config']}: {row['detail'] or 'it has no shaders'}", file=sys.stderr)
                right.append(row["status"] not in ("wrong", "failed"))
        parts = [rows[first : first + AT_ONCE] for first in range(0, len(rows), AT_ONCE)]
        right += [compare(options, Path(folder), part) for part in parts]
    return 0 if rows and all(right) else 1


if __name__ == "__main__":
    sys.exit(main())
