"""A recommendation in words."""

import shlex
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from tilesweep.counts import count_text
from tilesweep.recommend.model import (
    Advice,
    Choice,
    Constraints,
    Recommendation,
    Rule,
    Step,
    Timing,
)
from tilesweep.recommend.trust import WEBGPU
from tilesweep.recommend.workloads import UNPLANNED_AXES
from tilesweep.results.model import NATIVE_LIMITS

CPU_WARNING = "measured on a CPU driver: this advice does not apply to GPUs"
UNSAID = {"order": "given", "cache": "cold"}  # left out of a case's name
UNSANITIZED = ("no", "skipped")
UNITS = {"n": "features", "tiles": "tiles"}
ROUNDED_FROM = 1 << 14  # a count from here up is written with K or M
SAME_WITHIN = 1.005  # a slowdown that would be written as 1.00x


def varying_axes(choices: Sequence[Choice]) -> list[str]:
    """The axes that tell these choices' workloads apart."""
    axes = [choice.workload.axes for choice in choices]
    names = dict.fromkeys(name for each in axes for name in each)
    return [name for name in names if len({each.get(name) for each in axes}) > 1]


def place(choice: Choice, advice: Advice) -> str:
    axes = choice.workload.axes.items()
    parts = [f"{name}={value}" for name, value in axes if UNSAID.get(name) != value]
    if len({each.device for each in advice.choices}) > 1:
        parts.append(f"on {choice.device.name}")
    return " ".join(parts)


def _amount(axis: str, size: float) -> str:
    number = f"{size:g}"
    if size.is_integer():
        short = count_text(int(size))
        number = f"{size:,.0f}" if size < ROUNDED_FROM or short.isdecimal() else short
    if axis == "tiles" and size == 1:
        return "1 tile"
    return f"{number} {UNITS[axis]}" if axis in UNITS else f"{axis}={number}"


def rule_text(rule: Rule) -> str:
    """As in "staged up to 4,096 tiles, split above"."""
    if rule.axis is None:
        return rule.steps[0].method
    return ", ".join(
        f"{step.method} above"
        if step.up_to is None
        else f"{step.method} up to {_amount(rule.axis, step.up_to)}"
        for step in rule.steps
    )


def record(rule: Rule) -> str:
    """How the rule fared against the best of each case, and what that leaves open."""
    count, worst = len(rule.picks), rule.worst.slowdown
    cases = f"all {count:,} cases" if count > 1 else "the one case"
    if all(len(pick.choice.by_method) == 1 for pick in rule.picks) and worst < SAME_WITHIN:
        said = f"The only choice in {cases}"
    elif worst < SAME_WITHIN:
        said = f"The fastest in {cases}"
    else:
        said = f"At worst {worst:.2f}x the best time in {count:,} case{'s' * (count > 1)}"
    if rule.unmeasured:
        said += f" that it ran in; not measured in {len(rule.unmeasured):,} more"
    if blurred := [methods for pick in rule.picks if (methods := pick.blurred)]:
        ((rival, times),) = Counter(name for names in blurred for name in names).most_common(1)
        return f"{said}, but too noisy to tell from {rival}" + f" in {times:,}" * (count > 1) + "."
    return said + " (from unstable times)" * rule.unstable + "."


def headline(advice: Advice) -> str:
    return f"{rule_text(advice.rule)}. {record(advice.rule)}" if advice.rule else "no advice."


def usual_case(rule: Rule, advice: Advice) -> str:
    """The time at the most usual workload, and the gain there."""
    pick = rule.usual
    said, baseline, gain = time_text(pick.timing), pick.choice.baseline, pick.gain
    if baseline and baseline.candidate == pick.timing.candidate:
        said += ", by the textbook kernel itself"
    elif baseline and gain:
        rival = f"the textbook kernel ({baseline.candidate.method}, {time_text(baseline)})"
        if pick.timing.blurs_with(baseline):
            said += f", too noisy to tell from {rival}"
        elif gain < 1:
            said += f", {1 / gain:.2f}x the time of {rival}"
        else:
            said += f", {gain:.{1 if gain >= 2 else 2}f}x as fast as {rival}"
    return f"{said}, at {place(pick.choice, advice)}."


def tunables(step: Step, advice: Advice) -> str:
    candidate = step.usual.timing.candidate
    if not candidate.settings:
        return ""
    if step.fixed:
        return f"{candidate}, throughout."
    return f"{candidate} at {place(step.usual.choice, advice)}; others elsewhere."


def promises(rule: Rule) -> str:
    """Where it runs, and what it says of the output's order."""
    timings = [pick.timing for pick in rule.picks]
    if all(timing.webgpu for timing in timings):
        runs = "Runs on Vulkan and WebGPU."
    else:
        runs = "Runs on Vulkan; for browsers, ask with --webgpu."
    ordered = all(timing.ordered for timing in timings)
    if ordered and rule.usual.choice.workload.problem == "sort":
        return f"{runs} Equal keys keep their order."
    return f"{runs} {'Keeps' if ordered else 'Need not keep'} the input's order."


def outside(advice: Advice) -> list[str]:
    return [f"{remark}." for remark in advice.outside]


def gaps(advice: Advice) -> list[str]:
    """What the answer leaves out."""
    lines = []
    unanswered = [choice for choice in advice.counted if not choice.ranking]
    if not advice.rule and len(unanswered) < len(advice.counted):
        lines.append("No method or short rule qualifies in every case; narrow the question.")
    if unanswered:
        lines.append(
            f"Nothing can be advised in {len(unanswered)} case(s), such as "
            f"{place(unanswered[0], advice)}: {unanswered[0].why_none}."
        )
    timings = [pick.timing for pick in advice.rule.picks] if advice.rule else []
    if unchecked := {each.candidate.method for each in timings if each.sanitized in UNSANITIZED}:
        lines.append(f"Not checked by the simulator: {', '.join(sorted(unchecked))}.")
    if advice.distrusted:
        lines.append(f"Ruled out for wrong output: {', '.join(advice.distrusted)}.")
    if apart := {c.device.name for c in advice.choices} - {c.device.name for c in advice.counted}:
        lines.append(f"Times from {'; '.join(sorted(apart))} play no part in this.")
    return lines


def verdict(advice: Advice) -> list[str]:
    """What to ship for one problem, in sentences that need no heading."""
    lines = [*outside(advice), *[f"This was {CPU_WARNING}."] * advice.cpu]
    if rule := advice.rule:
        lines += [f"Ship {headline(advice)}", usual_case(rule, advice)]
        lines += filter(None, [*(tunables(step, advice) for step in rule.steps), promises(rule)])
    return lines + gaps(advice)


def export_words(
    advice: Advice, recommendation: Recommendation, folders: Sequence[Path]
) -> list[str]:
    """The command that exports the answer. Empty if there is none."""
    if not advice.rule:
        return []
    which = ["--from", str(folders[0])] if len(folders) == 1 else []
    if recommendation.narrowed or not which:
        candidate, axes = advice.rule.usual.timing.candidate, advice.rule.usual.choice.workload.axes
        planned = [pair for pair in axes.items() if pair[0] not in UNPLANNED_AXES]
        settings = (f"{name}={value}" for name, value in (*planned, *candidate.tunables))
        which = ["-m", candidate.method, *(word for each in settings for word in ("-a", each))]
        which += ["--limits", candidate.limits] * (candidate.limits != NATIVE_LIMITS)
    which += [word for folder in advice.kernels for word in ("--kernels", folder)]
    for_browsers = recommendation.constraints.webgpu or advice.counted[0].device.api == WEBGPU
    language = "js" if for_browsers else "c"
    return ["tilesweep", "export", advice.problem, *which, "--as", language, "-o", "src"]


def export_command(advice: Advice, recommendation: Recommendation, folders: Sequence[Path]) -> str:
    return shlex.join(export_words(advice, recommendation, folders))


def constraints_text(constraints: Constraints) -> str:
    parts = ["ordered output"] * constraints.ordered + ["what a browser runs"] * constraints.webgpu
    if constraints.scratch_bytes is not None:
        parts.append(f"at most {constraints.scratch_bytes} bytes of scratch")
    if constraints.frame_us is not None:
        parts.append(f"at most {constraints.frame_us:g} us a frame")
    return ", ".join(parts)


def time_text(timing: Timing) -> str:
    flags = ["unstable"] * timing.unstable + ["WRONG elsewhere"] * timing.wrong_elsewhere
    return f"{timing.median_us:.1f} us" + (f" ({', '.join(flags)})" if flags else "")
