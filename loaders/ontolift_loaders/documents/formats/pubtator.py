"""PubTator: `id|t|title` and `id|a|abstract` lines, then a tab-separated line for each mention."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from ontolift_loaders.documents.document import Document
from ontolift_loaders.documents.fields import pmid_in
from ontolift_loaders.io import Source

PASSAGE = re.compile(r"\ufeff?([^|\t\r\n]+)\|([ta])\|")
OFFSET = re.compile(r"\d{1,12}")
START = re.compile(r"\s*+[^|\t\r\n]+\|t\|")


class Annotation(NamedTuple):
    """A labelled mention. Its offsets index the document's `text`."""

    start: int
    end: int
    text: str
    type: str
    id: str
    """As the file has it: it may be "-1", or several ids joined by "|" or "+"."""


def read_pubtator(source: Source) -> Iterator[tuple[Document, list[Annotation]]]:
    document = None
    annotations: list[Annotation] = []
    for number, line in source.lines():
        if line.isspace():
            continue
        line = line.rstrip("\r\n")
        passage = PASSAGE.match(line)
        cells = line.split("\t")
        if passage and passage[2] == "t":
            if document:
                yield document, annotations
            own_id, title = passage[1].strip(), line[passage.end() :]
            # Short numbers are more likely a corpus's own numbering than PMIDs.
            pmid = pmid_in(own_id) if len(own_id) > 4 else None
            document, annotations = Document(id=own_id, title=title, pmid=pmid, separator=" "), []
        elif document and passage and passage[1].strip() == document.id and not document.abstract:
            document = replace(document, abstract=line[passage.end() :])
        elif document and len(cells) >= 4 and cells[0].strip() == document.id:
            if OFFSET.fullmatch(cells[1]) and OFFSET.fullmatch(
                cells[2]
            ):  # The others are relations.
                text, kind, concept = [*cells[3:], "", ""][:3]
                shift = 0 if document.title else 1  # `text` has no space after an empty title.
                start, end = int(cells[1]) - shift, int(cells[2]) - shift
                annotations.append(Annotation(start, end, text, kind, concept.strip()))
        else:
            problem = (
                "expected ID|t|title, or an abstract or annotation of the title above. "
                "Mend or remove the line."
            )
            raise source.error(problem, f"line {number}")
    if document:
        yield document, annotations
