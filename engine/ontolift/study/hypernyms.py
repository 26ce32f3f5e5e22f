"""How many hypernyms each depth adds, and what each of them does for a classifier."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ontolift.classify.arrays import Array, Matrix
from ontolift.classify.evaluation.validation import take
from ontolift.classify.features import BlockCounts
from ontolift.classify.folds import Fold
from ontolift.classify.reasons import concept_ids
from ontolift.classify.search import Recipe
from ontolift.enriched import EnrichedDocument
from ontolift.study.design import Depth


class Growth(NamedTuple):
    """A row of the thesis's table 3.6. A concept that was found counts as added itself."""

    depth: Depth
    added: int
    mean: float
    """For each concept found, as are the next two."""
    deviation: float
    """The mean absolute deviation."""
    most: int
    distinct: int


class Effect(NamedTuple):
    concept: str
    name: str
    effect: float
    """The mean of `held_out_effects` over the folds of one repeat."""
    documents: int
    """How many have it as a hypernym without naming it."""


def growth(documents: Sequence[EnrichedDocument], depths: Iterable[Depth]) -> list[Growth]:
    found = Counter(id_ for d in documents for mention in d.mentions for id_ in mention.concepts)
    above = {id_: hypernyms for d in documents for id_, hypernyms in d.hypernyms.items()}
    times = np.array(list(found.values()))
    rows = []
    for depth in depths:
        added = [
            [id_, *(h for h, steps in above[id_].items() if depth == "all" or steps <= depth)]
            for id_ in found
        ]
        sizes = np.array([len(ids) for ids in added])
        mean = float(np.average(sizes, weights=times))
        deviation = float(np.average(abs(sizes - mean), weights=times))
        distinct = len(set().union(*added))
        rows.append(Growth(depth, int(sizes @ times), mean, deviation, int(sizes.max()), distinct))
    return rows


def lifted_only(document: EnrichedDocument, depth: int | None) -> set[str]:
    """The concepts that a document has by expansion alone."""
    return {
        id_
        for above in document.hypernyms.values()
        for id_, steps in above.items()
        if depth is None or steps <= depth
    }.difference(document.hypernyms)


def held_out_effects(recipe: Recipe, counts: BlockCounts, y: Array, fold: Fold) -> dict[str, float]:
    """How much each hypernym widens the gap in score between a class and the rest.

    A linear score is a sum over terms, and so is that gap. It is taken on the test documents that
    do not name the concept themselves, and averaged over the classes.
    """
    features, training = recipe.features(), BlockCounts(take(counts.documents, fold.train))
    for block in features.blocks():
        training[block] = counts[block]._replace(X=counts[block].X[fold.train])
    known, tested = y[fold.train], take(counts.documents, fold.test)
    svm = recipe.svm().fit(features.fit_counts(training, known), known)

    columns = defaultdict(list)
    for column, term in enumerate(features.get_feature_names_out()):
        for id_ in concept_ids([term]):
            columns[id_].append(column)
    lifted = [lifted_only(document, recipe.depth) & columns.keys() for document in tested]
    X = features.transform(tested)
    X = X.multiply(_mask([[c for id_ in ids for c in columns[id_]] for ids in lifted], X.shape))

    classes = svm.classes_[-len(svm.coef_) :]  # Of two classes, only the second has weights.
    members = y[fold.test] > 0 if y.ndim == 2 else y[fold.test, None] == classes
    inside, outside = members.sum(axis=0), (~members).sum(axis=0)
    contrast = np.where(members, 1 / np.maximum(inside, 1), -1 / np.maximum(outside, 1))
    contrast *= (inside > 0) & (outside > 0)
    by_column = ((X.T @ contrast) * svm.coef_.T).mean(axis=1)
    return {id_: float(by_column[columns[id_]].sum()) for id_ in sorted(set().union(*lifted))}


def _mask(rows: Sequence[Sequence[int]], shape: tuple[int, int]) -> Matrix:
    indices = np.array([column for row in rows for column in row], dtype=int)
    ends = np.cumsum([0, *map(len, rows)])
    return sparse.csr_matrix((np.ones(len(indices)), indices, ends), shape=shape).sorted_indices()
