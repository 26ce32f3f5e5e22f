"""Loading open-rrf into Neo4j, against plain batched MERGE. Target: 3 times faster.

Each side gets a new server and the same built tables, and ends with the same nodes, properties,
edges and indexes. The peer follows the usual recipe: schema first, then UNWIND and MERGE, 1,000
rows to a transaction. A second peer builds only the uniqueness constraint, to show what the
indexes cost.
"""

from contextlib import closing

from neo4j_common import fresh_server, open_rrf, timed

from ontolift.graph.neo4j.connection import Connection
from ontolift.graph.neo4j.schema import relationships
from ontolift.graph.store import write_graph
from ontolift_cypher import query

BATCH_ROWS = 1000
CONSTRAINT = "CREATE CONSTRAINT FOR (c:Concept) REQUIRE c.id IS UNIQUE"
MERGE_CONCEPTS = (
    "UNWIND $rows AS row MERGE (c:Concept {id: row.id}) SET c += row, c:OntoliftConcept"
)
MERGE_EDGES = """
    UNWIND $rows AS row
    MATCH (subject:Concept {id: row.subject}), (object:Concept {id: row.object})
    MERGE (subject)-[edge:TYPE]->(object) SET edge.sources = row.sources
"""
COUNT = "RETURN COUNT { (:Concept) }, COUNT { ()-[:ISA]->() }"


def merge(tables, address, indexes=("ontolift_name", "ontolift_names", "ontolift_codes")):
    ids = tables.concepts["id"]
    edges = relationships(tables).collect()
    edges = edges.with_columns(
        subject=ids.gather(edges["subject"]), object=ids.gather(edges["object"])
    )
    by_type = edges.group_by("type", maintain_order=True)
    edge_steps = [(MERGE_EDGES.replace("TYPE", type_), rows) for (type_,), rows in by_type]
    with closing(Connection(address)) as connection:
        connection.write(CONSTRAINT)
        for name in indexes:
            connection.write(query(f"schema/{name}"))
        for text, table in ((MERGE_CONCEPTS, tables.concepts), *edge_steps):
            for rows in table.iter_slices(BATCH_ROWS):
                connection.write(text, rows=rows.to_dicts())


def measure(load, tables, **options):
    with fresh_server() as address:
        seconds, _ = timed(load, tables, address, **options)
        with closing(Connection(address)) as connection:
            assert tuple(connection.read(COUNT)[0]) == (len(tables.concepts), len(tables.isa))
    return seconds


def main():
    tables = open_rrf()
    print(f"{len(tables.concepts):,} concepts, {len(tables.isa):,} edges")
    ours = measure(write_graph, tables)
    print(f"Ontolift: {ours:.1f} s", flush=True)
    for name, options in (("same indexes", {}), ("id constraint only", {"indexes": ()})):
        theirs = measure(merge, tables, **options)
        print(f"Batched MERGE, {name}: {theirs:.1f} s ({theirs / ours:.1f} times)", flush=True)


if __name__ == "__main__":
    main()
