"""The `tilesweep recommend` command, and the options that it shares with `tune`."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path

from tilesweep import console
from tilesweep.recommend import constants, listing
from tilesweep.recommend.advise import recommend
from tilesweep.recommend.document import document
from tilesweep.recommend.model import Constraints, Question, Recommendation
from tilesweep.results import load

FORMATS = ("text", "json", *constants.LANGUAGES)
_BYTES = {"": 1, "b": 1} | {
    unit: size
    for power, letter in enumerate("kmg", 1)
    for unit, size in (
        (letter, 1024**power),
        (f"{letter}ib", 1024**power),
        (f"{letter}b", 1000**power),
    )
}
_MICROSECONDS = {"us": 1, "µs": 1, "ms": 1000, "s": 1_000_000}
_EXAMPLES = """\
examples:
  tilesweep recommend out
  tilesweep recommend laptop desktop -p bin -a n=2M -a tiles=1024 --webgpu --format wgsl"""


def _quantity(typed: str, units: dict[str, int], example: str) -> float:
    match = re.fullmatch(r"(\d{1,15}(?:\.\d*)?|\.\d+) ?(\D*)", typed.strip().lower())
    if not match or match[2] not in units:
        raise argparse.ArgumentTypeError(f"{typed!r} is not {example}")
    return float(match[1]) * units[match[2]]


def _axis(typed: str) -> tuple[str, str]:
    name, _, values = typed.partition("=")
    if not name or not values:
        raise argparse.ArgumentTypeError(f"{typed!r} is not AXIS=VALUE,...")
    return name, values


def add_shared_options(parser: argparse.ArgumentParser, axis_help: str) -> None:
    parser.add_argument(
        "-a",
        "--axis",
        type=_axis,
        action="append",
        default=[],
        metavar="AXIS=V,...",
        help=axis_help,
    )
    parser.add_argument(
        "--format", type=str.lower, choices=FORMATS, default="text", help="of the advice (text)"
    )
    group = parser.add_argument_group("constraints")
    group.add_argument("--ordered", action="store_true", help="output must keep the input's order")
    group.add_argument("--webgpu", action="store_true", help="only what a browser can run")
    group.add_argument(
        "--scratch-budget",
        type=lambda typed: int(_quantity(typed, _BYTES, "a size such as 4096, 512K or 64M")),
        metavar="BYTES",
        help="the most scratch memory, such as 64M",
    )
    group.add_argument(
        "--frame-budget",
        type=lambda typed: _quantity(typed, _MICROSECONDS, "a time with its unit: 500us, 2ms"),
        metavar="TIME",
        help="the longest that the job may take, such as 500us or 2ms",
    )


def constraints_of(options: argparse.Namespace) -> Constraints:
    return Constraints(
        options.ordered, options.webgpu, options.scratch_budget, options.frame_budget
    )


def axes_of(options: argparse.Namespace) -> dict[str, str]:
    """An axis that is named twice has both lists of values."""
    axes: dict[str, str] = {}
    for name, values in options.axis:
        axes[name] = f"{axes[name]},{values}" if name in axes else values
    return axes


def show(
    recommendation: Recommendation, form: str, folders: Sequence[Path], *, whole: bool
) -> None:
    if form == "json":
        console.show_json(document(recommendation))
    elif form == "text":
        console.show(listing.lines(recommendation, folders, whole=whole))
    else:
        console.show(constants.lines(recommendation, form))
        for advice in recommendation.advice:
            for remark in advice.outside:
                console.note(f"{advice.problem}: {remark}")


def main(argv: list[str]) -> int:
    parser = console.Parser("recommend", "Say which method and parameters to ship.", _EXAMPLES)
    parser.add_argument(
        "folders", type=Path, nargs="+", metavar="DIR", help="results, or a folder of shards"
    )
    parser.add_argument("-p", "--problem", help="only this problem")
    parser.add_argument("--device", metavar="NAME", help="only devices with this in their name")
    parser.add_argument("--all", action="store_true", help="every workload, however long")
    add_shared_options(parser, "the workload in question: n, tiles, survival, dataset and so on")
    options = parser.parse_intermixed_args(argv)
    question = Question(options.problem, options.device, axes_of(options))
    recommendation = recommend(load(options.folders), constraints_of(options), question)
    show(recommendation, options.format, options.folders, whole=options.all)
    return 0
