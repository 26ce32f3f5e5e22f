"""The whole load: read ontology files, clean the graph, store it and index its names."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace as with_fields
from functools import partial
from importlib import import_module
from operator import call
from pathlib import Path

from msgspec import structs

from ontolift._support.background import in_background, in_threads
from ontolift._support.derived import forget
from ontolift.analysis.search import prepare_search
from ontolift.enrich.compiling import compile_kernels
from ontolift.enrich.matching.lexicon_cache import prepare_lexicon
from ontolift.execution.pool import cores
from ontolift.graph.build import build_graph
from ontolift.graph.protocol import GraphError
from ontolift.graph.store import Location, check_writable, locate, open_graph, write_graph
from ontolift.graph.summary import GraphInfo
from ontolift.graph.tables import GraphTables
from ontolift.settings import Settings
from ontolift_loaders.errors import collecting_warnings
from ontolift_loaders.io import Paths, as_paths
from ontolift_loaders.lists import read_lines
from ontolift_loaders.ontologies import read_ontologies
from ontolift_loaders.ontologies.selection import Names
from ontolift_loaders.ontologies.tables import OntologyTables

log = logging.getLogger(__name__)

_CONCEPTS_WORTH_WARMING = 10_000


def load(
    paths: Paths,
    graph: Location = None,
    *,
    replace: bool = False,
    sources: Names = (),
    languages: Names = ("ENG",),
    suppressed: bool = False,
    term_types: Names = (),
    hierarchy: Names = (),
    relations: Names = (),
    prune_functional: bool = True,
    prune: str | Path | Iterable[str | Path] = (),
    merge_source_concepts: bool = False,
    jobs: int | None = 1,
) -> GraphInfo:
    """Load ontology files into the store that `graph` names. On failure it stays as it was.

    Args:
        paths: Files, folders or zips, in any mix of formats.
        replace: Load over an existing graph, which answers until the new one is whole.
        sources: Only these vocabularies, such as "MSH".
        languages: Names in these languages. The first one names the concepts.
        suppressed: Keep suppressed and obsolete rows too.
        term_types: Only names of these types, such as "PT" or "MSH/MH", or "all". By default,
            all but those that no author writes.
        hierarchy: The sources whose parents become ISA edges, or "all". By default, is-a alone.
        relations: The typed relations to load, such as "may_treat", or "all" or "none". Here and
            in the last two, "default" in a list stands for the default.
        prune_functional: Remove roots, bins and other bookkeeping.
        prune: More ids to remove, or files that have one a line.
        merge_source_concepts: Also merge concepts that share a source concept (SCUI).
        jobs: How many cores index the names, or None for all.
    """
    check_writable(graph, replace=replace)
    files, pruned = as_paths(paths), _ids(prune)

    def read() -> OntologyTables:
        log.info("Reading %s", ", ".join(map(str, files)))
        with in_background(_import_slow_libraries):
            return read_ontologies(
                files,
                sources=sources,
                languages=languages,
                suppressed=suppressed,
                term_types=term_types,
                hierarchy=hierarchy,
                relations=relations,
            )

    with collecting_warnings() as warnings:
        tables = build_graph(
            read(),
            prune_functional=prune_functional,
            prune=pruned,
            merge_source_concepts=merge_source_concepts,
        )
        tables = with_fields(tables, info=_with_warnings(tables.info, warnings))
        log.info("Storing %s concepts", f"{len(tables.concepts):,}")
        previous = _fingerprint(graph) if replace else None
        write_graph(tables, graph, replace=replace, meanwhile=partial(_index, tables, jobs))
    if previous and previous != tables.info.fingerprint:
        forget(previous)
    if isinstance(locate(graph), str) and len(tables.concepts) >= _CONCEPTS_WORTH_WARMING:
        _warm_up(graph, tables)
    return _with_warnings(tables.info, warnings)


def _import_slow_libraries() -> None:
    """Those that `build_graph` needs. Reading leaves the interpreter mostly idle."""
    for name in ("scipy.sparse.csgraph", "networkx", "ontolift.graph.searches"):
        import_module(name)


def _index(tables: GraphTables, jobs: int | None) -> None:
    """All that later commands would otherwise wait for."""
    from ontolift.graph.searches import compile_searches

    compile_kernels()
    compile_searches()
    prepare_lexicon(tables, "normal", jobs or cores())
    prepare_search(tables)


def _warm_up(address: Location, tables: GraphTables) -> None:
    """Have Neo4j plan an enrichment's walks once, or each worker of the next would wait for it."""
    ids = tables.concepts["id"].gather_every(len(tables.concepts) // 200).to_list()
    with suppress(GraphError), open_graph(address) as graph:
        walks = [partial(graph.hypernyms, ids, depth) for depth in (None, 1, Settings().depth)]
        list(in_threads(call, [*walks, partial(graph.hyponyms, ids, 1)]))


def _with_warnings(info: GraphInfo, warnings: list[str]) -> GraphInfo:
    return structs.replace(info, summary=structs.replace(info.summary, warnings=list(warnings)))


def _ids(given: str | Path | Iterable[str | Path]) -> list[str]:
    ids: list[str] = []
    for entry in [given] if isinstance(given, str | Path) else given:
        ids += read_lines(entry) if isinstance(entry, Path) or Path(entry).is_file() else [entry]
    return ids


def _fingerprint(location: Location) -> str | None:
    with suppress(GraphError), open_graph(location) as graph:
        return graph.info.fingerprint
    return None
