"""The `tilesweep compare` command."""

import argparse
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from tilesweep import console
from tilesweep.compare import judging
from tilesweep.compare.matching import Matching, match
from tilesweep.results import TIMED_STATUSES, load

FORMAT = 1
EXIT_REGRESSION = 1
EXIT_CANNOT_TELL = 4
MOST_LISTED = 20
TITLES = {
    "newly_wrong": "Newly wrong or failed",
    "lost": "Timed before, and no longer supported",
    "still_wrong": "Still wrong or failed",
    "other_data": "Not compared, as the data differ",
    "missing": "Missing from the new run",
    "added": "Timed only in the new run",
}
REGRESSIONS = ("newly_wrong", "lost")
_EXAMPLES = """\
Exits 1 if anything is slower, newly wrong or no longer supported, and 4 if it cannot tell.

example:
  tilesweep compare before after --min-effect 5%"""

Record = dict[Any, Any]


def _share(typed: str) -> float:
    if typed.endswith("%"):
        return console.number_between(0, 100)(typed[:-1]) / 100
    return console.number_between(0, 1)(typed)


def _parser() -> argparse.ArgumentParser:
    parser = console.Parser(
        "compare", "Find what got faster or slower between two runs.", _EXAMPLES
    )
    add = parser.add_argument
    add("old", type=Path, metavar="OLD", help="results, or a folder of shards")
    add("new", type=Path, metavar="NEW", help="the same")
    add(
        "--min-effect",
        type=_share,
        default=judging.MIN_EFFECT,
        metavar="SHARE",
        help="the least change that counts, as in 0.05 or 5%% (%(default)s)",
    )
    add(
        "--alpha",
        type=_share,
        default=judging.ALPHA,
        metavar="SHARE",
        help="the accepted chance of a false alarm, over all rows (%(default)s)",
    )
    add("--all", action="store_true", help=f"list every row, not {MOST_LISTED} of each kind")
    add("--format", type=str.lower, choices=("text", "json"), default="text", help="(text)")
    return parser


def _records(table: pd.DataFrame, columns: list[str]) -> list[Record]:
    """The largest change first."""
    table = table.assign(ratio=table["change"].map(math.exp))
    ordered = table.sort_values("change", key=abs, ascending=False, kind="stable")
    return ordered[["device", *columns, "ratio", "noise", "verdict"]].to_dict("records")


def _doubts(matching: Matching, judgement: judging.Judgement) -> list[str]:
    """Why a regression could have gone unseen."""
    doubts = []
    rows, others = judgement.rows, matching.others
    if count := len(others["other_data"]):
        doubts.append(f"{count} row(s) ran on different data; give both runs one --data and --seed")
    if count := others["missing"]["status_old"].isin(TIMED_STATUSES).sum():
        doubts.append(
            f"the new run lacks {count} timed row(s); run the same sweep on the same data"
        )
    if (count := (rows["verdict"] == "unclear").sum()) > len(rows) / 2:
        doubts.append(
            f"{count} of {len(rows)} rows are unclear; measure on a quieter device, or raise "
            f"--min-effect well above their noise of {rows['noise'].median():.1%}"
        )
    return doubts or (["no row is timed in both runs"] if rows.empty else [])


def _document(matching: Matching, judgement: judging.Judgement) -> dict[str, Any]:
    rows = judgement.rows.rename(columns={"us_old": "old_us", "us": "new_us"})
    statuses = {"status_old": "old_status", "status": "new_status"}
    return {
        "format": FORMAT,
        "regression": judgement.slower or any(len(matching.others[f]) for f in REGRESSIONS),
        "doubts": _doubts(matching, judgement),
        "counts": {each: int((rows["verdict"] == each).sum()) for each in judging.VERDICTS},
        "notes": matching.notes,
        "groups": _records(judgement.groups, ["name", "count"]),
        "rows": _records(rows, ["config", "old_us", "new_us", "unstable", "timed_unlike"]),
    } | {
        fate: table.rename(columns=statuses).to_dict("records")
        for fate, table in matching.others.items()
    }


def _change(record: Record) -> str:
    return f"{record['ratio'] - 1:+7.1%} (noise {record['noise']:.1%})"


def _row_line(row: Record) -> str:
    flag = " (unstable)" * row["unstable"] + " (not timed alike)" * row["timed_unlike"]
    return f"{_change(row)}  {row['old_us']:.1f} -> {row['new_us']:.1f} us{flag}  {row['config']}"


def _group_line(group: Record) -> str:
    return f"{_change(group)}  {group['name']}, the median of {group['count']} rows"


def _fate_line(row: Record) -> str:
    line = f"{row['old_status'] or 'absent'} -> {row['new_status'] or 'absent'}  {row['config']}"
    return f"{line}: {row['detail']}" if row["detail"] else line


def _lines(document: dict[str, Any], everything: bool) -> list[str]:
    sections: list[tuple[str, list[Record], Callable[[Record], str]]] = []
    for verdict in judging.VERDICTS:
        if verdict in ("slower", "faster"):
            groups = [group for group in document["groups"] if group["verdict"] == verdict]
            sections.append((f"{verdict.capitalize()} as a whole", groups, _group_line))
        if verdict != "same" or everything:
            rows = [row for row in document["rows"] if row["verdict"] == verdict]
            sections.append((verdict.capitalize(), rows, _row_line))
    sections += [(title, document[fate], _fate_line) for fate, title in TITLES.items()]
    several = len({each["device"] for key in ("rows", *TITLES) for each in document[key]}) > 1

    lines = [f"Note: {note}." for note in document["notes"]]
    for title, records, line_of in sections:
        if records:
            shown = records if everything else records[:MOST_LISTED]
            lines.append(f"{title} ({len(records)}):")
            lines += [f"  {line_of(each)}" + f" [{each['device']}]" * several for each in shown]
            if len(shown) < len(records):
                lines.append(f"  and {len(records) - len(shown)} more; --all lists them")
    counts = [f"{count} {verdict}" for verdict, count in document["counts"].items()]
    counts += [f"{len(document[f])} {f.replace('_', ' ')}" for f in TITLES if document[f]]
    outcome = "Cannot tell" if document["doubts"] else "No regression found"
    outcome = "Regression" if document["regression"] else outcome
    return [*lines, f"{outcome}: {', '.join(counts)}."]


def main(argv: list[str]) -> int:
    options = _parser().parse_args(argv)
    matching = match(load([options.old]), load([options.new]))
    document = _document(matching, judging.judge(matching.pairs, options.min_effect, options.alpha))
    if options.format == "json":
        console.show_json(document)
    else:
        console.show(_lines(document, options.all))
    if document["regression"]:
        console.note(
            f"regression: {document['counts']['slower']} row(s) slower, "
            f"{len(document['newly_wrong'])} newly wrong or failed, "
            f"{len(document['lost'])} no longer supported"
        )
        return EXIT_REGRESSION
    for doubt in document["doubts"]:
        console.note(f"cannot tell: {doubt}")
    return EXIT_CANNOT_TELL if document["doubts"] else 0
