"""DuckDB's side of the whole job: from a file to a CSV of counts per tile.

    python duckdb_job.py JOB.json COUNTS.csv

This process is timed, so it imports nothing that it can do without.
"""

import json
import sys
from pathlib import Path
from typing import NamedTuple

import duckdb


class Job(NamedTuple):
    file: str
    columns: list[str]  # x and y
    cols: int
    rows: int
    has_gaps: bool  # DuckDB pays for a test of each row only if some must be dropped

    @staticmethod
    def read(path: Path) -> "Job":
        return Job(**json.loads(path.read_text(encoding="utf-8")))


def literal(text: str) -> str:
    """Text as SQL. A bound parameter would make DuckDB import pandas, at its own cost."""
    return "'" + text.replace("'", "''") + "'"


def open_points(job: Job, *, load: bool) -> duckdb.DuckDBPyConnection:
    """A database with `points(x, y)`, as a table in memory or as a view of the file."""
    x, y = ('"' + name.replace('"', '""') + '"' for name in job.columns)
    points = f"SELECT {x}::DOUBLE AS x, {y}::DOUBLE AS y FROM {literal(job.file)}"
    where = "WHERE isfinite(x) AND isfinite(y)" if job.has_gaps else ""
    database = duckdb.connect()
    database.execute(f"CREATE {'TABLE' if load else 'VIEW'} points AS FROM ({points}) {where}")
    return database


def positions(database: duckdb.DuckDBPyConnection, job: Job) -> list[str]:
    """SQL for a point's column and row, with their fractions, in a grid over the bounds."""
    query = "SELECT min(x), max(x), min(y), max(y) FROM points"
    ((west, east, south, north),) = database.execute(query).fetchall()
    axes = (("x", west, east, job.cols), ("y", south, north, job.rows))
    return [
        f"({name} - '{low!r}'::DOUBLE) * '{cells / (high - low or 1)!r}'::DOUBLE"
        for name, low, high, cells in axes
    ]


def count_query(database: duckdb.DuckDBPyConnection, job: Job) -> str:
    column, row = positions(database, job)
    tile = (
        f"least(floor({row}), {job.rows - 1}) * {job.cols} + least(floor({column}), {job.cols - 1})"
    )
    return f"SELECT ({tile})::INTEGER AS tile, count(*) AS count FROM points GROUP BY tile"


def main() -> None:
    job = Job.read(Path(sys.argv[1]))
    # Bounds and counts are two scans, and CSV is too slow to parse twice.
    database = open_points(job, load=job.file.endswith(".csv"))
    database.execute(f"COPY ({count_query(database, job)}) TO {literal(sys.argv[2])}")


if __name__ == "__main__":
    main()
