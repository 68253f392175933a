"""Runs the commands that the C program hands over: python -m tilesweep COMMAND ARGS..."""

import difflib
import importlib
import os
import signal
import sys
from collections.abc import Callable

from tilesweep import __version__
from tilesweep.console import STANDARD_OUTPUT
from tilesweep.errors import ProgramError, UsageError, WriteError, writing
from tilesweep.program import EXIT_FAILED

# Each module has main(argv) -> exit code, and is imported only when its command runs.
COMMANDS = {
    "survey": "tilesweep.survey",
    "import": "tilesweep.importer.command",
    "report": "tilesweep.report.command",
    "recommend": "tilesweep.recommend.command",
    "tune": "tilesweep.tune",
    "compare": "tilesweep.compare.command",
    "new": "tilesweep.new",
    "export": "tilesweep.export.command",
}
USAGE = f"""\
usage: python -m tilesweep COMMAND [ARGS...]

commands: {", ".join(COMMANDS)}
example:  python -m tilesweep import --help"""

EXIT_USAGE = 2
EXIT_SIGNAL_BASE = 128


def _dispatch(argv: list[str]) -> int:
    if not argv:
        raise UsageError(f"no command given\n{USAGE}")
    command = argv[0]
    if command in ("-h", "--help"):
        print(USAGE)
        return 0
    if command == "--version":
        print(f"tilesweep {__version__}")
        return 0
    if command not in COMMANDS:
        nearest = difflib.get_close_matches(command, COMMANDS, n=1)
        hint = f"did you mean '{nearest[0]}'?" if nearest else f"choose from {', '.join(COMMANDS)}"
        raise UsageError(f"unknown command '{command}'; {hint}")
    code: int = importlib.import_module(COMMANDS[command]).main(argv[1:])
    return code


def _fail(message: str, code: int = EXIT_USAGE) -> int:
    print(f"tilesweep: {message}", file=sys.stderr)
    return code


def _settle_output() -> None:
    """Python flushes again on exit, so output that cannot be written needs a sink."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def exit_code(command: Callable[[], int]) -> int:
    """Runs it, and turns a failure into a message."""
    try:
        code = command()
        with writing(STANDARD_OUTPUT):
            sys.stdout.flush()
    except UsageError as error:
        return _fail(str(error))
    except WriteError as error:
        _settle_output()
        return _fail(str(error), EXIT_FAILED)
    except ProgramError as error:
        if error.said is not None:
            silent = f"tilesweep: the harness ended with status {error.status}"
            print(error.said.strip() or silent, file=sys.stderr)
        return max(error.status, EXIT_FAILED)
    except BrokenPipeError:  # the reader, such as head, has left
        _settle_output()
        return EXIT_SIGNAL_BASE + signal.SIGPIPE
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except ModuleNotFoundError as error:
        package = (error.name or "").partition(".")[0]
        if package in ("", "tilesweep"):
            raise
        return _fail(
            f"the Python package '{package}' is missing. In a checkout, run 'make setup'; "
            f"elsewhere, run '{sys.executable} -m pip install {package}'"
        )
    except KeyboardInterrupt:
        return EXIT_SIGNAL_BASE + signal.SIGINT
    return code


def main(argv: list[str] | None = None) -> int:
    """Run one command and return its exit code."""
    return exit_code(lambda: _dispatch(sys.argv[1:] if argv is None else argv))


if __name__ == "__main__":
    sys.exit(main())
