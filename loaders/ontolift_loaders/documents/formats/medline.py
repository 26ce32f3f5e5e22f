"""MEDLINE text: PubMed's .nbib and "PubMed format" exports, and those of PubMed Central."""

import re
from collections.abc import Iterator

from ontolift_loaders.documents.document import Document
from ontolift_loaders.documents.fields import (
    distinct,
    doi_in,
    filled,
    heading,
    pmid_in,
    without_markup,
    year_in,
)
from ontolift_loaders.documents.formats.tagged import Record, tag_area
from ontolift_loaders.io import Source

START = re.compile(r"(?:^|\r)(?:PMID- ?\d+|PMC - PMC\d+|OWN - \w+|TI  - .*)[ \t]*(?:\r|$)", re.M)
FIELD = re.compile(r"\ufeff?(?=.{4}-)(PMID|[A-Z]{2,4}(?= *-(?:\s|$))) *-")
QUALIFIERS = re.compile(r"/(?=\*|[a-z]).*")


def read_medline(source: Source) -> Iterator[Document]:
    for number, record in enumerate(_records(source), 1):
        yield _document(record, source.id_at(number))


def _records(source: Source) -> Iterator[Record]:
    record = None
    after_blank = False
    for number, line in source.lines():
        if field := FIELD.match(tag_area(line)):
            tag = field[1]
            if tag == "TY":
                problem = "RIS records follow MEDLINE records. Keep them in separate files."
                raise source.error(problem, f"line {number}")
            if record and _begins_next(record, tag, after_blank):
                yield record
                record = None
            record = record or Record(source, number)
            record.add(tag, line[field.end() :])
        elif record:
            record.extend(line)
        after_blank = line.isspace()
    if record:
        yield record


def _begins_next(record: Record, tag: str, after_blank: bool) -> bool:
    """Blank lines between records get lost and stray ones get added, so tags decide too."""
    if tag in ("PMID", "TI") and tag in record:
        return True
    first_tag = record.fields[0][0]
    return after_blank and (tag == first_tag or (tag == "PMID" and "TI" in record))


def _document(record: Record, default_id: str) -> Document:
    pmid = pmid_in(record.first("PMID"))
    dois = (doi_in(value) for value in record.values("AID", "LID") if value.endswith("[doi]"))
    doi = next(dois, None)
    headings = [QUALIFIERS.sub("", value) for value in record.values("MH")]
    return Document(
        id=record.first("PMID", "PMC") or doi or default_id,
        title=without_markup(record.whole("TI", "BTI", "TT")),
        abstract=without_markup(_abstract(record)),
        keywords=distinct(map(heading, [*headings, *record.values("OT", "RN")])),
        year=year_in(record.first("DP", "DEP")),
        pmid=pmid,
        doi=doi,
        extras=filled(
            authors=record.values("FAU", "CN") if "FAU" in record else record.values("AU", "CN"),
            journal=record.first("JT", "TA", "BTI"),
            volume=record.first("VI"),
            issue=record.first("IP"),
            pages=record.first("PG"),
            issn=record.first("IS").partition(" ")[0],
            language=record.first("LA"),
            publication_types=record.values("PT"),
            reference_type="CHAP" if "BTI" in record else None,
        ),
    )


def _abstract(record: Record) -> str:
    other = record.first("OAB")
    return record.whole("AB") or ("" if other.endswith("available from the publisher.") else other)
