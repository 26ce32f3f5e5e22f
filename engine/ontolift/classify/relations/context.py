"""What a whole abstract says of a treatment and a disease that it names near each other.

A disease that the abstract treats elsewhere is seldom a side effect here, and a substance that is
named once is seldom what the abstract is about.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse, special
from sklearn.base import BaseEstimator

from ontolift.classify.arrays import Array, Matrix
from ontolift.classify.counting import TermCounter
from ontolift.classify.relations.pairs import Pair, ancestry, groups_in, surroundings
from ontolift.classify.relations.roles import ROLES
from ontolift.classify.relations.sentences import Sentence
from ontolift.classify.relations.softmax import PartialSoftmax
from ontolift.classify.relations.statements import Place, fit_of, places_of
from ontolift.classify.relations.terms import Kind, split_like, term_matrix
from ontolift.classify.relations.tokens import DISEASE, TREATMENT

USE_AND_HARM = np.array([[0.0, 1, 1, 0], [0, 0, 0, 1]])
REACH = 2
"""How many sentences may lead from a treatment to its side effect."""
_TERMS = {
    "around": Kind(lambda places: chain.from_iterable(map(surroundings, places)), 0.7),
    "ancestry": Kind(lambda places: ancestry(places[0]), 0.9),
}


class Link(NamedTuple):
    """A treatment and a disease where they stand nearest, and the numbers of their pairs."""

    treatment: Place
    disease: Place
    pairs: list[int]

    @property
    def gap(self) -> int:
        return abs(self.treatment.sentence.number - self.disease.sentence.number)


class Abstract:
    """Its links, with a row of figures for each. `chances` are those that each pair got alone."""

    def __init__(self, sentences: Sequence[Sentence], pairs: Sequence[Pair], chances: Array):
        treatments, diseases = (
            [[p for group in groups_in(s, kind) for p in places_of(s, group)] for s in sentences]
            for kind in (TREATMENT, DISEASE)
        )
        near = defaultdict(list)
        for number, own in enumerate(diseases):
            around = [*chain(*treatments[max(number - REACH, 0) : number + REACH + 1])]
            for disease in own:
                for treatment in around if _sounds_like_harm(disease) else treatments[number]:
                    near[treatment.identity, disease.identity].append(Link(treatment, disease, []))
        links = {key: min(own, key=attrgetter("gap")) for key, own in near.items()}
        for at, pair in enumerate(pairs):
            links[pair.identity].pairs.append(at)
        self.links, self.keys, self._size = list(links.values()), list(links), len(sentences)
        self._pairs, self._chances = pairs, chances @ USE_AND_HARM.T
        self.sides: list[dict[str, list[Place]]] = [defaultdict(list), defaultdict(list)]
        """The places of each treatment, and those of each disease."""
        for named, side in zip(self.sides, (treatments, diseases), strict=True):
            for place in chain(*side):
                named[place.identity].append(place)

    @cached_property
    def figures(self) -> Array:
        """The first two are the best log odds of a use and of a harm that a sentence gives."""
        keys, gaps = [pair.identity for pair in self._pairs], [link.gap for link in self.links]
        best, *pooled = _pooled(keys, self._chances, self.keys)
        in_title = np.c_[[pair.treatment.sentence.number == 0 for pair in self._pairs]]
        columns = [special.logit(best.clip(0.01, 0.99)) / 4, best, *pooled, np.log1p(gaps)]
        columns.append(_pooled(keys, self._chances * in_title, self.keys)[0])
        columns.append(np.tile(self._chances.mean(axis=0), (len(gaps), 1)))
        for side, named in enumerate(self.sides):
            own, traits = [key[side] for key in self.keys], dict(self._traits(named))
            columns += _pooled([key[side] for key in keys], self._chances, own)
            columns.append(np.array([traits[id_] for id_ in own]))
        return np.column_stack(columns)

    def _traits(self, named: dict[str, list[Place]]) -> Iterator[tuple[str, list[float]]]:
        """How much of the abstract is about each treatment, or each disease, and its kin."""
        most = max(map(len, named.values()))
        titled = {id_ for id_, places in named.items() if places[0].sentence.number == 0}
        broader = {above for own in named.values() for above in own[0].ancestors}
        above_title = {above for id_ in titled for above in named[id_][0].ancestors}
        for id_, places in named.items():
            first, last = (places[at].sentence.number / self._size for at in (0, -1))
            times, mention, ancestors = len(places), places[0].token.mention, places[0].ancestors
            traits = [np.log(times) / 2, times / most, times == most, times == 1, first, last]
            traits += [id_ in titled, bool(titled), id_ in broader, id_ in above_title]
            traits += [bool(ancestors & titled), np.log1p(len(ancestors)) / 3]
            traits += [np.log(len(named)) / 2, np.log(len(places[0].group.members)) / 2]
            traits += [mention.confidence or 0 if mention else 0, bool(mention and mention.negated)]
            roles = [role for place in places for role in place.group.roles]
            yield id_, traits + [(roles.count(role) / times) ** 0.5 for role in ROLES]


class ContextReader(BaseEstimator):
    """Gives each link its chances of a use and of a harm."""

    def fit(self, X: Sequence[Abstract], possible: Array) -> Self:
        self.centre_ = np.vstack([abstract.figures for abstract in X]).mean(axis=0)
        self.counters_: list[dict[str, TermCounter]] = [{}, {}]
        features, offsets = self._features(X)
        # Abstracts that mark only harms cannot say how often a use is meant.
        is_marked = [(~possible[:, kind == 0].any(axis=1)).any() for kind in USE_AND_HARM]
        self.softmax_ = PartialSoftmax(USE_AND_HARM * np.c_[is_marked], C=0.2)
        self.softmax_.fit(features, possible, offsets=offsets)
        return self

    def chances(self, X: Sequence[Abstract]) -> list[Array]:
        chances = self.softmax_.predict_proba(*self._features(X)) @ USE_AND_HARM.T
        return split_like(chances, [abstract.links for abstract in X])

    def _features(self, X: Sequence[Abstract]) -> tuple[Matrix, Array]:
        """Where no sentence holds both, each figure has a second weight."""
        figures = np.vstack([abstract.figures for abstract in X])
        is_apart = np.c_[[not link.pairs for abstract in X for link in abstract.links]]
        centred = figures - self.centre_
        blocks = [sparse.csr_matrix(np.hstack([centred, is_apart, 0.7 * is_apart * centred]))]
        for side, counters in enumerate(self.counters_):
            named = {(one, id_): places for one in X for id_, places in one.sides[side].items()}
            rows = {key: at for at, key in enumerate(named)}
            terms = term_matrix(list(named.values()), _TERMS, counters)
            blocks.append(terms[[rows[one, key[side]] for one in X for key in one.keys]])
        offsets = 4 * figures[:, :2] @ USE_AND_HARM - np.log([1, 2, 2, 1])
        return sparse.hstack(blocks, format="csr"), offsets


def _sounds_like_harm(disease: Place) -> bool:
    """As in "the commonest adverse event was nausea", which needs a drug from another sentence."""
    symbols = disease.sentence.symbols
    has_cue = "HARM" in symbols or ("PREVENT" not in symbols and "ONSET" in symbols)
    return fit_of(disease.group, "side_effect") + has_cue > 0


def _pooled(keys: Sequence[Hashable], chances: Array, wanted: Sequence[Hashable]) -> list[Array]:
    """Over the pairs with each wanted key: their highest chances, mean, sum and number."""
    numbers = {key: at for at, key in enumerate(dict.fromkeys([*keys, *wanted]))}
    group, rows = (np.array([numbers[key] for key in own], dtype=int) for own in (keys, wanted))
    highest, total = np.zeros((2, len(numbers), 2))
    np.maximum.at(highest, group, chances)
    np.add.at(total, group, chances)
    sizes = np.bincount(group, minlength=len(numbers))[rows, None]
    return [highest[rows], total[rows] / (sizes + 0.5), np.log1p(total[rows]), np.log1p(sizes) / 2]
