"""EndNote XML, which Zotero, Mendeley and JabRef write too."""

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
from ontolift_loaders.documents.formats.xml_records import Element, first, records, texts
from ontolift_loaders.documents.screening import with_decisions
from ontolift_loaders.io import Source

CUSTOM_FIELDS = [f"custom{number}" for number in range(1, 9)]
RIS_TYPES = {
    "Book": "BOOK",
    "Book Section": "CHAP",
    "Conference Paper": "CPAPER",
    "Conference Proceedings": "CONF",
    "Journal Article": "JOUR",
    "Report": "RPRT",
    "Thesis": "THES",
    "Web Page": "ELEC",
}


def read(source: Source) -> Iterator[Document]:
    number = 0
    for number, record in enumerate(records(source, "record"), 1):
        if all(record.find(tag) is None for tag in ("titles", "ref-type", "rec-number")):
            problem = "this <record> is not one of EndNote's. Export the records as RIS."
            raise source.error(problem, f"line {record.sourceline}")
        yield with_decisions(_document(record, source.id_at(number)))
    if not number and not re.search(r"<records\s*(?:/>|>\s*</records>)", source.head):
        raise source.error("this XML holds no EndNote <record>. Export the records as RIS.")


def _document(record: Element, default_id: str) -> Document:
    accession = first(record, "accession-num")
    origin = " ".join(texts(record, "remote-database-name", "remote-database-provider")).lower()
    from_pubmed = re.search("medline|pubmed|nlm", origin) and "embase" not in origin
    pmid = pmid_in(accession) if from_pubmed else None
    doi = doi_in(first(record, "electronic-resource-num"))
    kind = record.find("ref-type")
    return Document(
        id=first(record, "rec-number") or accession or doi or default_id,
        title=prose(first(record, "titles/title", "titles/translated-title")),
        abstract=prose(first(record, "abstract")),
        keywords=distinct(map(heading, texts(record, "keywords/keyword"))),
        year=year_in(first(record, "dates/year", "dates/pub-dates/date")),
        pmid=pmid,
        doi=doi,
        extras=filled(
            authors=texts(record, "contributors/authors/author"),
            journal=first(record, "titles/secondary-title", "periodical/full-title"),
            volume=first(record, "volume"),
            issue=first(record, "number"),
            pages=first(record, "pages"),
            issn=first(record, "isbn"),
            publisher=first(record, "publisher"),
            language=first(record, "language"),
            url=first(record, "urls/*/url"),
            reference_type=None if kind is None else RIS_TYPES.get(kind.get("name", ""), "GEN"),
            accession_number=accession,
            notes=first(record, "notes"),
            research_notes=first(record, "research-notes"),
            label=first(record, "label"),
            publication_types=texts(record, "work-type"),
            **{name: first(record, name) for name in CUSTOM_FIELDS},
        ),
    )
