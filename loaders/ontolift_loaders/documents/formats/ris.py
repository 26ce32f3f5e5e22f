"""RIS, in the dialects of Embase, Scopus, Ovid, Cochrane, EndNote, Zotero and others."""

import re
from collections.abc import Iterator
from functools import lru_cache

from ontolift_loaders.documents.citation import split_notes
from ontolift_loaders.documents.document import Document
from ontolift_loaders.documents.fields import (
    distinct,
    doi_in,
    filled,
    heading,
    pmid_in,
    prose,
    real_abstract,
    without_markup,
    year_in,
)
from ontolift_loaders.documents.formats.tagged import Record, tag_area
from ontolift_loaders.documents.screening import with_decisions
from ontolift_loaders.errors import warn
from ontolift_loaders.io import Source

START = re.compile(r"(?:^|\r)[ \t]*(?:TY(?:[ \t]+- *|- +)[A-Z]\w\w|ER  -\s)", re.M | re.I)
FIELD = re.compile(r"\ufeff?([ \t]*)([A-Za-z][A-Za-z0-9])([ \t]*)-")
DOUBTFUL_END = re.compile(r" *ER(?:\s*$| ?- *[^\s])")
NUMBERING = re.compile(r"\s*(?:<?\d+\.? ?>?|EF)\s*")
PUBMED_LINK = re.compile(
    r"(?:ncbi\.nlm\.nih\.gov/(?:pubmed/)?|^PUBMED "
    r"|[?&]D=(?:med|prem|pmnm|mesx)\w*&(?:NEWS=N&)?AN=)(\d+)"
)
TAGS = {  # For each field, the tags that vendors use for it. The first is the one we write.
    "title": ("TI", "T1", "CT", "BT"),
    "abstract": ("AB", "N2"),
    "keywords": ("KW",),
    "year": ("PY", "Y1", "DA", "YR"),
    "doi": ("DO", "DI"),
    "authors": ("AU", "A1"),
    "journal": ("T2", "JF", "JO", "JA", "J2"),
    "volume": ("VL",),
    "issue": ("IS",),
    "pages": ("SP",),
    "issn": ("SN",),
    "publisher": ("PB",),
    "language": ("LA",),
    "url": ("UR",),
}


def read_ris(source: Source) -> Iterator[Document]:
    for number, record in enumerate(_records(source), 1):
        yield with_decisions(_document(record, source.id_at(number)))


def _records(source: Source) -> Iterator[Record]:
    record = None
    spacing = ("", "  ")
    line = doubtful_end = ""
    for number, line in source.lines():
        tag, own_spacing, end = _field(line[:5] if line[2:5] == "  -" else line[:16])
        if tag == "TY" and (not record or doubtful_end or "TY" in line[:end]):
            spacing = own_spacing
        # A line of an abstract can be "ER" or "ER - positive". It ends a record only before a TY.
        if record and doubtful_end and not line.isspace():
            if tag == "TY" or NUMBERING.fullmatch(line):
                yield record
                record = None
            else:
                record.extend(doubtful_end)
            doubtful_end = ""
        if record and tag in ("ER", "") and DOUBTFUL_END.match(line):
            doubtful_end = line
            continue
        # "IL-6 rose" can begin a line of an abstract, so a tag is spaced as this file spaces TY.
        if not tag or (own_spacing[1] != "  " and own_spacing != spacing):
            if record:
                record.extend(line)
            elif line.startswith("PMID-"):
                problem = "MEDLINE records follow RIS records. Keep them in separate files."
                raise source.error(problem, f"line {number}")
            continue
        if record and tag == "TY" and _is_trailer(record):
            record = None
        if record and (tag == "ER" or (tag == "TY" and "TY" in record)):
            yield record
            record = None
        if tag not in ("ER", "EF"):
            record = record or Record(source, number)
            record.add(tag, line[end:])
    if record and doubtful_end:
        yield record
    elif record and not _is_trailer(record):
        problem = "the last record has no closing ER line, so the file may be cut short"
        if not line.endswith(("\n", "\r")):
            raise source.error(f"{problem}. Export it again.", f"line {record.line}")
        warn(f"{source.path}, line {record.line}: {problem}.")
        yield record


@lru_cache(maxsize=1 << 12)
def _field(start: str) -> tuple[str, tuple[str, str], int]:
    """The tag that a line begins with, the spaces before and after it, and where its value is."""
    found = FIELD.match(tag_area(start))
    return (found[2].upper(), (found[1], found[3]), found.end()) if found else ("", ("", ""), 0)


def _is_trailer(record: Record) -> bool:
    """Ovid writes some fields, such as NL, after the ER that ends their record."""
    return not any(tag in record for tag in ("TY", *TAGS["title"], *TAGS["abstract"]))


def _document(record: Record, default_id: str) -> Document:
    pmid = _pmid(record)
    links = (link for link in record.lines("L2", "L3", "UR") if "doi.org/" in link)
    doi = next(filter(None, map(doi_in, [*record.values(*TAGS["doi"], "M3"), *links])), None)
    embase_id = record.first("U2") if re.fullmatch(r"L\d+", record.first("U2")) else None
    eppi_id = record.first("U1") if "eppi-reviewer" in record.lines("KW") else None
    keywords = without_markup(";".join(record.lines("KW"))).split(";")
    details = ("journal", "volume", "issue", "issn", "publisher", "language")
    columns, notes = split_notes(record.lines("N1"))
    return Document(
        id=record.first("ID", "AN") or embase_id or eppi_id or pmid or doi or default_id,
        title=prose(record.whole(*TAGS["title"])),
        # Some vendors write both tags, with a note or a shortened abstract in one of them.
        abstract=real_abstract(max((prose(record.whole(t)) for t in TAGS["abstract"]), key=len)),
        body=str(columns.pop("text", "")),
        keywords=distinct(heading(word) for word in keywords if word != "eppi-reviewer"),
        year=next(filter(None, map(year_in, record.values(*TAGS["year"]))), None),
        pmid=pmid,
        doi=doi,
        extras=filled(
            authors=record.lines("AU") or record.lines("A1"),
            **{name: record.first(*TAGS[name]) for name in details},
            pages="-".join(distinct([record.first("SP"), record.first("EP")])),
            url=next(iter(record.lines("UR")), None),
            publication_types=[kind for kind in record.values("M3") if not doi_in(kind)],
            reference_type=record.first("TY"),
            notes="\n".join(notes),
        )
        | columns,
        ris=tuple((tag, "\n".join(lines)) for tag, lines in record.fields if lines),
    )


def _pmid(record: Record) -> str | None:
    """RIS has no tag for it, and the same tags hold other numbers in other databases."""
    origin = " ".join(record.values("DB", "DP")).lower()
    tags = ["PM"]
    if "scopus" in origin:
        tags.append("C2")
    if "embase" in origin or record.first("U2").startswith("L"):
        tags.append("C5")
    elif re.search("medline|pubmed|nlm", origin):
        tags.append("AN")
        if "ovid medline" in origin and len(record.first("ID")) > 6:
            tags.append("ID")
    links = map(PUBMED_LINK.search, record.lines("C3", "UR", "L2"))
    candidates = [*record.values(*tags), *(link[1] for link in links if link)]
    return next(filter(None, map(pmid_in, candidates)), None)
