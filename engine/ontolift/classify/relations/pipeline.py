"""Task 1 and then task 2: only informative sentences are asked for their relation."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone

from ontolift.classify.arrays import Array
from ontolift.classify.evaluation.validation import take
from ontolift.classify.relations.sentences import Sentence
from ontolift_loaders.sentences import NONE, RELATIONS

INFORMATIVE = "informative"


class RelationPipeline(BaseEstimator):
    """Learns from any of the eight labels, and predicts one of `RELATIONS` or `NONE`.

    The paper's second stage knows the three relations alone, so it must give one even to a
    sentence that only names a disease. With `may_decline`, it learns from all other sentences too.
    """

    def __init__(self, selector: Any, identifier: Any, *, may_decline: bool) -> None:
        self.selector = selector
        self.identifier = identifier
        self.may_decline = may_decline

    def fit(self, X: Sequence[Sentence], y: Array) -> Self:
        y = np.asarray(y)
        informative = np.where(y == NONE, NONE, INFORMATIVE)
        self.selector_ = clone(self.selector).fit(X, informative) if NONE in y else None
        relations = np.where(np.isin(y, RELATIONS), y, NONE)
        known = np.flatnonzero((relations != NONE) | self.may_decline)
        self.identifier_ = clone(self.identifier).fit(take(X, known), relations[known])
        return self

    @property
    def knows_none(self) -> bool:
        return self.selector_ is not None or NONE in self.identifier_.classes_

    def predict_scored(self, X: Sequence[Sentence]) -> tuple[Array, Array]:
        """Each sentence's relation, and the score of the stage that decided."""
        labels, scores = np.full(len(X), INFORMATIVE, dtype=object), np.ones(len(X))
        if X and self.selector_ is not None:
            labels[:], scores[:] = self.selector_.predict_scored(X)
        if len(passed := np.flatnonzero(labels == INFORMATIVE)):
            labels[passed], scores[passed] = self.identifier_.predict_scored(take(X, passed))
        return labels, scores
