"""What the report says. A section with nothing to show is left out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tilesweep.errors import UsageError
from tilesweep.recommend import Constraints, Recommendation, recommend, text
from tilesweep.recommend.trust import in_browsers
from tilesweep.report.charts.model import device_label
from tilesweep.report.document import Block, Document, Section, Text
from tilesweep.report.sections import (
    advice,
    cost,
    datasets,
    failures,
    host,
    maps,
    rivals,
    rules,
    runs,
    sweeps,
)
from tilesweep.results import BAD_STATUSES, Results
from tilesweep.verdicts import gather
from tilesweep.verdicts.estimate import HOST_TIMED, UNSTABLE

MOST_IN_TITLE = 3


def _tally(results: Results) -> Text:
    counts = results.rows["status"].value_counts()
    tally = ", ".join(
        f"{count:,} {status}"
        for status, count in sorted(counts.items(), key=lambda p: (-p[1], p[0]))
    )
    return Text(
        f"Configurations: {tally}. Each time is a median, and belongs to output that was checked "
        f"on the CPU. Charts show a method with its fastest measured tunables. {UNSTABLE} marks a "
        f"figure that rests on an unstable row, and {HOST_TIMED} one timed on the host."
    )


def _opening(results: Results, recommendation: Recommendation) -> list[Block]:
    blocks: list[Block] = [
        Text(f"{device.name} is a CPU driver. Its figures say nothing about a GPU.", warning=True)
        for device in results.devices
        if device.cpu
    ]
    if constraints := text.constraints_text(recommendation.constraints):
        blocks.append(Text(f"Constraints: {constraints}."))
    if bad := results.rows["status"].isin(BAD_STATUSES).sum():
        blocks.append(Text(f"Wrong or failed: {bad:,}. See {failures.TITLE}.", warning=True))
    return blocks + [Text(f"Note: {note}.", warning=True) for note in results.notes]


def _for_browsers(results: Results) -> Results:
    """Rows without a time stay, since they say why a method is missing."""
    rows = results.rows
    kept = rows[in_browsers(rows) | ~rows["timed"]]
    if kept.empty:
        raise UsageError("no browser can run any of these rows; 'run --limits webgpu' makes some")
    return replace(results, rows=kept)


def compose(results: Results, folders: Sequence[Path] = (), *, webgpu: bool = False) -> Document:
    """`folders` is how the user named the results, for the commands that the report offers."""
    recommendation = recommend(results, Constraints(webgpu=webgpu))
    shown = _for_browsers(results) if webgpu else results
    evidence = gather(shown)
    sections = [
        Section("Recommendation", advice.answers(recommendation, folders)),
        Section("Cost comparison", cost.comparison(evidence)),
        Section("Passes", cost.passes(evidence)),
        Section("Scaling with n", sweeps.sizes(evidence)),
        Section("Tiles", sweeps.tiles(evidence)),
        Section("Survival", sweeps.survival(evidence)),
        Section("Boxes and splats", sweeps.boxes(evidence)),
        Section("Sort keys", sweeps.sort_keys(evidence)),
        Section("Workgroup and items", sweeps.workgroups(evidence) + maps.heat_maps(evidence)),
        Section("Which method wins", maps.winners(evidence)),
        Section("Every workload", advice.workloads(recommendation, results)),
        Section("Peers", rivals.peers(evidence)),
        Section("WGSL beside GLSL", rivals.languages(evidence)),
        Section("Frames", host.frames(evidence)),
        Section("Transfers", host.transfers(evidence)),
        Section("Whole processes", host.processes(evidence)),
        Section("Verdicts", rules.blocks(evidence)),
        Section("Datasets", datasets.blocks(results)),
        Section(failures.TITLE, failures.blocks(shown)),
        Section("Runs", [_tally(shown), *runs.blocks(evidence)]),
    ]
    names = list(map(device_label, results.devices))
    subject = ", ".join(names) if len(names) <= MOST_IN_TITLE else f"{len(names)} devices"
    return Document(
        f"tilesweep report: {subject}",
        _opening(results, recommendation),
        [section for section in sections if section.blocks],
        frozenset(results.rows["method"]),
    )
