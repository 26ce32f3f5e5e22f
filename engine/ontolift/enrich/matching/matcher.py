"""From documents to passages: lookup, then coordinations, abbreviations and negation."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ontolift.enrich.knowledge import Knowledge
from ontolift.enrich.matching import coordination, vocabulary
from ontolift.enrich.matching.abbreviations import resolve_short_forms
from ontolift.enrich.matching.chemicals import refine_chemicals
from ontolift.enrich.matching.dictionary import Dictionary
from ontolift.enrich.matching.lexicon import Lexicon
from ontolift.enrich.matching.lexicon_cache import open_lexicon
from ontolift.enrich.matching.negation import mark_negated
from ontolift.enrich.matching.passage import Passage
from ontolift.enrich.matching.vocabulary import HashedWords
from ontolift.settings import Settings
from ontolift_loaders.documents.document import Document
from ontolift_loaders.errors import OntoliftError


class Matcher:
    def __init__(self, knowledge: Knowledge, settings: Settings) -> None:
        self._knowledge, self._match = knowledge, settings.match
        self._sources = self._checked_sources(settings.sources)
        self.lexicon = open_lexicon(knowledge.graph, settings.match)
        self.dictionary = Dictionary(
            settings.match,
            self.lexicon,
            self._own_lexicon(settings.extra_terms) if settings.extra_terms else None,
            self._in_sources if settings.sources else None,
        )

    def match(self, documents: Sequence[Document]) -> list[Passage]:
        texts = [document.text for document in documents]
        words = vocabulary.hash_words(texts, self._match)
        offsets = words.split.text_starts.tolist()
        sections = [
            (name, offset + start, offset + end)
            for document, offset in zip(documents, offsets, strict=False)
            for name, (start, end) in document.sections.items()
        ]
        words.split.stop_at(np.array([start for _, start, _ in sections]))
        words.take_as_terms([(start, end) for name, start, end in sections if name == "keywords"])
        blanked = [words.split.blanked[start : end - 2] for start, end in pairwise(offsets)]
        stems = np.split(words.records["stem"], words.text_bounds[1:-1])
        passages = list(map(Passage, texts, blanked, self.dictionary.find(words), stems))
        if self._match == "normal":
            self._expand_coordinations(passages, words)
            for passage in passages:
                refine_chemicals(passage)
                resolve_short_forms(passage)
        for number, start, _ in _flagged_words(words, vocabulary.DENIAL):
            mark_negated(passages[number], start)
        return passages

    def _expand_coordinations(self, passages: list[Passage], words: HashedWords) -> None:
        lists = [
            (passages[number], readings)
            for number, start, end in _flagged_words(words, vocabulary.CONJUNCTION)
            for readings in coordination.lists_around(passages[number], start, end)
        ]
        names = (name for _, readings in lists for item in readings for name in item.names)
        senses = self.dictionary.lookup(names)
        for passage, readings in lists:
            coordination.add_readings(passage, readings, senses)

    def _checked_sources(self, sources: Sequence[str]) -> set[str]:
        loaded = {
            name.upper(): name for name in self._knowledge.graph.info.summary.concepts_by_source
        }
        if unknown := [source for source in sources if source.upper() not in loaded]:
            raise OntoliftError(
                f"The graph has no source {', '.join(unknown)}. "
                f"It has {', '.join(loaded.values())}."
            )
        return {loaded[source.upper()] for source in sources}

    def _in_sources(self, ids: set[str]) -> set[str]:
        concepts = self._knowledge.concepts(ids)
        return {id_ for id_ in ids if not self._sources.isdisjoint(concepts[id_].sources)}

    def _own_lexicon(self, terms: Sequence[tuple[str, str]]) -> Lexicon:
        from ontolift.enrich.matching.indexing import index_terms

        resolved = self._knowledge.graph.resolve(concept for _, concept in terms)
        for term, concept in terms:
            if concept not in resolved:
                raise OntoliftError(
                    f"The extra term {term!r} names {concept}, which the graph does not have. "
                    "Look the id up with `ontolift concept`."
                )
        own = index_terms([(term, resolved[concept]) for term, concept in terms], self._match)
        senses = Dictionary(self._match, self.lexicon, own).lookup(term for term, _ in terms)
        for term, concept in terms:
            if resolved[concept] not in senses[term].ids:
                raise OntoliftError(
                    f"The extra term {term!r} can never match: it is too short, too long, a "
                    "number or several clauses. Remove or rephrase it."
                )
        return own


def _flagged_words(words: HashedWords, flag: int) -> Iterator[tuple[int, int, int]]:
    """The number of the text, and the start and end in it, of each word with this flag."""
    split, flagged = words.split, words.flagged(flag)
    starts, ends = split.starts[flagged], split.ends[flagged]
    numbers = split.text_starts.searchsorted(starts, "right") - 1
    offsets = split.text_starts[numbers]
    return zip(
        numbers.tolist(), (starts - offsets).tolist(), (ends - offsets).tolist(), strict=True
    )
