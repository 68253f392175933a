"""Reads results folders as one run. `load` is the way in; `Results` describes what it returns."""

from tilesweep.results.folder import FORMAT, Run
from tilesweep.results.model import Candidate, Workload, count_text
from tilesweep.results.run import Device, Results, load

__all__ = ["FORMAT", "Candidate", "Device", "Results", "Run", "Workload", "count_text", "load"]
