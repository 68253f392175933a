"""Asks the C program for JSON."""

import json
import os
import subprocess
from typing import Any

from tilesweep.errors import UsageError


class ProgramError(Exception):
    """The program has printed why it failed; the command ends with the same `code`."""

    def __init__(self, code: int) -> None:
        super().__init__(code)
        self.code = code


def ask(arguments: list[str]) -> Any:
    binary = os.environ.get("TILESWEEP_BINARY")
    if not binary:
        raise UsageError("run this command through the tilesweep program, or set TILESWEEP_BINARY")
    done = subprocess.run([binary, *arguments], stdout=subprocess.PIPE, check=False)
    if done.returncode:
        raise ProgramError(max(done.returncode, 1))
    return json.loads(done.stdout)
