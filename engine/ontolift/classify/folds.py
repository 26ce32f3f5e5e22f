"""Cross-validation folds that keep classes even and duplicates together."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ontolift.classify.arrays import Array
from ontolift.classify.terms import Texts
from ontolift_loaders.documents import as_documents
from ontolift_loaders.documents.duplicates import find_duplicates


class Fold(NamedTuple):
    train: Array
    test: Array


@dataclass(frozen=True)
class DocumentFolds:
    """A `cv` for scikit-learn that finds the duplicates among texts or documents by itself."""

    folds: int = 5
    repeats: int = 1
    seed: int = 0

    def split(self, X: Texts, y: Array, groups: Any = None) -> list[Fold]:
        return make_folds(y, fold_groups(X), folds=self.folds, repeats=self.repeats, seed=self.seed)

    def get_n_splits(self, X: Texts, y: Array, groups: Any = None) -> int:
        return len(self.split(X, y))


def fold_groups(X: Texts) -> Array:
    """A number for each document, shared by those that are, or may be, one publication.

    A reprint or a conference abstract would give its twin's label away.
    """
    documents = list(as_documents(X, files=False))
    groups = np.empty(len(documents), dtype=int)
    for number, members in enumerate(find_duplicates(documents).families):
        groups[members] = number
    return groups


def make_folds(
    y: Array, groups: Array | None = None, *, folds: int = 5, repeats: int = 1, seed: int = 0
) -> list[Fold]:
    """`repeats` shuffles of `folds` stratified folds each; a valid `cv` for scikit-learn.

    Documents with the same group stay on one side. Unlike scikit-learn's splitters, this takes
    several labels a document, and classes with fewer documents than folds.
    """
    y = np.asarray(y)
    _, group_of = np.unique(np.arange(len(y)) if groups is None else groups, return_inverse=True)
    strata = np.full(group_of.max() + 1, np.iinfo(int).max)
    np.minimum.at(strata, group_of, rarity(y))
    folds = min(folds, len(strata))
    random = np.random.default_rng(seed)
    made = []
    for _ in range(repeats):
        # Dealing the groups out in order of class gives every fold its share of each.
        dealt = np.empty(len(strata), dtype=int)
        dealt[np.lexsort((random.random(len(strata)), strata))] = np.arange(len(strata)) % folds
        fold_of = dealt[group_of]
        made += [
            Fold(np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
            for fold in range(folds)
        ]
    return made


def pooled(parts: Sequence[Array], folds: Sequence[Fold]) -> Array:
    """The values of each fold's test documents, back in the documents' order."""
    return np.concatenate(parts)[np.concatenate([fold.test for fold in folds]).argsort()]


def rarity(y: Array) -> Array:
    """For each document, the rank of its rarest class; the rarest of all is 0. These are strata."""
    if y.ndim == 2:
        ranks = y.sum(axis=0).argsort(kind="stable").argsort()
        return np.asarray(np.where(y > 0, ranks, y.shape[1]).min(axis=1))
    _, class_of, sizes = np.unique(y, return_inverse=True, return_counts=True)
    return np.asarray(sizes.argsort(kind="stable").argsort()[class_of])
