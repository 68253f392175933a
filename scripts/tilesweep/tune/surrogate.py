"""Predicts, for tunables that were not measured, whether a method runs and how fast."""

import numpy as np
from numpy.typing import NDArray

from tilesweep.tune.space import Feature

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

# As shares of the method's best speed so far:
SPREAD = 0.25  # how far tunables move it
NOISE = 0.012  # how far it moves from run to run
USUAL = 0.85  # what untried tunables reach, since defaults are chosen to be good

LENGTHS = (0.3, 0.7, 1.5, 4.0)  # over which a feature matters, as shares of its range
FIRST_LENGTH = 0.7
LEAST_TO_FIT = 12  # with fewer measurements, fitted lengths are worse than the first
ADDITIVE_SHARE = 0.3  # of the variance: each tunable's own effect, whatever the others are
RIDGE = 0.3  # draws the logistic regression's weights towards 0
NEWTON_STEPS = 8


def chances(features: list[Feature], count: int, passed: NDArray[np.bool_]) -> Floats:
    """Each point's chance of passing, given which of the first points did.

    A logistic regression on each level, which a device may lack, and on each level or more, since
    limits are thresholds.
    """
    columns = [np.ones((count, 1), dtype=bool)]
    for feature in features:
        own, every = feature.levels[:, None], np.arange(len(feature.distances))
        columns += [own == every, own > every]
    design = np.hstack(columns).astype(float)
    tried, weights = design[: len(passed)], np.zeros(design.shape[1])
    for _ in range(NEWTON_STEPS):
        chance = (1 + np.tanh(tried @ weights / 2)) / 2
        curvature = (tried.T * chance * (1 - chance)) @ tried + RIDGE * np.eye(len(weights))
        weights += np.linalg.solve(curvature, tried.T @ (passed - chance) - RIDGE * weights)
    found: Floats = (1 + np.tanh(design @ weights / 2)) / 2
    return found


class Surrogate:
    """A Gaussian process for the speed of `count` points, given `speeds` at those in `known`."""

    def __init__(
        self, features: list[Feature], count: int, known: Indices, speeds: Floats, scale: float
    ) -> None:
        self._features = features
        self._everything = np.arange(count)
        self._lengths = [FIRST_LENGTH] * len(features)
        self._scale = scale * SPREAD
        level = (speeds.sum() + 2 * USUAL * scale) / (len(speeds) + 2)
        residuals = (speeds - level) / self._scale
        if len(known) >= LEAST_TO_FIT:
            self._fit(known, residuals)
        lower = self._factor(known)
        # The covariance that is left is the prior's, less this matrix's Gram matrix.
        self._explained = np.linalg.solve(lower, self._covariance(known, self._everything))
        weights = np.linalg.solve(lower, residuals)
        self.mean: Floats = level + self._scale * (weights @ self._explained)
        self._variance: Floats = 1 - (self._explained**2).sum(axis=0)

    @property
    def deviation(self) -> Floats:
        return self._scale * np.sqrt(np.maximum(self._variance, 1e-9))

    def expect(self, index: int, chance: float) -> None:
        """Narrows the belief as a measurement at `index` will, if one comes of it (`chance`)."""
        shared = self._covariance(np.array([index]), self._everything)[0]
        shared -= self._explained[:, index] @ self._explained
        row = shared * np.sqrt(chance / (shared[index] + (NOISE / SPREAD) ** 2))
        self._explained = np.vstack([self._explained, row])
        self._variance -= row**2

    def _covariance(self, left: Indices, right: Indices) -> Floats:
        """The Matérn 3/2 kernel of each feature, both multiplied and added."""
        joint = np.ones((len(left), len(right)))
        if not self._features:
            return joint
        additive = np.zeros_like(joint)
        for feature, length in zip(self._features, self._lengths, strict=True):
            reach = np.sqrt(3) * feature.distances / length
            part = ((1 + reach) * np.exp(-reach))[feature.levels[left]][:, feature.levels[right]]
            joint *= part
            additive += part / len(self._features)
        return (1 - ADDITIVE_SHARE) * joint + ADDITIVE_SHARE * additive

    def _factor(self, known: Indices) -> Floats:
        noise = (NOISE / SPREAD) ** 2 * np.eye(len(known))
        return np.linalg.cholesky(self._covariance(known, known) + noise).astype(np.float64)

    def _fit(self, known: Indices, residuals: Floats) -> None:
        """Gives each feature in turn the length under which the measurements are likeliest."""
        for position in range(len(self._features)):
            misfits = []
            for length in LENGTHS:
                self._lengths[position] = length
                lower = self._factor(known)
                squares = (np.linalg.solve(lower, residuals) ** 2).sum()
                misfits.append(squares / 2 + np.log(np.diag(lower)).sum())
            self._lengths[position] = LENGTHS[int(np.argmin(misfits))]
