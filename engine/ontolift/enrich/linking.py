"""Entity linking: from documents to mentions, each with its sense."""

from collections.abc import Mapping, Sequence
from itertools import chain, compress

from ontolift.enrich.filters import Filter
from ontolift.enrich.knowledge import Knowledge
from ontolift.enrich.matching.matcher import Matcher
from ontolift.enrich.matching.passage import Passage
from ontolift.enrich.senses.choosers import make_chooser
from ontolift.enrich.senses.decision import Decision, Decisions
from ontolift.enriched import Evidence, Mention
from ontolift.graph.protocol import Concept
from ontolift.settings import Settings
from ontolift_loaders.documents.document import Document


class Linker:
    def __init__(self, knowledge: Knowledge, settings: Settings, *, explain: bool = False) -> None:
        self.graph, self.settings, self.explain = knowledge.graph, settings, explain
        self._knowledge = knowledge
        is_filtered = settings.types or settings.blocked_terms
        self.filter = Filter(knowledge, settings) if is_filtered else None
        self.matcher = Matcher(knowledge, settings)
        self.choose = make_chooser(knowledge, settings, explain=explain)

    def link(self, documents: Sequence[Document]) -> tuple[list[Passage], list[list[Mention]]]:
        """Each document's passage and its mentions, with a few calls to the graph for them all."""
        passages = self.matcher.match(documents)
        kept = self.filter.narrow(passages) if self.filter else None
        decisions = self.choose(passages)
        names = {span.senses.ids for passage in passages for span in passage.spans}
        concepts = self._knowledge.concepts(chain.from_iterable(names))
        mentions = [_mentions(*pair, concepts) for pair in zip(passages, decisions, strict=True)]
        if self.explain:
            self._add_evidence(mentions, decisions)
        if kept:
            mentions = [list(compress(*pair)) for pair in zip(mentions, kept, strict=True)]
        return passages, [[mention for mention in some if mention.concepts] for some in mentions]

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
