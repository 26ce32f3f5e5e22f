"""JATS full text, as PubMed Central and publishers supply it."""

from collections.abc import Iterator

from ontolift_loaders.documents.document import Document
from ontolift_loaders.documents.fields import distinct, doi_in, filled, pmid_in, year_in
from ontolift_loaders.documents.formats.xml_records import (
    Element,
    first,
    name_of,
    paragraphs,
    records,
    text_of,
    texts,
)
from ontolift_loaders.io import Source


def read(source: Source) -> Iterator[Document]:
    number = 0
    for number, article in enumerate(records(source, "{*}article"), 1):
        if article.tag != "article":  # PubMed Central's OAI service puts JATS in a namespace.
            for element in article.iter("*"):
                element.tag = name_of(element)
        meta = article.find("front/article-meta")
        if meta is None:
            problem = "this <article> has no <article-meta>, so it is not JATS."
            raise source.error(f"{problem} Save its text as .txt.", f"line {article.sourceline}")
        yield _document(article, meta, source.id_at(number))
    if not number:
        raise source.error("this XML holds no JATS <article>. Fetch the full text again.")


def _document(article: Element, meta: Element, default_id: str) -> Document:
    ids = {found.get("pub-id-type"): text_of(found) for found in meta.iterfind("article-id")}
    pmc = ids.get("pmcid") or ids.get("pmc")
    pmc = pmc and "PMC" + pmc.removeprefix("PMC")
    title = (meta.find(f"title-group/{tag}") for tag in ("article-title", "subtitle"))
    body = [*article.iterfind("body"), *article.iterfind("floats-group")]
    return Document(
        id=ids.get("pmid") or pmc or ids.get("doi") or default_id,
        title=": ".join(text_of(part, ("xref", "fn")) for part in title if part is not None),
        abstract=_abstract(meta),
        body="\n\n".join(paragraph for part in body for paragraph in paragraphs(part)),
        keywords=distinct(texts(meta, "kwd-group//kwd")),
        year=year_in(first(meta, "pub-date[@pub-type='ppub']/year", "pub-date/year")),
        pmid=pmid_in(ids.get("pmid", "")),
        doi=doi_in(ids.get("doi", "")),
        extras=filled(
            authors=[
                ", ".join(texts(author, "name/surname", "name/given-names", "collab"))
                for author in meta.iterfind("contrib-group/contrib[@contrib-type='author']")
            ],
            journal=first(article, "front/journal-meta//journal-title"),
            volume=first(meta, "volume"),
            issue=first(meta, "issue"),
            pages="-".join(distinct(texts(meta, "fpage", "lpage"))) or first(meta, "elocation-id"),
            publication_types=list(filter(None, [article.get("article-type")])),
            pmcid=pmc,
        ),
    )


def _abstract(meta: Element) -> str:
    """The main abstract, then any others, such as a summary for lay readers."""
    parts = []
    for abstract in sorted(meta.iterfind("abstract"), key=lambda a: "abstract-type" in a.attrib):
        headings = set(texts(abstract, ".//title"))
        parts += [
            f"{text.rstrip(':.')}:" if text in headings else text
            for text in paragraphs(abstract)
            if text.lower() != "abstract"
        ]
    return " ".join(parts)
