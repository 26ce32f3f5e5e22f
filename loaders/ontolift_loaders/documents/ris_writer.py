"""Writing RIS that goes back into a reference manager."""

import re
from collections.abc import Iterable
from pathlib import Path

from ontolift_loaders.documents.columns import as_text, plain_name
from ontolift_loaders.documents.document import Document
from ontolift_loaders.documents.fields import distinct, squeezed
from ontolift_loaders.documents.formats.ris import TAGS
from ontolift_loaders.io.output import replacing

COLUMNS = {  # Where tables keep the details of a citation.
    "authors": ("authors", "author", "authornames", "au"),
    "journal": ("journal", "sourcetitle", "journalbook", "publicationtitle", "source", "so"),
    "volume": ("volume", "vl"),
    "issue": ("issue", "is"),
    "issn": ("issn", "sn"),
    "publisher": ("publisher",),
    "language": ("language", "articlelanguage", "languageoforiginaldocument", "la"),
    "url": ("url", "link", "fulltextlink"),
}
PAGE_COLUMNS = (("firstpage", "pagestart", "startpage"), ("lastpage", "pageend", "endpage"))
SURNAME_AND_INITIALS = re.compile(r"([^,]+) ((?:[A-Z]\.?-?){1,4})")


def write_ris(path: Path, records: Iterable[tuple[Document, str]]) -> None:
    """Write documents in the order given, each with a note, which may be empty."""
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="\r\n") as file:
        for document, note in records:
            file.write(ris_record(document, note))


def ris_record(document: Document, note: str = "") -> str:
    """One record. What was read from RIS keeps its own tags, and gains only those it lacks."""
    details = {plain_name(name): value for name, value in document.extras.items() if value}
    own = [(tag, value) for tag, value in document.ris if tag != "TY"]
    present = {tag for tag, _ in own}
    tags = [("TY", as_text(details.get("referencetype", "JOUR")))]
    for name, values in _fields(document, details).items():
        if present.isdisjoint(TAGS[name]):
            tags += [(TAGS[name][0], value) for value in values]
    for tag, value in own:
        is_list = tag in ("KW", "AU", "A1", "UR", "N1", "AD", "DB", "L1")
        tags += [(tag, line) for line in value.split("\n")] if is_list else [(tag, value)]
    if not own:
        if document.pmid:
            tags.append(("UR", f"https://pubmed.ncbi.nlm.nih.gov/{document.pmid}/"))
        tags.append(("AN", as_text(details.get("accessionnumber") or document.pmid)))
        tags += [("ID", document.id), ("N1", as_text(details.get("notes")))]
    tags.append(("N1", note))
    # One line for each value, so that no text can pass for a tag.
    lines = [f"{tag}  - {text}\n" for tag, value in tags if (text := squeezed(value))]
    return "".join(lines) + "ER  - \n\n"


def _fields(document: Document, details: dict[str, object]) -> dict[str, list[str]]:
    def detail(columns: Iterable[str]) -> str:
        return next((as_text(details[column]) for column in columns if column in details), "")

    return {name: [detail(columns)] for name, columns in COLUMNS.items()} | {
        "authors": _authors(detail(COLUMNS["authors"])),
        "pages": [detail(["pages"]) or "-".join(distinct(map(detail, PAGE_COLUMNS)))],
        "title": [document.title],
        "year": [as_text(document.year)],
        "doi": [document.doi or ""],
        "abstract": [document.abstract or document.body],
        "keywords": list(document.keywords),
    }


def _authors(listed: str) -> list[str]:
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
    ]
