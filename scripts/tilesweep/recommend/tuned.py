"""Reads the rounds of `tune` as `tune` did, so that every command gives its answer."""

import json
import re
from dataclasses import replace

from tilesweep.errors import UsageError
from tilesweep.recommend.model import Constraints
from tilesweep.results import Results

SAVED = "recommendation.json"


def _stages(results: Results) -> list[str]:
    """Each run's stage, if the runs are several rounds of one `tune`."""
    names = [re.fullmatch(r"\d+-(defaults|search|final)", run.folder.name) for run in results.runs]
    stages = [name[1] for name in names if name]
    together = len({run.folder.parent for run in results.runs}) == 1
    return stages if together and len(stages) == len(names) > 1 else []


def own_constraints(results: Results) -> Constraints | None:
    """What `tune` was asked to meet, once it has ended."""
    path = results.runs[0].folder.parent / SAVED
    if not _stages(results) or not path.is_file():
        return None
    try:
        return Constraints(**json.loads(path.read_bytes())["constraints"])
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{path} is damaged: {error}") from error


def finalists_only(results: Results) -> Results:
    """Of hundreds of single measurements the fastest is partly luck, so a whole final round counts
    alone."""
    stages = _stages(results)
    if "final" not in stages:
        return results
    position = stages.index("final")
    final = results.rows[results.rows["run"] == position]
    whole = len(final) == results.runs[position].info.get("configurations")
    return replace(results, rows=final) if whole else results
