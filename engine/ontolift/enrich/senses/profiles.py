"""What the graph says around a concept, as weighted ancestors and weighted words.

Weights are whole numbers, so that their sums are the same in any order, and so in any process.
"""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import chain, count, islice, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ontolift._support.arrays import Indexes, distinct, running_total
from ontolift._support.memo import BatchCache
from ontolift._support.pieces import Pieces
from ontolift.enrich.graph_cache import GraphCache
from ontolift.enrich.matching.passage import Senses, SenseTable
from ontolift.enrich.matching.vocabulary import STEM_BITS, stems_of
from ontolift.enrich.senses.cues import as_bits
from ontolift.enrich.senses.vectors import ROW, dots, normalised
from ontolift.graph.protocol import Concept
from ontolift.text.word_lists import ORDINARY_WORDS, word_rarities
from ontolift_loaders.semantic_groups import GROUP_OF

UNIT = 10_000
"""The weight that stands for 1."""

_DECAYS = np.array([0.9**steps for steps in range(400)])
_RAREST = 14
"""Of `word_rarities`."""
_MOST_NAMES, _MOST_CHILDREN, _MOST_SIBLINGS, _MOST_PARENTS = 30, 40, 15, 6
_TENTHS = np.array([100, 15, 5, 2])
"""What a stem counts in a concept's own names, and in a child's, a parent's and a sibling's."""
_LETTERS = re.compile(r"[^\W\d_]+")
_ASCII_LETTERS = bytes(code if chr(code).isalpha() else ord(" ") for code in range(256))
_SHORTEST_WORD = 3
_STEMS = 1 << STEM_BITS
_TRAITS = np.dtype([("groups", np.int64), ("priors", float, 4)])


class Profiles:
    """Concepts, and sets of them, are the numbers of bare senses in a table."""

    def __init__(self, cache: GraphCache) -> None:
        self._cache = cache
        self.has_mesh = "MSH" in cache.graph.info.summary.concepts_by_source
        self._children = BatchCache(self._first_children)
        self._content = BatchCache(self._squared_content)
        self._names = BatchCache(self._name_stems)

    def similarities(
        self, table: SenseTable, few: Indexes, owners: Indexes, many: Pieces
    ) -> Indexes:
        """Of each of `few`, summed over its owner's list in `many`."""
        places, vectors = table.pieces(self._ancestry, np.concatenate([few, many.content]), ROW)
        return dots(places[: len(few)], owners, Pieces(places[len(few) :], many.bounds), vectors)

    def words(self, table: SenseTable, concepts: Indexes) -> tuple[Indexes, Pieces]:
        """Stems from the names and definitions of each concept and its relatives."""
        return table.pieces(self._words, concepts, ROW)

    def traits(self, table: SenseTable, concepts: Indexes) -> tuple[Indexes, NDArray[np.float64]]:
        """Their groups, as `cues.as_bits` has them, and the last four of `Features`."""
        traits = table.column(self._traits, concepts, _TRAITS)
        return traits["groups"], traits["priors"]

    def _ancestry(self, sets: list[Senses]) -> Pieces:
        """The mean of each set's weighted ancestors. Informative and near ones weigh most."""
        ids = [id_ for one in sets for id_ in one.ids]
        above = list(map(self._cache.hypernyms[None](ids).__getitem__, ids))
        bounds = running_total([1 + len(some) for some in above])
        numbers = defaultdict[str, int](count().__next__)
        lines = chain(*map(chain, zip(ids), above))
        places = np.fromiter(map(numbers.__getitem__, lines), np.int64)
        steps = np.fromiter(chain(*[chain([0], some.values()) for some in above]), np.int64)
        content = np.fromiter(map(self._content(numbers).__getitem__, numbers), float)[places]
        keys = np.fromiter(map(hash, numbers), np.int64)[places]
        edges = running_total([len(one.ids) for one in sets])
        rows = normalised(keys, content * _DECAYS.take(steps, mode="clip"), bounds, edges, UNIT)
        return Pieces(rows, bounds[edges])

    def _squared_content(self, ids: list[str]) -> dict[str, float]:
        concepts, size = self._cache.concepts(ids), self._cache.graph.size
        return {id_: concepts[id_].information_content(size) ** 2 for id_ in ids}

    def _words(self, concepts: list[Senses]) -> Pieces:
        ids = [one.ids[0] for one in concepts]
        hypernyms = self._cache.hypernyms[1](ids)
        parents = {id_: list(islice(hypernyms[id_], _MOST_PARENTS)) for id_ in ids}
        children = self._children(chain(ids, *parents.values()))
        kin: list[Collection[str]] = []
        for id_ in ids:
            siblings = {*chain(*(children[parent][:_MOST_SIBLINGS] for parent in parents[id_]))}
            kin += [id_], children[id_], parents[id_], siblings - {id_}
        relatives = list(chain(*kin))
        stems, edges = Pieces.of(list(map(self._names(relatives).__getitem__, relatives)))
        kinds = Pieces(stems, edges[running_total(map(len, kin))] // 8).owners()
        owners, kind = np.divmod(kinds, len(_TENTHS))
        return _dampened(len(ids), owners, stems.view(np.int64), _TENTHS[kind])

    def _traits(self, concepts: list[Senses]) -> Iterator[tuple[int, Sequence[float]]]:
        ids = [one.ids[0] for one in concepts]
        for concept in map(self._cache.concepts(ids).__getitem__, ids):
            groups = [GROUP_OF[type_] for type_ in concept.types if type_ in GROUP_OF]
            # In a graph without MeSH, every concept counts as a main heading.
            is_descriptor = not self.has_mesh or any(code[:5] == "MSH:D" for code in concept.codes)
            sizes = math.log1p(concept.descendants), math.log(len(concept.names))
            yield as_bits(groups), (*sizes, is_descriptor, "DISO" in groups)

    def _first_children(self, ids: list[str]) -> dict[str, list[str]]:
        hyponyms = self._cache.graph.hyponyms(ids, 1)
        return {id_: list(islice(hyponyms[id_], _MOST_CHILDREN)) for id_ in ids}

    def _name_stems(self, ids: list[str]) -> dict[str, bytes]:
        concepts = self._cache.graph.concepts(ids)
        words = list(map(_name_words, concepts.values()))
        owners = np.arange(len(words)).repeat(list(map(len, words)))
        owners, stems = np.divmod(distinct(_paired(owners, stems_of(chain(*words)))), _STEMS)
        whole, edges = stems.tobytes(), 8 * owners.searchsorted(np.arange(len(words) + 1))
        return dict(zip(concepts, [whole[a:b] for a, b in pairwise(edges.tolist())], strict=True))


def _name_words(concept: Concept) -> list[str]:
    text = " ".join((*concept.names[:_MOST_NAMES], concept.definition or "")).lower()
    if text.isascii():  # The same, four times as fast.
        words = text.encode().translate(_ASCII_LETTERS).decode().split()
    else:
        words = _LETTERS.findall(text)
    return [word for word in set(words) - ORDINARY_WORDS if len(word) >= _SHORTEST_WORD]


def _paired(owners: Indexes, stems: NDArray[Any]) -> Indexes:
    return np.asarray(owners << STEM_BITS | stems.view(np.int64))


def _dampened(size: int, owners: Indexes, stems: Indexes, tenths: Indexes) -> Pieces:
    """A vector for each owner, of stems with their weights.

    Those are square roots, shrunk for large profiles, which would otherwise meet every text.
    """
    totals = np.bincount(owners, tenths, minlength=size).tolist()
    scales = np.array([UNIT / (total / 10 or 1) ** 0.35 for total in totals])
    pairs, which = np.unique(_paired(owners, stems), return_inverse=True)
    owners, keys = np.divmod(pairs, _STEMS)
    common, informative = _informativeness()
    places = common.searchsorted(keys) % len(common)
    weights = np.sqrt(np.bincount(which, tenths) / 10) * scales[owners]
    weights *= np.where(common[places] == keys, informative[places], 1)
    rows = np.column_stack([keys, weights.round()]).astype(np.uint64)
    return Pieces(rows, owners.searchsorted(np.arange(size + 1)))


@cache
def _informativeness() -> tuple[Indexes, NDArray[np.float64]]:
    """The stems of common words, sorted. Each has from 0, if all abstracts have it, to 1."""
    rarities = word_rarities()
    stems, which = np.unique(stems_of(rarities).view(np.int64), return_inverse=True)
    shares = np.bincount(which, 2.0 ** (_RAREST - np.fromiter(rarities.values(), float)))
    return stems, (1 - np.log2(shares) / _RAREST).clip(0)
