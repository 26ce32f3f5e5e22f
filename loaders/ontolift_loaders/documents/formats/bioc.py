"""BioC XML, as PubTator and PubMed Central's text-mining service supply it."""

from collections.abc import Iterator

from ontolift_loaders.documents.document import Document
from ontolift_loaders.documents.fields import doi_in, filled, pmid_in, year_in
from ontolift_loaders.documents.formats.xml_records import Element, first, records, texts
from ontolift_loaders.io import Source

SECTION_OF = {"title": "title", "front": "title", "abstract": "abstract", "ref": None}


def read(source: Source) -> Iterator[Document]:
    number = 0
    for number, record in enumerate(records(source, "document"), 1):
        yield _document(record, source.id_at(number))
    if not number:
        raise source.error("this XML holds no BioC <document>. Export the records as RIS.")


def _document(record: Element, default_id: str) -> Document:
    parts: dict[str | None, list[str]] = {"title": [], "abstract": [], "body": [], None: []}
    for passage in record.iterfind("passage"):
        kind = first(passage, "infon[@key='section_type']", "infon[@key='type']").lower()
        parts[SECTION_OF.get(kind, "body")] += texts(passage, "text", "sentence/text")

    def about(key: str) -> str:
        return first(record, f"passage[1]/infon[@key='{key}']")

    own_id = first(record, "id")
    # A full text's id is a PMCID, and short numbers are a corpus's own.
    is_pmid = len(own_id) > 4 and not parts["body"]
    return Document(
        id=own_id or default_id,
        title=" ".join(parts["title"]),
        abstract=" ".join(parts["abstract"]),
        body="\n\n".join(parts["body"]),
        year=year_in(about("year")),
        pmid=pmid_in(about("article-id_pmid") or (own_id if is_pmid else "")),
        doi=doi_in(about("article-id_doi")),
        extras=filled(authors=about("authors"), journal=about("journal").partition(";")[0]),
    )
