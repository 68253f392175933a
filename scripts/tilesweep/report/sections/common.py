"""What the sections share: one chart for each device, and which problems get charts."""

from collections.abc import Callable, Iterable, Sequence

from tilesweep.report.charts.model import Chart, Content
from tilesweep.report.document import Block, Figures, Text
from tilesweep.verdicts import Evidence

TRANSFERS = ("upload", "append", "read-count", "read-survivors")
# fmt: off
PROBLEMS = (
    "bin", "filter", "cull", "sort", "compact", "frame", "bin-boxes", "filter-polygon",
    "filter-records", "filter-paged", *TRANSFERS,
)
# fmt: on
MOST_PROBLEMS = 3  # in one section


def by_rank(problems: Iterable[str]) -> list[str]:
    """The main problems first."""
    ranks = {problem: rank for rank, problem in enumerate(PROBLEMS)}
    return sorted(set(problems), key=lambda problem: (ranks.get(problem, len(ranks)), problem))


def charted_problems(evidence: Sequence[Evidence]) -> list[str]:
    """Their names are the harness's own, and so are safe in file names."""
    found = {row.job.problem for each in evidence for row in each.rows}
    return [problem for problem in PROBLEMS if problem in found and problem not in TRANSFERS]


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
