"""A user's table of pairs, and the same table with each pair's similarity added."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from ontolift.analysis.lookup import find_ids
from ontolift.analysis.similarity import MEASURES, Similarity, similarities
from ontolift.graph.protocol import OntologyGraph
from ontolift_loaders.documents.columns import plain_name
from ontolift_loaders.io import delimited, workbook
from ontolift_loaders.io.header import Fit
from ontolift_loaders.io.source import Source, opened

SCORES = (
    "a_id",
    "a_name",
    "b_id",
    "b_name",
    "distance",
    *MEASURES,
    "lowest_common_ancestors",
    "problem",
)

# Column names without case or punctuation. Ids come first, as they are never ambiguous.
_HEADINGS = [
    (stem + one, stem + other)
    for stem in ("cui", "id", "conceptid", "code", "concept", "term", "name", "word")
    for one, other in ("12", "ab")
]


class Pair(NamedTuple):
    a: str
    b: str
    row: dict[str, str]


def read_pairs(path: Path) -> list[Pair]:
    """Two columns with no header, or any table with columns such as term1 and term2."""
    with opened(path) as source:
        is_workbook = source.starts_with(*workbook.SIGNATURES)
        found = (
            workbook.find_tables(source, _judge)
            if is_workbook
            else [delimited.find_table(source, _judge)]
        )
        pairs, is_bare = [], not is_workbook
        for table in found:
            if table and (columns := _columns(table.header.names)):
                a, b = columns
                pairs += [Pair(row[a].strip(), row[b].strip(), row) for _, row in table.rows]
                is_bare = False
        if is_bare:
            pairs = list(_without_header(source))
        if not pairs:
            raise source.error("there are no pairs. Put them under the headings term1 and term2.")
    return pairs


def score_pairs(graph: OntologyGraph, pairs: Sequence[Pair]) -> list[dict[str, Any]]:
    """Each row with the columns `SCORES`. One that cannot be scored stays, with its `problem`."""
    ids = find_ids(graph, (term for pair in pairs for term in (pair.a, pair.b)))
    problems = [
        " ".join(_problem(term, ids[term]) for term in (a, b) if len(ids[term]) != 1)
        for a, b, _ in pairs
    ]
    scored = similarities(
        graph, [(ids[a][0], ids[b][0]) for a, b, _ in pairs if len(ids[a]) == len(ids[b]) == 1]
    )
    return [
        {f"input_{name}" if name in SCORES else name: cell for name, cell in pair.row.items()}
        | (dict.fromkeys(SCORES) | {"problem": problem} if problem else _scores(next(scored)))
        for pair, problem in zip(pairs, problems, strict=True)
    ]


def _scores(found: Similarity) -> dict[str, Any]:
    values = (
        *(found.a.id, found.a.name, found.b.id, found.b.name, found.distance),
        *(round(getattr(found, measure), 6) for measure in MEASURES),
        [ancestor.id for ancestor in found.lowest_common_ancestors],
        None,
    )
    return dict(zip(SCORES, values, strict=True))


def _problem(term: str, ids: Sequence[str]) -> str:
    return f"{term!r} could be {' or '.join(ids)}." if ids else f"{term!r} names no concept."


def _columns(header: Sequence[str]) -> tuple[str, str] | None:
    named = {plain_name(column): column for column in header}
    return next(((named[a], named[b]) for a, b in _HEADINGS if a in named and b in named), None)


def _judge(header: Sequence[str]) -> Fit:
    return Fit(True, 2) if _columns(header) else Fit(False, 0)


def _without_header(source: Source) -> Iterator[Pair]:
    for number, line in source.lines():
        if not line.strip(" ,;|\t\r\n"):
            continue
        readings = (
            next(csv.reader([line], delimiter=mark, skipinitialspace=True)) for mark in "\t|;,"
        )
        filled = ([cell.strip() for cell in cells if cell.strip()] for cells in readings)
        terms = next((cells for cells in filled if len(cells) == 2), None)
        if not terms:
            raise source.error(
                "expected two terms. In a wider table, name their columns term1 and term2.",
                f"line {number}",
            )
        yield Pair(terms[0], terms[1], {"term1": terms[0], "term2": terms[1]})
