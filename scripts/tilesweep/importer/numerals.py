"""Numbers as spreadsheets write them: either decimal mark, grouped thousands, words for null."""

import math
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from tilesweep.importer.model import Floats

NULLS = frozenset({"", "-", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"})
_INFINITIES = frozenset({"inf", "infinity"})
_TIDY = str.maketrans({"\N{MINUS SIGN}": "-", "\N{DEGREE SIGN}": None})
_SPACERS = " '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{RIGHT SINGLE QUOTATION MARK}"
_GROUP_MARKS = {".": "," + _SPACERS, ",": "." + _SPACERS}
_PATTERNS = {
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}([{groups}]\d{{3}})+)([{mark}]\d*)?(e[+-]?\d+)?"
    )
    for mark, groups in _GROUP_MARKS.items()
}
_TO_PLAIN = {
    mark: str.maketrans({**dict.fromkeys(groups), mark: "."})
    for mark, groups in _GROUP_MARKS.items()
}


def parse(text: str, mark: str) -> float | None:
    """The value of `text` under a decimal mark: NaN for a null, None if it is no number."""
    text = text.translate(_TIDY).strip().lower()
    if _PATTERNS[mark].fullmatch(text):
        return float(text.translate(_TO_PLAIN[mark]))
    if text in NULLS or text == "-nan":
        return math.nan
    return float(text) if text.lstrip("+-") in _INFINITIES and text[1] not in "+-" else None


def has_mark(texts: Iterable[str]) -> bool:
    joined = "".join(texts)
    return "." in joined or "," in joined


def parse_plain(texts: Sequence[str], mark: str) -> Floats | None:
    """The quick way, for a column with no nulls and no grouping."""
    joined = "".join(texts)
    if "_" not in joined and (mark == "." or "." not in joined):
        with suppress(ValueError):
            plain = texts if mark == "." else [text.replace(",", ".") for text in texts]
            return np.fromiter(map(float, plain), np.float64, len(texts))
    return None


def parse_or_nan(texts: Sequence[str], mark: str | None) -> Floats:
    """NaN for what is no number. Without a mark, each value has the one that it proves, or "."."""
    if (plain := parse_plain(texts, mark or ".")) is not None:
        return plain
    return np.array([parse(text, mark or proven_mark([text]) or ".") for text in texts], np.float64)


def is_number(text: str) -> bool:
    """Whether `text` is a number or a null under either decimal mark."""
    return any(parse(text, mark) is not None for mark in _PATTERNS)


def proven_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark shown by the first value that can be read in only one way."""
    for text in texts:
        if "." in text or "," in text:
            marks = [mark for mark in _PATTERNS if parse(text, mark) is not None]
            if len(marks) == 1:
                return marks[0]
    return None
