"""Sense choice from the whole document: its concepts, its words and the words beside the name.

A name gets one sense a document. benchmarks/fit_senses.py fits the weights in weights.toml.
"""

import math
import tomllib
from collections.abc import Iterator
from functools import partial
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from ontolift._support.arrays import Indexes, Mask, running_total
from ontolift._support.pieces import Pieces
from ontolift.enrich.graph_cache import GraphCache
from ontolift.enrich.matching.passage import Batch, Senses, SenseTable
from ontolift.enrich.senses.decision import Decision, Decisions
from ontolift.enrich.senses.embedding import Encoder
from ontolift.enrich.senses.features import Context, Features
from ontolift.enrich.senses.profiles import UNIT, Profiles
from ontolift.graph.protocol import Concept
from ontolift_loaders.semantic_groups import main_group

_ENOUGH_CONTEXT = 8
"""With this many other concepts in a text, a lack of support counts against an acronym."""
_LEAST_CHANCE = 0.15
"""That a doubtful acronym means its best sense, for it to be reported."""
_TWINS = UNIT**2 // 2
"""Senses this alike are two sources' records of one thing, so either is right."""
_NO_SUPPORT = math.log(0.15)
_ENCODER_WEIGHT = 12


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

    def context(self, batch: Batch, positions: Indexes) -> Context:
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

    def _decide(self, table: SenseTable, context: Context) -> Iterator[Decision]:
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
    return [senses.is_ambiguous or senses.is_doubtful for senses in names]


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
