"""Numbers as people read them."""

import math

from tilesweep.verdicts.estimate import Estimate

K, M = 1 << 10, 1 << 20


def number(value: float) -> str:
    """Three significant digits, and never an exponent."""
    if math.isinf(value):
        return "∞"
    if value == 0 or abs(value) >= 99.95:
        return f"{value:,.0f}"
    digits = 2 - math.floor(math.log10(abs(float(f"{value:.3g}"))))
    return f"{value:.{min(digits, 4)}f}"


def count(value: float) -> str:
    """K is 2^10 and M is 2^20, as on the command line."""
    if value >= M and value % M == 0:
        return f"{value // M:.0f}M"
    if value >= 16 * K and value % K == 0:
        return f"{value // K:.0f}K"
    return f"{value:,.0f}"


def share(value: float) -> str:
    return f"{100 * value:.3g}%"


def quantity(value: float, unit: str, *, plain: bool = False) -> str:
    """`plain` drops trailing zeros, as suits thresholds and ticks."""
    if unit == "µs" and value >= 1e6:
        value, unit = value / 1e6, "s"
    elif unit == "µs" and value >= 1e3:
        value, unit = value / 1e3, "ms"
    elif unit == "%":
        value *= 100
    text = number(value)
    if (plain or not unit) and "." in text:
        text = text.rstrip("0").rstrip(".")
    return text + (unit if unit in ("", "×", "%") else f" {unit}")


def figure(estimate: Estimate, unit: str) -> str:
    return quantity(estimate.value, unit) + estimate.mark


def interval(estimate: Estimate, unit: str) -> str:
    if estimate.low == estimate.high:
        return ""
    return f"{quantity(estimate.low, unit)} to {quantity(estimate.high, unit)}"


def axis_value(axis: str, value: float) -> str:
    if axis == "survival":
        return share(value)
    return count(value) if value == int(value) else f"{value:g}"
