"""What the user's cache keeps of a graph in Neo4j, for other workers and later runs.

The files only save time. If one is missing, busy, full, damaged or read-only, Neo4j is asked.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from ontolift._support.checksums import digest
from ontolift._support.derived import derived, derived_already, derived_folder
from ontolift.graph.protocol import Concept
from ontolift.graph.records import Records, write_records

if TYPE_CHECKING:
    from ontolift.graph.tables import GraphTables

Pair = tuple[str, str]

FEWEST_CONCEPTS = 10_000
_CONCEPTS = "concepts-1"
_PREPARE = """
    PRAGMA max_page_count = 50000; -- 200 MB, or some ten million answers.
    CREATE TABLE IF NOT EXISTS answers (question INTEGER PRIMARY KEY, distance INTEGER NOT NULL);
"""
_SELECT = (
    "SELECT question, distance FROM answers WHERE question IN (SELECT value FROM json_each(?))"
)


def keep_concepts(tables: "GraphTables") -> None:
    """A load has them at hand, and reading them back is half of Neo4j's work for an enrichment."""
    if len(tables.concepts) >= FEWEST_CONCEPTS:
        concepts = tables.concepts.select(Concept.__struct_fields__)
        derived(tables.info.fingerprint, _CONCEPTS, partial(write_records, concepts))


def kept_concepts(fingerprint: str) -> Records | None:
    folder = derived_already(fingerprint, _CONCEPTS)
    return Records(folder) if folder else None


def kept_distances(
    fingerprint: str,
    terms: object,
    pairs: Iterable[Pair],
    search: Callable[[list[Pair]], dict[Pair, int]],
) -> dict[Pair, int]:
    """`search` gets the pairs not asked before under the same `terms`, such as a bound."""
    numbers = {pair: int(digest(terms, pair)[:16], 16) - 2**63 for pair in pairs}
    known: dict[int, int] = {}
    with suppress(OSError, sqlite3.Error), _opened(fingerprint) as file:
        known = dict(file.execute(_SELECT, [json.dumps(list(numbers.values()))]))
    found = search([pair for pair, number in numbers.items() if number not in known])
    with suppress(OSError, sqlite3.Error), _opened(fingerprint) as file:
        rows = [(numbers[pair], distance) for pair, distance in found.items()]
        file.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?)", rows)
    return {pair: known[number] for pair, number in numbers.items() if number in known} | found


@contextmanager
def _opened(fingerprint: str) -> Iterator[sqlite3.Connection]:
    folder = derived_folder(fingerprint)
    folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / "distances-1.sqlite", timeout=1)) as file, file:
        file.executescript(_PREPARE)
        yield file
