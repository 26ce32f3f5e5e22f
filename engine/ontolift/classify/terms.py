"""Texts and enriched documents to lists of terms. These transformers learn nothing.

A term is a stem, `concept:ID`, or several of those with spaces between; `title:` before a term
says that it stood in the title. Concepts come from `mentions` and `hypernyms`, not from `tokens`,
so one deep enrichment serves every depth and strategy.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, Literal, Self

from sklearn.base import BaseEstimator, TransformerMixin

from ontolift.enriched import EnrichedDocument, Mention, is_enriched
from ontolift.frames import record_of
from ontolift.settings import Strategy
from ontolift.text.stop_words import STOP_WORDS
from ontolift.text.words import sklearn_words, stemmer, thesis_words
from ontolift_loaders.documents import Document, as_documents
from ontolift_loaders.errors import OntoliftError

CONCEPT = "concept:"
TITLE = "title:"
KEYWORD = "keyword:"
# Thai and Lao, Burmese, Khmer, kana, and Chinese characters.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff]+"
)

Part = Literal["prose", "keywords"]
Texts = Iterable[str | Document | EnrichedDocument]


def as_enriched(X: Texts, fitted: Any = None) -> list[EnrichedDocument]:
    """Enriched documents as they are, and other texts as documents without concepts.

    Those would be scored far too low by a `fitted` estimator that has concepts among its features.
    """
    if isinstance(X, str | Document | EnrichedDocument):
        raise OntoliftError("An estimator takes a list of texts, not one. Put it in a list.")
    items = list(as_documents(X) if hasattr(X, "columns") else X)
    raw = [item for item in items if not isinstance(item, EnrichedDocument)]
    plain = list(map(_from_document, as_documents(raw, files=False)))
    is_bare = any(document.enrichment is None for document in plain)
    if is_bare and fitted and any(CONCEPT in term for term in fitted.get_feature_names_out()):
        raise OntoliftError(
            "This estimator learned from concepts, and these texts are not enriched. "
            "Put an EnrichTransformer before it."
        )
    remaining = iter(plain)
    return [item if isinstance(item, EnrichedDocument) else next(remaining) for item in items]


def _from_document(document: Document) -> EnrichedDocument:
    if is_enriched(document) and document.row["text"] == document.text:
        return EnrichedDocument.from_record({**record_of(document.row), "id": document.id})
    return EnrichedDocument.without_concepts(document)


class Terms(TransformerMixin, BaseEstimator):
    def fit(self, X: Texts, y: Any = None) -> Self:
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


class ThesisTerms(Terms):
    """The terms of Dünser (2012), sections 3.3 to 3.6.2. `strategy=None` gives words alone."""

    def __init__(
        self,
        *,
        strategy: Strategy | None = "replace",
        depth: int | None = 0,
        stem: bool = True,
        drop_stop_words: bool = True,
    ) -> None:
        self.strategy = strategy
        self.depth = depth
        self.stem = stem
        self.drop_stop_words = drop_stop_words

    def transform(self, X: Texts) -> list[list[str]]:
        stem = stemmer().stemWords if self.stem else list
        dropped = STOP_WORDS if self.drop_stop_words else frozenset()

        def words(text: str) -> list[str]:
            if self.strategy == "only":
                return []
            return list(stem([word for word in thesis_words(spaced(text)) if word not in dropped]))

        def terms(document: EnrichedDocument) -> list[str]:
            found, position = [], 0
            for mention in document.mentions if self.strategy else []:
                end = mention.start if self.strategy == "replace" else mention.end
                found += words(document.text[position:end])
                found += lifted(document, mention, self.depth)
                position = max(position, mention.end)
            return found + words(document.text[position:])

        return [terms(document) for document in as_enriched(X)]


class Words(Terms):
    """Stems and pairs of stems, from the keywords or from all the rest."""

    def __init__(self, *, part: Part = "prose") -> None:
        self.part = part

    def transform(self, X: Texts) -> Iterator[list[str]]:
        stem = stemmer().stemWords

        def words(text: str) -> list[str]:
            stems = stem(sklearn_words(spaced(text)))
            return [*stems, *map(" ".join, pairwise(stems))]

        for document in as_enriched(X):
            if self.part == "keywords":
                keywords = document.section("keywords").split(";")
                yield [term for keyword in keywords for term in words(keyword)]
            else:
                prose = document.text[: _keywords_start(document)]
                yield words(prose) + _in_title(words(document.section("title")))


class Concepts(Terms):
    """Concepts and their hypernyms within `depth`, from the keywords or from all the rest."""

    def __init__(self, *, part: Part = "prose", depth: int | None = None) -> None:
        self.part = part
        self.depth = depth

    def transform(self, X: Texts) -> Iterator[list[str]]:
        for document in as_enriched(X):
            title_end = document.sections.get("title", (0, 0))[1]
            keywords_start = _keywords_start(document)
            terms: list[str] = []
            for mention in document.mentions:
                if (mention.start >= keywords_start) == (self.part == "keywords"):
                    own = lifted(document, mention, self.depth)
                    terms += own + _in_title(own) if mention.start < title_end else own
            yield terms


def spaced(text: str) -> str:
    """Text in a script without spaces as its pairs of characters, which stand in for words."""
    if text.isascii():
        return text
    return _UNSPACED.sub(
        lambda run: f" {' '.join(map(''.join, pairwise(run[0]))) or run[0]} ", text
    )


def lifted(document: EnrichedDocument, mention: Mention, depth: int | None) -> list[str]:
    """The terms for a mention's concepts and for their hypernyms within `depth`."""
    terms = []
    for concept in mention.concepts:
        terms.append(CONCEPT + concept)
        if depth != 0:
            above = document.hypernyms.get(concept, {}).items()
            terms += [CONCEPT + id for id, steps in above if depth is None or steps <= depth]
    return terms


def _in_title(terms: list[str]) -> list[str]:
    return [TITLE + term for term in terms]


def _keywords_start(document: EnrichedDocument) -> int:
    """Keywords are a document's last section."""
    return document.sections.get("keywords", (len(document.text),))[0]
