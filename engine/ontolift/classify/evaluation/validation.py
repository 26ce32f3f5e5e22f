"""Predictions for documents that a classifier was not trained on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV

from ontolift.classify.arrays import Array, decide
from ontolift.classify.calibration import recall_thresholds, relevant_scores
from ontolift.classify.evaluation.metrics import Outcome
from ontolift.classify.folds import DocumentFolds, Fold, pooled
from ontolift.classify.svm import scores_of_all_classes


def fit_fold(estimator: Any, X: Sequence[Any], y: Array, fold: Fold) -> Any:
    """A fresh copy of `estimator`, every step of it fitted on the fold's training part alone."""
    return clone(estimator).fit(take(X, fold.train), y[fold.train])


def validate(
    estimator: Any, X: Sequence[Any], y: Array, fold: Fold, recall: float | None = None
) -> Outcome:
    """How `estimator` does on one fold. `y` holds class numbers from 0, or label indicators."""
    fitted = fit_fold(estimator, X, y, fold)
    margins = scores = scores_of_all_classes(fitted, take(X, fold.test), y)
    if recall is not None:
        known = y[fold.train]
        relevant = relevant_scores(held_out_scores(fitted, take(X, fold.train), known), known)
        margins = scores - recall_thresholds(relevant, recall)
    return Outcome(y[fold.test], decide(margins, multilabel=y.ndim == 2), scores)


def cross_predict(
    estimator: Any, X: Sequence[Any], y: Array, folds: Iterable[Fold]
) -> Iterator[tuple[Array, Array]]:
    """Each fold's test positions and predictions, for labels of any type and without scores."""
    for fold in folds:
        yield fold.test, np.asarray(fit_fold(estimator, X, y, fold).predict(take(X, fold.test)))


def grid_search(estimator: Any, grid: Mapping[str, Sequence[Any]]) -> Any:
    """An estimator that tries all of `grid` on its training documents and keeps the best F1."""
    return GridSearchCV(estimator, grid, cv=DocumentFolds(), scoring=_f1, error_score="raise")


def held_out_scores(fitted: Any, X: Sequence[Any], y: Array) -> Array:
    """A score for each of the documents that `fitted` learned from, by a copy that did not."""
    fitted = getattr(fitted, "best_estimator_", fitted)
    if hasattr(fitted, "held_out_"):
        return np.asarray(fitted.held_out_)
    folds = DocumentFolds().split(X, y)
    return pooled([validate(fitted, X, y, fold).scores for fold in folds], folds)


def take(items: Sequence[Any], positions: Iterable[int]) -> list[Any]:
    return [items[position] for position in positions]


def _f1(fitted: Any, X: Sequence[Any], y: Array) -> float:
    average = "binary" if y.ndim == 1 and max(y.max(), fitted.classes_.max()) == 1 else "macro"
    return float(f1_score(y, fitted.predict(X), average=average, zero_division=0))
