"""Writes files into a folder that holds nothing yet."""

from collections.abc import Mapping
from pathlib import Path

from tilesweep.errors import UsageError, writing


def check_free(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} already exists, and nothing in it is overwritten")


def write_new(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write all of `files` or none, so that the command can be run again after a failure."""
    check_free(folder)
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    created: list[Path] = []
    try:
        for name, content in files.items():
            with writing(folder / name), (folder / name).open("xb") as file:
                created.append(folder / name)
                file.write(content)
    except BaseException:
        for path in created:
            path.unlink()
        raise
