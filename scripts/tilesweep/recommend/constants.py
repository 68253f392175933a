"""A recommendation as constants in C, GLSL, WGSL or TypeScript."""

import json
import re
from collections.abc import Callable, Iterator
from urllib.parse import quote

from tilesweep.errors import UsageError
from tilesweep.recommend.document import Value, typed
from tilesweep.recommend.model import Advice, Choice, Recommendation, Step
from tilesweep.recommend.text import CPU_WARNING, constraints_text, time_text, varying_axes, verdict
from tilesweep.results import Candidate
from tilesweep.results.model import NATIVE_LIMITS

PREFIX = "TILESWEEP"
LONGEST_WORD = 64  # GLSL ends identifiers at 1024 characters
LARGEST_FLOAT32 = 3.4e38
# No backslash or trigraph to continue a comment, and no tag to end a script element.
SAFE_IN_COMMENTS = " !#$&'()+,/:;=[]^{|}"
WGSL_TYPES = {"bool": "bool", "float": "f32", "int": "i32", "uint": "u32"}

Constant = tuple[str, Value]


def _comment(text: str) -> str:
    return f"// {quote(text, SAFE_IN_COMMENTS)}"


def _identifier(*words: str) -> str:
    """Upper-case ASCII, without the double underscores that GLSL reserves."""
    joined = "_".join(word[:LONGEST_WORD] for word in words)
    return "_".join(re.findall("[A-Za-z0-9]+", joined)).upper()


def _c(name: str, value: Value) -> str:
    if isinstance(value, str):
        escaped = re.sub(rb"[^\w .,=+-]", lambda found: b"\\%03o" % found[0][0], value.encode())
        return f'#define {name} "{escaped.decode()}"'
    number = int(value) if isinstance(value, bool) else value
    return f"#define {name} {number}" if number >= 0 else f"#define {name} ({number})"


def _shader_literal(value: Value) -> tuple[str, str]:
    """Its type in GLSL, and its spelling in both shader languages."""
    if isinstance(value, bool):
        return "bool", json.dumps(value)
    if isinstance(value, float):
        return "float", repr(value)
    return ("int", str(value)) if int(value) < 0 else ("uint", f"{value}u")


def _glsl(name: str, value: Value) -> str:
    kind, literal = _shader_literal(value)
    return f"const {kind} {name} = {literal};"


def _wgsl(name: str, value: Value) -> str:
    kind, literal = _shader_literal(value)
    return f"const {name}: {WGSL_TYPES[kind]} = {literal};"


def _typescript(name: str, value: Value) -> str:
    literal = json.dumps(value).replace("<", "\\u003c")
    return f"export const {name} = {literal};"


LANGUAGES: dict[str, Callable[[str, Value], str]] = {
    "c": _c,
    "glsl": _glsl,
    "wgsl": _wgsl,
    "ts": _typescript,
}
SHADER_LANGUAGES = ("glsl", "wgsl")


def _fits_a_shader(value: Value) -> bool:
    if isinstance(value, str):
        return False
    return abs(value) < LARGEST_FLOAT32 if isinstance(value, float) else -(2**31) < value < 2**32


def _constants(prefix: str, candidate: Candidate) -> Iterator[Constant]:
    yield f"{prefix}_METHOD", candidate.method
    for name, value in candidate.tunables:
        yield f"{prefix}_{_identifier(name) or 'TUNABLE'}", typed(value)
    if candidate.limits != NATIVE_LIMITS:
        yield f"{prefix}_LIMITS", candidate.limits


def _step_constants(prefix: str, step: Step, axis: str | None) -> Iterator[Constant]:
    yield from _constants(prefix, step.usual.timing.candidate)
    for name, bound in (("above", step.above), ("up_to", step.up_to)):
        if axis and bound is not None:
            yield f"{prefix}_{_identifier(name, axis)}", int(bound) if bound.is_integer() else bound


def _case_prefix(prefix: str, choice: Choice, advice: Advice) -> str:
    axes = choice.workload.axes
    words = [word for name in varying_axes(advice.choices) for word in (name, axes.get(name, ""))]
    if len({each.device for each in advice.choices}) > 1:
        words.insert(0, choice.device.name)
    return "_".join(filter(None, (prefix, _identifier(*words))))


def _entries(advice: Advice) -> Iterator[str | Constant]:
    """Finished lines, and constants."""
    prefix = _identifier(PREFIX, advice.problem)
    yield ""
    yield from (_comment(f"{advice.problem}: {line}") for line in verdict(advice))
    if rule := advice.rule:
        yield from _step_constants(prefix, rule.main_step, rule.axis)
        for number, step in enumerate(rule.steps if rule.axis else (), 1):
            yield ""
            yield from _step_constants(f"{prefix}_STEP{number}", step, rule.axis)
        if len(advice.choices) == 1:
            return
    for choice in advice.choices:
        if choice.best:
            warning = f" ({CPU_WARNING})" if choice.device.cpu else ""
            yield ""
            yield _comment(
                f"Best for {choice.workload} on {choice.device.name}{warning}: "
                f"{time_text(choice.best)}"
            )
            yield from _constants(_case_prefix(prefix, choice, advice), choice.best.candidate)


def lines(recommendation: Recommendation, language: str) -> list[str]:
    choices = [choice for advice in recommendation.advice for choice in advice.choices]
    if not any(choice.ranking for choice in choices):
        raise UsageError(f"nothing can be advised for {choices[0].workload}: {choices[0].why_none}")
    head = [f"Written by tilesweep, for {'; '.join(d.name for d in recommendation.devices)}."]
    if constraints := constraints_text(recommendation.constraints):
        head.append(f"Constraints: {constraints}.")
    out = [_comment(line) for line in (*head, *recommendation.notes)]
    taken: set[str] = set()
    for entry in (entry for advice in recommendation.advice for entry in _entries(advice)):
        if isinstance(entry, str):
            out.append(entry)
            continue
        name, value = entry
        if language in SHADER_LANGUAGES and not _fits_a_shader(value):
            # Shaders have no strings, so the value goes into the name of a flag.
            name, value = f"{name}_{_identifier(str(value)) or 'OTHER'}", True
        unique, count = name, 1
        while unique in taken:
            count += 1
            unique = f"{name}_{count}"
        taken.add(unique)
        out.append(LANGUAGES[language](unique, value))
    return out
