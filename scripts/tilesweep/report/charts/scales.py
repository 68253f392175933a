"""Ticks that people can read."""

import math

from matplotlib.ticker import MaxNLocator


def linear_ticks(most: float, count: int = 5) -> list[float]:
    """From zero, up to the first round value that is at least `most`."""
    locator = MaxNLocator(count, steps=[1, 2, 5, 10])
    return [float(tick) for tick in locator.tick_values(0, most or 1) if tick >= 0]


def log_ticks(least: float, most: float) -> list[float]:
    """Round values that enclose the range."""
    decades = math.log10(most / least)
    steps = (1, 2, 5) if decades < 2.5 else (1, 3) if decades < 4 else (1,)
    powers = range(math.floor(math.log10(least)) - 1, math.ceil(math.log10(most)) + 2)
    ticks = [step * 10.0**power for power in powers for step in steps]
    first = max(tick for tick in ticks if tick <= least)
    last = min(tick for tick in ticks if tick >= most)
    return [tick for tick in ticks if first <= tick <= last]


def thinned(
    places: list[float], widths: list[float], gap: float = 8, *, ends_first: bool = False
) -> list[int]:
    """Which labels, centred at `places`, can stand without touching."""
    indices = list(range(len(places)))
    kept: list[int] = []
    for one in indices[:1] + indices[-1:] + indices if ends_first else indices:
        if all(abs(places[one] - places[i]) >= (widths[one] + widths[i]) / 2 + gap for i in kept):
            kept.append(one)
    return sorted(kept)
