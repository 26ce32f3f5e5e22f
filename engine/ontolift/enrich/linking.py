"""Entity linking: from documents to mentions, each with its sense."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import Self

from msgspec.structs import replace

from ontolift._support.memo import BatchCache
from ontolift._support.table import each
from ontolift.enrich.filters import Filter
from ontolift.enrich.graph_cache import GraphCache
from ontolift.enrich.matching.matcher import Matcher, checked_sources
from ontolift.enrich.matching.passage import Passage, Senses
from ontolift.enrich.mentions import Mentions
from ontolift.enrich.senses.context import ContextChooser
from ontolift.enrich.senses.decision import Chooser, Decision, choose_all, choose_first
from ontolift.enrich.senses.distance import DistanceChooser
from ontolift.enrich.senses.embedding import Encoder
from ontolift.enrich.tuning.applying import TunedRules
from ontolift.enriched import EnrichedDocument, Evidence, Mention
from ontolift.settings import Settings
from ontolift.tuned import Tuning
from ontolift_loaders.documents.document import Document

Ids = tuple[str, ...]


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
        self._codes, self._described = BatchCache(self._codes_of), BatchCache(self._describe)
        self._proposed, self._usual = BatchCache(self._propose), BatchCache(self._report)

    def with_tuning(self, tuning: Tuning) -> Self:
        """Another linker, which shares what this one has learned of the graph."""
        other = type(self)(self.cache, self.settings.but(tuned=tuning), explain=self.explain)
        other.choose = self.choose
        return other

    def propose(self, documents: Sequence[Document]) -> tuple[list[Passage], list[list[Mention]]]:
        """A mention for each span. One that is not to be reported has no concepts."""
        mentions = self._decided(documents)
        return mentions.batch.passages, mentions.placed()

    def link(self, documents: Sequence[Document | EnrichedDocument]) -> Mentions:
        """The mentions to report, with a few calls to the graph for all the documents."""
        mentions = self._decided(documents)
        if self._tuned:
            self._tuned.prepare(mentions)
        mentions.usual, mentions.own = self._usual, self._reported(mentions.own)
        if self._tuned:
            self._tuned.narrow(mentions)
        mentions.keep(mentions.column(each("concepts"), bool))
        return mentions

    def _decided(self, documents: Sequence[Document | EnrichedDocument]) -> Mentions:
        """A span has its own mention if its sense was chosen, or if it has marks."""
        batch = self.matcher.match(documents)
        if self.filter:
            self.filter.narrow(batch)
        decisions, spans = self.choose(batch), batch.spans
        own, which = self._chosen(decisions.names, decisions.made), decisions.which

        if not batch.marks:
            return Mentions(batch, self._proposed, own, which)
        marked = batch.positions(batch.marks)
        names = batch.senses.at(spans.senses[marked])
        usual, starts = self._proposed(names), spans.starts[marked].tolist()
        for senses, start, at in zip(names, starts, which[marked].tolist(), strict=True):
            own.append(replace(usual[senses] if at < 0 else own[at], **batch.marks[start]))
        which[marked] = range(len(own) - len(marked), len(own))
        return Mentions(batch, self._proposed, own, which)

    def _propose(self, names: list[Senses]) -> dict[Senses, Mention]:
        """The mention of each name before any choice of sense."""
        concepts = self.cache.concepts(senses.ids[0] for senses in names)

        def mention(senses: Senses) -> Mention:
            ids, first = senses.ids, concepts[senses.ids[0]]
            return Mention(
                0, 0, "", first.name, ids, ids, False, first.types,
                confidence=senses.confidence, approximate=senses.is_approximate,
            )  # fmt: skip

        return {senses: mention(senses) for senses in names}

    def _chosen(self, names: list[Senses], decisions: list[Decision]) -> list[Mention]:
        described, mentions = self._described([one.concepts for one in decisions]), []
        evidence = self.evidence(decisions) if self.explain else [None] * len(decisions)
        for senses, one, reasons in zip(names, decisions, evidence, strict=True):
            name, types = described[one.concepts]
            share = 1 / len(senses.ids) if one.confidence is None else one.confidence
            mentions.append(
                Mention(
                    0, 0, "", name, one.concepts, senses.ids, False, types, one.scores, reasons,
                    round(senses.confidence * share, 2), senses.is_approximate,
                )
            )  # fmt: skip
        return mentions

    def _report(self, names: list[Senses]) -> dict[Senses, Mention]:
        mentions = list(self._propose(names).values())
        if self._tuned:
            self._tuned.revise(names, mentions)
        return dict(zip(names, self._reported(mentions), strict=True))

    def _reported(self, mentions: list[Mention]) -> list[Mention]:
        """Leave these mentions the concepts that the settings want, and add their codes."""
        if self.filter:
            wanted = self.filter.wanted(mention.concepts for mention in mentions)
            for mention in mentions:
                mention.concepts = wanted[mention.concepts]
        if least := self.settings.min_confidence:
            for mention in mentions:
                if (mention.confidence or 0) < least:
                    mention.concepts = ()
        if self._code_sources:
            codes = self._codes(mention.concepts for mention in mentions)
            for mention in mentions:
                mention.codes += codes[mention.concepts]
        return mentions

    def _describe(self, chosen: list[Ids]) -> dict[Ids, tuple[str, Ids]]:
        """The name and types that a mention of these concepts has."""
        concepts = self.cache.concepts(chain.from_iterable(chosen))
        return {
            ids: (
                concepts[ids[0]].name if ids else "",
                tuple(sorted({type_ for id_ in ids for type_ in concepts[id_].types})),
            )
            for ids in chosen
        }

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
