"""Opening and writing the store that a location names: a Neo4j address or a folder."""

import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from ontolift.graph import embedded, folder
from ontolift.graph.protocol import GraphError, OntologyGraph
from ontolift.paths import data_folder

if TYPE_CHECKING:
    from ontolift.graph.tables import GraphTables

Location = str | Path | None
"""None stands for `ONTOLIFT_GRAPH` or, failing that, a folder in the user's data directory."""
GraphLike = Location | OntologyGraph


def locate(graph: GraphLike) -> str | Path:
    """A Neo4j address as a string, or a folder as a path."""
    location = getattr(graph, "location", graph)
    named = str(location or os.environ.get("ONTOLIFT_GRAPH") or data_folder() / "graph")
    if re.match(r"(bolt|neo4j)(\+s|\+ssc)?://", named, re.IGNORECASE):
        return named
    # A mistyped address must not quietly become a folder.
    if re.match(r"[\w+]{2,}:/|[\w.-]+:\d+$", named):
        raise GraphError(
            "The graph must be a folder or a Neo4j address such as bolt://127.0.0.1:7687."
        )
    return Path(named).expanduser()


def open_graph(location: Location = None) -> OntologyGraph:
    """Open a loaded graph; use it in a `with` block."""
    place = locate(location)
    if isinstance(place, Path):
        return embedded.EmbeddedGraph(place)
    from ontolift.graph.neo4j.store import Neo4jGraph

    return Neo4jGraph(place)


@contextmanager
def using_graph(graph: GraphLike, hierarchy: str | Collection[str] = ()) -> Iterator[OntologyGraph]:
    """Open a location, or borrow a graph that is open and leave it so. See `within`."""
    with ExitStack() as stack:
        if graph is None or isinstance(graph, str | Path):
            graph = stack.enter_context(open_graph(graph))
        yield graph.within(hierarchy) if hierarchy else graph


def check_writable(location: Location, *, replace: bool) -> None:
    """Fail now, and not after reading gigabytes, if `write_graph` would refuse."""
    place = locate(location)
    if isinstance(place, Path):
        folder.check_writable(place, replace=replace)
        return
    from ontolift.graph.neo4j.loading import holds_graph

    if holds_graph(place) and not replace:
        raise GraphError(f"{place} already holds a graph. Add `replace=True` to load over it.")


def write_graph(
    tables: "GraphTables",
    location: Location = None,
    *,
    replace: bool = False,
    meanwhile: Callable[[], object] = lambda: None,
) -> None:
    """Store a graph. If this or `meanwhile` fails or is killed, the previous graph stays in use."""
    place = locate(location)
    if isinstance(place, Path):
        embedded.write(tables, place, replace=replace, meanwhile=meanwhile)
        return
    from ontolift.graph.neo4j import loading

    loading.write(tables, place, replace=replace, meanwhile=meanwhile)
