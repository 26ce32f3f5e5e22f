"""NLM's rule for its baseline and update files: the last word on a PMID stands."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ontolift_loaders.documents.document import Deletion, Document
from ontolift_loaders.documents.reading import Inputs
from ontolift_loaders.errors import warn
from ontolift_loaders.io import open_input
from ontolift_loaders.phrasing import counted


def current_documents(inputs: Inputs) -> Iterator[Document]:
    """The documents, less those that a later PubMed XML file revises or deletes.

    Where there are several such files they are read twice, so that no record has to be held.
    """
    files = [file for file in inputs.files() if _is_pubmed_xml(file, inputs.encoding)]
    latest: dict[str, int | None] = {}
    for record in replace(inputs, paths=files).records() if len(files) > 1 else ():
        if isinstance(record, Deletion):
            latest |= dict.fromkeys(record.pmids)
        elif record.pmid:
            latest[record.pmid] = _version(record)
    left_out = Counter[str]()
    for record in inputs.records():
        if isinstance(record, Deletion):
            continue
        if record.from_pubmed and record.pmid in latest and latest[record.pmid] != _version(record):
            left_out["deletes" if latest[record.pmid] is None else "revises"] += 1
        else:
            yield record
    for fate, number in left_out.items():
        warn(f"Left out {counted(number, 'PubMed record')} that a later file {fate}.")


def _is_pubmed_xml(file: Path, encoding: str | None) -> bool:
    if not (file.is_file() and ".xml" in map(str.lower, file.suffixes)):
        return False
    with open_input(file, encoding) as source:
        return "<PubmedArticleSet" in source.head or "<MedlineCitationSet" in source.head


def _version(record: Document) -> int:
    """Equal for the copies that two searches found, which are duplicates and not revisions."""
    return hash((record.text, record.year, record.doi, repr(record.extras)))
