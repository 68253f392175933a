"""Counts as the command line takes them: 4194304 is 4M."""

import re

SUFFIXES = {"M": 1 << 20, "K": 1 << 10}


def count_text(count: int) -> str:
    for suffix, size in SUFFIXES.items():
        if count and count % size == 0:
            return f"{count // size}{suffix}"
    return str(count)


def parse_count(text: str) -> int | None:
    match = re.fullmatch(r"(\d+)([KM]?)", text.upper())
    return int(match[1]) * SUFFIXES.get(match[2], 1) if match else None
