"""The default classifier: linear SVMs on all kinds of terms that need no tagger."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse, special
from sklearn.base import BaseEstimator

from ontolift.classify.arrays import Array, Matrix, document_frequencies, scale_columns
from ontolift.classify.calibration import Calibration
from ontolift.classify.counting import TermCounter
from ontolift.classify.folds import make_folds, pooled
from ontolift.classify.relations.representations import terms_of
from ontolift.classify.relations.sentences import Sentence, fold_groups
from ontolift.classify.svm import Svm
from ontolift.classify.weighting import TermWeights
from ontolift_loaders.sentences import NONE


class View(NamedTuple):
    """What one SVM sees: kinds of terms, each with its weight."""

    kinds: Mapping[str, float]
    C: float
    emphasis: float = 0.0
    """The power of its log odds ratio by which a term is scaled (Wang and Manning 2012)."""


_WORDS = {"stems": 0.7, "parts": 1.0, "affixes": 0.7}
_CONCEPTS = {"hypernyms": 1.0, "names": 0.7}
_FLAGS = {"signals": 0.35, "negation": 0.35, "roles": 0.35}
"""These are few, and either there or not, so their rows are not normalised."""
_STRUCTURE = {"masked": 1.0, "outline": 0.6, "between": 0.5, **_FLAGS}

# Apart, no view can lean on another, and their mean errs less. That takes many examples of each
# class; a rare relation is learned better from all terms at once.
APART = (View(_WORDS, 1.5, 0.4), View(_CONCEPTS, 0.5, 0.4), View(_STRUCTURE, 0.3, 0.4))
TOGETHER = (View(_WORDS | _CONCEPTS | _STRUCTURE, 0.15),)
MANY = 500
PRIOR_SENTENCES = 10
LEAST_THRESHOLD = 0.1
"""The best F1 for a class that cannot be learned comes from giving it to nearly everything."""


class SentenceClassifier(BaseEstimator):
    """Sets each class against the rest, and gives `NONE` where no class reaches its threshold.

    Probabilities, and the thresholds that promise the best F1, come from cross-validation inside
    the training sentences.
    """

    def fit(self, X: Sequence[Sentence], y: Array) -> Self:
        self.classes_ = np.unique(y)
        self.targets_ = self.classes_[self.classes_ != NONE]
        members = np.asarray(y)[:, None] == self.targets_
        views = APART if members.sum(axis=0).min() >= MANY else TOGETHER
        features, kinds = self._fit_features(X)

        folds = make_folds(y, fold_groups(X))
        held_out = []
        for train, test in folds:
            coef, intercept = _fit_svms(features[train], members[train], views, kinds)
            held_out.append(features[test] @ coef + intercept)
        margins = pooled(held_out, folds)
        self.calibration_ = Calibration().fit(margins, members)
        thresholds = self.calibration_.best_f1_thresholds(margins)
        self.thresholds_ = np.maximum(self.calibration_.transform(thresholds), LEAST_THRESHOLD)
        self.coef_, self.intercept_ = _fit_svms(features, members, views, kinds)
        return self

    def transform(self, X: Sequence[Sentence]) -> Matrix:
        counters = self.counters_.items()
        return self._weighed({kind: c.transform(terms_of(X, kind)) for kind, c in counters})

    def predict_scored(self, X: Sequence[Sentence]) -> tuple[Array, Array]:
        """Each sentence's class, and its probability."""
        chances = self.calibration_.transform(self.transform(X) @ self.coef_ + self.intercept_)
        best = (chances / self.thresholds_).argmax(axis=1)
        chance = chances[np.arange(len(best)), best]
        is_none = (chance < self.thresholds_[best]) & (NONE in self.classes_)
        return np.where(is_none, NONE, self.targets_[best]), np.where(is_none, 1 - chance, chance)

    def _fit_features(self, X: Sequence[Sentence]) -> tuple[Matrix, Array]:
        """The features, and the kind of term in each of their columns."""
        self.counters_ = {kind: TermCounter(min_documents=2) for kind in TOGETHER[0].kinds}
        counts = {kind: c.fit_transform(terms_of(X, kind)) for kind, c in self.counters_.items()}
        self.weights_ = {k: TermWeights().fit(counts[k]) for k in counts if k not in _FLAGS}
        widths = [block.shape[1] for block in counts.values()]
        return self._weighed(counts), np.repeat(list(counts), widths)

    def _weighed(self, counts: Mapping[str, Matrix]) -> Matrix:
        weighed = {kind: weights.transform(counts[kind]) for kind, weights in self.weights_.items()}
        return sparse.hstack(list({**counts, **weighed}.values()), format="csr")


def _fit_svms(
    features: Matrix, members: Array, views: Sequence[View], kinds: Array
) -> tuple[Array, Array]:
    """Coefficients and intercepts for each class. The mean of linear models is one itself."""
    coef, intercept = np.zeros((features.shape[1], members.shape[1])), np.zeros(members.shape[1])
    for view in views:
        weights = sum(weight * (kinds == kind) for kind, weight in view.kinds.items())
        columns = np.flatnonzero(weights)
        seen = features if len(columns) == len(kinds) else features[:, columns]
        for at, is_member in enumerate(members.T):
            scale = np.asarray(weights)[columns]
            if view.emphasis:
                scale *= _log_odds_ratios(seen, is_member) ** view.emphasis
            svm = Svm(C=view.C, balanced=True, loss="squared_hinge")
            svm.fit(scale_columns(seen, scale), is_member[:, None])
            coef[columns, at] += svm.coef_[0] * scale
            intercept[at] += svm.intercept_[0]
    return coef / len(views), intercept / len(views)


def _log_odds_ratios(features: Matrix, is_member: Array) -> Array:
    """How far each term moves the log odds of the class, in either direction."""
    prior = (is_member.sum() + 1) / (len(is_member) + 2)
    inside = document_frequencies(features[is_member]) + PRIOR_SENTENCES * prior
    shares = inside / (document_frequencies(features) + PRIOR_SENTENCES)
    return np.asarray(np.abs(special.logit(shares) - special.logit(prior)))
