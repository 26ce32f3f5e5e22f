"""Documents in, enriched documents out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress

from ontolift.enrich import expansion
from ontolift.enrich.filters import Filter
from ontolift.enrich.knowledge import Knowledge
from ontolift.enrich.matching.matcher import Matcher
from ontolift.enrich.matching.passage import Passage
from ontolift.enrich.senses.choosers import make_chooser
from ontolift.enrich.senses.decision import Decision, Decisions
from ontolift.enriched import EnrichedDocument, Evidence, Mention, Provenance
from ontolift.execution.batches import batches
from ontolift.graph.protocol import Concept, OntologyGraph
from ontolift.settings import Settings
from ontolift_loaders.documents.document import Document


class Enricher:
    """Finds concepts, picks their senses and adds their hypernyms.

    A document's result depends on nothing but the document, the graph and the settings. With
    `explain`, each choice of sense also carries the context concepts and paths behind it.
    """

    def __init__(
        self, graph: OntologyGraph, settings: Settings | None = None, *, explain: bool = False
    ) -> None:
        self.graph, self.settings, self.explain = graph, settings or Settings(), explain
        self.provenance = Provenance(graph.info.fingerprint, self.settings)
        self._knowledge = Knowledge(graph)
        is_filtered = self.settings.types or self.settings.blocked_terms
        self._filter = Filter(self._knowledge, self.settings) if is_filtered else None
        self.matcher = Matcher(self._knowledge, self.settings)
        self.choose = make_chooser(self._knowledge, self.settings, explain=explain)

    def enrich(self, documents: Iterable[Document | str]) -> Iterator[EnrichedDocument]:
        """Enrich lazily and in order. A plain string gets its position, from 1, as its id."""
        if isinstance(documents, str):
            raise TypeError("Pass a list of texts, or use enrich_text for a single one.")
        for batch in batches(documents):
            yield from self.enrich_batch(batch)

    def enrich_text(self, text: str) -> EnrichedDocument:
        return next(self.enrich([text]))

    def enrich_batch(self, documents: Sequence[Document]) -> list[EnrichedDocument]:
        """Enrich documents together, with a few calls to the graph for them all."""
        passages = self.matcher.match(documents)
        kept = self._filter.narrow(passages) if self._filter else None
        decisions = self.choose(passages)
        names = {span.senses.ids for passage in passages for span in passage.spans}
        concepts = self._knowledge.concepts(chain.from_iterable(names))
        mentions = [_mentions(*pair, concepts) for pair in zip(passages, decisions, strict=True)]
        if self.explain:
            self._add_evidence(mentions, decisions)
        if kept:
            mentions = [list(compress(*pair)) for pair in zip(mentions, kept, strict=True)]
        mentions = [[mention for mention in some if mention.concepts] for some in mentions]

        chosen = [[id_ for mention in some for id_ in mention.concepts] for some in mentions]
        hypernyms = self._knowledge.hypernyms[self.settings.depth](set().union(*chosen))
        return [
            EnrichedDocument(
                id=document.id,
                text=passage.text,
                mentions=some,
                hypernyms={id_: hypernyms[id_] for id_ in ids},
                tokens=expansion.tokens(passage, some, hypernyms, self.settings),
                year=document.year,
                sections=document.sections,
                enrichment=self.provenance,
                extras=_passed_through(document),
            )
            for document, passage, some, ids in zip(
                documents, passages, mentions, chosen, strict=True
            )
        ]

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


def _mentions(
    passage: Passage, decisions: Decisions, concepts: Mapping[str, Concept]
) -> list[Mention]:
    mentions, text = [], passage.text
    for span in passage.spans:
        start, end, ids = span.start, span.end, span.senses.ids
        first = concepts[ids[0]]
        name, types = first.name, first.types
        mentions.append(Mention(start, end, text[start:end], name, ids, ids, span.negated, types))
    for position, decision in decisions.items():
        mention, senses = mentions[position], [concepts[id_] for id_ in decision.concepts]
        mention.concepts, mention.scores = decision.concepts, decision.scores
        mention.name = senses[0].name if senses else ""
        mention.types = tuple(sorted({type_ for sense in senses for type_ in sense.types}))
    return mentions


def _passed_through(document: Document) -> Mapping[str, object]:
    identifiers = {"pmid": document.pmid, "doi": document.doi}
    return {name: value for name, value in identifiers.items() if value} | dict(document.extras)
