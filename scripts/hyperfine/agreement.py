"""Checks tilesweep's counts against DuckDB's.

DuckDB works in float64 and tilesweep in float32, so they may put a point on different sides of a
tile's edge if it lies within rounding of that edge. No other difference is allowed.
"""

import duckdb
import numpy as np
from numpy.typing import NDArray

from duckdb_job import Job, positions

# As a share of the extent: 2^-24 for each rounding of the point, the bounds and the arithmetic.
ROUNDING = 2.0**-21

Counts = NDArray[np.int64]


def _near_edges(database: duckdb.DuckDBPyConnection, job: Job) -> Counts:
    """For each tile, the points that rounding could move into it or out of it."""
    cells = ", ".join(
        f"least(greatest(floor({position} + {side * size * ROUNDING!r}::DOUBLE), 0), {size - 1})"
        "::INTEGER"
        for position, size in zip(positions(database, job), (job.cols, job.rows), strict=True)
        for side in (-1, 1)
    )
    groups = database.execute(f"SELECT {cells}, count(*) FROM points GROUP BY ALL").fetchall()
    near = np.zeros((job.rows, job.cols), np.int64)
    for left, right, bottom, top, count in groups:
        if (left, bottom) != (right, top):
            near[bottom : top + 1, left : right + 1] += count
    return near.ravel()


def disagreement(
    database: duckdb.DuckDBPyConnection, job: Job, ours: Counts, theirs: Counts
) -> str | None:
    """What is wrong, if the counts differ by more than rounding explains."""
    if ours.sum() != theirs.sum():
        return f"tilesweep counted {ours.sum():,} points, and DuckDB {theirs.sum():,}"
    for tile in np.flatnonzero(np.abs(ours - theirs) > _near_edges(database, job)):
        return f"tile {tile} has {ours[tile]:,} points by tilesweep, and {theirs[tile]:,} by DuckDB"
    return None
