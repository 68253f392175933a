"""A recommendation as the terminal shows it: the answers, and then each case."""

from collections.abc import Sequence
from pathlib import Path

from tilesweep.console import table
from tilesweep.recommend import text
from tilesweep.recommend.model import Advice, Choice, Pick, Recommendation, Timing
from tilesweep.recommend.text import CPU_WARNING, time_text, varying_axes
from tilesweep.recommend.workloads import MAIN_PROBLEMS

MOST_LINES = 60
MOST_IN_FULL = 4  # more workloads than this make a table
MOST_TIES_NAMED = 4
THE_REST = "For every problem and workload in full, add --all."


def _named(timing: Timing) -> str:
    return f"{timing.candidate}: {time_text(timing)}"


def _in_full(choice: Choice) -> list[str]:
    facts = [("best", _named(choice.best) if choice.best else f"none: {choice.why_none}")]
    ties = choice.ties
    facts += [("tie", _named(tie)) for tie in ties[:MOST_TIES_NAMED]]
    if len(ties) > MOST_TIES_NAMED:
        facts.append(("", f"and {len(ties) - MOST_TIES_NAMED} more ties"))
    if choice.best and (blurred := Pick(choice, choice.best).blurred):
        facts.append(("", f"too noisy to tell the best from {', '.join(blurred)}"))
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
        "gain: over the textbook kernel; ordered: the price of ordered output",
    ]


def _cases(recommendation: Recommendation) -> list[str]:
    out = []
    for advice in recommendation.advice:
        for device in recommendation.devices:
            choices = [choice for choice in advice.choices if choice.device == device]
            if not choices:
                continue
            out += ["", f"{advice.problem} on {device.name}" + " (CPU driver)" * device.cpu]
            if len(choices) > MOST_IN_FULL:
                body = _as_table(choices)
            else:
                body = [line for choice in choices for line in _in_full(choice)]
            out += [f"  {line}" for line in body]
    return out


def _opening(recommendation: Recommendation) -> list[str]:
    names = "; ".join(device.name for device in recommendation.devices)
    out = [f"What to ship for {names}" + f" ({CPU_WARNING})" * recommendation.cpu]
    if constraints := text.constraints_text(recommendation.constraints):
        out.append(f"Constraints: {constraints}.")
    return out + [f"Note: {note}." for note in recommendation.notes]


def _headline(advice: Advice, recommendation: Recommendation) -> str:
    alone = advice.cpu and not recommendation.cpu
    return f"{advice.problem}: {text.headline(advice)}" + f" This was {CPU_WARNING}." * alone


def _answer(
    advice: Advice, recommendation: Recommendation, folders: Sequence[Path], *, brief: bool = False
) -> list[str]:
    body = [*text.outside(advice)]
    if advice.rule:
        body.append(text.usual_case(advice.rule, advice))
    if advice.rule and not brief:
        body += [text.tunables(step, advice) for step in advice.rule.steps]
        body.append(text.promises(advice.rule))
    body += [*text.gaps(advice), text.export_command(advice, recommendation, folders)]
    return [_headline(advice, recommendation), *(f"  {line}" for line in body if line)]


def summary(recommendation: Recommendation, folders: Sequence[Path]) -> list[str]:
    """The main problems alone, in about three lines each."""
    main = [advice for advice in recommendation.advice if advice.problem in MAIN_PROBLEMS]
    answers = (_answer(advice, recommendation, folders, brief=True) for advice in main)
    return _opening(recommendation) + [line for answer in answers for line in answer]


def lines(recommendation: Recommendation, folders: Sequence[Path], *, whole: bool) -> list[str]:
    """Unless `whole`, the fullest form that fits a screen."""
    opening, advice = _opening(recommendation), recommendation.advice
    answers = [["", *_answer(each, recommendation, folders)] for each in advice]
    everything = [*opening, *(line for answer in answers for line in answer)]
    everything += _cases(recommendation)
    if whole or len(everything) <= MOST_LINES:
        return everything
    ending, room = ["", THE_REST], MOST_LINES - 2
    for count in (len(advice), len(MAIN_PROBLEMS)):
        out = [*opening, *(line for answer in answers[:count] for line in answer)]
        out += [""] * (count < len(advice))
        for each in advice[count:]:
            remarks = [*text.outside(each), *text.gaps(each)]
            out.append(" ".join([_headline(each, recommendation), *remarks]))
        if len(out) <= room:
            break
    return out[:room] + ending
