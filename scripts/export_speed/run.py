"""Times exports as a user's program would, beside the rows that they were exported from.

    python3 scripts/export_speed/run.py build/tilesweep            # the C header, on Vulkan
    python3 scripts/export_speed/run.py build/tilesweep --as js    # the module, on Node's Dawn

Both sides have 4M features, the same input and a hot cache. They take turns, and medians are
printed. The header needs cc and Vulkan's headers; the module needs npm's webgpu, on NODE_PATH.
"""

import argparse
import csv
import re
import statistics
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
EXAMPLE = HERE.parents[1] / "examples" / "vulkan"
METHODS = {
    "c": ("bin/staged", "filter/mask", "sort/onesweep"),
    "js": ("bin/staged", "filter/mask", "sort/radix"),
}


def output(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def user_program(form: str, folder: Path) -> list[object]:
    """The command that times the export in `folder`, and prints its config and its median."""
    if form == "js":
        (folder / "package.json").write_text('{"type": "module"}')
        return ["node", HERE / "time.js", folder / "it.js", folder / "dump"]
    sources = (HERE / "time.c", EXAMPLE / "gpu.c")
    program, includes = folder / "time", (f"-I{folder}", f"-I{EXAMPLE}")
    output("cc", "-std=c11", *includes, *sources, "-l:libvulkan.so.1", "-o", program)
    inputs = re.findall(r"(\w+); /\* input", (folder / "it.h").read_text())
    return [program, *(folder / "dump" / f"{name}.bin" for name in inputs)]


def compare(options: argparse.Namespace, name: str, folder: Path) -> str:
    problem, method = name.split("/")
    run = [options.tilesweep, "run", problem, "-m", method, "-a", "n=4M", "-a", "cache=hot"]
    run += ["--no-sanitize", *["--device=dawn"] * (options.form == "js")]
    rows, exports = [], []
    program: list[object] = []
    for turn in range(options.turns):
        output(*run, "-o", folder / str(turn))
        with (folder / str(turn) / "results.csv").open(newline="") as table:
            (row,) = csv.DictReader(table)
        if not program:
            output(*run, "--dump", folder / "dump")
            which = ("--from", folder / "0", "--as", options.form, "--name", "it", "--no-sanitize")
            output(options.tilesweep, "export", problem, *which, "-o", folder)
            program = user_program(options.form, folder)
        config, median = output(*program).splitlines()
        if config != row["config"].replace("cache=hot", "cache=cold"):
            raise SystemExit(f"the export took {config}, and the row is {row['config']}")
        rows.append(float(row["median_us"]))
        exports.append(float(median))
    row_us, export_us = statistics.median(rows), statistics.median(exports)
    return (
        f"{name:14} row {row_us:7.2f} us, export {export_us:7.2f} us: {export_us / row_us - 1:+.1%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tilesweep")
    parser.add_argument("--as", dest="form", choices=METHODS, default="c")
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("-m", dest="methods", action="append", metavar="PROBLEM/METHOD")
    options = parser.parse_args()
    for name in options.methods or METHODS[options.form]:
        with tempfile.TemporaryDirectory() as folder:
            print(compare(options, name, Path(folder)), flush=True)


if __name__ == "__main__":
    main()
