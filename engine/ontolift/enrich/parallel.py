"""Working on several cores, in input order and in bounded memory."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from functools import lru_cache, partial
from itertools import chain, islice
from operator import attrgetter
from typing import Any, NamedTuple, Self, TypeVar

from ontolift.enrich.enricher import Enricher
from ontolift.enriched import EnrichedDocument, Provenance
from ontolift.execution import batches
from ontolift.execution.pool import cores, map_in_pool
from ontolift.graph.protocol import GraphError
from ontolift.graph.store import open_graph
from ontolift_loaders.documents.document import Document

T = TypeVar("T")
Finish = Callable[[list[EnrichedDocument]], T]
Work = Callable[[list[Document]], T]

_BATCHES_WORTH_A_POOL = 8
_ALL_FIELDS = tuple(field.name for field in fields(Document))
_ENRICHED_FIELDS = tuple(name for name in _ALL_FIELDS if name not in ("row", "ris"))


class Recipe(NamedTuple):
    """All that another process needs to make the same `Enricher`."""

    location: str
    provenance: Provenance
    explain: bool

    @classmethod
    def of(cls, enricher: Enricher) -> Self:
        return cls(enricher.graph.location, enricher.provenance, enricher.explain)


@lru_cache(maxsize=1)
def enricher_for(recipe: Recipe) -> Enricher:
    """This process's enricher. It is kept, with its caches, from one batch to the next."""
    graph = open_graph(recipe.location)
    if graph.info.fingerprint != recipe.provenance.graph:
        raise GraphError(f"The graph in {recipe.location} changed during the run. Run it again.")
    return Enricher(graph, recipe.provenance.settings, explain=recipe.explain)


def map_batches(
    finish: Finish[T], enricher: Enricher, documents: Iterable[Document], jobs: int | None = None
) -> Iterator[T]:
    """`finish` of each enriched batch. It runs in the workers, so it must be picklable."""
    return map_work(
        lambda batch: finish(enricher.enrich_batch(batch)),
        partial(_enrich, finish, Recipe.of(enricher)),
        documents,
        jobs,
        needed=_ENRICHED_FIELDS,
    )


def map_work(
    here: Work[T],
    elsewhere: Work[T],
    documents: Iterable[Document],
    jobs: int | None = None,
    *,
    needed: Sequence[str] = _ALL_FIELDS,
) -> Iterator[T]:
    """The result of each batch: from `here` in this process, or from `elsewhere` in workers.

    Without `jobs`, a corpus that is large enough to gain from it gets all cores. Workers are sent
    only the `needed` fields of each document.
    """
    remaining = batches(documents)
    first = list(islice(remaining, _BATCHES_WORTH_A_POOL))
    if jobs is None:
        jobs = cores() if len(first) == _BATCHES_WORTH_A_POOL else 1
    if jobs == 1 or len(first) <= 1:
        return map(here, chain(first, remaining))
    # Tuples pickle faster than dataclasses.
    rows = (list(map(attrgetter(*needed), batch)) for batch in chain(first, remaining))
    return map_in_pool(partial(_on_rows, elsewhere, needed), rows, jobs)


def _on_rows(work: Work[T], names: Sequence[str], rows: list[tuple[Any, ...]]) -> T:
    return work([Document(**dict(zip(names, row, strict=True))) for row in rows])


def _enrich(finish: Finish[T], recipe: Recipe, batch: list[Document]) -> T:
    return finish(enricher_for(recipe).enrich_batch(batch))
