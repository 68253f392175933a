"""Finds the rows in which a spreadsheet sums or averages the others, wherever a sort put them."""

import re
from collections.abc import Iterable
from itertools import chain

import numpy as np

from tilesweep.importer.model import Floats
from tilesweep.importer.vertices import usable

_LABEL = re.compile(
    r"\0\s*(grand )?(totaa?l[es]?|sum(a|me)?|somme|gesamt|average|mean)\b", re.IGNORECASE
)
_ROUNDING = 0.01
_MOST_DECIMALS = 9


def has_label(rows: Iterable[list[str]]) -> bool:
    return _LABEL.search("\0" + "\0".join(chain.from_iterable(rows))) is not None


def _is_rounded(value: float, exact: float) -> bool:
    """To the last digit shown, since a filling station named Total can lie near the mean."""
    decimals = next(
        (d for d in range(2, _MOST_DECIMALS) if round(value, d) == value), _MOST_DECIMALS
    )
    return abs(value - exact) <= 10.0**-decimals


def find(chunks: Iterable[tuple[list[int], list[list[str]], Floats]]) -> set[int]:
    """The lines that say that they are totals, and are. A chunk is lines, rows and coordinates."""
    labelled: dict[int, Floats] = {}
    sums = np.zeros(1)
    count = 0
    for lines, rows, numbers in chunks:
        whole = np.flatnonzero(usable(*numbers))
        sums, count = sums + numbers[:, whole].sum(axis=1), count + len(whole)
        labelled |= {lines[i]: numbers[:, i].copy() for i in whole if has_label([rows[i]])}
    plain = sums - sum(labelled.values()), count - len(labelled)
    return {
        line
        for line, row in labelled.items()
        for total, terms in (plain, (sums - row, count - 1))
        if terms
        and (np.allclose(row, total, atol=_ROUNDING) or all(map(_is_rounded, row, total / terms)))
    }
