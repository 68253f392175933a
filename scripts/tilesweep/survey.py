"""The `tilesweep survey` command: one sweep, its report and its advice."""

import argparse
import signal
import subprocess
from pathlib import Path

from tilesweep import browser, console, program
from tilesweep.errors import ProgramError, UsageError, writing
from tilesweep.recommend import listing, recommend
from tilesweep.report import command as report
from tilesweep.report import output, render
from tilesweep.results import BAD_STATUSES, load

RESULTS, REPORT, ADVICE = "results", "report", "advice.txt"
PRESET, PROBLEMS = "survey", ("bin", "filter", "compact", "sort")
SAMPLING = ("--max-time", "0.05")
_EXAMPLES = """\
examples:
  tilesweep survey -o out
  tilesweep survey --data places.parquet --kernels my-kernels -o places"""


def _parse(argv: list[str]) -> argparse.Namespace:
    summary = "Measure binning, filtering and sorting, draw the report, and say what to ship."
    parser = console.Parser("survey", summary, _EXAMPLES)
    add = parser.add_argument
    written = f"gets {RESULTS}/, {REPORT}/ and {ADVICE}"
    add("-o", "--output", type=Path, required=True, metavar="DIR", help=written)
    data = "a dataset folder, or a file or Parquet folder to import; by default generated points"
    add("--data", action="append", default=[], metavar="PATH", help=data)
    add("--kernels", action="append", default=[], metavar="DIR", help="more methods")
    browser.add_options(parser)
    add("--no-sanitize", action="store_true", help="skip the simulator's checks")
    add("--resume", action="store_true", help="implied: a survey keeps the rows that DIR has")
    return parser.parse_args(argv)


def _check_free(folder: Path) -> None:
    """Refuses before the measuring, rather than after it."""
    if folder.exists() and not folder.is_dir():
        raise UsageError(f"{folder} is not a folder; choose another -o")
    if (folder / ADVICE).exists() and not (folder / RESULTS).is_dir():
        raise UsageError(f"{folder / ADVICE} is not a survey's; move it, or choose another -o")
    output.check(folder / REPORT, [render.PAGE, render.MARKDOWN])


def _methods(*kernels: str) -> dict[str, list[str]]:
    """By problem, those that can be shipped."""
    problems = program.problems(*kernels, only=PROBLEMS, quiet=True)
    return {
        name: [method["name"] for method in problems[name]["methods"] if method["kind"] == "plan"]
        for name in PROBLEMS
    }


def _sweep_with(methods: dict[str, list[str]], folder: Path) -> Path:
    """The preset, told which methods are the user's, so that they meet the tuned ones."""
    lines = ["own_methods = {}"]
    for problem, shipped in _methods().items():
        if own := [program.lua_text(name) for name in methods[problem] if name not in shipped]:
            lines.append(f"own_methods.{problem} = {{ {', '.join(own)} }}")
    sweep = folder.absolute() / "sweep.lua"
    with writing(sweep):
        folder.mkdir(parents=True, exist_ok=True)
        sweep.write_text(console.as_text([*lines, f'return use("{PRESET}")']), encoding="ascii")
    return sweep


def _measure(options: argparse.Namespace) -> int:
    """Returns the run's exit code. Its progress and messages go straight to the user."""
    kernels, folder = [f"--kernels={each}" for each in options.kernels], options.output / RESULTS
    methods = _methods(*kernels)
    sweep = str(_sweep_with(methods, folder)) if kernels else PRESET
    shippable = dict.fromkeys(name for names in methods.values() for name in names)
    command = [
        *(program.binary(), "run", sweep, "--resume", f"--output={folder}"),
        *(f"--methods={','.join(shippable)}", *SAMPLING, *kernels),
        *(f"--data={path}" for path in options.data),
        *[f"--device={options.device}"] * (options.device is not None),
        *["--no-sanitize"] * options.no_sanitize,
    ]
    # As after Ctrl-C, the run must stop too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            return process.wait()
        finally:
            process.terminate()
            process.wait()


def _source(folder: Path) -> Path:
    """The shortest name under which other commands find this survey's rows, and no others."""
    found = [*folder.glob("run.json"), *folder.glob("*/run.json")]
    return folder if len(found) == 1 else folder / RESULTS


def main(argv: list[str]) -> int:
    options = _parse(argv)
    folder: Path = options.output
    _check_free(folder)
    with browser.kept_open(options):
        code = _measure(options)
    if code not in (0, program.EXIT_FAILED) or not (folder / RESULTS / "results.csv").is_file():
        raise ProgramError(code, None)
    sources = [_source(folder)]
    results = load(sources)
    if code and not results.rows["status"].isin(BAD_STATUSES).any():
        raise ProgramError(code, None)

    console.note("drawing the report")
    report.write(results, sources, folder / REPORT)
    lines = listing.summary(recommend(results), sources)
    with writing(folder / ADVICE):
        (folder / ADVICE).write_text(console.as_text(lines), encoding="utf-8", errors="replace")
    console.show([*lines, f"Charts: {folder / REPORT / render.PAGE}"])
    return code
