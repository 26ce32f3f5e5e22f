"""Intervals for a mean difference over the folds of repeated cross-validation."""

import math
from typing import NamedTuple

import numpy as np
from scipy import stats

from ontolift.classify.arrays import Array

ALPHA = 0.05


class Difference(NamedTuple):
    """The intervals of a whole family hold together with probability 1 - `ALPHA`."""

    mean: float
    low: float
    high: float
    p: float
    """Two-sided, and multiplied by the size of the family."""

    @property
    def is_gain(self) -> bool:
        return self.low > 0

    @property
    def is_loss(self) -> bool:
        return self.high < 0

    @property
    def reading(self) -> str:
        return "better" if self.is_gain else "worse" if self.is_loss else "not distinguishable"

    def written(self) -> tuple[str, str]:
        """The mean and the interval."""
        return decimals(self.mean, "+"), f"{decimals(self.low, '+')} to {decimals(self.high, '+')}"


def difference(differences: Array, folds: int, family: int = 1) -> Difference:
    """From paired differences, one a fold. `family` is how many comparisons share the risk.

    Folds in which the measure is undefined (NaN) are left out.
    """
    # Rounding keeps two equal scores from differing steadily in their last bits.
    values = np.round(differences[np.isfinite(differences)], 12)
    if len(values) < 2:
        return Difference(float(values[0]) if len(values) else math.nan, -math.inf, math.inf, 1.0)
    mean, freedom = float(values.mean()), len(values) - 1
    error = math.sqrt(variance_factor(folds, len(values)) * values.var(ddof=1))
    reach = float(stats.t.isf(ALPHA / 2 / family, freedom)) * error
    p = float(2 * stats.t.sf(abs(mean) / error, freedom)) if error else float(mean == 0)
    return Difference(mean, mean - reach, mean + reach, min(p * family, 1.0))


def variance_factor(folds: int, count: int) -> float:
    """The variance of the mean of `count` fold differences, over their sample variance.

    Folds share documents, so 1 / count is far too little. Nadeau and Bengio (2003) add the ratio
    of test to training documents. That still falls short when the features are mostly noise,
    which is just when a verdict would be false: a chance likeness of two documents then counts
    twice, once with each of them in the test fold. `of_pairs` is exact for that case.
    """
    nadeau_bengio = 1 / count + 1 / (folds - 1)
    repeats = max(count / folds, 1)
    # The variance of the mean over that of one fold. Two folds of a repeat have correlation
    # 1 / (folds - 1), and two of different repeats 2 (folds - 1) / folds^2.
    shared = 2 * (1 + (repeats - 1) * (folds - 1) / folds) / (folds * repeats)
    of_pairs = shared / (1 - shared) * (count - 1) / count
    return max(nadeau_bengio, of_pairs)


def decimals(value: float, sign: str = "") -> str:
    """Three, or four where a small bound would read as 0."""
    if not math.isfinite(value):
        return "?"
    return f"{value:{sign}.{4 if 0 < abs(value) < 0.0005 else 3}f}"
