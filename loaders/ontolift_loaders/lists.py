"""A user's own short lists: terms with their concepts, blocked terms, ids to prune."""

import csv
from collections.abc import Iterator
from pathlib import Path

from ontolift_loaders.documents.columns import plain_name
from ontolift_loaders.errors import InputError
from ontolift_loaders.io.source import opened

_TERM_COLUMNS = {"term", "name", "synonym", "text"}
_CONCEPT_COLUMNS = {"concept", "conceptid", "cui", "id"}


def read_lines(path: Path) -> tuple[str, ...]:
    """One entry a line. Empty lines and lines that begin with # are skipped."""
    # A spreadsheet quotes an entry that holds a comma.
    return tuple(line.strip('"') for _, line in _filled_lines(path))


def read_terms(path: Path) -> tuple[tuple[str, str], ...]:
    """Pairs of a term and a concept id, in that order unless a header says otherwise."""
    terms: list[tuple[str, str]] = []
    unread: list[int] = []
    term_at, concept_at = 0, 1
    for number, line in _filled_lines(path):
        delimiter = next((mark for mark in "\t|;" if mark in line.rpartition('"')[2]), ",")
        cells = [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))]
        names = [plain_name(cell) for cell in cells]
        if _TERM_COLUMNS.intersection(names) and _CONCEPT_COLUMNS.intersection(names):
            term_at = next(at for at, name in enumerate(names) if name in _TERM_COLUMNS)
            concept_at = next(at for at, name in enumerate(names) if name in _CONCEPT_COLUMNS)
            unread = unread if terms else []  # What stood above the header was a title.
        elif len(cells) > max(term_at, concept_at) and cells[term_at] and cells[concept_at]:
            terms.append((cells[term_at], cells[concept_at]))
        else:
            unread.append(number)
    if unread:
        raise InputError(path, "expected a term and a concept id.", f"line {unread[0]}")
    return tuple(terms)


def _filled_lines(path: Path) -> Iterator[tuple[int, str]]:
    with opened(path) as source:
        for number, line in source.lines():
            if line.strip(" ,;\t\r\n") and not line.startswith("#"):
                yield number, line.strip()
