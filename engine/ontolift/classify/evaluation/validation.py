"""Predictions for documents that a classifier was not trained on."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV

from ontolift.classify.arrays import Array, decide
from ontolift.classify.calibration import recall_thresholds, relevant_scores
from ontolift.classify.evaluation.metrics import measure
from ontolift.classify.folds import DocumentFolds, Fold, pooled
from ontolift.classify.labels import Task
from ontolift.classify.svm import scores_of_all_classes
from ontolift.enriched import EnrichedDocument


class Outcome(NamedTuple):
    """One fold's test documents: their classes, predicted classes and decision scores."""

    y: Array
    predicted: Array
    scores: Array

    @property
    def task(self) -> Task:
        if self.y.ndim == 2:
            return "multilabel"
        return "binary" if self.scores.ndim == 1 else "multiclass"

    def measures(self, beta: float = 2.0) -> dict[str, float]:
        return measure(self.task, self.y, self.predicted, self.scores, beta)


def validate(
    estimator: Any, X: Sequence[Any], y: Array, fold: Fold, recall: float | None = None
) -> Outcome:
    """Fit a fresh copy of `estimator`, every step of it, on the fold's training part alone.

    `y` holds class numbers from 0, or label indicators. With `recall`, the threshold too comes
    from the training part.
    """
    documents, known = take(X, fold.train), y[fold.train]
    fitted = clone(estimator).fit(documents, known)
    margins = scores = scores_of_all_classes(fitted, take(X, fold.test), y)
    if recall is not None:
        relevant = relevant_scores(held_out_scores(fitted, documents, known), known)
        margins = scores - recall_thresholds(relevant, recall)
    return Outcome(y[fold.test], decide(margins, multilabel=y.ndim == 2), scores)


def grid_search(estimator: Any, grid: Mapping[str, Sequence[Any]]) -> Any:
    """An estimator that tries all of `grid` on its training documents and keeps the best F1."""
    return GridSearchCV(estimator, grid, cv=DocumentFolds(), scoring=_f1, error_score="raise")


def held_out_scores(fitted: Any, X: Sequence[EnrichedDocument], y: Array) -> Array:
    """A score for each of the documents that `fitted` learned from, by a copy that did not."""
    fitted = getattr(fitted, "best_estimator_", fitted)
    if hasattr(fitted, "held_out_"):
        return np.asarray(fitted.held_out_)
    folds = DocumentFolds().split(X, y)
    return pooled([validate(fitted, X, y, fold).scores for fold in folds], folds)


def take(items: Sequence[Any], positions: Array) -> list[Any]:
    return [items[position] for position in positions]


def _f1(fitted: Any, X: Sequence[Any], y: Array) -> float:
    average = "binary" if y.ndim == 1 and max(y.max(), fitted.classes_.max()) == 1 else "macro"
    return float(f1_score(y, fitted.predict(X), average=average, zero_division=0))
