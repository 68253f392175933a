"""The recommendation: what `tilesweep recommend` says, as tables."""

from collections.abc import Sequence

from tilesweep.recommend import Advice, Choice, Default, Timing, recommend, text
from tilesweep.report.charts.model import device_label
from tilesweep.report.document import Block, Cell, Fold, Table, Text
from tilesweep.report.sections.common import TRANSFERS, by_rank
from tilesweep.results import Results
from tilesweep.verdicts import Evidence, wording
from tilesweep.verdicts.estimate import HOST_TIMED, UNSTABLE

HEADER = ("Fastest", "Tunables", "Time", "Gain", "Price of order", "Ties")
MOST_WORKLOADS = 300  # in one table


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
        Cell(own + " (wrong elsewhere)" * best.wrong_elsewhere, tone="name"),
        best.candidate.settings,
        wording.quantity(best.median_us, "µs") + UNSTABLE * best.unstable + HOST_TIMED * host,
        _ratio(choice.gain, best, choice.baseline),
        _ratio(choice.ordered_price, choice.best_ordered, choice.best_any_order),
        ", ".join(ties) or "–",
    ]


def _summary(advice: list[Advice], evidence: Evidence, results: Results) -> list[Block]:
    rows: list[list[str | Cell]] = []
    for each in advice:
        own = evidence.rows.of(each.problem).kernels
        usual = own.usual(*own.by_method().values()).best
        rows += [
            [each.problem, usual.describe(), *_cells(choice, results)]
            for choice in each.choices
            if usual and choice.device == evidence.device and choice.workload == usual.job
        ]
    caption = device_label(evidence.device) + ": not advice for a GPU" * evidence.device.cpu
    return [Table(("Problem", "Workload", *HEADER), rows, (4, 5, 6), caption)] if rows else []


def _workloads(advice: Advice, evidence: Evidence, results: Results) -> list[Block]:
    choices = [choice for choice in advice.choices if choice.device == evidence.device]
    if not choices:
        return []
    axes = text.varying_axes(choices)
    fixed = [f"{name}={v}" for name, v in choices[0].workload.axes.items() if name not in axes]
    rows = [
        [*(choice.workload.axes.get(name, "–") for name in axes), *_cells(choice, results)]
        for choice in choices[:MOST_WORKLOADS]
    ]
    caption = " · ".join(filter(None, [device_label(evidence.device), " ".join(fixed)]))
    blocks: list[Block] = [
        Table((*axes, *HEADER), rows, tuple(len(axes) + i for i in (2, 3, 4)), caption)
    ]
    if len(choices) > len(rows):
        blocks.append(Text(f"tilesweep recommend lists all {len(choices):,} workloads."))
    return blocks


def blocks(results: Results, evidence: Sequence[Evidence]) -> list[Block]:
    by_problem = {each.problem: each for each in recommend(results).advice}
    advice = [by_problem[problem] for problem in by_rank(by_problem)]
    # A transfer has one method, so there is nothing to choose.
    advice = [each for each in advice if each.problem not in TRANSFERS] or advice
    tables = [block for each in evidence for block in _summary(advice, each, results)]
    if not tables:
        return [Text("Nothing can be advised: no kernel has a verified time.")]
    out: list[Block] = [
        Text(
            "The fastest verified configuration of each problem, at its most usual workload. Gain "
            "is over global atomics at workgroup 256. The price of order is the fastest ordered "
            "method's time over the fastest of all. Ties are within noise."
        ),
        *tables,
    ]
    for each in advice:
        body: list[Block] = [Text(sentence) for sentence in text.verdict(each)]
        body += [block for one in evidence for block in _workloads(each, one, results)]
        out.append(Fold(f"{each.problem}: {_default(each)}", body))
    return out


def _record(default: Default, cases: str) -> str:
    tuned = " (tuned for each workload)" * (default.candidate is None)
    worst = wording.quantity(default.worst_slowdown, "×") + UNSTABLE * default.unstable
    return f"{default.method}{tuned}, at worst {worst} the best time in {cases}"


def _default(advice: Advice) -> str:
    """A method can be the safe one only because better ones were not run everywhere."""
    summary = "no one method is verified on every workload"
    if default := advice.retuned or advice.default:
        count = len(default.picks)
        record = _record(default, f"{count:,} case{'s' * (count > 1)}")
        summary = f"the safe default{' on a CPU driver' * advice.cpu} is {record}"
    if partial := advice.partial:
        cases = f"the {len(partial.picks):,} that it has rows for"
        summary += f"; better is {_record(partial, cases)}"
    return summary
