"""The `tilesweep tune` command."""

import argparse
import json
import signal
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from tilesweep import browser, console, program
from tilesweep.counts import parse_count
from tilesweep.errors import UsageError, writing
from tilesweep.recommend import recommend
from tilesweep.recommend.command import add_shared_options, axes_of, constraints_of, show
from tilesweep.recommend.document import document
from tilesweep.recommend.tuned import SAVED
from tilesweep.results import BAD_STATUSES, load
from tilesweep.tune import harness, schedule
from tilesweep.tune.space import Space

DEFAULT_BUDGET_S = 30
MOST_BUDGET_S = 86_400
CLOSING_S = 0.5  # for the last round to stop, and the advice to be written
IMPORT_SHARE = 0.1  # of the budget; an import, which happens once, is not charged beyond it
_EXAMPLES = """\
examples:
  tilesweep tune bin --data buildings.gpkg -a tiles=64x64 -o tuned
  tilesweep tune filter -a n=1M --ordered --webgpu --budget 60 --format wgsl -o tuned"""


def _parser() -> argparse.ArgumentParser:
    parser = console.Parser(
        "tune", "Go from a dataset to a recommendation within a time budget.", _EXAMPLES
    )
    add = parser.add_argument
    add("problem", metavar="PROBLEM", help="as 'tilesweep list' names it")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="for the rounds' results")
    add(
        "--data",
        action="append",
        default=[],
        metavar="PATH",
        help="a dataset folder, or a file or Parquet folder to import; by default generated",
    )
    add(
        "--budget",
        type=console.number_between(0, MOST_BUDGET_S),
        default=DEFAULT_BUDGET_S,
        metavar="SECONDS",
        help=f"for the whole command ({DEFAULT_BUDGET_S})",
    )
    add("-m", "--methods", action="append", default=[], metavar="NAME,...", help="only these")
    add("--kernels", action="append", default=[], metavar="DIR", help="more methods")
    browser.add_options(parser)
    add("--limits", help="as for run; --webgpu implies webgpu")
    add("--seed", metavar="N", help="of generated data")
    add("--validate", action="store_true", help="run under Vulkan's validation layer")
    add("--no-sanitize", action="store_true", help="skip the simulator's checks")
    add_shared_options(parser, "the workload, or the values to which a tunable is kept")
    return parser


def _split(typed: str) -> list[str]:
    return [item.strip() for item in typed.split(",") if item.strip()]


def _spelling(value: object) -> str:
    """A tunable's value as a row spells it."""
    if isinstance(value, bool):
        return json.dumps(value)
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _in_full(text: str) -> str:
    count = parse_count(text)
    return text if count is None else str(count)


def _space(method: dict[str, Any], axes: dict[str, str]) -> Space:
    values = {name: list(map(_spelling, listed)) for name, listed in method["tunables"].items()}
    pinned = {name: _split(axes[name]) for name in values if name in axes}
    pinned = {name: typed for name, typed in pinned.items() if typed and "all" not in typed}
    for name, typed in pinned.items():
        values[name] = [text if text in values[name] else _in_full(text) for text in typed]
    return Space(method["name"], method["ordered"], values, tuple(pinned))


def _spaces(problems: dict[str, Any], options: argparse.Namespace) -> list[Space]:
    if options.problem not in problems:
        raise UsageError(f"tune takes one problem, not '{options.problem}'")
    methods = {m["name"]: m for m in problems[options.problem]["methods"] if m["kind"] == "plan"}
    names = _split(",".join(options.methods)) or [n for n in methods if methods[n]["available"]]
    for name in names:
        if name not in methods:
            raise UsageError(f"no method '{name}' to tune; choose from {', '.join(methods)}")
    spaces = [_space(methods[name], axes_of(options)) for name in dict.fromkeys(names)]
    if not any(space.ordered or not options.ordered for space in spaces):
        raise UsageError(f"there is no {'ordered ' * options.ordered}method to tune")
    return spaces


def _dataset(path: str) -> str:
    """What needs importing is imported once, rather than at the start of every round."""
    is_dataset = any(Path(path, name).exists() for name in ("dataset.json", "points.f32"))
    if is_dataset or not Path(path).exists() or Path(path).name == "dataset.json":
        return path
    return program.ask("import", "--cache", "--", path, quiet=True).splitlines()[0]


def _run_arguments(options: argparse.Namespace, spaces: list[Space]) -> list[str]:
    tunables = {name for space in spaces for name in space.values}
    chosen = {
        "device": options.device,
        "seed": options.seed,
        "limits": options.limits or ("webgpu" if options.webgpu else None),
    }
    return [
        *(f"--axis={name}={v}" for name, v in axes_of(options).items() if name not in tunables),
        *(f"--{name}={value}" for name, value in chosen.items() if value is not None),
        *(f"--data={_dataset(path)}" for path in options.data),
        *["--validate"] * options.validate,
        *["--no-sanitize"] * options.no_sanitize,
    ]


def _advise(rounds: harness.Harness, tuned: schedule.Tuned, options: argparse.Namespace) -> int:
    if not rounds.folders:
        raise UsageError(f"a budget of {options.budget:g} s is too short to measure anything here")
    results = load(rounds.folders)
    rows = results.rows
    bad = rows[rows["status"].isin(BAD_STATUSES)]
    notes = [f"{rows['timed'].sum()} configuration(s) were timed, in {options.output}"]
    if tuned.shortfalls:
        notes.append(
            f"the budget of {options.budget:g} s was too short: {'; '.join(tuned.shortfalls)}"
        )
    if not bad.empty:
        notes.append(f"{len(bad)} configuration(s) were wrong or failed")
    results = replace(results, notes=(*results.notes, *notes))
    recommendation = recommend(results, rounds.constraints)
    # The folder now holds the constraints, so `export --from` meets them too.
    recommendation = replace(recommendation, narrowed=False)
    saved = options.output / SAVED
    with writing(saved):
        saved.write_text(json.dumps(document(recommendation), indent=2) + "\n", encoding="ascii")
    for config, status, detail in zip(bad["config"], bad["status"], bad["detail"], strict=True):
        console.note(f"{config}: {status}: {detail}")
    if options.format != "text":
        for note in notes:
            console.note(note)
    show(recommendation, options.format, [options.output], whole=True)
    return 0 if bad.empty else program.EXIT_FAILED


def _tune(options: argparse.Namespace, started: float) -> int:
    output: Path = options.output
    if (output / "run.json").exists() or any(output.glob("*/run.json")):
        raise UsageError(f"{output} already holds results; choose another folder")
    kernels = [f"--kernels={folder}" for folder in options.kernels]
    spaces = _spaces(program.problems(*kernels, only=[options.problem], quiet=True), options)
    before = time.monotonic()
    arguments = [*kernels, *_run_arguments(options, spaces)]
    uncharged_s = max(0, time.monotonic() - before - IMPORT_SHARE * options.budget)
    before = time.monotonic()
    with browser.kept_open(options):
        uncharged_s += time.monotonic() - before
        deadline = started + options.budget + uncharged_s - CLOSING_S
        rounds = harness.Harness(
            options.problem, arguments, constraints_of(options), output, deadline
        )
        tuned = schedule.tune(rounds, spaces, options.ordered)
    return _advise(rounds, tuned, options)


def main(argv: list[str], started: float) -> int:
    options = _parser().parse_args(argv)
    # As after Ctrl-C, the round that is running must stop too.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    return _tune(options, started)
