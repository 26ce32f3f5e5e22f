"""The six classifiers of Frunza et al. (2011), on counts of any of the representations."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from scipy import sparse, special
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.tree import DecisionTreeClassifier

from ontolift.classify.arrays import Array, Matrix, scale_columns
from ontolift.classify.counting import TermCounter
from ontolift.classify.relations.representations import PAPER, terms_of
from ontolift.classify.relations.sentences import Sentence
from ontolift.classify.svm import Svm

LEAST_WORD_COUNT = 3

CLASSIFIERS: dict[str, Callable[[], Any]] = {
    "majority": DummyClassifier,
    "tree": partial(
        DecisionTreeClassifier, criterion="entropy", min_samples_leaf=2, random_state=0
    ),
    "nb": MultinomialNB,
    "cnb": ComplementNB,
    "adaboost": partial(AdaBoostClassifier, random_state=0),
    "svm": partial(Svm, kernel="quadratic"),
}


class PaperClassifier(BaseEstimator):
    """`classifier` is a key of `CLASSIFIERS`, and `representation` holds keys of `KINDS`."""

    def __init__(self, *, classifier: str = "cnb", representation: Sequence[str] = PAPER) -> None:
        self.classifier = classifier
        self.representation = representation

    def fit(self, X: Sequence[Sentence], y: Array) -> Self:
        self.counters_ = {kind: TermCounter() for kind in self.representation}
        blocks, kept = [], []
        for kind, counter in self.counters_.items():
            blocks.append(counter.fit_transform(terms_of(X, kind)))
            kept.append((LEAST_WORD_COUNT if kind == "bow" else 0) <= blocks[-1].sum(axis=0).A1)
        self.kept_ = np.concatenate(kept)
        self.classes_, numbers = np.unique(y, return_inverse=True)
        self.estimator_ = CLASSIFIERS[self.classifier]().fit(self._joined(blocks), numbers)
        return self

    def transform(self, X: Sequence[Sentence]) -> Matrix:
        counters = self.counters_.items()
        return self._joined([counter.transform(terms_of(X, kind)) for kind, counter in counters])

    def predict_scored(self, X: Sequence[Sentence]) -> tuple[Array, Array]:
        """Each sentence's class, and a score for it between 0 and 1."""
        counts = self.transform(X)
        if isinstance(self.estimator_, Svm):
            margins = self.estimator_.decision_function(counts)
            scores = special.expit(np.c_[-margins, margins] if margins.ndim == 1 else margins)
        else:
            scores = self.estimator_.predict_proba(counts)
        return self.classes_[scores.argmax(axis=1)], scores.max(axis=1)

    def _joined(self, blocks: Sequence[Matrix]) -> Matrix:
        counts = sparse.hstack(blocks, format="csr")
        # Estimators refuse a matrix without columns, but take one of zeros.
        return counts[:, self.kept_] if self.kept_.any() else scale_columns(counts, self.kept_)
