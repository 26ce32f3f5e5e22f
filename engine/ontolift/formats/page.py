"""One self-contained HTML page: the texts with their concepts marked, and the reasons for them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TypeVar

import msgspec

from ontolift._support.pages import render_page
from ontolift.enrich.enricher import walked
from ontolift.enriched import EnrichedDocument, Mention
from ontolift.graph.protocol import OntologyGraph
from ontolift.settings import Settings
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.semantic_groups import GROUP_NAMES, main_group

MOST_DOCUMENTS = 5_000

T = TypeVar("T")


def page_worth(documents: Iterable[T]) -> list[T]:
    """All the documents, unless they are too many for a page."""
    shown = list(islice(documents, MOST_DOCUMENTS + 1))
    if len(shown) > MOST_DOCUMENTS:
        raise OntoliftError(
            f"A page holds at most {MOST_DOCUMENTS:,} documents. "
            "Enrich a part of them, or write JSON Lines or Parquet."
        )
    return shown


def enriched_page(documents: Sequence[EnrichedDocument], graph: OntologyGraph) -> bytes:
    made = documents[0].enrichment if documents else None
    settings = made.settings if made else Settings()
    return render_page(
        "formats/page.html",
        documents=documents,
        settings=settings,
        concepts=_concepts(documents, walked(graph, settings)),
        pieces=_pieces,
        group=main_group,
        details=_details,
    )


def _pieces(
    document: EnrichedDocument, start: int, end: int
) -> Iterator[tuple[str, Mention | None]]:
    """One section, cut into mentions and the text between them."""
    for mention in document.mentions:
        if start <= mention.start < end:
            yield document.text[start : mention.start], None
            yield mention.text, mention
            start = mention.end
    yield document.text[start:end], None


def _details(mention: Mention) -> str:
    fields = ("concepts", "candidates", "negated", "scores", "evidence")
    return msgspec.json.encode({name: getattr(mention, name) for name in fields}).decode()


def _concepts(documents: Sequence[EnrichedDocument], graph: OntologyGraph) -> dict[str, Any]:
    """Name, group, definition and parents of every concept that the page can show."""
    ids: set[str] = set()
    for document in documents:
        ids.update(*document.hypernyms.values())
        for mention in document.mentions:
            ids.update(mention.candidates)
            ids.update(*((item.concept, *item.path) for item in mention.evidence or ()))
    parents = graph.hypernyms(ids, 1)
    return {
        id_: {
            "name": concept.name,
            "group": GROUP_NAMES.get(main_group(concept.types)),
            "definition": concept.definition,
            "parents": list(parents[id_]),
        }
        for id_, concept in sorted(graph.concepts(ids).items())
    }
