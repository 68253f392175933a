"""Writes files without harming any of the user's."""

import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from tilesweep.errors import UsageError, writing


def check_free(folder: Path) -> None:
    if folder.exists() and not all(path.is_dir() for path in (folder, *folder.rglob("*"))):
        raise UsageError(f"{folder} already exists, and nothing in it is overwritten")


def write_new(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write all of `files` or none, so that the command can be run again after a failure."""
    check_free(folder)
    created: list[Path] = []
    try:
        for name, content in files.items():
            with writing(folder):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with writing(folder / name), (folder / name).open("xb") as file:
                created.append(folder / name)
                file.write(content)
    except BaseException:
        for path in created:
            path.unlink()
        raise


def check_replaceable(paths: Iterable[Path], mark: str) -> None:
    """Only a file that starts with `mark`, as an earlier export does, may be replaced."""
    for path in filter(Path.exists, paths):
        with writing(path), path.open("rb") as file:
            if file.read(len(mark)) != mark.encode():
                raise UsageError(f"{path} is no export, and stays; choose another --name")


def replace(folder: Path, files: Mapping[str, bytes]) -> None:
    """Earlier files stay whole until all the new ones are written."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".export-") as staging:
            for name, content in files.items():
                with writing(folder / name):
                    Path(staging, name).write_bytes(content)
            for name in files:
                Path(staging, name).replace(folder / name)
