"""The concepts that many documents mention, as columns: all that most classifiers need of them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, count, repeat
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ontolift._support.arrays import Indexes
from ontolift.enriched import EnrichedDocument

Chain = tuple[Any, ...]
"""A concept, its hypernyms, and then their steps."""

_NO_HYPERNYMS: Mapping[str, int] = {}


def chain_of(concept: str, hypernyms: Mapping[str, int]) -> Chain:
    return concept, *hypernyms, *hypernyms.values()


class ConceptUses(NamedTuple):
    """Each array has a cell for each concept of each mention, in order."""

    rows: Indexes
    """The number of the document."""
    starts: Indexes
    ends: Indexes
    mentions: NDArray[Any]
    """Their own `start`, `end` and `text` may be unset."""
    chain: Indexes
    """A place in `chains`."""
    chains: list[Chain]
    """In the order of their first use."""

    @classmethod
    def of(cls, documents: Sequence[EnrichedDocument]) -> Self:
        """A policy may give a concept other hypernyms in each document, and so another chain."""
        mentions = list(chain.from_iterable(document.mentions for document in documents))
        concepts = [mention.concepts for mention in mentions]
        senses = np.fromiter(map(len, concepts), int)
        sizes = [len(document.mentions) for document in documents]
        rows = np.arange(len(sizes)).repeat(sizes).repeat(senses)
        starts = np.array([mention.start for mention in mentions], int).repeat(senses)
        ends = np.array([mention.end for mention in mentions], int).repeat(senses)

        ids = list(chain.from_iterable(concepts))
        hypernyms = np.fromiter((document.hypernyms for document in documents), object)[rows]
        above = list(map(dict.get, hypernyms.tolist(), ids, repeat(_NO_HYPERNYMS)))
        numbers: dict[tuple[str, int], int] = defaultdict(count().__next__)
        keys = zip(ids, map(id, above), strict=True)
        places = np.fromiter(map(numbers.__getitem__, keys), int, len(ids))
        examples = np.empty(len(numbers), int)
        examples[places] = np.arange(len(ids))
        chains = [chain_of(ids[at], above[at]) for at in examples.tolist()]
        return cls(rows, starts, ends, np.fromiter(mentions, object).repeat(senses), places, chains)
