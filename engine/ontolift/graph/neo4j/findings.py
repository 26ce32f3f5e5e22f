"""Findings beside a stored corpus: `(:Document)-[:STATES]->(:Finding)-[:TREATMENT|DISEASE]->()`."""

import secrets
from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import Any

from ontolift._support.iterables import chunks
from ontolift.graph.neo4j.connection import Connection
from ontolift.graph.neo4j.corpus import generation_of, neo4j_address, require_corpus
from ontolift.graph.neo4j.lock import load_lock
from ontolift.graph.protocol import GraphError
from ontolift.graph.store import GraphLike
from ontolift_cypher import query
from ontolift_loaders.errors import warn
from ontolift_loaders.phrasing import counted

BATCH_FINDINGS = 2_000


def check_corpus(graph: GraphLike, name: str) -> None:
    """Fail now, and not after a long run, if there is no such corpus."""
    with closing(Connection(neo4j_address(graph))) as connection:
        require_corpus(connection, name)


def write_findings(
    graph: GraphLike, name: str, findings: Iterable[Mapping[str, Any]], fingerprint: str
) -> None:
    """Make these the corpus's findings. The earlier ones go only when all are written."""
    address, run = neo4j_address(graph), secrets.token_hex(8)
    with closing(Connection(address)) as connection, load_lock(connection) as writer:
        require_corpus(connection, name)
        generation = generation_of(connection, fingerprint)
        keys = dict(map(tuple, connection.read(query("findings/documents"), corpus=name)))
        rows = (
            {
                "keys": keys.get(one["id"], []),
                "properties": {"document": one["id"], **one, "id": None},
            }
            for one in findings
        )
        text, given, written = query("findings/write", generation=generation), 0, 0
        for batch in chunks(rows, BATCH_FINDINGS):
            given += len(batch)
            written += writer.write(text, corpus=name, run=run, rows=batch)[0]["written"]
        if given and not written:
            raise GraphError(
                f"The corpus {name!r} holds none of the documents of these findings. "
                "Give the inputs that it was enriched from."
            )
        if written < given:
            left = counted(given - written, "finding")
            warn(f"Did not store {left}, as the corpus {name!r} lacks their documents.")
        writer.repeat(query("findings/drop"), corpus=name, run=run, size=BATCH_FINDINGS)
