"""What the graph says around a concept, as weighted ancestors and weighted words.

Weights are whole numbers, so that their sums are the same in any order, and so in any process.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import NamedTuple

from ontolift._support.memo import BatchCache, Memo
from ontolift.enrich.knowledge import Knowledge
from ontolift.enrich.matching.vocabulary import stem
from ontolift.graph.protocol import Concept
from ontolift_loaders.semantic_groups import GROUP_OF

UNIT = 10_000
"""The weight that stands for 1."""

_DECAY = 0.9
_MOST_NAMES, _MOST_CHILDREN, _MOST_SIBLINGS, _MOST_PARENTS = 30, 40, 15, 6
_NAME_WORD = re.compile(r"[^\W\d_]{3,}")

Weights = dict[str, int]


class Profile(NamedTuple):
    words: dict[int, int]
    """Stems from the names and definitions of the concept and its relatives."""
    groups: frozenset[str]
    prior: float


_STEMS = Memo(stem)


def stems(blanked: str) -> set[int]:
    return set(map(_STEMS.__getitem__, blanked.split()))


class Profiles:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge = knowledge
        self._children = BatchCache(self._first_children)
        self._names = BatchCache(self._name_stems)
        self.ancestry = BatchCache(self._ancestry)
        """For some senses, the mean of their weighted ancestors."""
        self.of = BatchCache(self._profiles)

    def _ancestry(self, sense_sets: list[tuple[str, ...]]) -> dict[tuple[str, ...], Weights]:
        """Informative and near ancestors weigh most; the dot product of two is a similarity."""
        ids = set(chain.from_iterable(sense_sets))
        ancestors = self._knowledge.hypernyms[None](ids)
        reached = ids.union(*(ancestors[id_] for id_ in ids))
        concepts, size = (
            self._knowledge.concepts(reached),
            self._knowledge.graph.info.summary.concepts,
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
        hypernyms = self._knowledge.hypernyms[1](ids)
        parents = {id_: list(islice(hypernyms[id_], _MOST_PARENTS)) for id_ in ids}
        children = self._children(chain(ids, *parents.values()))
        siblings = {
            id_: {*chain(*(children[parent][:_MOST_SIBLINGS] for parent in parents[id_]))} - {id_}
            for id_ in ids
        }
        names = self._names(
            chain(ids, *parents.values(), *siblings.values(), *map(children.__getitem__, ids))
        )
        concepts = self._knowledge.concepts(ids)

        def profile(id_: str) -> Profile:
            # In tenths: its own names count 100, a child's 15, a parent's 5 and a sibling's 2.
            kin = ((100, [id_]), (15, children[id_]), (5, parents[id_]), (2, siblings[id_]))
            counts: dict[int, int] = {}
            for weight, relatives in kin:
                for word, count in Counter(chain(*map(names.__getitem__, relatives))).items():
                    counts[word] = counts.get(word, 0) + weight * count
            concept = concepts[id_]
            groups = frozenset(GROUP_OF[type_] for type_ in concept.types if type_ in GROUP_OF)
            return Profile(_dampened(counts), groups, _prior(concept))

        return {id_: profile(id_) for id_ in ids}

    def _first_children(self, ids: list[str]) -> dict[str, list[str]]:
        hyponyms = self._knowledge.graph.hyponyms(ids, 1)
        return {id_: list(islice(hyponyms[id_], _MOST_CHILDREN)) for id_ in ids}

    def _name_stems(self, ids: Sequence[str]) -> dict[str, tuple[int, ...]]:
        def of(concept: Concept) -> Iterable[int]:
            text = " ".join((*concept.names[:_MOST_NAMES], concept.definition or ""))
            return set(map(_STEMS.__getitem__, _NAME_WORD.findall(text))) - {0}

        return {
            id_: tuple(of(concept)) for id_, concept in self._knowledge.graph.concepts(ids).items()
        }


def _dampened(tenths: dict[int, int]) -> dict[int, int]:
    """Square roots, shrunk for large profiles, which would otherwise meet every text."""
    scale = UNIT / (sum(tenths.values()) / 10 or 1) ** 0.35
    return {word: round(math.sqrt(count / 10) * scale) for word, count in tenths.items()}


def _prior(concept: Concept) -> float:
    """Log odds before any context. What papers are about has a MeSH record, mostly a descriptor."""
    is_descriptor = any(code.startswith("MSH:D") for code in concept.codes)
    # A broad concept collects support from all that lies below it, so it starts a little behind.
    return 1.2 * ("MSH" in concept.sources) + is_descriptor - 0.08 * math.log1p(concept.descendants)
