"""The `tilesweep report` command."""

from pathlib import Path

from tilesweep import console
from tilesweep.report import output, render, sections
from tilesweep.results import load

_EXAMPLES = """\
examples:
  tilesweep report out -o out/report
  tilesweep report laptop desktop -o both"""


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
    options = parser.parse_intermixed_args(argv)
    results = load(options.folders)
    for note in results.notes:
        console.note(note)
    document = sections.compose(results)
    output.check(options.output, render.file_names(document))
    output.write(options.output, render.files(document))
    console.show(
        [
            f"Report:   {options.output / render.PAGE}",
            f"Markdown: {options.output / render.MARKDOWN}",
            f"Charts:   {options.output / output.CHARTS} ({len(document.charts)}, as SVG and PNG)",
        ]
    )
    return 0
