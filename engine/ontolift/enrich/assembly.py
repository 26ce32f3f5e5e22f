"""From a batch's mentions to enriched documents, as objects or straight as JSON Lines."""

from collections.abc import Collection, Iterable, Sequence
from functools import partial, reduce
from itertools import pairwise
from operator import iconcat
from typing import Any, get_args

import msgspec
import numpy as np
from msgspec import Raw

from ontolift._support.arrays import Indexes
from ontolift._support.pieces import SOURCES, Pieces, listed, without_repeats
from ontolift._support.table import renumbered
from ontolift.concept_uses import Chain, ConceptUses, chain_of
from ontolift.enrich.expansion import Tokens, arranged, lifted, word_tokens
from ontolift.enrich.matching.passage import Batch, Senses
from ontolift.enrich.mentions import Mentions
from ontolift.enrich.places import places_as_json
from ontolift.enrich.policies import Expander
from ontolift.enriched import EnrichedDocument, Mention, Provenance
from ontolift.frames import edges_of, row_of, with_listed_scores
from ontolift.settings import Match

_JSON = msgspec.json.Encoder()


class Assembler:
    def __init__(self, expander: Expander, provenance: Provenance) -> None:
        self._expander, self._provenance, self._settings = expander, provenance, provenance.settings

    def fill(self, documents: Sequence[EnrichedDocument], mentions: Mentions, tokens: bool) -> None:
        for document, some in zip(documents, mentions.placed(), strict=True):
            document.mentions, document.enrichment = some, self._provenance
        self._expander.expand(documents)
        if not tokens:
            return
        if self._expander.reads_documents:
            own = (lifted(m.concepts, one.hypernyms) for one in documents for m in one.mentions)
            of_spans = np.fromiter(own, object)
        else:
            of_spans = mentions.batch.senses.column(self._lifted, mentions.meanings())
        words = mentions.batch.words
        of_words = words.table.column(_WORDS[self._settings.match], words.numbers)
        numbers = np.arange(len(of_words)), len(of_words) + np.arange(len(of_spans))
        order, bounds = arranged(mentions.batch, *numbers, self._settings.strategy)
        pieces = np.concatenate([of_words, of_spans]).take(order).tolist()
        for document, (low, high) in zip(documents, pairwise(bounds.tolist()), strict=True):
            document.tokens = reduce(iconcat, pieces[low:high], [])

    def concept_uses(self, mentions: Mentions) -> ConceptUses:
        """As `fill` and then `ConceptUses.of`, unless the expander `reads_documents`."""
        batch, table = mentions.batch, mentions.batch.senses
        concepts = table.concepts(mentions.meanings())
        owners = concepts.owners()
        distinct, places = renumbered(concepts.content, len(table.values))
        spans = batch.spans.at(owners)
        rows = batch.text_numbers(spans.starts)
        starts, ends = spans.starts - batch.offsets[rows], spans.ends - batch.offsets[rows]
        chains = table.column(self._chains, distinct).tolist()
        return ConceptUses(rows, starts, ends, mentions.column(list)[owners], places, chains)

    def json_lines(
        self, documents: Sequence[EnrichedDocument], mentions: Mentions, *, as_rows: bool = False
    ) -> bytes:
        """As `fill` and then `to_json`, but joined from parts that were each encoded once.

        With `as_rows` they have the shape of `row_of`.
        """
        shaped = row_of if as_rows else EnrichedDocument.to_record
        if self._expander.reads_documents or self._settings.decay != 1:
            self.fill(documents, mentions, tokens=True)
            return _JSON.encode_lines(list(map(shaped, documents)))
        stated = _JSON.encode(self._provenance.abridged().to_record())
        made = Raw(_JSON.encode(stated.decode()) if as_rows else stated)
        batch, meanings = mentions.batch, mentions.meanings()
        texts = Pieces.of(list(map(_JSON.encode, batch.texts)))
        parts: list[bytes | memoryview] = []
        for document, text, own, above, tokens in zip(
            documents,
            texts.views(),
            _mentions(mentions, texts, as_rows),
            self._hypernyms(batch, meanings, as_rows),
            self._tokens(batch, meanings),
            strict=True,
        ):
            rest = shaped(document)
            del rest["id"], rest["text"], rest["mentions"], rest["hypernyms"], rest["tokens"]
            rest["enrichment"] = made
            parts += (
                b'{"id":', _JSON.encode(document.id), b',"text":', text, b',"mentions":', own,
                b',"hypernyms":', above, b',"tokens":', tokens, b",", _JSON.encode(rest)[1:], b"\n",
            )  # fmt: skip
        return b"".join(parts)

    def _tokens(self, batch: Batch, meanings: Indexes) -> list[memoryview]:
        table, numbers = batch.words.table, batch.words.numbers
        of_words, words = table.pieces(_WORDS_JSON[self._settings.match], numbers)
        of_spans, concepts = batch.senses.pieces(self._lifted_json, meanings)
        places = of_words * SOURCES, of_spans * SOURCES + 1
        return listed(*arranged(batch, *places, self._settings.strategy), b"[]", words, concepts)

    def _hypernyms(self, batch: Batch, meanings: Indexes, as_rows: bool) -> list[memoryview]:
        """Each concept's entry, where a text first has it."""
        table = batch.senses
        concepts, edges = table.concepts(meanings)
        concepts, bounds = without_repeats(Pieces(concepts, edges[batch.bounds]), len(table.values))
        encode, brackets = (self._edges_json, b"[]") if as_rows else (self._hypernyms_json, b"{}")
        places, entries = table.pieces(encode, concepts)
        return listed(places * SOURCES, bounds, brackets, entries)

    def _lifted(self, meanings: list[Senses]) -> list[Tokens]:
        hypernyms = self._expander.table([id_ for one in meanings for id_ in one.ids])
        return [lifted(one.ids, hypernyms) for one in meanings]

    def _chains(self, concepts: list[Senses]) -> list[Chain]:
        return [chain_of(*entry.popitem()) for entry in self._entries(concepts)]

    def _lifted_json(self, meanings: list[Senses]) -> Pieces:
        return _items(self._lifted(meanings))

    def _hypernyms_json(self, concepts: list[Senses]) -> Pieces:
        return _items(self._entries(concepts))

    def _edges_json(self, concepts: list[Senses]) -> Pieces:
        return _items(map(edges_of, self._entries(concepts)))

    def _entries(self, concepts: list[Senses]) -> list[dict[str, dict[str, int]]]:
        ids = [one.ids[0] for one in concepts]
        table = self._expander.table(ids)
        return [{id_: table[id_]} for id_ in ids]


def _mentions(mentions: Mentions, texts: Pieces, as_rows: bool) -> list[memoryview]:
    rests, usual, own = mentions.pieces(_after_places_in_rows if as_rows else _after_places)
    order = np.column_stack([np.arange(len(rests)) * SOURCES + 2, rests]).ravel()
    places = places_as_json(mentions.batch, texts)
    return listed(order, 2 * mentions.batch.bounds, b"[]", usual, own, places)


def _after_places(mentions: list[Mention]) -> Pieces:
    lines = map(_JSON.encode, mentions)
    return Pieces.of([line[line.index(b',"name":') :] + b"," for line in lines])


def _after_places_in_rows(mentions: list[Mention]) -> Pieces:
    return _after_places(list(map(with_listed_scores, mentions)))


def _items(collections: Iterable[Collection[object]]) -> Pieces:
    """Those of each as JSON, with a comma after every one."""
    return Pieces.of([_JSON.encode(items)[1:-1] + b"," if items else b"" for items in collections])


def _of_words(match: Match, convert: Any, words: list[str]) -> Any:
    return convert(word_tokens(words, match))


_WORDS, _WORDS_JSON = (
    {match: partial(_of_words, match, convert) for match in get_args(Match)}
    for convert in (partial(map, tuple), _items)
)
