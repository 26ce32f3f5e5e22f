"""The whole load: read ontology files, clean the graph, store it and index its names."""

import logging
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from ontolift._support.derived import forget
from ontolift.enrich.matching.lexicon_cache import prepare_lexicon
from ontolift.graph.build import build_graph
from ontolift.graph.protocol import GraphError
from ontolift.graph.store import Location, check_writable, open_graph, write_graph
from ontolift.graph.summary import GraphInfo
from ontolift_loaders.ontologies import read_ontologies

logger = logging.getLogger(__name__)


def load(
    paths: str | Path | Iterable[str | Path],
    graph: Location = None,
    *,
    replace: bool = False,
    sources: Collection[str] = (),
    languages: Collection[str] = ("ENG",),
    suppressed: bool = False,
    prune_functional: bool = True,
    prune: Collection[str] = (),
    merge_source_concepts: bool = False,
    jobs: int = 1,
) -> GraphInfo:
    """Load ontology files into the store that `graph` names. On failure it stays as it was.

    More than one job starts processes, so a script then needs `if __name__ == "__main__"`.
    """
    check_writable(graph, replace=replace)
    files = [Path(path) for path in ([paths] if isinstance(paths, str | Path) else paths)]
    logger.info("Reading %s", ", ".join(map(str, files)))
    ontology = read_ontologies(files, sources=sources, languages=languages, suppressed=suppressed)

    logger.info("Merging and pruning")
    tables = build_graph(
        ontology,
        prune_functional=prune_functional,
        prune=prune,
        merge_source_concepts=merge_source_concepts,
    )
    del ontology  # Gigabytes, for a full UMLS.
    prepare_lexicon(tables, "normal", jobs)

    logger.info("Storing %s concepts", f"{len(tables.concepts):,}")
    previous = _fingerprint(graph) if replace else None
    write_graph(tables, graph, replace=replace)
    if previous and previous != tables.info.fingerprint:
        forget(previous)
    return tables.info


def _fingerprint(location: Location) -> str | None:
    with suppress(GraphError), open_graph(location) as graph:
        return graph.info.fingerprint
    return None
