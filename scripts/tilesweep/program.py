"""Calls back into the C program."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from typing import Any

from tilesweep.errors import ProgramError, UsageError

EXIT_FAILED = 1  # a row was wrong or failed, or a file could not be written


def binary() -> str:
    if found := shutil.which(os.environ.get("TILESWEEP_BINARY", "")):
        return found
    raise UsageError("run this command through the tilesweep program, or set TILESWEEP_BINARY")


def ask(*arguments: str, quiet: bool = False) -> str:
    """What a short command prints. With `quiet`, its messages are shown only if it fails."""
    done = subprocess.run(
        [binary(), *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE if quiet else None,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode:
        raise ProgramError(done.returncode, done.stderr)
    return done.stdout


def problems(*options: str, only: Sequence[str] = (), quiet: bool = False) -> dict[str, Any]:
    """What `list --json` says of each problem, by name. With `only`, no other one is read."""
    named = ["--", ",".join(only)] if only else []
    listing = json.loads(ask("list", "--json", *options, *named, quiet=quiet))
    return {problem["name"]: problem for problem in listing["problems"]}


def lua_text(text: str) -> str:
    """As a string in a sweep file."""
    escaped = re.sub(rb"[^\w .-]", lambda found: b"\\%03d" % found[0][0], os.fsencode(text))
    return f'"{escaped.decode()}"'
