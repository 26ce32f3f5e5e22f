"""The default classifier, which finds out on its training documents whether concepts help."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, Self

import numpy as np

from ontolift.classify.arrays import Array, Matrix
from ontolift.classify.calibration import Calibration
from ontolift.classify.features import BlockCounts
from ontolift.classify.folds import DocumentFolds
from ontolift.classify.search import Hyperparameters, Trials
from ontolift.classify.svm import Classifier
from ontolift.enriched import EnrichedDocument

Auto = Literal["auto"]

FOR_YES_OR_NO = Hyperparameters(depth=None, concept_weight=0.5, C=0.12, blend=True)
"""Relevant documents are few and much like the rest, so this learns little from any one."""
FOR_TOPICS = Hyperparameters(depth=None, concept_weight=1.0, C=1.0, blend=False)
LARGE = 2000
"""From this many documents on, three inner folds tell as much as five."""


class LiftClassifier(Classifier):
    """A linear model on `LiftFeatures`.

    It starts from a recipe that suits the kind of task, and changes each setting that is "auto"
    only where inner cross-validation shows a significant gain. Few examples show none, so they
    cannot lead it astray. After `fit`, `hyperparameters_` is what it chose, and `held_out_` and
    `held_out_words_alone_` are the inner scores of that and of the same without concepts.
    """

    def __init__(
        self,
        *,
        depth: int | Auto | None = "auto",
        concept_weight: float | Auto = "auto",
        C: float | Auto = "auto",
        seed: int = 0,
    ) -> None:
        self.depth = depth
        self.concept_weight = concept_weight
        self.C = C
        self.seed = seed

    def fit(self, X: Sequence[EnrichedDocument], y: Array) -> Self:
        X, y = list(X), self._number_classes(y)
        folds = DocumentFolds(folds=5 if len(X) < LARGE else 3, seed=self.seed).split(X, y)
        trials = Trials(BlockCounts(X), y, folds)
        self.hyperparameters_ = trials.improve(*self._plan(X))
        words_alone = replace(self.hyperparameters_, concept_weight=0.0)
        self.held_out_words_alone_, _ = _centred(trials.scores(words_alone), y)
        self.held_out_, thresholds = _centred(trials.scores(self.hyperparameters_), y)
        self.features_ = self.hyperparameters_.features()
        self.svm_ = self.hyperparameters_.svm().fit(self.features_.fit_counts(trials.counts, y), y)
        self.svm_.intercept_ -= thresholds
        return self

    def decision_function(self, X: Sequence[EnrichedDocument]) -> Array:
        return self.svm_.decision_function(self.transform(X))

    def transform(self, X: Sequence[EnrichedDocument]) -> Matrix:
        return self.features_.transform(list(X))

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return self.features_.get_feature_names_out()

    def _plan(self, X: Sequence[EnrichedDocument]) -> tuple[Hyperparameters, list[dict[str, Any]]]:
        """The recipe to start from, and the changes to try."""
        start = FOR_TOPICS
        changes: list[dict[str, Any]] = [{"C": 0.3}]
        if self.multilabel_ or len(self.classes_) <= 2:
            start, changes = FOR_YES_OR_NO, [{"blend": False, "C": FOR_TOPICS.C}, *changes]
        changes += [{"concept_weight": weight} for weight in (0.0, 0.5, 1.0)]

        given = {"depth": self.depth, "concept_weight": self.concept_weight, "C": self.C}
        fixed: dict[str, Any] = {name: value for name, value in given.items() if value != "auto"}
        if not any(document.mentions for document in X):
            fixed["concept_weight"] = 0.0
        limits = [d.enrichment.settings.depth for d in X if d.enrichment] + [fixed.get("depth")]
        deepest = min((depth for depth in limits if depth is not None), default=None)
        changes += [{"depth": depth} for depth in (2, 0) if deepest is None or depth < deepest]
        if "depth" in fixed:
            fixed["depth"] = deepest
        return replace(replace(start, depth=deepest), **fixed), [
            change | fixed for change in changes
        ]


def _centred(scores: Array, y: Array) -> tuple[Array, Array]:
    """Yes-or-no scores moved so that 0 is their best threshold, and how far they were moved."""
    calibration = Calibration().fit(scores, y)
    thresholds = np.zeros(1) if calibration.exclusive_ else calibration.best_f1_thresholds(scores)
    return scores - thresholds, thresholds
