"""Predictions for documents that a classifier was not trained on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV

from ontolift.classify.arrays import Array, decide
from ontolift.classify.evaluation.metrics import Outcome
from ontolift.classify.folds import DocumentFolds, Fold
from ontolift.classify.svm import scores_of_all_classes


def fit_fold(estimator: Any, X: Sequence[Any], y: Array, fold: Fold) -> Any:
    """A fresh copy of `estimator`, every step of it fitted on the fold's training part alone."""
    return clone(estimator).fit(take(X, fold.train), y[fold.train])


def validate(estimator: Any, X: Sequence[Any], y: Array, fold: Fold) -> Outcome:
    """How `estimator` does on one fold. `y` holds class numbers from 0, or label indicators."""
    scores = scores_of_all_classes(fit_fold(estimator, X, y, fold), take(X, fold.test), y)
    return Outcome(y[fold.test], decide(scores, multilabel=y.ndim == 2), scores)


def cross_predict(
    estimator: Any, X: Sequence[Any], y: Array, folds: Iterable[Fold]
) -> Iterator[tuple[Array, Array]]:
    """Each fold's test positions and predictions, for labels of any type and without scores."""
    for fold in folds:
        yield fold.test, np.asarray(fit_fold(estimator, X, y, fold).predict(take(X, fold.test)))


def grid_search(estimator: Any, grid: Mapping[str, Sequence[Any]]) -> Any:
    """An estimator that tries all of `grid` on its training documents and keeps the best F1."""
    return GridSearchCV(estimator, grid, cv=DocumentFolds(), scoring=_f1, error_score="raise")


def take(items: Sequence[Any], positions: Iterable[int]) -> list[Any]:
    return [items[position] for position in positions]


def _f1(fitted: Any, X: Sequence[Any], y: Array) -> float:
    average = "binary" if y.ndim == 1 and max(y.max(), fitted.classes_.max()) == 1 else "macro"
    return float(f1_score(y, fitted.predict(X), average=average, zero_division=0))
