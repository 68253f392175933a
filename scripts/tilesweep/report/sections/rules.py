"""The verdicts on the rules of thumb."""

from collections.abc import Sequence

from tilesweep.report.charts.model import device_label
from tilesweep.report.document import Block, Cell, Figures, Heading, Table, Text
from tilesweep.report.sections.common import per_device
from tilesweep.results import Device
from tilesweep.verdicts import RULES, Check, Evidence, Finding, Outcome, Rule, wording


def _badge(outcome: Outcome) -> Cell:
    return Cell(outcome.value, tone=outcome.name.lower())


def _has_figures(finding: Finding) -> bool:
    return any(check.figure for check in finding.checks)


def _verdict(finding: Finding) -> Cell:
    figures = [check.figure for check in finding.checks if check.figure and check.decides]
    marks = "".join(sorted({mark for figure in figures for mark in figure.marks}))
    badge = _badge(finding.outcome)
    return badge if finding.outcome is Outcome.UNMEASURED else Cell(badge.text + marks, badge.tone)


def _check_row(check: Check) -> list[str | Cell]:
    figure = check.figure
    return [
        check.label,
        wording.figure(figure, check.unit) if figure else "–",
        wording.interval(figure, check.unit) if figure else "",
        check.threshold,
        _badge(check.outcome) if check.decides else "",
    ]


def _details(
    rule: Rule, findings: dict[Device, Finding], evidence: Sequence[Evidence]
) -> list[Block]:
    blocks: list[Block] = [Heading(f"Rule {rule.number}: {rule.text}", f"rule-{rule.number}")]
    blocks += [
        Table(
            ("Figure", "Measured", "Interval", "Threshold", "Result"),
            list(map(_check_row, finding.checks)),
            (1, 2, 3),
            f"{device_label(device)}: {_verdict(finding).text}",
        )
        for device, finding in findings.items()
        if _has_figures(finding)
    ]
    charts = per_device(
        evidence,
        f"rule{rule.number:02}",
        f"Rule {rule.number}: {rule.topic}",
        lambda each: findings[each.device].plot if _has_figures(findings[each.device]) else None,
    )
    return blocks + [Figures(charts)] * bool(charts)


def blocks(evidence: Sequence[Evidence]) -> list[Block]:
    summary: list[list[str | Cell]] = []
    details: list[Block] = []
    for rule in RULES:
        findings = {each.device: rule.judge(each) for each in evidence}
        shown = any(map(_has_figures, findings.values()))
        number = Cell(str(rule.number), anchor=f"rule-{rule.number}" * shown)
        summary.append([number, rule.text, *map(_verdict, findings.values())])
        details += _details(rule, findings, evidence) if shown else []
    introduction = Text(
        "Rules of thumb from GPU mapping guides, each judged from these rows. A rule holds if "
        "every figure's interval lies within its threshold, does not hold if any lies wholly "
        "outside, and is otherwise too close to call. An interval counts as at least ±2%. "
        "The claims preset measures them all."
    )
    header = ("No.", "Rule", *(device_label(each.device) for each in evidence))
    return [introduction, Table(header, summary), *details]
