"""A user's own lists: terms with their concepts, blocked terms, ids, and sense cases."""

from collections.abc import Iterator
from os import PathLike
from typing import Any, NamedTuple

import msgspec

from ontolift_loaders.errors import InputError
from ontolift_loaders.io import bare_rows, held_records, open_input, plain_name, read_table
from ontolift_loaders.io.json_lines import json_rows

TERM_COLUMNS = ("term", "name", "synonym", "text")
CONCEPT_COLUMNS = ("concept", "concept id", "cui", "id")
HEADINGS = {"term", "terms", "name", "concept", "cui", "id", "ids", "recordid", "pmid", "doi"}


def read_lines(path: str | PathLike[str]) -> tuple[str, ...]:
    """One entry a line. Empty lines, those that begin with # and a table's heading are skipped."""
    with open_input(path) as source:
        rows = list(bare_rows(source, widths=[1]))
        if wide := next((number for number, cells in rows if len(cells) > 1), None):
            raise source.error("expected one entry a row. Remove the other columns.", f"row {wide}")
        entries = [cells[0] for _, cells in rows]
        # In a text file, "term" may be a term.
        is_table = source.suffix in (".csv", ".tsv", ".xlsx")
    return tuple(entries[1:] if is_table and entries and _is_heading(entries[0]) else entries)


def _is_heading(entry: str) -> bool:
    return plain_name(entry) in HEADINGS


def read_terms(path: str | PathLike[str]) -> tuple[tuple[str, str], ...]:
    """Pairs of a term and a concept id, in that order unless a header says otherwise."""
    terms = []
    roles = {"term": TERM_COLUMNS, "concept": CONCEPT_COLUMNS, "note": ["note"]}
    for row in read_table(path, roles, optional=["note"], headerless=True):
        if next(iter(row.cells.values())).startswith("#"):
            continue
        if not (row["term"] and row["concept"]):
            raise row.error("expected a term and a concept id.")
        terms.append((row["term"], row["concept"]))
    return tuple(terms)


class Case(NamedTuple):
    text: str
    start: int
    end: int
    candidates: tuple[str, ...]


class _Given(msgspec.Struct):
    text: str
    candidates: tuple[str, ...]
    term: str | None = None
    start: int | None = None
    end: int | None = None

    def case(self) -> Case:
        start = self.text.find(self.term or "") if self.start is None else self.start
        end = start + len(self.term or "") if self.end is None else self.end
        mention = self.text[start:end]
        if (
            not 0 <= start < end <= len(self.text)
            or mention.lower() != (self.term or mention).lower()
        ):
            raise ValueError("`term`, `start` and `end` do not point at a part of `text`")
        if not self.candidates:
            raise ValueError("`candidates` is empty")
        return Case(self.text, start, end, self.candidates)


def read_cases(given: Any) -> Iterator[tuple[Case, dict[str, Any]]]:
    """Each case of a JSON Lines file, of dicts or of a data frame, with its whole record."""
    if not isinstance(given, str | PathLike):
        for number, record in enumerate(held_records(given), 1):
            yield _case(record, "The cases", f"record {number}")
        return
    with open_input(given) as source:
        for place, record in json_rows(source):
            yield _case(record, source.path, place)


def _case(record: Any, file: str | PathLike[str], place: str) -> tuple[Case, dict[str, Any]]:
    try:
        return msgspec.convert(record, _Given, strict=False).case(), record
    except ValueError as error:
        problem = f"{error}. A case has text, candidates, and term or start and end."
        raise InputError(file, problem, place) from None
