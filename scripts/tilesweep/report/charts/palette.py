"""One colour and one marker for each method, throughout a report.

The colours are from Okabe and Ito's set and Paul Tol's muted set, both made for colour-blind
readers. Methods share one only if they solve different problems.
"""

from collections.abc import Iterable
from itertools import cycle

from matplotlib.colors import to_hex, to_rgb

INK, FAINT, LINE, PAPER = "#1b1f24", "#57606a", "#dde2e7", "#ffffff"
WGSL = "wgsl-"

_SHIPPED = {
    "global": ("#d55e00", "o"),
    "subgroup": ("#e69f00", "v"),
    "private": ("#56b4e9", "s"),
    "staged": ("#0072b2", "D"),
    "split": ("#009e73", "^"),
    "stable": ("#cc79a7", "P"),
    "radix": ("#332288", "X"),
    "radix32": ("#882255", "p"),
    "cub": ("#000000", "*"),
    "cpu": ("#888888", "h"),
    "scan": ("#cc79a7", "P"),
    "mask": ("#009e73", "^"),
    "two-pass": ("#332288", "X"),
    "lookback": ("#0072b2", "D"),
    "onesweep": ("#0072b2", "D"),
    "buckets": ("#cc79a7", "P"),
    "lists": ("#009e73", "^"),
    "balanced": ("#0072b2", "D"),
    "flat": ("#882255", "p"),
    "plain": ("#d55e00", "o"),
    "exact": ("#d55e00", "o"),
    "two-stage": ("#0072b2", "D"),
    "copy": ("#882255", "p"),
    "": (FAINT, "o"),  # what is no one method's
}
_SPARE_COLOURS = ("#999933", "#aa4499", "#44aa99", "#117733", "#cc6677", "#ddcc77")
_SPARE_MARKERS = ("<", ">", "d", "H", "8")


def is_shipped(method: str) -> bool:
    return method.removeprefix(WGSL) in _SHIPPED


def tint(colour: str, share: float) -> str:
    """Mixed with white."""
    red, green, blue = (part + (1 - part) * share for part in to_rgb(colour))
    return to_hex((red, green, blue))


def ink_on(colour: str) -> str:
    red, green, blue = to_rgb(colour)
    return INK if 0.299 * red + 0.587 * green + 0.114 * blue > 0.52 else PAPER


class Palette:
    def __init__(self, methods: Iterable[str]) -> None:
        self._looks = _SHIPPED | {
            WGSL + method: (tint(colour, 0.4), marker)
            for method, (colour, marker) in _SHIPPED.items()
        }
        spare = zip(cycle(_SPARE_COLOURS), cycle(_SPARE_MARKERS))
        self._looks |= dict(zip(sorted(set(methods) - set(self._looks)), spare, strict=False))

    def colour(self, method: str) -> str:
        return self._looks[method][0]

    def marker(self, method: str) -> str:
        return self._looks[method][1]
