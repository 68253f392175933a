"""Reads hyperfine.json: whole-process times, which timestamps cannot give."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tilesweep.errors import UsageError
from tilesweep.verdicts.estimate import HOST_TIMED, Estimate

FILE = "hyperfine.json"
FORMAT = 1
MICROSECONDS = 1e6


@dataclass(frozen=True)
class Hyperfine:
    """Any section or figure may be absent."""

    content: dict[str, Any]

    def get(self, section: str, name: str) -> Any:
        part = self.content.get(section)
        return part.get(name) if isinstance(part, dict) else None

    def number(self, section: str, name: str) -> float | None:
        value = self.get(section, name)
        return value if isinstance(value, int | float) and 0 <= value < float("inf") else None

    def time(self, section: str, name: str) -> Estimate | None:
        """In µs, with one standard deviation on each side."""
        mean = self.number(section, f"{name}_s")
        if mean is None:
            return None
        spread = self.number(section, f"{name}_sd_s") or 0
        seconds = Estimate(mean, max(mean - spread, 0), mean + spread, frozenset(HOST_TIMED))
        return seconds * MICROSECONDS


def read_hyperfine(folder: Path) -> Hyperfine | None:
    path = folder / FILE
    if not path.is_file():
        return None
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise UsageError(f"{path} is not JSON: {error}") from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise UsageError(f"{path} is not of format {FORMAT}")
    return Hyperfine(content)
