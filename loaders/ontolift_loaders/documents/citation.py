"""Who published a record and where, under whatever names its file has for these details."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import msgspec

from ontolift_loaders.documents.columns import as_text
from ontolift_loaders.documents.document import Document
from ontolift_loaders.documents.fields import distinct
from ontolift_loaders.io import plain_name

COLUMNS = {  # For each detail, the names that it has in tables and exports. The likeliest first.
    "authors": (
        *("authors", "author", "authornames", "authorfullnames", "au", "authorlist", "creators"),
        *("creator", "autoren", "autor", "autores", "autori", "auteurs", "auteur", "firstauthor"),
    ),
    "journal": (
        *("journal", "journalname", "journaltitle", "sourcetitle", "journalbook"),
        *("publicationtitle", "secondarytitle", "booktitle", "source", "so"),
        *("periodical", "venue", "publication", "journalabbreviation", "zeitschrift", "revue"),
        *("revista", "rivista", "tijdschrift"),
    ),
    "volume": ("volume", "vol", "vl", "volumen", "jahrgang"),
    "issue": ("issue", "is"),
    "pages": ("pages", "page", "pagerange", "pagination", "seiten", "páginas"),
    "first_page": ("firstpage", "pagestart", "startpage", "bp"),
    "last_page": ("lastpage", "pageend", "endpage", "ep"),
    "issn": ("issn", "sn"),
    "publisher": ("publisher",),
    "language": ("language", "articlelanguage", "languageoforiginaldocument", "la"),
    "url": ("url", "link", "fulltextlink"),
    "reference_type": ("referencetype", "typeofreference"),
    "publication_type": (
        *("publicationtypes", "publicationtype", "documenttype", "itemtype", "entrytype", "dt"),
    ),
    "accession_number": ("accessionnumber",),
    "notes": ("notes", "note"),
}
COLUMN_NOTE = "Ontolift column: "
"""RIS has no tag for a table's own columns, so each travels in a note that begins like this."""
SURNAME_AND_INITIALS = re.compile(r"([^,]+) ((?:[A-Z]\.?-?){1,4})")


def citation(document: Document) -> dict[str, str]:
    """The details that a record has, under the names of `COLUMNS`."""
    extras = document.extras
    details = {name: as_text(extras[column]) for name, column in detail_columns(extras).items()}
    ends = distinct(details.pop(end, "") for end in ("first_page", "last_page"))
    if ends:
        details.setdefault("pages", "-".join(ends))
    return details


def detail_columns(extras: Mapping[str, Any]) -> dict[str, str]:
    """For each detail that is filled in, the column that holds it."""
    candidates = _candidates(tuple(extras))
    return {name: column for name, column in candidates if extras[column] not in (None, "", [])}


@lru_cache(maxsize=1024)
def _candidates(columns: tuple[str, ...]) -> list[tuple[str, str]]:
    """Pairs of a detail and a column, with the likeliest column last."""
    plain = [(plain_name(column), column) for column in reversed(columns)]
    return [
        (name, column)
        for name, usual_names in COLUMNS.items()
        for usual in reversed(usual_names)
        for own, column in plain
        if own == usual
    ]


def author_names(listed: str) -> list[str]:
    """Names as "Surname, Initials", from the ways in which tables run them together."""
    names = re.split(r"[;\n]", listed)
    if len(names) == 1:
        by_comma = listed.split(", ")
        if all(SURNAME_AND_INITIALS.fullmatch(name) for name in by_comma[:2]):
            names = by_comma
        elif "," in listed:
            names = listed.split(" and ")
    return [
        f"{parts[1]}, {parts[2]}" if (parts := SURNAME_AND_INITIALS.fullmatch(name)) else name
        for name in map(str.strip, names)
        if name
    ]


def column_note(column: str, value: Any) -> str:
    """A note that holds one column. Its JSON has no space that a reader could squeeze."""
    encoded = msgspec.json.encode({column: value}).decode()
    return COLUMN_NOTE + re.sub(r"[^\S ]| (?= )", lambda space: rf"\u{ord(space[0]):04x}", encoded)


def split_notes(lines: Iterable[str]) -> tuple[dict[str, Any], list[str]]:
    """The columns that `column_note` wrote among these notes, and the other notes."""
    columns, notes = {}, []
    for line in lines:
        try:
            encoded = line.removeprefix(COLUMN_NOTE) if line.startswith(COLUMN_NOTE) else ""
            columns.update(msgspec.json.decode(encoded, type=dict[str, Any]))
        except (msgspec.DecodeError, RecursionError):
            notes.append(line)
    return columns, notes
