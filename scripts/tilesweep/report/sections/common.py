"""What the sections share: one chart for each device, and which problems get charts."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePath

from tilesweep.report.charts.model import Chart, Content
from tilesweep.report.document import Block, Figures, Text
from tilesweep.verdicts import Evidence

TRANSFERS = ("upload", "append", "read-count", "read-survivors")
CHARTED_FIRST = ("bin", "filter", "cull", "sort", "compact", "frame")
MOST_PROBLEMS = 3  # in one section
# A chart's file is named after its problem, and a number at the end stands for a device.
SAFE_NAME = re.compile(r"[a-z]\w{0,39}(-[a-z]\w{0,39}){0,4}", re.ASCII)


def shareable(word: str) -> str:
    """A word of a command. A report is for sharing, so an absolute path is cut to its last part."""
    return re.sub(r"(?:^|(?<==))/.*", lambda path: PurePath(path[0]).name, word)


def charted_problems(evidence: Sequence[Evidence]) -> list[str]:
    found = {row.job.problem for each in evidence for row in each.rows}
    others = sorted(filter(SAFE_NAME.fullmatch, found - {*CHARTED_FIRST, *TRANSFERS}))
    return [problem for problem in CHARTED_FIRST if problem in found] + others


def per_device(
    evidence: Sequence[Evidence],
    name: str,
    title: str,
    content_of: Callable[[Evidence], Content | None],
    note: str = "",
) -> list[Chart]:
    """The first device with something to show takes the name as it is, and the rest a number."""
    contents = [(each.device, content) for each in evidence if (content := content_of(each))]
    return [
        Chart(name if index == 1 else f"{name}-{index}", title, device, content, note)
        for index, (device, content) in enumerate(contents, 1)
    ]


def arranged(
    introduction: str, sets: Iterable[list[Chart]], most: int = MOST_PROBLEMS
) -> list[Block]:
    """Each set is one chart over the devices. With one device, the sets stand side by side."""
    shown = [charts for charts in sets if charts][:most]
    if all(len(charts) == 1 for charts in shown):
        shown = [[charts[0] for charts in shown]] if shown else []
    figures: list[Block] = [Figures(charts) for charts in shown]
    return [Text(introduction), *figures] if figures else []
