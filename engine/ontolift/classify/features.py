"""The default classifier's features: blocks of words and of concepts, each normalised alone."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin

from ontolift.classify.arrays import Array, Matrix
from ontolift.classify.counting import TermCounter
from ontolift.classify.terms import KEYWORD, TITLE, Concepts, Part, Texts, Words, as_enriched
from ontolift.classify.weighting import TermWeights
from ontolift.enriched import EnrichedDocument

PART_WEIGHTS: dict[Part, float] = {"prose": 1.0, "keywords": 0.55}
TITLE_CONCEPTS = 1.7
"""A concept in the title is what the document is about."""
PAIRS = 0.7
"""Pairs of words are rarer than words, so idf alone would let them drown the words."""
MAX_TERMS = 200_000
"""Of each block. It bounds the size of a model, however large the corpus."""


class Block(NamedTuple):
    part: Part
    concepts: bool
    depth: int | None = None

    def terms(self, documents: Sequence[EnrichedDocument]) -> Any:
        maker = (
            Concepts(part=self.part, depth=self.depth) if self.concepts else Words(part=self.part)
        )
        return maker.transform(documents)


class Counted(NamedTuple):
    counter: TermCounter
    X: Matrix
    emphasis: Array

    def weights(self, by_label: bool) -> TermWeights:
        return TermWeights(by_label=by_label, emphasis=self.emphasis)


class BlockCounts(dict[Block, Counted]):
    """The counts of some documents, made when first asked for, so that all trials share them."""

    def __init__(self, documents: Sequence[EnrichedDocument]) -> None:
        self.documents = documents

    def __missing__(self, block: Block) -> Counted:
        counter = TermCounter(min_documents=2, max_terms=MAX_TERMS)
        X = counter.fit_transform(block.terms(self.documents))
        terms = counter.get_feature_names_out()
        if block.concepts:
            emphasis = np.where([term.startswith(TITLE) for term in terms], TITLE_CONCEPTS, 1)
        else:
            emphasis = np.where([" " in term for term in terms], PAIRS, 1)
        self[block] = Counted(counter, X, emphasis)
        return self[block]


class LiftFeatures(TransformerMixin, BaseEstimator):
    """Words, and beside them concepts with their hypernyms; `concept_weight=0` is words alone."""

    def __init__(
        self, *, depth: int | None = None, concept_weight: float = 1.0, by_label: bool = False
    ) -> None:
        self.depth = depth
        self.concept_weight = concept_weight
        self.by_label = by_label

    def fit(self, X: Texts, y: Array | None = None) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Texts, y: Array | None = None) -> Matrix:
        return self.fit_counts(BlockCounts(as_enriched(X)), y)

    def fit_counts(self, counts: BlockCounts, y: Array | None) -> Matrix:
        """`fit_transform` for documents that are already counted."""
        counted = [counts[block] for block in self.blocks()]
        self.counters_ = [own.counter for own in counted]
        self.weights_ = [own.weights(self.by_label).fit(own.X, y) for own in counted]
        return self._weighed([own.X for own in counted])

    def transform(self, X: Texts) -> Matrix:
        X = as_enriched(X, fitted=self)
        fitted = zip(self.blocks(), self.counters_, strict=True)
        return self._weighed([counter.transform(block.terms(X)) for block, counter in fitted])

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        fitted = zip(self.blocks(), self.counters_, strict=True)
        return np.concatenate(
            [
                (KEYWORD if block.part == "keywords" else "") + counter.get_feature_names_out()
                for block, counter in fitted
            ]
        )

    def blocks(self) -> dict[Block, float]:
        """Each block with its share. Prose has length 1, so C means the same at any weight."""
        length = float(np.hypot(1, self.concept_weight))
        shares = {}
        for part, weight in PART_WEIGHTS.items():
            shares[Block(part, concepts=False)] = weight / length
            if self.concept_weight:
                shares[Block(part, True, self.depth)] = weight * self.concept_weight / length
        return shares

    def join(self, matrices: Sequence[Matrix]) -> Matrix:
        shared = zip(matrices, self.blocks().values(), strict=True)
        return sparse.hstack([matrix * share for matrix, share in shared], format="csr")

    def _weighed(self, matrices: Sequence[Matrix]) -> Matrix:
        return self.join([w.transform(X) for w, X in zip(self.weights_, matrices, strict=True)])
