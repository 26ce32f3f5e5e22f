"""Sense choice from the whole document: its concepts, its words and the words beside the name.

A name gets one sense a document. benchmarks/fit_senses.py fits the weights in weights.toml.
"""

import math
import tomllib
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib.resources import files
from itertools import chain
from operator import mul
from typing import NamedTuple, cast

from ontolift._support.memo import BatchCache
from ontolift.enrich.graph_cache import GraphCache
from ontolift.enrich.matching.passage import Passage, Senses, Span
from ontolift.enrich.senses.cues import cued_groups
from ontolift.enrich.senses.decision import Decision, Decisions
from ontolift.enrich.senses.embedding import Encoder
from ontolift.enrich.senses.profiles import UNIT, Profile, Profiles, Weights, dot, stems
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

Ids = tuple[str, ...]
Questions = dict[Senses, list[int]]
"""The names of a passage that leave a choice, with the positions of their spans."""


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
    is_disorder: float


_FITTED = tomllib.loads((files(__package__) / "weights.toml").read_text("utf-8"))
_CHOICE, _LISTED = (Features(**_FITTED[table]) for table in ("choice", "listed"))


class ContextChooser:
    def __init__(self, cache: GraphCache, *, explain: bool, encoder: Encoder | None = None) -> None:
        self._encoder = encoder
        self._profiles, self._explain = Profiles(cache), explain
        self._cache = cache
        self._among_twins = BatchCache(self._decide_among_twins)

    def __call__(self, passages: Sequence[Passage]) -> list[Decisions]:
        questions = [_open_questions(passage) for passage in passages]
        settled = self._among_twins(chain.from_iterable(questions))
        unsettled = [{one: some[one] for one in some if not settled[one]} for some in questions]
        contexts = self.contexts(passages, unsettled)
        decisions: list[Decisions] = [{} for _ in passages]
        for made, some, context in zip(decisions, questions, contexts, strict=True):
            for senses, positions in some.items():
                decision = settled[senses] or self._decision(cast(Context, context), senses)
                made |= dict.fromkeys(positions, decision)
        return decisions

    def contexts(
        self, passages: Sequence[Passage], questions: Sequence[Questions]
    ) -> list["Context | None"]:
        """One for each passage that has questions."""
        candidates = {id_ for some in questions for senses in some for id_ in senses.ids}
        profiles = self._profiles.of(candidates)
        names = [
            {span.senses.ids for span in passage.spans} if some else set()
            for passage, some in zip(passages, questions, strict=True)
        ]
        ancestry = self._profiles.ancestry({(id_,) for id_ in candidates}.union(*names))
        return [
            Context(passage, some, its_names, ancestry, profiles) if some else None
            for passage, some, its_names in zip(passages, questions, names, strict=True)
        ]

    def _decide_among_twins(self, questions: list[Senses]) -> dict[Senses, Decision | None]:
        """Where sources overlap, one MeSH heading has several records. Context cannot part them."""
        ids = {id_ for senses in questions for id_ in senses.ids}
        concepts = self._cache.concepts(ids)
        self._profiles.ancestry((id_,) for id_ in ids)

        def decide(senses: Senses) -> Decision | None:
            own = [concepts[id_] for id_ in senses.ids]
            headings = {code for one in own for code in one.codes if code.startswith("MSH:")}
            shares = _shares([_standing(senses, one) + 0.1 * bool(one.descendants) for one in own])
            best = senses.ids[shares.index(max(shares))]
            if senses.is_acronym or len(headings) != 1:
                return None
            if min(self._profiles.alike[best, senses.ids]) < _TWINS:
                return None
            return Decision((best,), dict(zip(senses.ids, shares, strict=True)), confidence=1.0)

        return {senses: decide(senses) for senses in questions}

    def _decision(self, context: "Context", senses: Senses) -> Decision:
        ids, features = senses.ids, context.features(senses)
        concepts = self._cache.concepts(ids)
        log_odds = [
            sum(map(mul, _CHOICE, one)) + _standing(senses, concepts[id_])
            for id_, one in zip(ids, features, strict=True)
        ]
        if self._encoder and len(ids) > 1:
            cosines = self._encoder.cosines(context.passage.text, context.uses(senses)[0], ids)
            log_odds = [x + _ENCODER_WEIGHT * y for x, y in zip(log_odds, cosines, strict=True)]
        shares = _shares(log_odds)
        best = shares.index(max(shares))

        chance = 1.0
        if senses.is_doubtful:
            chance = 1 / (
                1 + math.exp(-_FITTED["listed_bias"] - sum(map(mul, _LISTED, features[best])))
            )
            # The chance was fitted on MeSH's many names. Elsewhere any related concept will do.
            is_trusted = self._profiles.has_mesh or features[best].concepts < _NO_SUPPORT
            if chance < _LEAST_CHANCE and context.size > _ENOUGH_CONTEXT and is_trusted:
                return Decision(())
        if len(ids) == 1:
            return Decision(ids, confidence=chance)
        twins = self._profiles.alike[ids[best], ids]
        share = sum(share for share, alike in zip(shares, twins, strict=True) if alike >= _TWINS)
        evidence = context.supporters(ids[best], ids) if self._explain else ()
        return Decision((ids[best],), dict(zip(ids, shares, strict=True)), evidence, chance * share)


def _standing(senses: Senses, concept: Concept) -> float:
    """Log odds from whose name it is, which cases made of abbreviations cannot teach.

    The record that papers are indexed under is the useful one.
    """
    if senses.is_acronym:
        return 0.0
    return (
        4.0 * ("MSH" in concept.sources)
        + 1.0 * any(code.startswith("MSH:D") for code in concept.codes)
        + 1.5 * (concept.id in senses.preferred)
        + 2.0 * (main_group(concept.types) == "DISO")
    )


class Context:
    """One passage, summed up once for all its questions."""

    def __init__(
        self,
        passage: Passage,
        questions: Questions,
        names: set[Ids],
        ancestry: Mapping[Ids, Weights],
        profiles: Mapping[str, Profile],
    ) -> None:
        self.passage, self.questions, self.profiles = passage, questions, profiles
        self.size, self._names, self._ancestry = len(names), names, ancestry
        self._stems = set(passage.stems.tolist())
        # Only the ancestors of a candidate can count for it.
        candidates = (ancestry[id_,] for senses in questions for id_ in senses.ids)
        total = self._total = dict.fromkeys(chain.from_iterable(candidates), 0)
        wanted = set(total)
        for ids in names:
            weights = ancestry[ids]
            for id_ in wanted.intersection(weights):
                total[id_] += weights[id_]

    def uses(self, senses: Senses) -> list[Span]:
        return [self.passage.spans[position] for position in self.questions[senses][:_MOST_USES]]

    def features(self, senses: Senses) -> list[Features]:
        text, blanked, uses = self.passage.text, self.passage.blanked, self.uses(senses)
        name = stems(blanked[uses[0].start : uses[0].end])
        near = stems(" ".join(blanked[max(0, use.start - _NEAR) : use.end + _NEAR] for use in uses))
        cues = Counter(group for use in uses for group in cued_groups(text, use.start, use.end))
        own = self._ancestry[senses.ids]

        def of(id_: str) -> Features:
            profile, ancestry = self.profiles[id_], self._ancestry[id_,]
            similarity = (dot(ancestry, self._total) - dot(ancestry, own)) / UNIT**2
            shared = (profile.words.keys() & self._stems) - name
            weight = profile.words.__getitem__
            return Features(
                math.log(0.1 + max(similarity, 0)),
                math.log(0.2 + sum(map(weight, shared)) / UNIT),
                math.log(0.2 + sum(map(weight, shared & near)) / UNIT),
                math.log1p(sum(cues[group] for group in profile.groups)),
                profile.descendants,
                profile.names,
                profile.is_descriptor,
                "DISO" in profile.groups,
            )

        return list(map(of, senses.ids))

    def supporters(self, sense: str, question: Ids) -> Ids:
        """The passage's unambiguous concepts that are most like `sense`."""
        likeness = {
            ids[0]: dot(self._ancestry[sense,], self._ancestry[ids])
            for ids in self._names
            if len(ids) == 1 and ids != question
        }
        ranked = sorted(likeness, key=lambda id_: (-likeness[id_], id_))
        return tuple(id_ for id_ in ranked[:_MOST_EVIDENCE] if likeness[id_])


def _open_questions(passage: Passage) -> Questions:
    questions: Questions = {}
    for position, span in enumerate(passage.spans):
        if len(span.senses.ids) > 1 or span.senses.is_doubtful:
            questions.setdefault(span.senses, []).append(position)
    return questions


def _shares(log_odds: list[float]) -> list[float]:
    odds = [math.exp(value) for value in log_odds]
    total = sum(odds)
    return [round(value / total, 4) for value in odds]
