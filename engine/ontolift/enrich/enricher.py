"""Documents in, enriched documents out."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from copy import deepcopy
from itertools import chain
from typing import Any, Self

from ontolift.enrich import expansion
from ontolift.enrich.knowledge import Knowledge
from ontolift.enrich.linking import Linker
from ontolift.enriched import MATCHER_VERSION, EnrichedDocument, Provenance, without_enrichment
from ontolift.execution import run_on_documents
from ontolift.graph.protocol import GraphError, OntologyGraph
from ontolift.graph.store import Location, open_graph
from ontolift.settings import Settings, settings_of
from ontolift_loaders.documents import Document, Readable, as_documents


class Enricher:
    """Finds concepts, picks their senses and adds their hypernyms.

    `graph` is an open graph or its location. The other keywords are the fields of `Settings`, and
    change the `settings` or `preset` that is given. With `explain`, each choice of sense also
    carries the context concepts and paths behind it.

    A document's result depends on nothing but the document, the graph and the settings. A pickled
    enricher holds the graph's location, and refuses to load if another graph is there.
    """

    def __init__(
        self,
        graph: OntologyGraph | Location = None,
        settings: Settings | None = None,
        *,
        preset: str | None = None,
        explain: bool = False,
        **chosen: Any,
    ) -> None:
        self.settings, self.explain = settings_of(settings or preset, **chosen), explain
        with ExitStack() as opened:
            if not hasattr(graph, "info"):
                graph = opened.enter_context(open_graph(graph))
            self.graph: OntologyGraph = graph  # type: ignore[assignment]
            self.provenance = Provenance(
                self.graph.info.fingerprint, self.settings, MATCHER_VERSION
            )
            self._knowledge = Knowledge(self.graph)
            self.linker = Linker(self._knowledge, self.settings, explain=explain)
            self._opened = opened.pop_all()

    def enrich(self, documents: Readable, *, jobs: int | None = 1) -> Iterator[EnrichedDocument]:
        """Enrich lazily and in order: `read_documents(...)`, paths, a data frame, dicts or texts.

        A string is always a text, and gets its position, from 1, as its id. `jobs=None` uses all
        cores on a large corpus.
        """
        if isinstance(documents, str):
            raise TypeError("Pass a list of texts, or read_documents(file), or use enrich_text.")
        records = map(without_enrichment, as_documents(documents, files=False))
        enriched = run_on_documents(self.enrich_batch, records, jobs=jobs, rows=False)
        return map(_unshared, chain.from_iterable(enriched))

    def enrich_text(self, text: str) -> EnrichedDocument:
        """Enrich one text."""
        return _unshared(self.enrich_batch([Document(id="1", body=text)])[0])

    def enrich_batch(
        self, documents: Sequence[Document], *, tokens: bool = True
    ) -> list[EnrichedDocument]:
        """For callers that only read the results, which share parts with the caches."""
        passages, mentions = self.linker.link(documents)
        chosen = [[id_ for mention in some for id_ in mention.concepts] for some in mentions]
        hypernyms = self._knowledge.hypernyms[self.settings.depth](set().union(*chosen))
        results = list(map(EnrichedDocument.without_concepts, documents))
        for result, passage, some, ids in zip(results, passages, mentions, chosen, strict=True):
            result.mentions, result.enrichment = some, self.provenance
            result.hypernyms = {id_: hypernyms[id_] for id_ in ids}
            if tokens:
                result.tokens = expansion.tokens(passage, some, hypernyms, self.settings)
        return results

    def close(self) -> None:
        """Close the graph, if the enricher opened it."""
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, (self.graph.location, self.provenance, self.explain)


def _unshared(document: EnrichedDocument) -> EnrichedDocument:
    """Give a result its own copy of all that can be edited."""
    document.hypernyms = {id_: above.copy() for id_, above in document.hypernyms.items()}
    document.extras = {
        name: deepcopy(value) if isinstance(value, list | dict) else value
        for name, value in document.extras.items()
    }
    return document


def _reopened(location: str, made: Provenance, explain: bool) -> Enricher:
    enricher = Enricher(location, made.settings, explain=explain)
    if (found := enricher.provenance.graph) != made.graph:
        enricher.close()
        raise GraphError(
            f"There is another graph at {location} ({found:.12}) than the work began with "
            f"({made.graph:.12}). It changed during the run, or differs between machines."
        )
    return enricher
