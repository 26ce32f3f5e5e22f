"""Sense choice from the whole document: its concepts, its words and the words beside the name.

A name gets one sense a document. benchmarks/fit_senses.py fits the weights in weights.toml.
"""

import math
import tomllib
from collections.abc import Iterator
from functools import partial
from importlib.resources import files
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontolift._support.arrays import Indexes, Mask, expand_ranges, running_total
from ontolift._support.pieces import Pieces, without_repeats
from ontolift.enrich.graph_cache import GraphCache
from ontolift.enrich.matching.passage import Batch, Senses, SenseTable
from ontolift.enrich.senses.cues import cued_groups
from ontolift.enrich.senses.decision import Decision, Decisions, grouped
from ontolift.enrich.senses.embedding import Encoder
from ontolift.enrich.senses.profiles import UNIT, Profiles
from ontolift.enrich.senses.vectors import word_support
from ontolift.graph.protocol import Concept
from ontolift_loaders.semantic_groups import main_group

_NEAR = 40
"""In characters."""
_MOST_USES = 8
"""Of one name, whose surroundings are read."""
_MOST_EVIDENCE = 5
_ENOUGH_CONTEXT = 8
"""With this many other concepts in a text, a lack of support counts against an acronym."""
_LEAST_CHANCE = 0.15
"""That a doubtful acronym means its best sense, for it to be reported."""
_TWINS = UNIT**2 // 2
"""Senses this alike are two sources' records of one thing, so either is right."""
_NO_SUPPORT = math.log(0.15)
_ENCODER_WEIGHT = 12


class Features(NamedTuple):
    """What speaks for one sense of a name. All but the last two are logarithms."""

    concepts: float
    """Its summed similarity to the document's other concepts."""
    words: float
    """The document's words among the names of the sense and its relatives."""
    near_words: float
    cues: float
    """The words beside the name that speak for its semantic group."""
    descendants: float
    names: float
    is_descriptor: float
    """A main heading of MeSH."""
    is_disorder: float


_CONCEPTS = Features._fields.index("concepts")
_FITTED = tomllib.loads((files(__package__) / "weights.toml").read_text("utf-8"))
_CHOICE, _LISTED = (np.array(Features(**_FITTED[table])) for table in ("choice", "listed"))


class ContextChooser:
    def __init__(self, cache: GraphCache, *, explain: bool, encoder: Encoder | None = None) -> None:
        self._encoder = encoder
        self._profiles, self._explain = Profiles(cache), explain
        self._cache = cache

    def __call__(self, batch: Batch) -> Decisions:
        decisions, table = Decisions(batch), batch.senses
        positions = table.column(_are_open, batch.spans.senses, bool).nonzero()[0]
        if not len(positions):
            return decisions
        settled = partial(table.column, partial(self._among_twins, table), key=self)
        is_settled = settled(batch.spans.senses[positions]).astype(bool)
        if is_settled.any():
            decisions.add_by_name(positions[is_settled], settled)
        if not is_settled.all():
            context = self.context(batch, positions[~is_settled])
            decisions.add(context.questions, self._decide(table, context))
        return decisions

    def context(self, batch: Batch, positions: Indexes) -> "Context":
        return Context(batch, positions, self._profiles)

    def _among_twins(self, table: SenseTable, names: list[Senses]) -> Iterator[Decision | None]:
        """Where sources overlap, one MeSH heading has several records. Context cannot part them."""
        concepts = self._cache.concepts(id_ for senses in names for id_ in senses.ids)

        def has_one_heading(senses: Senses) -> bool:
            codes = {code for id_ in senses.ids for code in concepts[id_].codes}
            return sum(code.startswith("MSH:") for code in codes) == 1

        likely = [one for one in names if not one.is_acronym and has_one_heading(one)]
        log_odds = [
            _standing(senses, concepts[id_]) + 0.1 * bool(concepts[id_].descendants)
            for senses in likely
            for id_ in senses.ids
        ]
        settled = {}
        if likely:
            candidates = table.concepts(table.numbered(likely))
            shares, best, is_twin = self._ranked(table, candidates, np.array(log_odds))
            are_twins = np.logical_and.reduceat(is_twin, candidates.bounds[:-1])
            chosen = _chosen(likely, shares, best - candidates.bounds[:-1])
            for senses, choice, is_sure in zip(likely, chosen, are_twins.tolist(), strict=True):
                settled[senses] = Decision(*choice, confidence=1.0) if is_sure else None
        return map(settled.get, names)

    def _decide(self, table: SenseTable, context: "Context") -> Iterator[Decision]:
        features, candidates = context.features(), context.candidates
        places, standings = table.pieces(self._standings, context.names, np.int64)
        log_odds = (features * _CHOICE).sum(axis=1) + standings.at(places).content
        if self._encoder:
            log_odds += _ENCODER_WEIGHT * context.cosines(self._encoder)
        shares, best, is_twin = self._ranked(table, candidates, log_odds)
        names = table.at(context.names)
        chances = np.ones(len(names))
        if any(senses.is_doubtful for senses in names):
            chances = self._chances_listed(features[best], context.sizes)
        for senses, (concepts, scores), chance, share, supporters in zip(
            names,
            _chosen(names, shares, best - candidates.bounds[:-1]),
            chances.tolist(),
            np.bincount(context.asking, shares * is_twin).tolist(),
            context.supporters(best) if self._explain else [()] * len(names),
            strict=True,
        ):
            if not senses.is_doubtful:
                yield Decision(concepts, scores, supporters, share)
            elif not chance:
                yield Decision(())
            elif len(scores) == 1:
                yield Decision(concepts, confidence=chance)
            else:
                yield Decision(concepts, scores, supporters, chance * share)

    def _ranked(
        self, table: SenseTable, candidates: Pieces, log_odds: NDArray[np.float64]
    ) -> tuple[NDArray[np.float64], Indexes, Mask]:
        """Each one's share of its list's odds; the best in each list; and which are its twins."""
        odds, owners, concepts = np.exp(log_odds), candidates.owners(), candidates.content
        shares = (odds / np.bincount(owners, odds)[owners]).round(4)
        best = np.lexsort((-shares, owners))[candidates.bounds[:-1]]
        alike = self._profiles.similarities(table, concepts, owners, Pieces.singly(concepts[best]))
        is_twin = alike >= _TWINS
        is_twin[best] = True
        return shares, best, is_twin

    def _chances_listed(self, best: NDArray[np.float64], sizes: Indexes) -> NDArray[np.float64]:
        """That a doubtful acronym means its best sense; 0 if it is not to be reported."""
        chances = 1 / (1 + np.exp(-_FITTED["listed_bias"] - (best * _LISTED).sum(axis=1)))
        # The chance was fitted on MeSH's many names. Elsewhere any related concept will do.
        is_trusted = self._profiles.has_mesh | (best[:, _CONCEPTS] < _NO_SUPPORT)
        chances[(chances < _LEAST_CHANCE) & (sizes > _ENOUGH_CONTEXT) & is_trusted] = 0
        return np.asarray(chances)

    def _standings(self, names: list[Senses]) -> Pieces:
        concepts = self._cache.concepts(id_ for senses in names for id_ in senses.ids)
        standings = [_standing(senses, concepts[id_]) for senses in names for id_ in senses.ids]
        return Pieces(np.array(standings), running_total([len(senses.ids) for senses in names]))


def _are_open(names: list[Senses]) -> list[bool]:
    return [len(senses.ids) > 1 or senses.is_doubtful for senses in names]


def _chosen(
    names: list[Senses], shares: NDArray[np.float64], best: Indexes
) -> list[tuple[tuple[str], dict[str, float]]]:
    """For each name, the sense in this place of its ids, and what they all scored."""
    scores = iter(shares.tolist())
    return [
        ((senses.ids[at],), dict(zip(senses.ids, scores, strict=False)))
        for senses, at in zip(names, best.tolist(), strict=True)
    ]


def _standing(senses: Senses, concept: Concept) -> int:
    """Log odds from whose name it is, which cases made of abbreviations cannot teach.

    The record that papers are indexed under is the useful one.
    """
    if senses.is_acronym:
        return 0
    return (
        4 * ("MSH" in concept.sources)
        + 1 * any(code.startswith("MSH:D") for code in concept.codes)
        + 3 * (concept.id in senses.preferred)
        + 2 * (main_group(concept.types) == "DISO")
    )


class Context:
    """What some texts say about their questions: the names in them that leave a choice."""

    def __init__(self, batch: Batch, positions: Indexes, profiles: Profiles) -> None:
        self._batch, self._table, self._profiles = batch, batch.senses, profiles
        spans = batch.spans.at(positions)
        self.questions = grouped(positions, batch.text_numbers(spans.starts) << 32 | spans.senses)
        """The spans of each, in the order of their texts."""
        self._firsts = batch.spans.at(self.questions.firsts())
        self.names, self._texts = self._firsts.senses, batch.text_numbers(self._firsts.starts)
        self.candidates = self._table.concepts(self.names)
        self.asking = self.candidates.owners()
        """The question of each candidate."""

        edges, sizes = self.questions.bounds[:-1], np.minimum(self.questions.sizes, _MOST_USES)
        self._using, uses = expand_ranges(edges, edges + sizes)
        self._uses = batch.spans.at(self.questions.content[uses])
        self._use_bounds = self._using.searchsorted(np.arange(len(edges) + 1))

        # A text's names count once each, however they are written.
        is_asked = np.zeros(len(batch.texts), bool)
        is_asked[self._texts] = True
        names = Pieces(batch.spans.senses, batch.bounds).at(is_asked.nonzero()[0])
        bare = Pieces(self._table.bare(names.content), names.bounds)
        self._others = without_repeats(bare, len(self._table.values))
        self._owners = is_asked.cumsum()[self._texts] - 1
        self.sizes = self._others.sizes[self._owners]
        """How many names the text of each question has."""

    def features(self) -> NDArray[np.float64]:
        """A row of `Features` for each candidate."""
        groups, priors = self._profiles.traits(self._table, self.candidates.content)
        features = np.empty((len(groups), len(Features._fields)))
        features[:, 0] = np.log(0.1 + np.maximum(self._similarities() / UNIT**2, 0))
        features[:, 1:3] = np.log(0.2 + self._word_support() / UNIT)
        features[:, 3], features[:, 4:] = np.log1p(self._cues(groups)), priors
        return features

    def cosines(self, encoder: Encoder) -> NDArray[np.float64]:
        places = self._batch.places(self._firsts.starts, self._firsts.ends)
        return np.concatenate(
            [
                encoder.cosines(passage.text, start, end, senses.ids)
                if senses.is_ambiguous
                else [0]
                for senses, (passage, start, end) in zip(
                    self._table.at(self.names), places, strict=True
                )
            ]
        )

    def supporters(self, best: Indexes) -> list[tuple[str, ...]]:
        """For each question, its text's unambiguous concepts that are most like its best sense."""
        others, chosen = self._others.at(self._owners), Pieces.singly(self.candidates.content[best])
        owners, found = others.owners(), []
        likeness = self._profiles.similarities(self._table, others.content, owners, chosen)
        alike = np.flatnonzero(likeness)
        pairs = zip((-likeness[alike]).tolist(), self._table.at(others.content[alike]), strict=True)
        for count in np.bincount(owners[alike], minlength=len(best)).tolist():
            ranked = sorted((key, senses.ids) for key, senses in islice(pairs, count))
            found.append(tuple(ids[0] for _, ids in ranked if len(ids) == 1)[:_MOST_EVIDENCE])
        return found

    def _similarities(self) -> Indexes:
        """Of each candidate to all names of its text but its own."""
        to = partial(self._profiles.similarities, self._table, self.candidates.content)
        own = Pieces.singly(self._table.bare(self.names))
        return to(self._owners[self.asking], self._others) - to(self.asking, own)

    def _word_support(self) -> Indexes:
        words, offsets, texts = self._batch.words, self._batch.offsets, self._texts[self._using]
        near, bounds = words.stems_in(
            np.maximum(self._uses.starts - _NEAR, offsets[texts]),
            np.minimum(self._uses.ends + _NEAR, offsets[texts + 1]),
        )
        return word_support(
            *self._profiles.words(self._table, self.candidates.content),
            self.asking,
            self._texts,
            words.stems(),
            words.stems_in(self._firsts.starts, self._firsts.ends),
            Pieces(near, bounds[self._use_bounds]),
        )

    def _cues(self, groups: Indexes) -> NDArray[Any]:
        """For each candidate, how often the words beside its name speak for one of its groups."""
        bounds = self._use_bounds
        candidates, uses = expand_ranges(bounds[self.asking], bounds[self.asking + 1])
        shared = cued_groups(self._batch, self._uses)[uses] & groups[candidates, None]
        return np.bincount(candidates, np.bitwise_count(shared).sum(axis=1))
