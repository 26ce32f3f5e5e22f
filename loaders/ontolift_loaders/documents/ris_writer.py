"""Writing RIS that goes back into a reference manager."""

import re
from collections.abc import Iterable, Iterator
from os import PathLike

from ontolift_loaders.documents.citation import (
    COLUMN_NOTE,
    author_names,
    citation,
    column_note,
    detail_columns,
)
from ontolift_loaders.documents.columns import as_text
from ontolift_loaders.documents.document import Document
from ontolift_loaders.documents.fields import distinct, heading, prose, squeezed
from ontolift_loaders.documents.formats.ris import TAGS
from ontolift_loaders.io import open_output

Tag = tuple[str, str]

LIST_TAGS = {"KW", "AU", "A1", "A2", "UR", "N1", "RN", "AD", "DB", "L1", "L2", "L4"}
"""Tags that are repeated, with one value each time."""
OWN_FIELD_TAGS = {"TY", "ID", "EP", *(tag for tags in TAGS.values() for tag in tags)} - LIST_TAGS
OWN_FIELD_TAGS |= set(TAGS["authors"])
"""Tags of which a record has one set, and which are read into a document's fields."""
TAG_COLUMN = re.compile(r"ris_(?!TY|ER)([A-Z][A-Z0-9])")
REFERENCE_TYPE = re.compile(r"[A-Z]{3,7}")


def write_ris(path: str | PathLike[str], records: Iterable[tuple[Document, str]]) -> None:
    """Write documents in the order given, each with a note, which may be empty."""
    with open_output(path, (".ris", ".txt"), inputs=()) as file:
        file.writelines(ris_record(*pair).replace("\n", "\r\n").encode() for pair in records)


def ris_record(document: Document, note: str = "") -> str:
    """One record. What was read from RIS keeps its own tags, and gains only what they lack."""
    details = citation(document)
    kind = details.get("reference_type", "")
    own = [tag for tag in _split(document.ris) if not _is_rewritten(tag)]
    present = {tag for tag, _ in own}
    tags = [("TY", kind if REFERENCE_TYPE.fullmatch(kind) else "JOUR")]
    for name, values in _fields(document, details).items():
        if present.isdisjoint(TAGS[name]):
            tags += [(TAGS[name][0], value) for value in values]
    tags += own
    written = set(tags)
    tags += [tag for tag in dict.fromkeys(_additions(document, details, own)) if tag not in written]
    tags.append(("N1", note))
    # One line for each value, so that no text can pass for a tag.
    lines = [f"{tag}  - {text}\n" for tag, value in tags if (text := squeezed(value))]
    return "".join(lines) + "ER  - \n\n"


def tag_columns(document: Document) -> dict[str, str]:
    """The RIS tags that no field of the document holds, as columns that become tags again."""
    held = {document.id, document.title, document.abstract, document.doi, as_text(document.year)}
    held.update(citation(document).values())
    others: dict[str, list[str]] = {}
    for tag, value in document.ris:
        if tag in OWN_FIELD_TAGS or tag == "UR":
            is_held = tag in ("TY", "AU", "SP", "EP") or prose(value) in held
            is_held |= tag == "A1" and value in as_text(document.extras.get("authors"))
        else:
            is_held = tag == "KW" or (tag == "N1" and _is_among_notes(value, document))
        if not is_held:
            others.setdefault(f"ris_{tag}", []).append(value)
    return {column: "\n".join(values) for column, values in others.items()}


def _is_among_notes(value: str, document: Document) -> bool:
    notes = as_text(document.extras.get("notes"))
    return all(line in notes or line.startswith(COLUMN_NOTE) for line in value.split("\n"))


def _split(tags: Iterable[Tag]) -> Iterator[Tag]:
    for tag, value in tags:
        yield from ((tag, line) for line in (value.split("\n") if tag in LIST_TAGS else [value]))


def _is_rewritten(tag: Tag) -> bool:
    return tag[0] == "TY" or tag[1].startswith(COLUMN_NOTE)


def _fields(document: Document, details: dict[str, str]) -> dict[str, list[str]]:
    return {name: details[name].split("\n") for name in TAGS if name in details} | {
        "authors": author_names(details.get("authors", "")),
        "title": [document.title],
        "year": [as_text(document.year)],
        "doi": [document.doi or ""],
        "abstract": [document.abstract or document.body],
    }


def _additions(document: Document, details: dict[str, str], own: list[Tag]) -> Iterator[Tag]:
    """All else that the document holds. Its own tags may hold some of it already."""
    present = {tag for tag, _ in own}
    keywords = {heading(part) for tag, line in own if tag == "KW" for part in line.split(";")}
    yield from (("KW", keyword) for keyword in document.keywords if keyword not in keywords)
    yield from _split([("UR", details.get("url", "")), ("N1", details.get("notes", ""))])
    if document.pmid and (not own or "merged_ids" in document.extras):
        yield "UR", f"https://pubmed.ncbi.nlm.nih.gov/{document.pmid}/"
    if not own and not any(map(TAG_COLUMN.fullmatch, document.extras)):
        yield "AN", details.get("accession_number") or document.pmid or ""
    if "ID" not in present and (not own or "merged_ids" in document.extras):
        yield "ID", document.id
    yield from _columns(document, details)


def _columns(document: Document, details: dict[str, str]) -> Iterator[Tag]:
    """The body, and the columns for which RIS has no tag."""
    tagged = {*TAGS, "first_page", "last_page", "notes"}
    if REFERENCE_TYPE.fullmatch(details.get("reference_type", "")):
        tagged.add("reference_type")
    written = distinct(c for name, c in detail_columns(document.extras).items() if name in tagged)
    if document.abstract and document.body:
        yield "N1", column_note("text", document.body)
    for column, value in document.extras.items():
        if tag := TAG_COLUMN.fullmatch(column):
            yield from _split([(tag[1], as_text(value))])
        elif column not in written and as_text(value) not in ("", document.pmid, document.doi):
            yield "N1", column_note(column, value)
