"""The recommendation: what `tilesweep recommend` says, as cards and tables."""

import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from tilesweep.recommend import Advice, Choice, Recommendation, Rule, Timing, text
from tilesweep.recommend.workloads import MAIN_PROBLEMS
from tilesweep.report.charts.model import device_label
from tilesweep.report.document import Block, Card, Cards, Cell, Command, Fold, Table, Text
from tilesweep.report.sections.common import TRANSFERS, shareable
from tilesweep.results import Device, Results
from tilesweep.verdicts import wording
from tilesweep.verdicts.estimate import HOST_TIMED, UNSTABLE

HEADER = ("Fastest", "Tunables", "Time", "Gain", "Price of order", "Ties")
MOST_WORKLOADS = 300  # in one table
MEANINGS = {
    "workgroup": "invocations in a workgroup",
    "items": "features for each invocation",
    "subgroup": "the subgroup size; 0 is the device's",
    "ranks": "number features by ballots, or in shared memory",
    "residents": "workgroups that share a core's memory",
    "scan": "scan the counts in the scatter, or apart",
    "offsets": "how a block finds where its output starts",
    "bits": "of the key, in each pass",
    "patience": "reads before a late block is counted again",
    "side": "cells along a side of the polygon's box",
    "slabs": "lists of edges in a row of cells",
    "expanders": "invocations in a workgroup that makes entries",
    "expands": "boxes for each of those",
    "pieces": "that the second level cuts a block into",
    "sorters": "invocations in a workgroup that sorts a bucket",
    "sorts": "keys that each of those has room for",
    "samples": "keys drawn for each bucket",
    "fill": "percentage of its room that the average bucket takes",
    "groups": "workgroups that share the input",
    "counters": "sums in shared memory",
    "slices": "tables that a grid may fill, before a cache takes over",
    "whole": "copy wholly visible tiles, or test them",
}


def _typeset(sentences: str) -> Text:
    """With the signs that the terminal's ASCII spells out."""
    signs = {" us": " µs", "x": "×"}
    return Text(re.sub(r"(\d\.\d\d?)( us|x)\b", lambda m: m[1] + signs[m[2]], sentences))


def _tunables(rule: Rule, advice: Advice) -> list[Block]:
    folds: list[Block] = []
    for step in rule.steps:
        candidate = step.usual.timing.candidate
        rows = [
            [f"{name}={value}", MEANINGS.get(name, "see its method.lua")]
            for name, value in candidate.tunables
        ]
        if rows:
            where = f"At {text.place(step.usual.choice, advice)}. Other sizes have their own."
            table = Table(("Value", "Meaning"), rows)
            body: list[Block] = [table, Text("The same in every case." if step.fixed else where)]
            folds.append(Fold(f"Tunables of {step.method}", body))
    return folds


def _card(advice: Advice, recommendation: Recommendation, folders: Sequence[Path]) -> Card:
    gaps = [Text(sentence, warning=True) for sentence in text.gaps(advice)]
    rule = advice.rule
    if rule is None:
        return Card(advice.problem, "no advice", gaps)
    words = text.export_words(advice, recommendation, folders)
    return Card(
        advice.problem,
        text.rule_text(rule),
        [
            *[Text(f"This was {text.CPU_WARNING}.", warning=True)]
            * (advice.cpu and not recommendation.cpu),
            _typeset(text.usual_case(rule, advice)),
            _typeset(f"{text.record(rule)} {text.promises(rule)}"),
            *gaps,
            Command(shlex.join(map(shareable, words))),
            *_tunables(rule, advice),
        ],
    )


def _with_a_choice(recommendation: Recommendation) -> Sequence[Advice]:
    """A transfer has one method."""
    advice = recommendation.advice
    return [each for each in advice if each.problem not in TRANSFERS] or advice


def answers(recommendation: Recommendation, folders: Sequence[Path]) -> list[Block]:
    cards = [_card(each, recommendation, folders) for each in _with_a_choice(recommendation)]
    first, rest = cards[: len(MAIN_PROBLEMS)], cards[len(MAIN_PROBLEMS) :]
    out: list[Block] = [Cards(first)]
    if rest:
        out.append(Fold(f"More: {', '.join(card.topic for card in rest)}", [Cards(rest)]))
    return out


def _ratio(value: float | None, *timings: Timing | None) -> str:
    unstable = any(timing and timing.unstable for timing in timings)
    return wording.quantity(value, "×") + UNSTABLE * unstable if value else "–"


def _cells(choice: Choice, results: Results) -> list[str | Cell]:
    best = choice.best
    if best is None:
        return ["none", choice.why_none, "–", "–", "–", "–"]
    host = str(results.rows.at[best.id, "clock"]) == "host"
    own = best.candidate.method
    ties = dict.fromkeys(
        ("other tunables" if tie.candidate.method == own else tie.candidate.method)
        + UNSTABLE * tie.unstable
        for tie in choice.ties
    )
    return [
        Cell(own, tone="name"),
        best.candidate.settings,
        wording.quantity(best.median_us, "µs") + UNSTABLE * best.unstable + HOST_TIMED * host,
        _ratio(choice.gain, best, choice.baseline),
        _ratio(choice.ordered_price, choice.best_ordered, choice.best_any_order),
        ", ".join(ties) or "–",
    ]


def _table(advice: Advice, device: Device, results: Results) -> list[Block]:
    choices = [choice for choice in advice.choices if choice.device == device]
    if not choices:
        return []
    axes = text.varying_axes(choices)
    fixed = [f"{name}={v}" for name, v in choices[0].workload.axes.items() if name not in axes]
    rows = [
        [*(choice.workload.axes.get(name, "–") for name in axes), *_cells(choice, results)]
        for choice in choices[:MOST_WORKLOADS]
    ]
    caption = " · ".join(filter(None, [device_label(device), " ".join(fixed)]))
    blocks: list[Block] = [
        Table((*axes, *HEADER), rows, tuple(len(axes) + i for i in (2, 3, 4)), caption)
    ]
    if len(choices) > len(rows):
        blocks.append(Text(f"tilesweep recommend --all lists all {len(choices):,} workloads."))
    return blocks


def workloads(recommendation: Recommendation, results: Results) -> list[Block]:
    introduction = Text(
        "The cases that the recommendation is held against. Gain is over the textbook kernel. The "
        "price of order is the fastest ordered method's time over the fastest of all. Ties are "
        "within noise."
    )
    folds = [
        Fold(each.problem, [b for one in results.devices for b in _table(each, one, results)])
        for each in _with_a_choice(recommendation)
    ]
    return [introduction, *folds]
