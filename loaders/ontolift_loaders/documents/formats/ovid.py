"""Ovid's fields, and its two text layouts: two-letter tags, or labels above indented values."""

import re
from collections.abc import Iterator

from ontolift_loaders.documents.document import Document
from ontolift_loaders.documents.fields import (
    distinct,
    doi_in,
    filled,
    heading,
    pmid_in,
    prose,
    year_in,
)
from ontolift_loaders.documents.formats.tagged import Record, tag_area
from ontolift_loaders.io import Source

START = re.compile(
    r"(?:^|\r)(?:<\d+\.? ?>\s+(?:[A-Z]{2} +- |[A-Z][\w /]+[\r\n]+[ \t]+\S)|VN  - Ovid Tech)", re.M
)
MARKER = re.compile(r"\ufeff?<\d+\.? ?>\s*$")
FIELD = re.compile(r"([A-Z][A-Z0-9]) {1,2}-(?:\s|$)")
SOURCE = re.compile(r"(.+?)\. +(?:(\d+) ?(?:\(([^)]*)\))?(?::([\w-]+)| \(pp ([\w-]+)\)|,))?")
CODES = {  # Labels mean the same in every database, while the codes beside them vary.
    "unique identifier": "UI",
    "accession number": "AN",
    "database": "DB",
    "database code": "DB",
    "title": "TI",
    "original title": "OT",
    "abstract": "AB",
    "other abstract": "OA",
    "mesh subject headings": "MH",
    "subject headings": "MH",
    "subject heading": "MH",
    "emtree heading": "MH",
    "keyword heading": "KW",
    "keyword": "KW",
    "key concepts": "KW",
    "registry number/name of substance": "RN",
    "name of substance": "NM",
    "year of publication": "YR",
    "publication year": "YR",
    "date of publication": "DP",
    "digital object identifier": "DO",
    "doi": "DO",
    "pmid": "PM",
    "author": "AU",
    "authors": "AU",
    "authors full name": "FA",
    "source": "SO",
    "language": "LG",
    "publication type": "PT",
    "record owner": "RO",
    "status": "ST",
}


def read_ovid_text(source: Source) -> Iterator[Document]:
    for number, record in enumerate(_records(source), 1):
        if not any(tag in record for tag in ("TI", "AB", "UI", "AN", "SO")):
            problem = "the record has no title, abstract or identifier. Export all fields."
            raise source.error(problem, f"line {record.line}")
        yield ovid_document(record, source.id_at(number))


def _records(source: Source) -> Iterator[Record]:
    record = None
    labelled = False
    for number, line in source.lines():
        field = FIELD.match(tag_area(line))
        if MARKER.match(line) or (field and field[1] == "VN" and (not record or "VN" in record)):
            if record:
                yield record
            record = Record(source, number)
        if not record or line.isspace() or MARKER.match(line):
            continue
        if not record.fields:
            labelled = not field
        if field and not labelled:
            record.add(field[1], line[field.end() :])
        elif line[0].isspace() or not (labelled or line.startswith("Link to")):
            record.extend(line)
        else:
            record.add(CODES.get(line.strip().lower(), ""), "")
    if record:
        yield record


def ovid_document(record: Record, default_id: str) -> Document:
    own_id = record.first("UI", "AN")
    database = record.first("DB").lower()
    if database:
        from_medline = "medline" in database or database.startswith(("med", "prem", "pmnm", "mes"))
    else:
        from_medline = "MEDLINE" in " ".join(record.values("RO", "ST"))
    pmid = pmid_in(own_id if from_medline else record.first("PM").partition(" ")[0])
    doi = doi_in(record.first("DO"))
    terms = record.lines("MH", "SH", "KW", "KF", "RN", "NM")
    citation = SOURCE.match(record.first("SO"))
    journal, volume, issue, pages, embase_pages = citation.groups() if citation else [""] * 5
    return Document(
        id=own_id or pmid or doi or default_id,
        title=prose(record.whole("TI", "OT")),
        abstract=prose(record.whole("AB", "OA")),
        keywords=distinct(heading(term) for line in terms for term in _terms(line)),
        year=year_in(record.first("YR", "DP")) or year_in(record.first("SO").rpartition(",")[2]),
        pmid=pmid,
        doi=doi,
        extras=filled(
            authors=[
                name.strip()
                for line in record.lines("FA") or record.lines("AU")
                for name in line.split(";")
            ],
            journal=journal or record.first("SO"),
            volume=volume,
            issue=issue,
            pages=pages or embase_pages,
            publication_types=record.lines("PT"),
            language=record.first("LG"),
        ),
    )


def _terms(line: str) -> list[str]:
    """The labelled layout runs substances together: "0 (Insulin). 50-99-7 (Glucose)."."""
    return re.split(r";|(?<=\))\.(?: |$)", line)
