"""Choosing the default classifier's settings by inner cross-validation."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import stats

from ontolift.classify.arrays import Array, Matrix
from ontolift.classify.blend import Blend
from ontolift.classify.features import Block, BlockCounts, LiftFeatures
from ontolift.classify.folds import Fold, pooled
from ontolift.classify.svm import Svm, scores_of_all_classes

SIGNIFICANCE = 0.01
"""One-sided, and strict because about six alternatives get their chance."""
LARGEST_KEPT = 2_000_000
"""Matrices with more values are made anew for each trial, which costs time but saves memory."""


@dataclass(frozen=True, kw_only=True)
class Hyperparameters:
    depth: int | None
    concept_weight: float
    C: float
    blend: bool
    """`Blend` on tf-idf, or else an SVM on terms that also weigh by their labels."""

    def __str__(self) -> str:
        depth = "all" if self.depth is None else self.depth
        concepts = f"depth {depth}, concept weight {self.concept_weight:g}"
        terms = concepts if self.concept_weight else "words alone"
        learner = "a blend with Naive Bayes" if self.blend else "terms weighted by their labels"
        return f"{terms}, C {self.C:g} and {learner}"

    def features(self) -> LiftFeatures:
        return LiftFeatures(
            depth=self.depth, concept_weight=self.concept_weight, by_label=not self.blend
        )

    def svm(self) -> Svm:
        return Blend(C=self.C) if self.blend else Svm(C=self.C, balanced=True, loss="squared_hinge")


class Trials:
    """Held-out scores of recipes, all on the same folds.

    The documents are counted once. That leaks nothing: a term has weight in a fold only if that
    fold's training documents hold it.
    """

    def __init__(self, counts: BlockCounts, y: Array, folds: Sequence[Fold]) -> None:
        self.counts = counts
        self.y = y
        self.folds = folds
        self._scores: dict[tuple[Hyperparameters, int], Array] = {}
        self._weighed: dict[tuple[Block, bool, int], Matrix] = {}

    def improve(
        self, recipe: Hyperparameters, changes: Iterable[Mapping[str, Any]]
    ) -> Hyperparameters:
        """Try each change in turn, and keep those that do significantly better."""
        for change in changes:
            rival = replace(recipe, **change)
            if self._starts_well(rival, recipe) and significantly_better(
                self.scores(rival), self.scores(recipe), self.y
            ):
                recipe = rival
        return recipe

    def scores(self, recipe: Hyperparameters) -> Array:
        parts = [self._fold_scores(recipe, fold) for fold in range(len(self.folds))]
        return pooled(parts, self.folds)

    def _starts_well(self, rival: Hyperparameters, recipe: Hyperparameters) -> bool:
        """One that is behind after a third of the folds will hardly end significantly ahead."""
        lead = 0.0
        for fold in range(math.ceil(len(self.folds) / 3)):
            y = self.y[self.folds[fold].test]
            ours, theirs = (_merits(self._fold_scores(r, fold), y) for r in (rival, recipe))
            lead += (ours - theirs).sum()
        return lead > 0

    def _fold_scores(self, recipe: Hyperparameters, fold: int) -> Array:
        key = recipe if recipe.concept_weight else replace(recipe, depth=0), fold
        if key not in self._scores:
            train, test = self.folds[fold]
            features = recipe.features()
            X = features.join([self._weigh(b, features.by_label, fold) for b in features.blocks()])
            svm = recipe.svm().fit(X[train], self.y[train])
            self._scores[key] = scores_of_all_classes(svm, X[test], self.y)
        return self._scores[key]

    def _weigh(self, block: Block, by_label: bool, fold: int) -> Matrix:
        if (key := (block, by_label, fold)) in self._weighed:
            return self._weighed[key]
        counted, train = self.counts[block], self.folds[fold].train
        X = counted.weights(by_label).fit(counted.X[train], self.y[train]).transform(counted.X)
        if X.nnz < LARGEST_KEPT:
            self._weighed[key] = X
        return X


def significantly_better(scores: Array, than: Array, y: Array) -> bool:
    """A paired t-test on how well each example is ranked."""
    gains = _merits(scores, y) - _merits(than, y)
    if len(gains) < 2:
        return False
    error = gains.std(ddof=1) / np.sqrt(len(gains))
    return bool(gains.mean() > stats.t.isf(SIGNIFICANCE, len(gains) - 1) * error)


def _merits(scores: Array, y: Array) -> Array:
    """For many classes, 1 / the rank of each document's own. Else each positive's percentile."""
    if scores.ndim == 2 and y.ndim == 1:
        return np.asarray(1 / (scores >= scores[np.arange(len(y)), y, None]).sum(axis=1))
    return np.asarray(stats.rankdata(scores, axis=0)[y > 0] / len(y))


Recipe = Hyperparameters
