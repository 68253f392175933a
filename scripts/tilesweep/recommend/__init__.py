"""Answers "what should I ship?".

`recommend` goes from loaded results to a `Recommendation` (see `model`), with one `Rule` for each
problem. `text`, `document` and `constants` present one, and `advised` takes from it the
configuration to export.
"""

from tilesweep.recommend.advise import recommend
from tilesweep.recommend.model import (
    Advice,
    Choice,
    Constraints,
    Question,
    Recommendation,
    Rule,
    Timing,
)
from tilesweep.recommend.shipping import Advised, advised

__all__ = [
    "Advice",
    "Advised",
    "Choice",
    "Constraints",
    "Question",
    "Recommendation",
    "Rule",
    "Timing",
    "advised",
    "recommend",
]
