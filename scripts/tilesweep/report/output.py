"""Writes a report's files, and touches no others.

Each file carries a stamp with its own name near its start. So a user's file is never taken for
the report's, nor is a chart that the user copied under another name.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from tilesweep.errors import UsageError, writing

CHARTS = "charts"
STAMP_WITHIN = 2048


def stamp(name: str) -> str:
    return f"Written by tilesweep report as [{Path(name).name}]"


def _is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return os.fsencode(stamp(path.name)) in file.read(STAMP_WITHIN)


def check(folder: Path, names: Iterable[str]) -> None:
    """Refuses, before anything is drawn or written, where a user's file is in the way."""
    for path in (folder, folder / CHARTS):
        if os.path.lexists(path) and not path.is_dir():
            raise UsageError(f"{path} is not a folder; choose another -o")
    for path in (folder / name for name in names):
        if os.path.lexists(path) and not _is_ours(path):
            raise UsageError(
                f"{path} was not written by tilesweep report; move it, or choose another -o"
            )


def write(folder: Path, files: dict[str, bytes]) -> None:
    check(folder, files)
    with writing(folder / CHARTS):
        (folder / CHARTS).mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        # A file cut short could lack its stamp, and would then block the next report.
        partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
        with writing(path):
            try:
                partial.write_bytes(content)
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
    for path in (folder / CHARTS).iterdir():
        if f"{CHARTS}/{path.name}" not in files and _is_ours(path):
            with writing(path):
                path.unlink()
