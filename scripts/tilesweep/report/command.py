"""The `tilesweep report` command."""

from collections.abc import Sequence
from pathlib import Path

from tilesweep import console
from tilesweep.report import output, render, sections
from tilesweep.results import Results, load

_EXAMPLES = """\
examples:
  tilesweep report out -o out/report
  tilesweep report laptop desktop --webgpu -o both"""


def write(results: Results, folders: Sequence[Path], target: Path, *, webgpu: bool = False) -> int:
    """Returns the number of charts."""
    document = sections.compose(results, folders, webgpu=webgpu)
    output.check(target, render.file_names(document))
    output.write(target, render.files(document))
    return len(document.charts)


def main(argv: list[str]) -> int:
    parser = console.Parser(
        "report", "Write results as a web page, as Markdown, and as SVG and PNG charts.", _EXAMPLES
    )
    parser.add_argument(
        "folders", type=Path, nargs="+", metavar="DIR", help="results, or a folder of shards"
    )
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="DIR", help="the report's folder"
    )
    parser.add_argument("--webgpu", action="store_true", help="only what a browser can run")
    options = parser.parse_intermixed_args(argv)
    results = load(options.folders)
    for note in results.notes:
        console.note(note)
    charts = write(results, options.folders, options.output, webgpu=options.webgpu)
    console.show(
        [
            f"Report:   {options.output / render.PAGE}",
            f"Markdown: {options.output / render.MARKDOWN}",
            f"Charts:   {options.output / output.CHARTS} ({charts}, as SVG and PNG)",
        ]
    )
    return 0
