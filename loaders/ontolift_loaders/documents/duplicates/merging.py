"""One record for each publication, with all that its copies held."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ontolift_loaders.documents.citation import COLUMNS
from ontolift_loaders.documents.columns import as_text
from ontolift_loaders.documents.decisions import is_inclusion
from ontolift_loaders.documents.document import Document
from ontolift_loaders.documents.duplicates.search import Duplicates, find_duplicates, within_limit
from ontolift_loaders.documents.fields import distinct
from ontolift_loaders.documents.reading import Readable
from ontolift_loaders.documents.ris_writer import LIST_TAGS, OWN_FIELD_TAGS
from ontolift_loaders.io import plain_name

GATHERED = {"notes", "note", "researchnotes", "usernotes", "tags", "manualtags", "url"}
"""Columns that keep the value of every copy, a line each."""
ACCOUNTS = {"mergedids", "sourcefiles", "mergeconflicts"}
"""The lists that an earlier merge left."""
WORDED_DIFFERENTLY = {
    column
    for detail in ("authors", "journal", "pages", "issn", "publisher", "language")
    for column in COLUMNS[detail]
}
"""Databases abbreviate these, so the fullest value is taken and there is no conflict to name."""
ORIGIN_TAGS = {"DB", "DP", "AN"}
"""An accession number means something only beside the name of its own database."""
EXCLUSIONS = re.compile(r"(?:is)?(?:exclu(?:ded?|sion)|irrelevant|rejected)")
"""A column in which "yes" means that a record is out."""


class Conflict(NamedTuple):
    """A field on which the copies of one publication disagree."""

    id: str
    field: str
    kept: str
    others: tuple[str, ...]

    @property
    def is_of_decisions(self) -> bool:
        return _decision(self.kept) is not None and _could_be_decisions(self.others)

    def __str__(self) -> str:
        return f"{self.field}: kept {self.kept}, not {' or '.join(self.others)}"


@dataclass(frozen=True)
class Deduplicated(Duplicates):
    """The duplicates among some records, and those records merged."""

    records: list[Document]
    """As they were given. Positions count these."""
    documents: list[Document]
    """One for each group."""
    conflicts: list[Conflict]


def deduplicate(documents: Readable) -> Deduplicated:
    """Find the duplicates in files, frames or documents, and merge them.

    A merged record lists its copies in `merged_ids`, and their files in `source_files`.
    """
    records = within_limit(documents)
    found = find_duplicates(records)
    kept, conflicts = [], []
    for group in found.groups:
        copies = fullest_first(records[position] for position in group)
        merge = _Merge(copies)
        kept.append(merge.document(with_account=True))
        conflicts += merge.conflicts
    return Deduplicated(found.groups, found.matches, found.doubtful, records, kept, conflicts)


def merged(documents: Sequence[Document]) -> Document:
    """The record with the most text, with its gaps filled from its duplicates.

    Keywords, notes and tags are gathered. Where decisions differ, an inclusion stands. Every
    value that gave way is named in `merge_conflicts`.
    """
    return _Merge(fullest_first(documents)).document(with_account=False)


def fullest_first(documents: Iterable[Document]) -> list[Document]:
    return sorted(documents, key=lambda copy: -len(copy.abstract) - len(copy.body))


class _Merge:
    def __init__(self, copies: list[Document]) -> None:
        self.copies, self.best = copies, copies[0]
        self.conflicts: list[Conflict] = []

    def document(self, *, with_account: bool) -> Document:
        copies, best = self.copies, self.best
        account = {}
        if with_account:
            account["source_files"] = distinct(copy.file for copy in copies)
            account["merged_ids"] = tuple(copy.id for copy in copies[1:])
        document = self._filled() if len(copies) > 1 else best
        account["merge_conflicts"] = tuple(map(str, self.conflicts))
        added = {
            column: list(distinct([*_listed(document.extras.get(column)), *values]))
            for column, values in account.items()
            if values
        }
        return replace(document, extras={**document.extras, **added}) if added else document

    def _filled(self) -> Document:
        copies, best = self.copies, self.best
        title, abstract, body = (
            next(filter(None, (getattr(copy, section) for copy in copies)), "")
            for section in ("title", "abstract", "body")
        )
        year, pmid, doi = (
            self._settled(field, [getattr(copy, field) for copy in copies])
            for field in ("year", "pmid", "doi")
        )
        extras = self._extras()
        return replace(
            best,
            title=title,
            abstract=abstract if best.abstract or abstract not in body else "",
            body=body if best.body or body not in abstract else "",
            keywords=distinct(keyword for copy in copies for keyword in copy.keywords),
            year=year,
            pmid=pmid,
            doi=doi,
            extras=extras,
            row={**best.row, **extras} if best.row else {},
            ris=self._tags(),
        )

    def _extras(self) -> dict[str, Any]:
        """Columns are matched as they are when read: "Included" is "included"."""
        values, columns = defaultdict(list), defaultdict(list)
        value: Any
        for copy in self.copies:
            seen = set()
            for column, value in copy.extras.items():
                name = column if plain_name(column) in seen else plain_name(column)
                seen.add(name)
                values[name].append(value)
                columns[name].append(column)
        extras: dict[str, Any] = {}
        for name, given in values.items():
            if name in ACCOUNTS:
                value = list(distinct(item for cell in given for item in _listed(cell)))
            elif name in GATHERED:
                value = _lines(given)
            elif name in WORDED_DIFFERENTLY:
                value = max(given, key=lambda cell: len(as_text(cell)))
            else:
                value = self._settled(columns[name][0], given)
            extras |= dict.fromkeys(columns[name], value)
        return extras

    def _tags(self) -> tuple[tuple[str, str], ...]:
        """The best copy's RIS tags, and those of the others that are not fields of a document."""
        tags = [(tag, value) for tag, value in self.best.ris if tag in OWN_FIELD_TAGS]
        origin = next((c for c in self.copies if ORIGIN_TAGS & {tag for tag, _ in c.ris}), None)
        values = defaultdict(list)
        for copy in self.copies:
            own = defaultdict(list)
            for tag, value in copy.ris:
                own[tag].append(value)
            for tag, lines in own.items():
                if tag in ORIGIN_TAGS and copy is not origin:
                    values["N1"].append(f"{tag} of a duplicate: {'; '.join(lines)}")
                elif tag not in OWN_FIELD_TAGS:
                    values[tag].append("\n".join(lines))
        for tag, given in values.items():
            value = _lines(given) if tag in LIST_TAGS else self._settled(f"RIS tag {tag}", given)
            tags.append((tag, value))
        return tuple(tags)

    def _settled(self, field: str, given: Sequence[Any]) -> Any:
        """The best copy's value, unless another's is the inclusion. The rest are a conflict."""
        by_meaning: dict[bool | str, Any] = {}
        for value in given:
            if text := as_text(value).strip():
                meaning = is_inclusion(text)
                by_meaning.setdefault(text.casefold() if meaning is None else meaning, value)
        if len(by_meaning) < 2:
            return next(iter(by_meaning.values()), given[0])
        ranked = list(by_meaning.values())
        if _could_be_decisions(map(as_text, ranked)):
            included = not EXCLUSIONS.fullmatch(plain_name(field))
            ranked.sort(key=lambda value: {included: 0, None: 1}.get(_decision(as_text(value)), 2))
        kept, *others = ranked
        conflict = Conflict(self.best.id, field, as_text(kept), tuple(map(as_text, others)))
        self.conflicts.append(conflict)
        return kept


def _decision(cell: str) -> bool | None:
    """What a cell says before any reason, as in "Exclude - duplicate"."""
    return is_inclusion(re.split(r"(?<=[^\W\d]{2})(?:[:,;]| [-–(])", cell, maxsplit=1)[0])


def _could_be_decisions(values: Iterable[str]) -> bool:
    """Among other numbers, as in a count of citations, 1 is a number too."""
    return not any(value.isdecimal() and is_inclusion(value) is None for value in values)


def _lines(values: Iterable[Any]) -> str:
    return "\n".join(distinct(line for value in values for line in as_text(value).split("\n")))


def _listed(cell: Any) -> list[str]:
    return [as_text(item) for item in cell] if isinstance(cell, list) else as_text(cell).split("; ")
