"""The `tilesweep` command that pip installs. It becomes the C program."""

import os
import signal
import sys
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
IN_WHEEL = PACKAGE / "prefix" / "bin" / "tilesweep"
IN_CHECKOUT = PACKAGE.parent.parent / "build" / "tilesweep"  # after `pip install --editable`
EXIT_USAGE = 2


def main() -> int:
    """Replace this process with the program. Returns only if that fails."""
    program = IN_WHEEL if IN_WHEEL.parent.is_dir() else IN_CHECKOUT
    # The program hands report, import and others back to the Python that has this package.
    os.environ["TILESWEEP_PYTHON"] = sys.executable
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execv(program, [str(program), *sys.argv[1:]])
    except OSError as error:
        print(f"tilesweep: cannot start {program}: {error.strerror}", file=sys.stderr)
        return EXIT_USAGE
