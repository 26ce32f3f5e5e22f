"""Choosing a file's reader by its content. Readers import their libraries only when chosen."""

import itertools
import logging
import re
from collections.abc import Iterable, Iterator, Sequence

from ontolift_loaders.documents.columns import Columns, Layout
from ontolift_loaders.documents.document import Deletion, Document
from ontolift_loaders.documents.formats import json_lines, medline, ovid, parquet, pubtator, ris
from ontolift_loaders.documents.formats.tagged import AS_TYPED
from ontolift_loaders.io import delimited, workbook
from ontolift_loaders.io.header import Fit, Table
from ontolift_loaders.io.source import ENCODING_MEND, Source

log = logging.getLogger(__name__)

XML_ROOT = re.compile(
    r"(?:\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)*+<(?:[\w.-]+:)?([\w.-]+)",
    re.DOTALL,
)
XML_FORMATS = {
    "ovidresults": "ovid",
    "PubmedArticleSet": "pubmed",
    "PubmedBookArticleSet": "pubmed",
    "PubmedArticle": "pubmed",
    "PubmedBookArticle": "pubmed",
    "MedlineCitationSet": "pubmed",
    "MedlineCitation": "pubmed",
    "xml": "endnote",
    "records": "endnote",
    "article": "jats",
    "pmc-articleset": "jats",
    "OAI-PMH": "jats",
}
# These would otherwise pass for one long plain text, or for a table of nonsense.
UNSUPPORTED = {
    "BibTeX": re.compile(r"^@\w+ ?\{[^,\r\n]*,\s*\w+\s*=", re.MULTILINE),
    "EndNote's tagged format": re.compile(r"\A\s*%0 \w"),
    "Web of Science's plain text format": re.compile(r"\A\s*FN [^\r\n]*\s+VR 1"),
    "Embase's CSV with a field on each row": re.compile(r'[\r\n]"?AUTHOR NAMES"?[,;]'),
    "RTF": re.compile(r"\A\{\\rtf"),
}
NEVER_PLAIN_TEXT = (".ris", ".nbib", ".ovd", ".xml", ".nxml", ".xlsx", ".parquet")
EXPORT_MEND = "Export the records as RIS, PubMed or Ovid XML, or a table."


def documents_in(source: Source, columns: Columns) -> Iterable[Document | Deletion]:
    def judge(names: Sequence[str]) -> Fit:
        return Layout(names, columns).fit

    if source.starts_with(*workbook.SIGNATURES):
        return _read_tables(source, list(workbook.find_tables(source, judge)), columns)
    if source.starts_with(parquet.SIGNATURE):
        return parquet.read_parquet(source, columns)
    if source.starts_with(b"%PDF-"):
        raise source.error("PDF cannot be read. Save its text as a .txt file.")
    head = source.head
    if head.count("\0") > len(head) // 100:
        raise source.error(f"this is not text, or it is UTF-16 with no mark. {ENCODING_MEND}")
    if not head.strip() and source.suffix not in (".txt", ".jsonl"):
        raise source.error("the file is empty. Export it again, or leave it out.")
    if root := xml_root(source):
        return _read_xml(source, root)
    if json_lines.START.match(head):
        return json_lines.read_json(source, columns)
    if pubtator.START.match(head):
        return (document for document, _ in pubtator.read_pubtator(source))
    table = delimited.find_table(source, judge)
    # A table's cells can hold tagged text, so only what stands above a real header counts.
    if table and table.header.fit >= Fit(usable=True, known_columns=2):
        head = "".join(head.splitlines(keepends=True)[: table.header.number - 1])
    head = head.translate(AS_TYPED)
    if ris.START.search(head):
        return ris.read_ris(source)
    if ovid.START.search(head):
        return ovid.read_ovid_text(source)
    if medline.START.search(head):
        return medline.read_medline(source)
    for name, start in UNSUPPORTED.items():
        if start.search(head):
            raise source.error(f"{name} cannot be read. {EXPORT_MEND}")
    if table:
        return _read_tables(source, [table], columns)
    if source.suffix in json_lines.SUFFIXES:
        return json_lines.read_json(source, columns)
    if source.suffix in NEVER_PLAIN_TEXT:
        problem = f"the content is not that of a {source.suffix} file"
        raise source.error(f"{problem}. Export it again or, if it is plain text, name it .txt.")
    return [Document(id=source.name.stem, body=source.whole_text())]


def _read_tables(source: Source, tables: list[Table], columns: Columns) -> Iterator[Document]:
    """The rows of a file's table, or of every sheet that has a column of text."""
    layouts = [Layout(table.header.names, columns) for table in tables]
    numbers = itertools.count(1)
    for table, layout in zip(tables, layouts, strict=True):
        if not (problem := layout.problem()):
            for _, row in table.rows:
                yield layout.document(row, source.id_at(next(numbers)))
        elif all(other.problem() for other in layouts):
            raise source.error(problem, table.sheet and f"sheet {table.sheet!r}")
        else:
            log.warning("%s: left out sheet %r, where %s", source.path, table.sheet, problem)


def xml_root(source: Source) -> str | None:
    """The root element's name. Plain text may begin with a tag too, so that is not enough."""
    found = XML_ROOT.match(source.head)
    if not found:
        return None
    declared = source.head.lstrip().startswith(("<?", "<!")) or source.suffix in (".xml", ".nxml")
    return found[1] if declared or found[1] in XML_FORMATS or found[1] == "html" else None


def _read_xml(source: Source, root: str) -> Iterable[Document | Deletion]:
    from ontolift_loaders.documents.formats import endnote, jats, ovid_xml, pubmed

    if root.lower() == "html":
        raise source.error(f"this is a web page, not an export. {EXPORT_MEND}")
    if root not in XML_FORMATS:
        raise source.error(f"XML that begins with <{root}> is not a known export. {EXPORT_MEND}")
    readers = {
        "ovid": ovid_xml.read,
        "pubmed": pubmed.read,
        "endnote": endnote.read,
        "jats": jats.read,
    }
    return readers[XML_FORMATS[root]](source)
