"""Entity linking: from documents to mentions, each with its sense."""

from collections.abc import Mapping, Sequence
from itertools import chain, zip_longest
from typing import Self

from ontolift._support.memo import BatchCache
from ontolift.enrich.filters import Filter
from ontolift.enrich.graph_cache import GraphCache
from ontolift.enrich.matching.matcher import Matcher, checked_sources
from ontolift.enrich.matching.passage import Passage
from ontolift.enrich.senses.context import ContextChooser
from ontolift.enrich.senses.decision import Chooser, Decision, Decisions, choose_all, choose_first
from ontolift.enrich.senses.distance import DistanceChooser
from ontolift.enrich.senses.embedding import Encoder
from ontolift.enrich.tuning.applying import TunedRules
from ontolift.enriched import Evidence, Mention
from ontolift.graph.protocol import Concept
from ontolift.settings import Settings
from ontolift.tuned import Tuning
from ontolift_loaders.documents.document import Document


class Linker:
    def __init__(self, cache: GraphCache, settings: Settings, *, explain: bool = False) -> None:
        self.graph, self.settings, self.explain = cache.graph, settings, explain
        self.cache = cache
        self._code_sources = checked_sources(self.graph, settings.codes)
        self.matcher = Matcher(cache, settings)
        self.filter = None
        if settings.types or settings.blocked_terms:
            loaded = [type_.decode() for type_ in self.matcher.lexicon.types.tolist()]
            self.filter = Filter(cache, settings, loaded)
        self.choose = _chooser(cache, settings, explain=explain)
        self._tuned = settings.tuned and TunedRules(cache, self.matcher.dictionary, settings.tuned)
        self._codes = BatchCache(self._codes_of)

    def with_tuning(self, tuning: Tuning) -> Self:
        """Another linker, which shares what this one has learned of the graph."""
        other = type(self)(self.cache, self.settings.but(tuned=tuning), explain=self.explain)
        other.choose = self.choose
        return other

    def propose(self, documents: Sequence[Document]) -> tuple[list[Passage], list[list[Mention]]]:
        """A mention for each span. One that is not to be reported has no concepts."""
        passages = self.matcher.match(documents)
        if self.filter:
            self.filter.narrow(passages)
        decisions = self.choose(passages)
        names = {span.senses.ids for passage in passages for span in passage.spans}
        concepts = self.cache.concepts(chain.from_iterable(names))
        mentions = [_mentions(*pair, concepts) for pair in zip(passages, decisions, strict=True)]
        if self.explain:
            self._add_evidence(mentions, decisions)
        return passages, mentions

    def link(self, documents: Sequence[Document]) -> tuple[list[Passage], list[list[Mention]]]:
        """Each document's passage and its mentions, with a few calls to the graph for them all."""
        passages, mentions = self.propose(documents)
        if self._tuned:
            self._tuned.apply(passages, mentions)
        if self.filter:
            wanted = self.filter.wanted(one.concepts for some in mentions for one in some)
            for mention in chain.from_iterable(mentions):
                mention.concepts = wanted[mention.concepts]
        least = self.settings.min_confidence
        mentions = [
            [one for one in some if one.concepts and (one.confidence or 0) >= least]
            for some in mentions
        ]
        if self._code_sources:
            codes = self._codes(mention.concepts for some in mentions for mention in some)
            for mention in chain.from_iterable(mentions):
                mention.codes += codes[mention.concepts]
        return passages, mentions

    def _codes_of(self, senses: list[tuple[str, ...]]) -> dict[tuple[str, ...], tuple[str, ...]]:
        own = {
            id_: [
                code
                for code, source in zip_longest(concept.codes, concept.code_sources)
                if (source or code.partition(":")[0]) in self._code_sources
            ]
            for id_, concept in self.graph.details(set(chain.from_iterable(senses))).items()
        }
        return {ids: tuple(sorted({code for id_ in ids for code in own[id_]})) for ids in senses}

    def evidence(self, decisions: Sequence[Decision]) -> list[tuple[Evidence, ...]]:
        """For each decision, a shortest path from its sense to each of its context concepts."""
        pairs = list({(one.concepts[0], id_) for one in decisions for id_ in one.context})
        paths = dict(zip(pairs, self.graph.paths(pairs, self.settings.max_distance), strict=True))
        return [
            tuple(Evidence(id_, paths[one.concepts[0], id_]) for id_ in one.context)
            for one in decisions
        ]

    def _add_evidence(self, mentions: list[list[Mention]], decisions: list[Decisions]) -> None:
        decided = [some[at] for some, made in zip(mentions, decisions, strict=True) for at in made]
        evidence = self.evidence([one for made in decisions for one in made.values()])
        for mention, reasons in zip(decided, evidence, strict=True):
            mention.evidence = reasons


def _chooser(cache: GraphCache, settings: Settings, *, explain: bool) -> Chooser:
    match settings.wsd:
        case "first":
            return choose_first
        case "all":
            return choose_all
        case "distance":
            return DistanceChooser(cache.graph, settings.max_distance)
        case "context":
            return ContextChooser(cache, explain=explain)
        case "embedding":
            return ContextChooser(cache, explain=explain, encoder=Encoder(cache))


def _mentions(
    passage: Passage, decisions: Decisions, concepts: Mapping[str, Concept]
) -> list[Mention]:
    mentions, text = [], passage.text
    for span in passage.spans:
        start, end, senses = span.start, span.end, span.senses
        ids = senses.ids
        first = concepts[ids[0]]
        mentions.append(
            Mention(
                start, end, text[start:end], first.name, ids, ids, span.negated, first.types,
                None, None, senses.confidence, senses.is_approximate, span.uncertain,
                span.other_person,
            )
        )  # fmt: skip
    for position, decision in decisions.items():
        mention, chosen = mentions[position], [concepts[id_] for id_ in decision.concepts]
        mention.concepts, mention.scores = decision.concepts, decision.scores
        mention.name = chosen[0].name if chosen else ""
        mention.types = tuple(sorted({type_ for sense in chosen for type_ in sense.types}))
        share = 1 / len(mention.candidates) if decision.confidence is None else decision.confidence
        mention.confidence = round(passage.spans[position].senses.confidence * share, 2)
    return mentions
