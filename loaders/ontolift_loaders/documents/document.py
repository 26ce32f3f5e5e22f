"""The record that every document reader yields."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

SECTIONS = ("title", "abstract", "body", "keywords")


@dataclass(slots=True, kw_only=True)  # A frozen one takes four times as long to make.
class Document:
    """One reference or text."""

    id: str
    title: str = ""
    abstract: str = ""
    body: str = ""
    """Full text, or text that came in one piece; the latter is kept character for character."""
    keywords: tuple[str, ...] = ()
    year: int | None = None
    pmid: str | None = None
    doi: str | None = None
    extras: Mapping[str, Any] = field(default_factory=dict)
    """What else the record holds, such as labels and authors, as JSON values."""
    row: Mapping[str, Any] = field(default_factory=dict)
    """A table's row as it was read, under the table's own column names."""
    ris: tuple[tuple[str, str], ...] = ()
    """A RIS record's tags and values as they were read, so that it can be written back whole."""
    separator: str = "\n\n"
    """What stands between sections in `text`."""
    from_pubmed: bool = field(default=False, compare=False)
    """Whether it came from PubMed's XML, where a later record of a PMID revises the earlier."""
    file: str = field(default="", compare=False)
    """The file that it was read from."""

    @property
    def text(self) -> str:
        return self.separator.join(filter(None, self._contents()))

    @property
    def sections(self) -> dict[str, tuple[int, int]]:
        """The start and end in `text` of each section that is not empty."""
        spans, start = {}, 0
        for name, content in zip(SECTIONS, self._contents(), strict=True):
            if content:
                spans[name] = (start, start + len(content))
                start += len(content) + len(self.separator)
        return spans

    def keeping(self, sections: Collection[str]) -> Self:
        """This document with the text of all other sections left out."""
        return replace(
            self,
            title=self.title if "title" in sections else "",
            abstract=self.abstract if "abstract" in sections else "",
            body=self.body if "body" in sections else "",
            keywords=self.keywords if "keywords" in sections else (),
        )

    def _contents(self) -> tuple[str, ...]:
        return self.title, self.abstract, self.body, "; ".join(self.keywords)


@dataclass(slots=True)
class Deletion:
    """NLM's notice that the records with these PMIDs, if read before it, are withdrawn."""

    pmids: tuple[str, ...]
    file: str = ""
