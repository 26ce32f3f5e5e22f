"""Loading a graph into Neo4j so that, whenever the load dies, a whole graph still answers.

1. Stage the concepts and edges under a new generation label, which nothing reads.
2. Move the public labels to them and build the indexes.
3. Point the `:OntoliftGraph` node at them. This one write is the commit.
4. Move users' own relationships, properties and labels across, and delete the old generation.

Each load begins and ends by tidying up to match the pointer, which is step 4 for itself and also
clears away a load that died.
"""

import logging
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import msgspec
import polars as pl

from ontolift._support.iterables import chunks
from ontolift.graph.neo4j import bulk, schema
from ontolift.graph.neo4j.connection import Connection, QueryError
from ontolift.graph.neo4j.core import Core, core_of
from ontolift.graph.neo4j.generations import publish, publish_imported, tidy
from ontolift.graph.neo4j.kept import keep_concepts
from ontolift.graph.neo4j.lock import Writer, load_lock
from ontolift.graph.protocol import GraphError
from ontolift.graph.tables import GraphTables
from ontolift_cypher import query

log = logging.getLogger(__name__)

BATCH_ROWS = 5_000
OLDEST_NEO4J = (5, 26)


def holds_graph(address: str) -> bool:
    with closing(Connection(address)) as connection:
        _check_version(connection)
        return schema.read_pointer(connection) is not None


def write(
    tables: GraphTables, address: str, *, replace: bool, meanwhile: Callable[[], object]
) -> None:
    def fill_cache() -> None:
        meanwhile()
        keep_concepts(tables)

    _check_ids(tables.concepts)
    generation = schema.new_generation()
    child, parent = tables.isa.select("child", "parent")
    core = core_of(child.to_numpy(), parent.to_numpy(), len(tables.concepts))
    with closing(Connection(address)) as connection:
        _check_version(connection)
        imported = bulk.stage(connection, generation, tables, core, fill_cache)
    if not imported:
        fill_cache()
    # A new connection, as the old one would wait for transactions that an import has swept away.
    with closing(Connection(address)) as connection, load_lock(connection) as writer:
        if schema.read_pointer(connection) and not replace:
            raise GraphError(
                f"{address} already holds a graph. Add `replace=True` to load over it."
            )
        pointer = _pointer(generation, tables, core)
        try:
            if imported:
                publish_imported(writer, pointer)
                return
            tidy(writer)
            _stage(writer, generation, tables, core)
            _stage_core(writer, generation, core)
            publish(writer, pointer)
        except QueryError:
            tidy(writer)
            raise
        tidy(writer)


def _check_version(connection: Connection) -> None:
    version = tuple(map(int, re.findall(r"\d+", connection.agent.partition("/")[2])))
    if version < OLDEST_NEO4J:
        raise GraphError(
            f"{connection.address} runs {connection.agent}, and Ontolift needs Neo4j 5.26 or "
            "later. Upgrade it, or run `ontolift neo4j start`."
        )


def _check_ids(concepts: pl.DataFrame) -> None:
    limit = schema.KEY_CHARACTERS
    ids = pl.concat([concepts["id"], concepts["merged_ids"].explode()])
    if len(too_long := ids.filter(ids.str.len_chars() > limit)):
        raise GraphError(
            f"The id that begins {too_long[0][:40]!r} has more than {limit} characters, which "
            "Neo4j cannot index. Shorten it, or use the embedded store."
        )


def _stage(writer: Writer, generation: str, tables: GraphTables, core: Core) -> None:
    def create_concepts(rows: pl.DataFrame) -> pl.Series:
        text = query("loading/create_concepts", generation=generation)
        return pl.Series(writer.write(text, **rows.to_dict(as_series=False))[0]["elements"])

    log.info("Writing %s concepts to Neo4j", f"{len(tables.concepts):,}")
    nodes = schema.node_properties(tables.concepts, core).collect()
    # Two at a time, so that the server works on one batch while the next is being packed.
    with ThreadPoolExecutor(2) as pool:
        created = pool.map(create_concepts, nodes.iter_slices(BATCH_ROWS))
        elements = pl.concat([pl.Series(dtype=pl.String), *created], rechunk=True)

    edges = schema.relationships(tables)
    log.info("Writing %s edges to Neo4j", f"{len(tables.isa) + len(tables.relations):,}")
    # One at a time, as batches that share a parent would deadlock.
    for type_ in edges.select(pl.col("type").unique(maintain_order=True)).collect()["type"]:
        for rows in edges.filter(type=type_).collect().iter_slices(4 * BATCH_ROWS):
            writer.write(
                query("loading/create_edges", generation=generation, type=type_),
                subject=elements.gather(rows["subject"]).to_list(),
                object=elements.gather(rows["object"]).to_list(),
                sources=rows["sources"].to_list(),
            )


def _stage_core(writer: Writer, generation: str, core: Core) -> None:
    size, text = 10 * BATCH_ROWS, query("loading/create_core", generation=generation)
    elements = pl.Series(dtype=pl.String)
    for numbers in chunks(range(core.size), size):
        elements.extend(pl.Series(writer.write(text, numbers=numbers)[0]["elements"]))
    for type_, links in core.links_by_type().items():
        text = query("loading/create_links", generation=generation, type=type_)
        for first in range(0, len(links), size):
            left, right = (elements.gather(end).to_list() for end in links[first : first + size].T)
            writer.write(text, left=left, right=right)


def _pointer(generation: str, tables: GraphTables, core: Core) -> schema.Pointer:
    return schema.Pointer(
        format=schema.FORMAT,
        generation=generation,
        concepts=len(tables.concepts),
        edges=len(tables.isa),
        relations=len(tables.relations),
        relation_types=tuple(tables.relations["type"].unique().sort()),
        core_nodes=core.size,
        hubs=core.hubs,
        links=len(core.links),
        fingerprint=tables.info.fingerprint,
        summary=msgspec.json.encode(tables.info.summary).decode(),
        switching=True,
    )
