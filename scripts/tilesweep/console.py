"""What commands share at the terminal: option parsing, remarks and aligned tables."""

import argparse
import json
import math
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import NoReturn

from tilesweep.errors import UsageError, writing

STANDARD_OUTPUT = "standard output"


class Parser(argparse.ArgumentParser):
    """A command's options. A mistake in them is a UsageError."""

    def __init__(self, command: str, description: str, examples: str) -> None:
        super().__init__(
            prog=f"tilesweep {command}",
            description=description,
            epilog=examples,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see '{self.prog} --help'")


def number_between(low: float, high: float) -> Callable[[str], float]:
    """An option type: a number above `low` and below `high`."""

    def parse(typed: str) -> float:
        try:
            number = float(typed)
        except ValueError:
            number = math.nan
        if not low < number < high:
            raise argparse.ArgumentTypeError(f"{typed!r} is not between {low:g} and {high:g}")
        return number

    return parse


def _printable(line: str) -> str:
    """Keeps a name from steering the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", line)


def as_text(lines: Iterable[str]) -> str:
    return "".join(f"{_printable(line)}\n" for line in lines)


def show(lines: Iterable[str]) -> None:
    text = as_text(lines)
    with writing(STANDARD_OUTPUT):
        sys.stdout.write(text)


def show_json(document: object) -> None:
    show(json.dumps(document, indent=2, allow_nan=False).splitlines())


def note(message: str) -> None:
    print(f"tilesweep: {_printable(message)}", file=sys.stderr)


def table(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
