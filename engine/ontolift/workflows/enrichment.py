"""Enrichment on the way to a classifier, for records that did not bring their own."""

import logging
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from ontolift.enriched import EnrichedDocument, Provenance
from ontolift.settings import Settings
from ontolift_loaders.errors import OntoliftError

if TYPE_CHECKING:
    from ontolift.enrich import Enricher
    from ontolift.graph.protocol import OntologyGraph
    from ontolift_loaders.documents import Document

log = logging.getLogger(__name__)


class Lifter(ExitStack):
    """Gives all documents the same enrichment, and opens the graph only if one needs it.

    `settings=None` gives words alone. `fingerprint` insists on one graph; `owner` says who does.
    """

    def __init__(
        self,
        location: str | None,
        settings: Settings | None,
        fingerprint: str | None = None,
        owner: str = "the first record",
    ) -> None:
        super().__init__()
        self._location, self._settings = location, settings
        self._fingerprint, self._owner = fingerprint, owner

    def lift(self, documents: Sequence["Document"]) -> list[EnrichedDocument]:
        from ontolift.classify.reuse import brought_enrichment, provenance_of, without_concepts

        if self._settings is None:
            return [without_concepts(document) for document in documents]
        ready = [self._serves(provenance_of(document), document.id) for document in documents]
        raw = [document for document, done in zip(documents, ready, strict=True) if not done]
        fresh = self._enricher.enrich(raw) if raw else iter(())
        lifted = []
        for document, done in zip(documents, ready, strict=True):
            lifted.append(brought_enrichment(document) if done else next(fresh))
            lifted[-1].tokens = []  # Classifiers read the mentions, and memory is better spent.
        return lifted

    def concept_names(self, ids: Iterable[str]) -> dict[str, str]:
        try:
            graph = self._graph
        except OntoliftError as error:
            log.warning("The model will show hypernyms by id, not by name. %s", error)
            return {}
        return {id_: concept.name for id_, concept in graph.concepts(ids).items()}

    def _serves(self, brought: Provenance | None, record: str) -> bool:
        from ontolift.classify.reuse import serves

        if brought is None or self._settings is None:
            return False
        if self._fingerprint not in (None, brought.graph):
            raise OntoliftError(
                f"Record {record} was enriched with another graph ({brought.graph[:12]}) than "
                f"{self._owner} ({self._fingerprint:.12}). Enrich it again with that graph, or "
                "train again with this one."
            )
        return self._fingerprint is not None and serves(brought.settings, self._settings)

    @cached_property
    def _graph(self) -> "OntologyGraph":
        from ontolift.graph.store import open_graph

        graph = self.enter_context(open_graph(self._location))
        if self._fingerprint not in (None, graph.info.fingerprint):
            raise OntoliftError(
                f"The graph at {graph.location} ({graph.info.fingerprint[:12]}) is not the one "
                f"behind {self._owner} ({self._fingerprint:.12}). Name that one with --graph, or "
                "train again with this one."
            )
        return graph

    @cached_property
    def _enricher(self) -> "Enricher":
        from ontolift.enrich import Enricher

        return Enricher(self._graph, self._settings)
