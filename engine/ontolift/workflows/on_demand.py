"""Making sure that records are enriched as a classifier needs, whatever they brought along."""

from collections import deque
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cached_property, lru_cache, partial
from itertools import chain
from typing import TYPE_CHECKING, Any, Self

from msgspec.structs import asdict, replace

from ontolift._support.iterables import Progress, tracked
from ontolift.classify.batch import Batch
from ontolift.enriched import MATCHER_VERSION, EnrichedDocument, Provenance, is_enriched
from ontolift.execution import run_on_documents
from ontolift.formats.enriched_files import RecordDecoder
from ontolift.graph.protocol import GraphError, OntologyGraph
from ontolift.graph.store import GraphLike, locate, using_graph
from ontolift.settings import Settings
from ontolift_loaders.documents import Document, as_documents
from ontolift_loaders.errors import OntoliftError, warn

if TYPE_CHECKING:
    from ontolift.enrich import Enricher

Record = Document | EnrichedDocument
Needs = Provenance | Settings | None
"""That very enrichment, these settings on any graph, or words alone."""


def ensure_enriched(
    records: Iterable[Record],
    needs: Needs,
    *,
    graph: GraphLike = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> list[EnrichedDocument]:
    """All records with one enrichment, and without tokens. The results are only to be read."""
    with OnDemandEnricher(graph, needs) as enricher:
        return enricher.enrich(records, jobs, progress)


def needs_of(records: Iterable[Record], defaults: Settings, **chosen: Any) -> Needs:
    """What to train on: the `chosen` settings, then those of the records, then `defaults`."""
    documents, decoder = list(as_documents(records, files=False)), RecordDecoder()
    brought = list(map(decoder.provenance, documents))
    if not (first := next(filter(None, brought), None)):
        depths = [decoder.enriched(one).depth for one in documents if is_enriched(one)]
        return defaults.but(depth=max(depths, default=defaults.depth)).but(**chosen)
    settings = first.settings.but(**chosen)
    gives_lists = chosen.keys() & {"extra_terms", "blocked_terms", "tuned"}
    if first.terms and not gives_lists:
        raise _lists_missing()
    # Records that are enriched now can only have today's matcher, and all must be alike.
    is_alike = all(one and one.matcher == first.matcher for one in brought)
    needs = Provenance(first.graph, settings, first.matcher if is_alike else MATCHER_VERSION)
    return settings if _unmet(first, needs) else needs


class OnDemandEnricher:
    """`ensure_enriched` for batch after batch. It opens the graph only if a record needs it."""

    def __init__(self, graph: GraphLike, needs: Needs) -> None:
        self._given, self._needs = graph, needs
        self._opened, self._decoder, self._warned = ExitStack(), RecordDecoder(), set[str]()

    def enrich(
        self, records: Iterable[Record], jobs: int | None = 1, progress: Progress | None = None
    ) -> list[EnrichedDocument]:
        documents = list(as_documents(records, files=False))
        if self._needs is None:
            return list(map(EnrichedDocument.without_concepts, documents))
        brought = list(map(self._usable_enrichment, documents))
        fresh = deque[EnrichedDocument]()
        if raw := [one for one, ready in zip(documents, brought, strict=True) if not ready]:
            job = partial(self._enricher.enrich_batch, tokens=False)
            results = chain.from_iterable(run_on_documents(job, raw, jobs=jobs, rows=False))
            fresh.extend(tracked(progress, results, "Enriching", len(raw)))
        return [ready or fresh.popleft() for ready in brought]

    def for_scoring(self, documents: list[Document]) -> Batch:
        """As `enrich`, but where it can, it gives the batch its `uses` in place of mentions."""
        if (
            not self._needs
            or any(map(is_enriched, documents))
            or self._enricher.expander.reads_documents
        ):
            return Batch(self.enrich(documents))
        batch = Batch(map(EnrichedDocument.without_concepts, documents))
        batch.uses = self._enricher.assembler.concept_uses(self._enricher.linker.link(batch))
        return batch

    def concept_names(self, ids: Iterable[str]) -> dict[str, str]:
        try:
            return {id_: concept.name for id_, concept in self.graph.concepts(ids).items()}
        except OntoliftError as error:
            warn(f"The model will show hypernyms by id, not by name. {error}")
            return {}

    @cached_property
    def graph(self) -> OntologyGraph:
        graph = self._opened.enter_context(using_graph(self._given))
        if isinstance(self._needs, Provenance) and graph.info.fingerprint != self._needs.graph:
            raise GraphError(
                f"The graph at {graph.location} ({graph.info.fingerprint:.12}) is not the one "
                f"behind the model or its records ({self._needs.graph:.12}). Name that one with "
                "`graph=`, or train again with this one."
            )
        return graph

    @property
    def walked_graph(self) -> OntologyGraph:
        """The graph with the hierarchy that the hypernyms come from."""
        from ontolift.enrich.enricher import walked

        settings: Any = getattr(self._needs, "settings", self._needs)
        return walked(self.graph, settings)

    @cached_property
    def _enricher(self) -> "Enricher":
        from ontolift.enrich import Enricher

        if not isinstance(needs := self._needs, Provenance):
            return Enricher(self.graph, needs)
        if needs.terms:
            raise _lists_missing()
        enricher = Enricher(self.graph, needs.settings)
        if needs.matcher != MATCHER_VERSION:
            self._warn_once(
                f"The model learned from version {needs.matcher} of the matcher, and this is "
                f"version {MATCHER_VERSION}, which may find other concepts. Train again "
                "for the best results."
            )
        return enricher

    @cached_property
    def _can_enrich(self) -> bool:
        try:
            return self.graph is not None
        except GraphError:
            return False

    @cached_property
    def _wanted(self) -> Provenance:
        return self._needs if isinstance(self._needs, Provenance) else self._enricher.provenance

    @cached_property
    def _assumed(self) -> Provenance:
        """For records that do not say how they were enriched."""
        unstated = "Records have `mentions`, but no `enrichment` that says how those were found."
        try:
            assumed = self._wanted
        except GraphError as error:
            raise GraphError(
                f"{unstated} Put that field back, or give their graph. {error}"
            ) from None
        warn(
            f"{unstated} They are used as they are, and taken to be of the graph "
            f"({assumed.graph:.12}) and the settings with which plain records are enriched."
        )
        return assumed

    def _usable_enrichment(self, document: Document) -> EnrichedDocument | None:
        """A record does not show whether it was edited, so none is set aside without a warning."""
        if not is_enriched(document):
            return None
        made = self._decoder.provenance(document)
        if not (cause := made and self._shortfall(document.id, made)):
            whole = self._decoder.enriched(document)
            if whole.covers(document):
                whole.enrichment = made or self._assumed
                return whole.cut_to(document)
            cause = "other text was read than their `text`"
        self._warn_once(
            f"Records are enriched again, since {cause}. Any edits to their `mentions` and "
            "`hypernyms` are not used."
        )
        return None

    def _shortfall(self, id_: str, made: Provenance) -> str | None:
        """Why such an enrichment will not do."""
        needs = self._wanted
        if made.graph != needs.graph:
            if isinstance(self._needs, Settings):
                return "they are of another graph"
            raise OntoliftError(
                f"Record {id_} was enriched with another graph ({made.graph:.12}) than the "
                f"model or the first record ({needs.graph:.12}). Enrich it again with that graph, "
                "or train again with this one."
            )
        if unmet := _unmet(made, needs):
            return f"they differ from what is needed in {', '.join(unmet)}"
        if made.matcher != needs.matcher:
            if needs.matcher == MATCHER_VERSION and self._can_enrich:
                return f"they are from version {made.matcher} of the matcher"
            self._warn_once(
                f"Records were enriched by version {made.matcher} of the matcher, and the model's "
                f"by version {needs.matcher}, which may find other concepts. Enrich and "
                "train with the same Ontolift for the best results."
            )
        return None

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            warn(message)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()
        for name in ("graph", "_enricher"):
            vars(self).pop(name, None)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process may have another working folder and environment, and no passwords."""
        place = locate(self._given)
        if isinstance(place, str) and "@" in place:
            raise GraphError(
                "A Neo4j address must hold no user name or password. Set NEO4J_USERNAME and "
                "NEO4J_PASSWORD."
            )
        return type(self), (place if isinstance(place, str) else place.absolute(), self._needs)


@lru_cache(maxsize=16)
def _unmet(given: Provenance, wanted: Provenance) -> tuple[str, ...]:
    """A deeper enrichment holds a shallower one, and strategy and decay change no hypernym."""
    given, wanted = given.abridged(), wanted.abridged()
    wants = wanted.settings
    has = replace(given.settings, strategy=wants.strategy, decay=wants.decay)
    if has.depth is None or (wants.depth is not None and has.depth >= wants.depth):
        has = replace(has, depth=wants.depth)
    unmet = [f"`{name}=`" for name, own in asdict(has).items() if own != getattr(wants, name)]
    return (*unmet, *(["their term lists"] if given.terms != wanted.terms else []))


def _lists_missing() -> OntoliftError:
    return OntoliftError(
        "These records were enriched with term lists that only the first line of the enriched "
        "file holds. Keep that line, or give `extra_terms=`, `blocked_terms=` or `tuned=` again."
    )
