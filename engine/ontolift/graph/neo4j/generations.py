"""Making a staged generation the graph, and clearing away the others. Each step can be repeated."""

import logging
from contextlib import suppress

import msgspec

from ontolift._support.iterables import chunks
from ontolift.graph.neo4j.connection import QueryError
from ontolift.graph.neo4j.lock import Writer
from ontolift.graph.neo4j.schema import GENERATION, OURS, Pointer, read_pointer
from ontolift.graph.protocol import GraphError
from ontolift_cypher import query
from ontolift_loaders.errors import warn
from ontolift_loaders.phrasing import counted, first_few

log = logging.getLogger(__name__)

PUBLIC_INDEXES = ("ontolift_id", "ontolift_name", "ontolift_names", "ontolift_codes")
INDEXES_BY_PASS = (
    ("ontolift_names", "generation_core"),
    ("ontolift_codes", "ontolift_id", "ontolift_name", "generation_id", "generation_merged_ids"),
)
"""Those made in one transaction are filled by one pass over the nodes, which takes one core."""
RELABEL_ROWS = 50_000
CHANGE_ROWS = 5_000


def publish(writer: Writer, pointer: Pointer) -> None:
    _check_staged(writer, pointer)
    writer.write(query("loading/mark_switching"), switching=True)
    for name in PUBLIC_INDEXES:
        writer.write(query("schema/drop_index", name=name))
    log.info("Building Neo4j's indexes")
    _show(writer, pointer.generation)
    writer.write(query("loading/point"), pointer=msgspec.to_builtins(pointer))


def publish_imported(writer: Writer, pointer: Pointer) -> None:
    """It has the public labels and the database to itself, so nothing is left to tidy."""
    _check_staged(writer, pointer)
    log.info("Building Neo4j's indexes")
    _index(writer, pointer.generation)
    settled = msgspec.structs.replace(pointer, switching=False)
    writer.write(query("loading/point"), pointer=msgspec.to_builtins(settled))


def _check_staged(writer: Writer, pointer: Pointer) -> None:
    [staged] = writer.connection.read(query("engine/state", generation=pointer.generation))
    expected = [pointer.concepts, pointer.edges, pointer.edges + pointer.relations, pointer.links]
    if staged.values("concepts", "upward", "outward", "links") != expected:
        raise GraphError("Something else changed the database during the load. Run it again.")


def tidy(writer: Writer) -> None:
    """Bring labels, indexes and what users added into line with the pointer."""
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
            writer.confirm()
            text = query("loading/set_aside", generation=generation)
            writer.connection.write_in_batches(text, **OURS)
        _hand_over(writer, pointer.generation)
        writer.write(query("loading/mark_switching"), switching=False)
    for generation in stale:
        log.info("Removing an earlier load")
        writer.repeat(query("loading/delete_core", generation=generation), size=CHANGE_ROWS)
        writer.repeat(query("loading/retire", generation=generation), size=CHANGE_ROWS)
    delete_retired(writer)


def delete_retired(writer: Writer) -> None:
    writer.repeat(query("loading/delete_retired"), size=CHANGE_ROWS, **OURS)


def _show(writer: Writer, generation: str) -> None:
    writer.repeat(query("loading/relabel", generation=generation), size=RELABEL_ROWS)
    _index(writer, generation)


def _index(writer: Writer, generation: str) -> None:
    for indexes in INDEXES_BY_PASS:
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
        if not (unfinished := [name for name, state in states.items() if state == "POPULATING"]):
            break
        with suppress(QueryError):  # The next look tells a slow index from a failed one.
            writer.write(query("schema/await_indexes"), names=unfinished)
    for name in (name for name, state in states.items() if state != "ONLINE"):
        if name not in PUBLIC_INDEXES:
            raise GraphError(f"Neo4j could not build the index {name}; its debug.log says why.")
        # Someone else's :Concept can have a name too long to index. The engine does without.
        warn(f"Neo4j could not build the index {name}; its debug.log says why.")
        writer.write(query("schema/drop_index", name=name))


def _index_states(writer: Writer) -> dict[str, str]:
    return {index["name"]: index["state"] for index in writer.write(query("schema/indexes"))}


def _hand_over(writer: Writer, generation: str) -> None:
    """Move what users added to old concepts to the concepts that now stand for them."""
    retired = writer.connection.read(query("loading/retired"))
    successors: dict[str, str] = {}
    for ids in chunks([id_ for _, id_ in retired], CHANGE_ROWS):
        resolved = writer.write(query("engine/resolve", generation=generation), ids=ids)
        successors |= {row["id"]: row["concept"] for row in resolved}
    # Where concepts were merged, the properties of the one whose id lives on come first.
    retired.sort(key=lambda old: successors.get(old["id"]) != old["id"])
    moves = [(element, successors[id_]) for element, id_ in retired if id_ in successors]
    clashes = []
    for batch in chunks(moves, CHANGE_ROWS):
        text = query("loading/reattach", generation=generation)
        writer.repeat(text, moves=batch, size=CHANGE_ROWS)
        text = query("loading/carry_over", generation=generation)
        clashes += writer.write(text, moves=batch, **OURS)[0]["clashes"]

    if orphans := [id_ for _, id_ in retired if id_ not in successors]:
        warn(
            f"The new graph lacks {counted(len(orphans), 'concept')} with mentions or with "
            f"relationships, properties or labels of your own: {first_few(orphans)}. Each is kept "
            "with those as an :OntoliftRetired node, until a load has its id again."
        )
    if clashes:
        warn(
            f"Your properties on {first_few(clashes)} differ from those of the concepts that they "
            "were merged into. The values that could not move are kept on :OntoliftRetired nodes."
        )
