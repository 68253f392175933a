"""Answers "what should I ship?".

`recommend` is a pure function from loaded results to a `Recommendation` (see `model`). `text`,
`document` and `constants` present one; `text.verdict` gives the sentences to open a page with.
"""

from tilesweep.recommend.advise import recommend
from tilesweep.recommend.model import (
    Advice,
    Choice,
    Constraints,
    Default,
    Question,
    Recommendation,
    Timing,
)

__all__ = [
    "Advice",
    "Choice",
    "Constraints",
    "Default",
    "Question",
    "Recommendation",
    "Timing",
    "recommend",
]
