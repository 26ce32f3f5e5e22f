"""Making a staged generation the graph, and clearing away the others. Each step can be repeated."""

import logging
import time
from typing import Any

import msgspec

from ontolift.graph.neo4j.connection import batches
from ontolift.graph.neo4j.lock import Writer
from ontolift.graph.neo4j.schema import GENERATION, Pointer, read_pointer
from ontolift.graph.protocol import GraphError
from ontolift_cypher import query

log = logging.getLogger(__name__)

PUBLIC_INDEXES = ("ontolift_id", "ontolift_name", "ontolift_names", "ontolift_codes")
RELABEL_ROWS = 50_000
CHANGE_ROWS = 5_000


def publish(writer: Writer, pointer: Pointer) -> None:
    generation = pointer.generation
    [staged] = writer.connection.read(query("engine/state", generation=generation))
    expected = [pointer.concepts, pointer.edges, pointer.edges + pointer.relations]
    if staged.values("concepts", "upward", "outward") != expected:
        raise GraphError("Something else changed the database during the load. Run it again.")
    log.info("Building Neo4j's indexes")
    writer.write(query("loading/mark_switching"), switching=True)
    for name in PUBLIC_INDEXES:
        writer.write(query("schema/drop_index", name=name))
    _show(writer, generation)
    writer.write(query("loading/point"), pointer=msgspec.to_builtins(pointer))


def tidy(writer: Writer) -> None:
    """Bring labels, indexes and users' relationships into line with the pointer."""
    pointer = read_pointer(writer.connection)
    current = pointer.generation if pointer else None
    labels = writer.connection.read(query("loading/generations"))[0]["labels"]
    stale = [label for label in labels if GENERATION.fullmatch(label) and label != current]
    for name in _index_states(writer):
        if (owner := GENERATION.match(name)) and owner[0] != current:
            writer.write(query("schema/drop_index", name=name))

    if pointer and pointer.switching:
        _show(writer, pointer.generation)
        for generation in stale:
            writer.write(query("loading/set_aside", generation=generation))
        _reattach(writer, pointer.generation)
        writer.write(query("loading/mark_switching"), switching=False)
    for generation in stale:
        log.info("Removing an earlier load")
        _repeat(writer, query("loading/retire", generation=generation), size=CHANGE_ROWS)
    _repeat(writer, query("loading/delete_retired"), size=CHANGE_ROWS)


def _show(writer: Writer, generation: str) -> None:
    _repeat(writer, query("loading/relabel", generation=generation), size=RELABEL_ROWS)
    # Indexes made in one transaction are filled by one pass over the nodes.
    indexes = ("generation_id", "generation_merged_ids", *PUBLIC_INDEXES)
    writer.confirm()
    writer.connection.write_together(
        [query(f"schema/{name}", generation=generation) for name in indexes]
    )
    _await_indexes(writer, generation)


def _await_indexes(writer: Writer, generation: str) -> None:
    while True:
        states = {
            name: state
            for name, state in _index_states(writer).items()
            if name in PUBLIC_INDEXES or name.startswith(generation)
        }
        if "POPULATING" not in states.values():
            break
        time.sleep(0.1)
    for name in (name for name, state in states.items() if state != "ONLINE"):
        if name not in PUBLIC_INDEXES:
            raise GraphError(f"Neo4j could not build the index {name}; its debug.log says why.")
        # Someone else's :Concept can have a name too long to index. The engine does without.
        log.warning("Neo4j could not build the index %s; its debug.log says why.", name)
        writer.write(query("schema/drop_index", name=name))


def _index_states(writer: Writer) -> dict[str, str]:
    return {index["name"]: index["state"] for index in writer.write(query("schema/indexes"))}


def _reattach(writer: Writer, generation: str) -> None:
    """Move users' relationships to the concepts that now stand for their old ends."""
    orphans = []
    for batch in batches(writer.connection.read(query("loading/retired")), CHANGE_ROWS):
        ids = list({old["id"] for old in batch})
        resolved = writer.write(query("engine/resolve", generation=generation), ids=ids)
        successors = {row["id"]: row["concept"] for row in resolved}
        moves = [
            [old["element"], successors[old["id"]]] for old in batch if old["id"] in successors
        ]
        orphans += [old["id"] for old in batch if old["id"] not in successors]
        text = query("loading/reattach", generation=generation)
        _repeat(writer, text, moves=moves, size=CHANGE_ROWS)
    if orphans:
        log.warning(
            "%d concepts that your own relationships reach are not in the new graph (such as %s). "
            "They are kept, with those relationships, as :OntoliftRetired nodes, until a load has "
            "their ids again.",
            len(orphans),
            ", ".join(orphans[:5]),
        )


def _repeat(writer: Writer, text: str, **parameters: Any) -> None:
    while writer.write(text, **parameters)[0]["changed"]:
        pass
