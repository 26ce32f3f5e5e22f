"""Counts to feature values."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import OneToOneFeatureMixin
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import normalize

from ontolift.classify.arrays import (
    Array,
    CountTransformer,
    Matrix,
    document_frequencies,
    memberships,
    scale_columns,
)

PRIOR_DOCUMENTS = 5
"""A term's classes are estimated as if this many average documents held it too."""


class LanguageModel(OneToOneFeatureMixin, CountTransformer):
    """Each term's probability under the document's language model (Ponte and Croft 1998).

    The modified form is formulas 3.12 and 3.13 of Dünser (2012), and stays sparse. The original,
    2.1 to 2.4, gives absent terms their share of the corpus, so its result is dense.
    """

    def __init__(self, *, modified: bool = True) -> None:
        self.modified = modified

    def fit(self, X: Matrix, y: Array | None = None) -> Self:
        X = self._counts(X, fitting=True)
        holders = np.maximum(document_frequencies(X), 1)
        totals = np.asarray(X.sum(axis=0)).ravel()
        self.mean_share_ = np.asarray(normalize(X, norm="l1").sum(axis=0)).ravel() / holders
        self.mean_count_ = totals / holders
        self.corpus_share_ = totals / max(totals.sum(), 1)
        return self

    def transform(self, X: Matrix) -> Matrix:
        X = self._counts(X)
        mean_count = self.mean_count_[X.indices]
        risk = (mean_count / (1 + mean_count)) ** X.data
        if not self.modified:
            risk /= 1 + mean_count
        X.data = normalize(X, norm="l1").data ** (1 - risk) * self.mean_share_[X.indices] ** risk
        if self.modified:
            return X
        dense = X.toarray()
        return np.where(dense > 0, dense, self.corpus_share_)


class LatentFactors(CountTransformer):
    """Latent semantic indexing: up to `factors` singular vectors, as many as the data allow."""

    def __init__(self, *, factors: int = 100) -> None:
        self.factors = factors

    def fit(self, X: Matrix, y: Array | None = None) -> Self:
        X = self._counts(X, fitting=True)
        svd = TruncatedSVD(min(self.factors, *X.shape), random_state=0).fit(X)
        # Factors beyond the rank are rounding noise, which a later scaling would blow up.
        self.components_ = svd.components_[svd.singular_values_ > 1e-6 * svd.singular_values_[0]]
        return self

    def transform(self, X: Matrix) -> Matrix:
        return self._counts(X) @ self.components_.T

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array([f"factor{n}" for n in range(len(self.components_))], dtype=object)


class TermWeights(OneToOneFeatureMixin, CountTransformer):
    """Sublinear tf-idf, with rows of length 1, over terms in `min_documents` or more.

    With `by_label`, a term also weighs by how far the classes of its documents lie from the
    classes of all documents. That rescues the broad hypernyms which stand for a whole class, and
    which idf alone would take for stop words. `emphasis` is a further factor for each column.
    """

    def __init__(
        self, *, by_label: bool = False, min_documents: int = 2, emphasis: Array | float = 1.0
    ) -> None:
        self.by_label = by_label
        self.min_documents = min_documents
        self.emphasis = emphasis

    def fit(self, X: Matrix, y: Array | None = None) -> Self:
        X = self._counts(X, fitting=True)
        holders = document_frequencies(X)
        self.weights_ = self.emphasis * (np.log((1 + X.shape[0]) / (1 + holders)) + 1)
        self.weights_[holders < self.min_documents] = 0
        if self.by_label:
            self.weights_ *= _class_shift(X, holders, memberships(np.asarray(y)))
        return self

    def transform(self, X: Matrix) -> Matrix:
        X = self._counts(X)
        X.data = np.log(np.maximum(X.data, 1)) + np.minimum(X.data, 1)
        X = scale_columns(X, self.weights_)
        X.eliminate_zeros()
        return normalize(X, copy=False)


def _class_shift(X: Matrix, holders: Array, members: Array) -> Array:
    """The Euclidean distance from P(class) to the smoothed P(class | term), for each term."""
    priors = members.mean(axis=0)
    joint = (sparse.csr_matrix(members.T, dtype=float) @ X.sign()).T
    # |joint - holders * priors|^2, expanded so that no dense terms-by-classes array is needed.
    squares = np.asarray(joint.multiply(joint).sum(axis=1)).ravel()
    squares += holders**2 * (priors @ priors) - 2 * holders * (joint @ priors)
    return np.asarray(np.sqrt(np.maximum(squares, 0)) / (holders + PRIOR_DOCUMENTS))
