"""A recommendation in words."""

from collections.abc import Sequence

from tilesweep.console import table
from tilesweep.recommend.model import Advice, Choice, Constraints, Default, Recommendation, Timing

CPU_WARNING = "measured on a CPU driver: this advice does not apply to GPUs"
MOST_IN_FULL = 4  # more workloads than this make a table
MOST_TIES_NAMED = 4


def varying_axes(choices: Sequence[Choice]) -> list[str]:
    """The axes that tell these choices' workloads apart."""
    axes = [choice.workload.axes for choice in choices]
    names = dict.fromkeys(name for each in axes for name in each)
    return [name for name in names if len({each.get(name) for each in axes}) > 1]


def _place(choice: Choice, advice: Advice) -> str:
    axes = choice.workload.axes
    parts = [f"{name}={axes.get(name)}" for name in varying_axes(advice.choices) or axes]
    if len({each.device for each in advice.choices}) > 1:
        parts.append(f"on {choice.device.name}")
    return " ".join(parts)


def _record(default: Default, advice: Advice) -> str:
    count = len(default.picks)
    if default.worst_slowdown == 1:
        record = f"the best in {f'all {count} cases' if count > 1 else 'the one case'} measured"
    else:
        record = (
            f"at worst {default.worst_slowdown:.2f}x the best time over {count} case(s), at "
            f"{_place(default.worst_at, advice)}"
        )
    return record + (" (from unstable times)" if default.unstable else "")


def verdict(advice: Advice) -> list[str]:
    """What to ship for one problem, in a few sentences, the weightiest first."""
    lines = [f"{remark}." for remark in advice.outside]
    if advice.cpu:
        lines.append(f"This was {CPU_WARNING}.")
    if retuned := advice.retuned:
        record = _record(retuned, advice)
        lines.append(f"Best single method: {retuned.method}, tuned for each workload: {record}.")
    if default := advice.default:
        title = "Safe default with fixed tunables" if retuned else "Safe default"
        lines.append(f"{title}: {default.candidate}: {_record(default, advice)}.")
    elif any(choice.ranking for choice in advice.choices):
        lines.append("No safe default: no one configuration qualifies in every case.")
    if partial := advice.partial:
        lines.append(
            f"{partial.candidate or f'{partial.method}, tuned for each workload,'} is "
            f"{_record(partial, advice)}, but has no qualifying row in {len(partial.missing)} "
            f"more, such as {_place(partial.missing[0], advice)}."
        )
    if advice.unanswered:
        first = advice.unanswered[0]
        lines.append(
            f"Nothing can be advised in {len(advice.unanswered)} case(s), such as "
            f"{_place(first, advice)}: {first.why_none}."
        )
    if not advice.cpu and any(choice.device.cpu for choice in advice.choices):
        lines.append("Times from CPU drivers play no part in this.")
    return lines


def constraints_text(constraints: Constraints) -> str:
    parts = ["ordered output"] * constraints.ordered + ["WebGPU's limits"] * constraints.webgpu
    if constraints.scratch_bytes is not None:
        parts.append(f"at most {constraints.scratch_bytes} bytes of scratch")
    if constraints.frame_us is not None:
        parts.append(f"at most {constraints.frame_us:g} us a frame")
    return ", ".join(parts)


def time_text(timing: Timing) -> str:
    flags = ["unstable"] * timing.unstable + ["WRONG elsewhere"] * timing.wrong_elsewhere
    return f"{timing.median_us:.1f} us" + (f" ({', '.join(flags)})" if flags else "")


def _named(timing: Timing) -> str:
    return f"{timing.candidate}: {time_text(timing)}"


def _in_full(choice: Choice) -> list[str]:
    facts = [("best", _named(choice.best) if choice.best else f"none: {choice.why_none}")]
    ties = choice.ties
    facts += [("tie", _named(tie)) for tie in ties[:MOST_TIES_NAMED]]
    if len(ties) > MOST_TIES_NAMED:
        facts.append(("", f"and {len(ties) - MOST_TIES_NAMED} more ties"))
    if choice.baseline and choice.gain:
        facts.append(("gain", f"{choice.gain:.2f}x over {_named(choice.baseline)}"))
    if choice.best_ordered and choice.ordered_price:
        price = f"{choice.ordered_price:.2f}x the time of any order"
        facts.append(("ordered", f"{price}, by {_named(choice.best_ordered)}"))
    facts += [("compare", _named(other)) for other in choice.comparisons]
    return [str(choice.workload), *(f"  {title:<8} {fact}" for title, fact in facts)]


def _ratio(ratio: float | None, timing: Timing | None) -> str:
    return f"{ratio:.2f}x" + " (unstable)" * timing.unstable if ratio and timing else "-"


def _table_row(choice: Choice) -> list[str]:
    best = choice.best
    methods = dict.fromkeys(t.candidate.method + " (unstable)" * t.unstable for t in choice.ties)
    return [
        str(best.candidate) if best else f"none: {choice.why_none}",
        time_text(best) if best else "-",
        _ratio(choice.gain, choice.baseline),
        _ratio(choice.ordered_price, choice.best_ordered),
        f"{len(choice.ties)}: {', '.join(methods)}" if methods else "-",
        ", ".join(f"{c.candidate.method} {time_text(c)}" for c in choice.comparisons) or "-",
    ]


def _as_table(choices: list[Choice]) -> list[str]:
    axes = varying_axes(choices)
    shared = [f"{name}={v}" for name, v in choices[0].workload.axes.items() if name not in axes]
    header = [*axes, "best", "time", "gain", "ordered", "ties", "compare"]
    rows = [[*(c.workload.axes.get(name, "-") for name in axes), *_table_row(c)] for c in choices]
    return [
        *([" ".join(shared)] if shared else []),
        *table([header, *rows]),
        "gain: over global atomics at workgroup 256; ordered: the price of ordered output",
    ]


def lines(recommendation: Recommendation) -> list[str]:
    out = [f"Note: {note}." for note in recommendation.notes]
    if constraints := constraints_text(recommendation.constraints):
        out.append(f"Constraints: {constraints}.")
    for advice in recommendation.advice:
        out += [""] * bool(out) + [advice.problem, *(f"  {line}" for line in verdict(advice))]
        for device in recommendation.devices:
            choices = [choice for choice in advice.choices if choice.device == device]
            if not choices:
                continue
            out += ["", f"  {device.name}" + (f" ({CPU_WARNING})" if device.cpu else "")]
            if len(choices) > MOST_IN_FULL:
                body = _as_table(choices)
            else:
                body = [line for choice in choices for line in _in_full(choice)]
            out += [f"    {line}" for line in body]
    return out
