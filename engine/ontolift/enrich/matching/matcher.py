"""From documents to passages: lookup, and then each rule of language where a word calls for it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby, pairwise
from operator import itemgetter

import numpy as np

from ontolift.enrich.graph_cache import GraphCache
from ontolift.enrich.matching import abbreviations, coordination, vocabulary
from ontolift.enrich.matching.assertion import mark_assertions
from ontolift.enrich.matching.chemicals import refine_chemicals
from ontolift.enrich.matching.dictionary import Dictionary
from ontolift.enrich.matching.lexicon_cache import open_lexicon
from ontolift.enrich.matching.own_terms import own_lexicons
from ontolift.enrich.matching.passage import Passage
from ontolift.enrich.matching.proper_names import drop_inside_proper_name
from ontolift.enrich.matching.vocabulary import HashedWords
from ontolift.graph.protocol import OntologyGraph
from ontolift.settings import Settings
from ontolift.text.splitting import mend_broken_words
from ontolift_loaders.documents.document import Document
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.prefixes import SOURCE_OF_PREFIX


class Matcher:
    def __init__(self, cache: GraphCache, settings: Settings) -> None:
        self._cache, self._match = cache, settings.match
        self._sources = checked_sources(cache.graph, settings.sources)
        self.lexicon = open_lexicon(cache.graph, settings.match)
        self.dictionary = Dictionary(
            settings.match,
            self.lexicon,
            own_lexicons(cache.graph, self.lexicon, settings),
            self._in_sources if settings.sources else None,
        )

    def match(self, documents: Sequence[Document]) -> list[Passage]:
        texts = [document.text for document in documents]
        words = self._read(texts, documents)
        offsets = words.split.text_starts.tolist()
        blanked = [words.split.blanked[start : end - 2] for start, end in pairwise(offsets)]
        stems = np.split(words.records["stem"], words.text_bounds[1:-1])
        passages = list(map(Passage, texts, blanked, self.dictionary.find(words), stems))
        if self._match == "normal":
            self._refine(passages, words)
        triggers = _flagged_words(words, vocabulary.ASSERTION_TRIGGER)
        for number, some in groupby(triggers, itemgetter(0)):
            mark_assertions(passages[number], [(start, end) for _, start, end in some])
        return passages

    def _read(self, texts: list[str], documents: Sequence[Document]) -> HashedWords:
        if self._match == "normal":
            texts = [mend_broken_words(text, self.dictionary.is_word) for text in texts]
        words = vocabulary.hash_words(texts, self._match)
        sections = [
            (name, offset + start, offset + end)
            for document, offset in zip(documents, words.split.text_starts.tolist(), strict=False)
            for name, (start, end) in document.sections.items()
        ]
        words.split.stop_at(np.array([start for _, start, _ in sections]))
        words.take_as_terms([(start, end) for name, start, end in sections if name == "keywords"])
        return words

    def _refine(self, passages: list[Passage], words: HashedWords) -> None:
        """The rules propose readings first, so that one lookup serves the whole batch."""
        lists = [
            (passages[number], readings)
            for number, start, end in _flagged_words(words, vocabulary.CONJUNCTION)
            for readings in coordination.lists_around(passages[number], start, end)
        ]
        definitions = [abbreviations.find_definitions(passage.text) for passage in passages]
        longer = [
            list(abbreviations.longer_names(passage, some))
            for passage, some in zip(passages, definitions, strict=True)
        ]
        proposed = chain(*(readings for _, readings in lists), *longer)
        senses = self.dictionary.lookup(name for reading in proposed for name in reading.names)

        for passage, readings in lists:
            for reading in readings:
                if not passage.adopt(reading, senses):
                    break  # A list goes on for as long as its items make names.
        for number, start, end in _flagged_words(words, vocabulary.PROPER_HEAD):
            drop_inside_proper_name(passages[number], start, end)
        for passage, some, readings in zip(passages, definitions, longer, strict=True):
            refine_chemicals(passage)
            if some:
                abbreviations.resolve_short_forms(passage, some)
            for reading in readings:
                if not passage.has_span(reading.start, reading.end):
                    passage.adopt(reading, senses)

    def _in_sources(self, ids: set[str]) -> set[str]:
        concepts = self._cache.concepts(ids)
        return {id_ for id_ in ids if not self._sources.isdisjoint(concepts[id_].sources)}


def checked_sources(graph: OntologyGraph, sources: Iterable[str]) -> set[str]:
    """The sources as the graph spells them."""
    loaded = {name.upper(): name for name in graph.info.summary.concepts_by_source}
    aliases = {alias: loaded[name] for alias, name in SOURCE_OF_PREFIX.items() if name in loaded}
    if unknown := [source for source in sources if source.upper() not in aliases | loaded]:
        raise OntoliftError(
            f"The graph has no source {', '.join(unknown)}. It has {', '.join(loaded.values())}."
        )
    return {(aliases | loaded)[source.upper()] for source in sources}


def _flagged_words(words: HashedWords, flag: int) -> Iterator[tuple[int, int, int]]:
    """The number of the text, and the start and end in it, of each word with this flag."""
    split, flagged = words.split, words.flagged(flag)
    starts, ends = split.starts[flagged], split.ends[flagged]
    numbers = split.text_starts.searchsorted(starts, "right") - 1
    offsets = split.text_starts[numbers]
    return zip(
        numbers.tolist(), (starts - offsets).tolist(), (ends - offsets).tolist(), strict=True
    )
