"""Cross-validation, and the measures and curves that come of it."""

from ontolift.classify.evaluation.metrics import NAMES, Counts, Outcome, Spread, by_class, spread
from ontolift.classify.evaluation.validation import cross_predict, fit_fold, take, validate

__all__ = [
    "NAMES",
    "Counts",
    "Outcome",
    "Spread",
    "by_class",
    "cross_predict",
    "fit_fold",
    "spread",
    "take",
    "validate",
]
