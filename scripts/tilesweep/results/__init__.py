"""Reads results folders as one run. `load` is the way in; `Results` describes what it returns."""

from tilesweep.results.folder import BAD_STATUSES, FORMAT, TIMED_STATUSES, Run
from tilesweep.results.model import Candidate, Job
from tilesweep.results.run import Dataset, Device, Results, load

__all__ = [
    "BAD_STATUSES",
    "FORMAT",
    "TIMED_STATUSES",
    "Candidate",
    "Dataset",
    "Device",
    "Job",
    "Results",
    "Run",
    "load",
]
