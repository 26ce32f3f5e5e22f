"""What the graph says around a concept, as weighted ancestors and weighted words.

Weights are whole numbers, so that their sums are the same in any order, and so in any process.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, islice, repeat
from operator import mul
from typing import NamedTuple

from ontolift._support.memo import BatchCache, Memo
from ontolift.enrich.graph_cache import GraphCache
from ontolift.enrich.matching.vocabulary import stem
from ontolift.graph.protocol import Concept
from ontolift.text.word_lists import word_rarities
from ontolift_loaders.semantic_groups import GROUP_OF

UNIT = 10_000
"""The weight that stands for 1."""

_DECAY = 0.9
_RAREST = 14
"""Of `word_rarities`."""
_MOST_NAMES, _MOST_CHILDREN, _MOST_SIBLINGS, _MOST_PARENTS = 30, 40, 15, 6
_NAME_WORD = re.compile(r"[^\W\d_]{3,}")

Weights = dict[str, int]


class Profile(NamedTuple):
    words: dict[int, int]
    """Stems from the names and definitions of the concept and its relatives."""
    groups: frozenset[str]
    is_descriptor: bool
    """A main heading of MeSH. In a graph without MeSH, every concept counts as one."""
    descendants: float
    """A logarithm, as is `names`."""
    names: float


_STEMS = Memo(stem)


def stems(blanked: str) -> set[int]:
    return set(map(_STEMS.__getitem__, blanked.split()))


def dot(few: Weights, many: Weights) -> int:
    return sum(map(mul, few.values(), map(many.get, few, repeat(0))))


class Profiles:
    def __init__(self, cache: GraphCache) -> None:
        self._cache = cache
        self.has_mesh = "MSH" in cache.graph.info.summary.concepts_by_source
        self._children = BatchCache(self._first_children)
        self._names = BatchCache(self._name_stems)
        self.ancestry = BatchCache(self._ancestry)
        """For some senses, the mean of their weighted ancestors."""
        self.of = BatchCache(self._profiles)
        self.alike = Memo(self._alike)
        """The similarity of a sense to each of some senses."""

    def _alike(self, sense_and_all: tuple[str, tuple[str, ...]]) -> list[int]:
        sense, ids = sense_and_all
        ancestry = self.ancestry((id_,) for id_ in ids)
        return [UNIT**2 if id_ == sense else dot(ancestry[sense,], ancestry[id_,]) for id_ in ids]

    def _ancestry(self, sense_sets: list[tuple[str, ...]]) -> dict[tuple[str, ...], Weights]:
        """Informative and near ancestors weigh most; the dot product of two is a similarity."""
        ids = set(chain.from_iterable(sense_sets))
        ancestors = self._cache.hypernyms[None](ids)
        reached = ids.union(*(ancestors[id_] for id_ in ids))
        concepts, size = (
            self._cache.concepts(reached),
            self._cache.graph.size,
        )
        content = {id_: concepts[id_].information_content(size) for id_ in reached}

        def mean_of(senses: tuple[str, ...]) -> Weights:
            mean: Weights = {}
            for sense in senses:
                steps = {sense: 0} | ancestors[sense]
                weights = [content[id_] ** 2 * _DECAY**step for id_, step in steps.items()]
                scale = UNIT / len(senses) / (math.hypot(*weights) or 1)
                for id_, weight in zip(steps, weights, strict=True):
                    mean[id_] = mean.get(id_, 0) + round(weight * scale)
            return mean

        return {senses: mean_of(senses) for senses in sense_sets}

    def _profiles(self, ids: list[str]) -> dict[str, Profile]:
        hypernyms = self._cache.hypernyms[1](ids)
        parents = {id_: list(islice(hypernyms[id_], _MOST_PARENTS)) for id_ in ids}
        children = self._children(chain(ids, *parents.values()))
        siblings = {
            id_: {*chain(*(children[parent][:_MOST_SIBLINGS] for parent in parents[id_]))} - {id_}
            for id_ in ids
        }
        names = self._names(
            chain(ids, *parents.values(), *siblings.values(), *map(children.__getitem__, ids))
        )
        concepts = self._cache.concepts(ids)

        def profile(id_: str) -> Profile:
            # In tenths: its own names count 100, a child's 15, a parent's 5 and a sibling's 2.
            kin = ((100, [id_]), (15, children[id_]), (5, parents[id_]), (2, siblings[id_]))
            counts: dict[int, int] = {}
            for weight, relatives in kin:
                for word, count in Counter(chain(*map(names.__getitem__, relatives))).items():
                    counts[word] = counts.get(word, 0) + weight * count
            concept = concepts[id_]
            groups = frozenset(GROUP_OF[type_] for type_ in concept.types if type_ in GROUP_OF)
            return Profile(
                _dampened(counts),
                groups,
                is_descriptor=not self.has_mesh
                or any(code[:5] == "MSH:D" for code in concept.codes),
                descendants=math.log1p(concept.descendants),
                names=math.log(len(concept.names)),
            )

        return {id_: profile(id_) for id_ in ids}

    def _first_children(self, ids: list[str]) -> dict[str, list[str]]:
        hyponyms = self._cache.graph.hyponyms(ids, 1)
        return {id_: list(islice(hyponyms[id_], _MOST_CHILDREN)) for id_ in ids}

    def _name_stems(self, ids: Sequence[str]) -> dict[str, tuple[int, ...]]:
        def of(concept: Concept) -> Iterable[int]:
            text = " ".join((*concept.names[:_MOST_NAMES], concept.definition or ""))
            return set(map(_STEMS.__getitem__, _NAME_WORD.findall(text))) - {0}

        return {id_: tuple(of(concept)) for id_, concept in self._cache.graph.concepts(ids).items()}


def _dampened(tenths: dict[int, int]) -> dict[int, int]:
    """Square roots, shrunk for large profiles, which would otherwise meet every text."""
    scale = UNIT / (sum(tenths.values()) / 10 or 1) ** 0.35
    informative = _informativeness().get
    return {
        word: round(math.sqrt(count / 10) * scale * informative(word, 1.0))
        for word, count in tenths.items()
    }


@cache
def _informativeness() -> dict[int, float]:
    """From 0 for a stem that all abstracts have to 1 for a rare one."""
    shares: Counter[int] = Counter()
    for word, rarity in word_rarities().items():
        shares[stem(word)] += 2 ** (_RAREST - rarity)
    return {one: max(0, 1 - math.log2(share) / _RAREST) for one, share in shares.items()}
