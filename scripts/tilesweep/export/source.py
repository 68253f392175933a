"""Reading shader files as the harness does."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from tilesweep.errors import UsageError

Value = bool | int | float | str
Defines = Mapping[str, Value]


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="surrogateescape")


def find(name: str, includer: Path, folders: Sequence[Path]) -> Path | None:
    """The file that `includer` means by #include "name"."""
    paths = (Path(f"{folder}/{name}") for folder in (includer.parent, *folders))
    return next((path.resolve() for path in paths if path.is_file()), None)


def not_found(name: str, includer: Path) -> UsageError:
    return UsageError(f"{includer} includes '{name}', which cannot be found")


def blank(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def tidy(text: str) -> str:
    """Closes the gaps that removed lines leave."""
    return re.sub(r"\n{3,}", "\n\n", text).strip("\n") + "\n"
