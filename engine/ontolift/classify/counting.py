"""Lists of terms to a sparse matrix of counts."""

import itertools
from array import array
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any, Self

import msgspec
import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from ontolift.classify.arrays import Array, Matrix, document_frequencies


class TermCounter(TransformerMixin, BaseEstimator):
    """Counts the terms in `min_documents` or more; the `max_terms` most widespread at most.

    It is `CountVectorizer` for terms that are already made, but several times faster on a large
    vocabulary, and it keeps that vocabulary as one string, which a model file loads at once.
    """

    def __init__(self, *, min_documents: int = 1, max_terms: int | None = None) -> None:
        self.min_documents = min_documents
        self.max_terms = max_terms

    def fit(self, X: Iterable[Iterable[str]], y: Array | None = None) -> Self:
        self.fit_transform(X)
        return self

    def fit_transform(self, X: Iterable[Iterable[str]], y: Array | None = None) -> Matrix:
        columns: dict[str, int] = defaultdict(itertools.count().__next__)
        counts = _counts((map(columns.__getitem__, terms) for terms in X), columns)
        holders = document_frequencies(counts)
        # The sort is stable so that ties, and so the model, are the same on every machine.
        kept = np.argsort(-holders, kind="stable")[: self.max_terms]
        kept = np.sort(kept[holders[kept] >= self.min_documents])
        terms = list(columns)
        # Estimators refuse a matrix without columns, so there is always one, if only an empty one.
        self.terms_ = msgspec.json.encode([terms[n] for n in kept.tolist()] or [""]).decode()
        self.__dict__.pop("_columns", None)
        return counts[:, kept] if kept.size else sparse.csr_matrix((counts.shape[0], 1))

    def transform(self, X: Iterable[Iterable[str]]) -> Matrix:
        columns = self._columns
        known = (filter(columns.__contains__, terms) for terms in X)
        return _counts((map(columns.__getitem__, terms) for terms in known), columns)

    def keep(self, columns: Array) -> None:
        """Forget the terms whose place in the mask `columns` is false."""
        terms = self.get_feature_names_out()[columns].tolist()
        self.terms_ = msgspec.json.encode(terms or [""]).decode()
        del self._columns

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array(list(self._columns), dtype=object)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return dict(zip(msgspec.json.decode(self.terms_), itertools.count()))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_columns"}


def _counts(rows: Iterable[Iterable[int]], columns: dict[str, int]) -> Matrix:
    """`columns` may grow while `rows` is read."""
    indices, ends = array("i"), [0]
    for row in rows:
        indices.extend(row)
        ends.append(len(indices))
    shape = (len(ends) - 1, max(len(columns), 1))
    counts = sparse.csr_matrix((np.ones(len(indices)), np.array(indices), ends), shape=shape)
    counts.sum_duplicates()
    return counts
