"""From a row of named values to a document: what all tables and JSON Lines share."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from ontolift_loaders.documents.document import SECTIONS, Document
from ontolift_loaders.documents.fields import (
    distinct,
    doi_in,
    heading,
    pmid_in,
    real_abstract,
    year_in,
)
from ontolift_loaders.io.header import Fit
from ontolift_loaders.io.header import plain_name as plain_name


@dataclass(frozen=True, kw_only=True)
class Columns:
    """The names of a table's columns. Those left as None are found by their usual names."""

    id: str | None = None
    title: str | None = None
    abstract: str | None = None
    keywords: str | None = None
    text: str | None = None
    year: str | None = None


def _names(listed: str) -> tuple[str, ...]:
    return tuple(map(plain_name, listed.split(",")))


USUAL_NAMES = {  # The likeliest first.
    "id": _names(
        "id, record id, doc id, document id, article id, paper id, reference id, ref id, item id,"
        "identifier, unique identifier, ui, uid, key, central id, eid, pui, embase identification"
        "id, ut, ut (unique wos id), accession number, an, covidence #, record number"
    ),
    "title": _names("title, article title, document title, primary title, item title, ti, t1"),
    "abstract": _names("abstract, abstract note, abstract text, notes abstract, ab, n2"),
    "text": _names("text, full text, body, sentence, content"),
    "keywords": _names(
        "keywords, keyword, author keywords, index keywords, keywords plus, mesh, mesh terms,"
        "mesh headings, mesh subject headings, subject headings, manual tags, automatic tags, kw,"
        "mh, de, emtree drug index terms (major focus), emtree drug index terms,"
        "emtree medical index terms (major focus), emtree medical index terms"
    ),
    "year": _names("year, publication year, published year, pub year, year published, py, yr"),
    "date": _names("publication date, date of publication, pub date, published, date, dp"),
    "pmid": _names("pmid, pubmed id, medline pmid, pubmed, pm"),
    "doi": _names("doi, di, do"),
}
EMTREE_COMMA = re.compile(r", (?![^()]{0,200}\))")
TEXT_ROLES = ("title", "abstract", "text")
ENRICHMENT = frozenset({"mentions", "hypernyms", "tokens", "sections", "enrichment"})


class Layout:
    """Which columns of one header hold which part of a document."""

    def __init__(self, header: Sequence[str], columns: Columns) -> None:
        self.header = header
        self.named = {role: name for role, name in asdict(columns).items() if name is not None}
        chosen = {role: _matching(name, header) for role, name in self.named.items()}
        # Web of Science's two-letter header has its keywords under ID.
        swapped = {"ID": "keywordsplus"} if {"UT", "DE", "TI"} <= set(header) else {}
        taken = {name for role in (*TEXT_ROLES, "keywords") for name in chosen.get(role, ())}
        free = [(swapped.get(name, plain_name(name)), name) for name in header if name not in taken]
        self.roles = {
            role: [name for usual in names for plain, name in free if plain == usual]
            for role, names in USUAL_NAMES.items()
        } | chosen
        roles = self.roles
        for role in TEXT_ROLES:
            del roles[role][1:]
        used = {name for role in (*TEXT_ROLES, "keywords") for name in roles[role]}
        used.update(roles["id"][:1], roles["year"][:1])
        used.difference_update(roles["pmid"], roles["doi"])
        self._enriched = {"mentions", "tokens", "text"} <= set(header)
        self._used = used | ENRICHMENT if self._enriched else used
        self._dates = roles["year"] + roles["date"]

    @property
    def fit(self) -> Fit:
        usable = any(self.roles[role] for role in TEXT_ROLES) or (
            "keywords" in self.named and bool(self.roles["keywords"])
        )
        named = sum(bool(self.roles[role]) for role in self.named)  # These count twice.
        return Fit(usable, named + sum(map(len, self.roles.values())))

    def problem(self) -> str | None:
        """Why no documents can be read under this header, if that is so."""
        there = f"The columns are: {', '.join(name[:60] for name in self.header[:100] if name)}."
        for role, name in self.named.items():
            if not self.roles[role]:
                return f"there is no column {name!r} for --{role}-column. {there}"
        if not self.fit.usable:
            return (
                f"no column is named title, abstract or text. {there} "
                "Name yours with --title-column, --abstract-column or --text-column."
            )
        return None

    def document(self, row: Mapping[str, Any], default_id: str) -> Document:
        roles, used = self.roles, self._used
        pmid = pmid_in(_first(row, roles["pmid"])) if roles["pmid"] else None
        doi = doi_in(_first(row, roles["doi"])) if roles["doi"] else None
        document = Document(
            id=_first(row, roles["id"]) or pmid or doi or _first(row, roles["pmid"]) or default_id,
            title=_first(row, roles["title"]),
            abstract=real_abstract(_first(row, roles["abstract"])),
            body=as_text(row[roles["text"][0]]) if roles["text"] else "",
            keywords=distinct(
                keyword for name in roles["keywords"] for keyword in _keywords(name, row[name])
            ),
            year=year_in(_first(row, self._dates)) if self._dates else None,
            pmid=pmid,
            doi=doi,
            extras={name: value for name, value in row.items() if name not in used},
            row=row,
        )
        if self._enriched:
            return _with_sections_restored(document)
        return _without_repeated_text(document) if document.body else document


def _matching(name: str, header: Sequence[str]) -> list[str]:
    if name in header:
        return [name]
    return [column for column in header if plain_name(column) == plain_name(name)][:1]


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(map(as_text, value))
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value)


def _first(row: Mapping[str, Any], names: Iterable[str]) -> str:
    for name in names:
        if text := as_text(row[name]).strip():
            return text
    return ""


def _keywords(column: str, value: Any) -> Iterable[str]:
    if isinstance(value, list):
        return (as_text(keyword).strip() for keyword in value)
    text = as_text(value).replace("\n", ";")
    # A comma can belong to a keyword, as in "Administration, Oral", but Embase lists with them.
    if plain_name(column).startswith("emtree") or (";" not in text and text.count(", ") > 1):
        text = EMTREE_COMMA.sub(";", text)
    keywords = map(str.strip, text.split(";"))
    return map(heading, keywords) if "*" in text or "]" in text else keywords


def _without_repeated_text(document: Document) -> Document:
    """Where the text column already holds the title or abstract, read them once."""
    title, abstract, body = document.title, document.abstract, document.body
    if body in (title, abstract):
        return replace(document, body="")
    rest = body[len(title) :].lstrip()
    separator = body[len(title) : len(body) - len(rest)]
    if not (title and body.startswith(title) and separator and rest):
        return document
    if rest == abstract:
        return replace(document, body="", separator=separator)
    return document if abstract else replace(document, body=rest, separator=separator)


def _with_sections_restored(document: Document) -> Document:
    """An enriched record as the document that it was made from."""
    text = document.body
    try:
        sections = document.row["sections"]
        spans = [sections[name] for name in SECTIONS if name in sections]
        title, abstract, body, keywords = (
            text[slice(*sections.get(name, (0, 0)))] for name in SECTIONS
        )
        separator = text[spans[0][1] : spans[1][0]] if len(spans) > 1 else document.separator
    except (LookupError, TypeError, AttributeError):
        return document
    restored = replace(
        document,
        title=title,
        abstract=abstract,
        body=body,
        keywords=tuple(keywords.split("; ")) if keywords else (),
        separator=separator,
    )
    return restored if restored.text == text else document
