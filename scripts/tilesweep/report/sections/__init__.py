"""What the report says. A section with nothing to show is left out."""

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


def _opening(results: Results) -> list[Block]:
    counts = results.rows["status"].value_counts()
    tally = ", ".join(
        f"{count:,} {status}"
        for status, count in sorted(counts.items(), key=lambda p: (-p[1], p[0]))
    )
    blocks: list[Block] = [
        Text(
            f"Configurations: {tally}. Each time is a median, and belongs to output that was "
            "checked on the CPU. Charts show a method with its fastest measured tunables. "
            f"{UNSTABLE} marks a figure that rests on an unstable row, and {HOST_TIMED} one timed "
            "on the host. An unstable row ranks at the slow end of its interval, so the row named "
            "fastest may not have the lowest median."
        )
    ]
    blocks += [
        Text(f"{device.name} is a CPU driver. Its figures say nothing about a GPU.", warning=True)
        for device in results.devices
        if device.cpu
    ]
    if bad := results.rows["status"].isin(BAD_STATUSES).sum():
        blocks.append(Text(f"Wrong or failed: {bad:,}. See {failures.TITLE}.", warning=True))
    return blocks + [Text(f"Note: {note}.", warning=True) for note in results.notes]


def compose(results: Results) -> Document:
    evidence = gather(results)
    sections = [
        Section("Recommendation", advice.blocks(results, evidence)),
        Section("Cost comparison", cost.comparison(evidence)),
        Section("Passes", cost.passes(evidence)),
        Section("Scaling with n", sweeps.sizes(evidence)),
        Section("Tiles", sweeps.tiles(evidence)),
        Section("Survival", sweeps.survival(evidence)),
        Section("Workgroup and items", sweeps.workgroups(evidence) + maps.heat_maps(evidence)),
        Section("Which method wins", maps.winners(evidence)),
        Section("Peers", rivals.peers(evidence)),
        Section("WGSL beside GLSL", rivals.languages(evidence)),
        Section("Frames", host.frames(evidence)),
        Section("Transfers", host.transfers(evidence)),
        Section("Whole processes", host.processes(evidence)),
        Section("Verdicts", rules.blocks(evidence)),
        Section("Datasets", datasets.blocks(results)),
        Section(failures.TITLE, failures.blocks(results)),
        Section("Runs", runs.blocks(evidence)),
    ]
    names = list(map(device_label, results.devices))
    subject = ", ".join(names) if len(names) <= MOST_IN_TITLE else f"{len(names)} devices"
    return Document(
        f"tilesweep report: {subject}",
        _opening(results),
        [section for section in sections if section.blocks],
        frozenset(results.rows["method"]),
    )
