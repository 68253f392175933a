"""Saves a table again, as spreadsheets and editors do."""

import csv
import io
import re


def _each_cell(change):
    return lambda rows: [[change(cell) for cell in row] for row in rows]


def _decimal_comma(cell):
    return cell.replace(".", ",") if re.fullmatch(r"[\d.e+-]+", cell) else cell


SAVINGS = {
    "no final newline": {"text": str.rstrip},
    "Windows": {"lineterminator": "\r\n", "text": lambda text: "\ufeff" + text},
    "old Mac": {"lineterminator": "\r"},
    "all quoted": {"quoting": csv.QUOTE_ALL},
    "tabs": {"delimiter": "\t"},
    "semicolons": {"delimiter": ";"},
    "decimal commas": {"delimiter": ";", "rows": _each_cell(_decimal_comma)},
    "TRUE": {"rows": _each_cell(lambda cell: cell.upper() if cell in ("true", "false") else cell)},
    "sorted": {"rows": lambda rows: [rows[0], *rows[:0:-1]]},
    "columns moved": {"rows": lambda rows: [row[::-1] for row in rows], "text": str.rstrip},
    "a column added": {"rows": lambda rows: [[*row, "mine"] for row in rows]},
    "a title": {"rows": lambda rows: [["Runs"], [], [*map(str.title, rows[0])], *rows[1:]]},
    "empty rows": {"rows": lambda rows: [*rows[:2], [""] * len(rows[0]), *rows[2:], []]},
}


def save(path, way):
    options = {"lineterminator": "\n"} | SAVINGS[way]
    change_rows, change_text = options.pop("rows", list), options.pop("text", str)
    with path.open(newline="", encoding="utf-8") as file:
        rows = list(csv.reader(file))
    out = io.StringIO(newline="")
    csv.writer(out, **options).writerows(change_rows(rows))
    path.write_bytes(change_text(out.getvalue()).encode())
