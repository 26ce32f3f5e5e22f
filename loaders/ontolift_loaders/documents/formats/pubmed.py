"""PubMed XML: articles and books, from searches, E-utilities and the baseline files."""

from collections.abc import Iterator

from ontolift_loaders.documents.document import Deletion, Document
from ontolift_loaders.documents.fields import (
    distinct,
    doi_in,
    filled,
    pmid_in,
    without_markup,
    year_in,
)
from ontolift_loaders.documents.formats.xml_records import Element, first, records, text_of, texts
from ontolift_loaders.io import Source


def read(source: Source) -> Iterator[Document | Deletion]:
    has_wrappers = "<PubmedArticle" in source.head or "<PubmedBookArticle" in source.head
    tags = ("PubmedArticle", "PubmedBookArticle") if has_wrappers else ("MedlineCitation",)
    for number, record in enumerate(records(source, *tags, "DeleteCitation"), 1):
        if record.tag == "DeleteCitation":
            yield Deletion(tuple(texts(record, "PMID")))
        else:
            yield _document(record, source.id_at(number))


def _inside(element: Element, *paths: str) -> Element:
    return next((found for path in paths for found in element.iterfind(path)), element)


def _document(record: Element, default_id: str) -> Document:
    citation = _inside(record, "MedlineCitation", "BookDocument")
    article = _inside(citation, "Article")
    pmid = first(citation, "PMID")
    doi = doi_in(
        first(record, "*/ArticleIdList/ArticleId[@IdType='doi']")
        or first(article, "ELocationID[@EIdType='doi']")
    )
    dates = ("Journal/JournalIssue/PubDate/*", "Book/PubDate/Year", "ArticleDate/Year")
    terms = (
        "MeshHeadingList/MeshHeading/DescriptorName",
        "KeywordList/Keyword",
        "ChemicalList/Chemical/NameOfSubstance",
        "SupplMeshList/SupplMeshName",
    )
    book_type = "CHAP" if first(article, "ArticleTitle") else "BOOK"
    return Document(
        id=pmid or doi or default_id,
        title=without_markup(_title(article)),
        abstract=without_markup(
            _abstract(article, "Abstract") or _abstract(citation, "OtherAbstract")
        ),
        keywords=distinct(texts(citation, *terms)),
        year=year_in(first(article, *dates)),
        pmid=pmid_in(pmid),
        doi=doi,
        from_pubmed=True,
        extras=filled(
            authors=[
                ", ".join(texts(author, "LastName", "ForeName", "CollectiveName"))
                for author in article.iterfind("AuthorList/Author")
            ],
            journal=first(article, "Journal/Title", "Book/BookTitle"),
            volume=first(article, "Journal/JournalIssue/Volume"),
            issue=first(article, "Journal/JournalIssue/Issue"),
            pages=first(article, "Pagination/MedlinePgn")
            or "-".join(texts(article, "Pagination/StartPage", "Pagination/EndPage")),
            issn=first(article, "Journal/ISSN"),
            language=first(article, "Language"),
            publication_types=texts(article, "PublicationTypeList/PublicationType"),
            reference_type=book_type if citation.tag == "BookDocument" else None,
        ),
    )


def _title(article: Element) -> str:
    titles = texts(article, "ArticleTitle", "VernacularTitle", "Book/BookTitle")
    return next((title for title in titles if title != "[Not Available]."), "".join(titles[:1]))


def _abstract(parent: Element, tag: str) -> str:
    parts = []
    for part in parent.iterfind(f"{tag}[1]/AbstractText"):
        label, text = part.get("Label", "UNLABELLED"), text_of(part)
        parts.append(text if label in ("", "UNLABELLED") else f"{label}: {text}".strip())
    return " ".join(filter(None, parts))
