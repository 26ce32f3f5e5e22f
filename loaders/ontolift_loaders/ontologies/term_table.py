"""A user's own vocabulary: a CSV, TSV or workbook of terms and their parents."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ontolift_loaders.errors import warn
from ontolift_loaders.io import Source, plain_name, read_table
from ontolift_loaders.ontologies.rows import Rows
from ontolift_loaders.ontologies.tables import OntologyTables
from ontolift_loaders.phrasing import counted
from ontolift_loaders.semantic_groups import GROUP_NAMES, GROUP_OF

# Column names without case, spaces or punctuation, most telling first.
_HEADINGS = {
    "id": "id conceptid termid classid childid identifier curie cui code",
    "name": "name term preferredname preferredterm preferredlabel preflabel conceptname termname "
    "label concept child",
    "parents": "parent parents parentid parentids parentcode parentterm parentname broader "
    "broaderterm isa subclassof hypernym hypernyms",
    "synonyms": "synonym synonyms alias aliases altlabel altlabels entryterms",
    "types": "type types group semantictype semantictypes semanticgroup tui",
    "definition": "definition definitions description",
}
_REPEATABLE = ("parents", "synonyms", "types")
_LIST_HEADINGS = {"synonyms", "aliases", "altlabels", "entryterms"}
_LIST_COMMA = re.compile(r", |(?<=[^\W\d]{2}),(?=[^\W\d]{2})")
"""Not the comma of 1,2-dichloroethane or N,N-dimethyltryptamine."""
_NEEDED = "a table of terms needs a column 'term', and a column 'parent' or 'synonyms'."
_MEND = "Nor is this RRF, MeSH XML, RF2, OBO, OWL, SKOS, OBO Graph JSON or SSSOM."
_SHARED_ID = re.compile(r"[A-Za-z][\w.-]*:\S+|C[\dLN]\d{6}")
_TYPES = {name.casefold(): name for name in GROUP_OF} | {
    name.casefold(): group for group, name in GROUP_NAMES.items()
}


@dataclass(frozen=True, slots=True)
class _Entry:
    place: str
    parents: list[str]
    synonyms: list[str]
    lists_synonyms: bool
    """Whether one cell is meant to hold them all."""
    types: list[str]
    id: str
    name: str
    definition: str


def is_shared_id(concept: str) -> bool:
    """Whether an id means the same in every file: MESH:D009203 or a CUI."""
    return bool(_SHARED_ID.fullmatch(concept))


def read_term_table(file: Source) -> OntologyTables:
    source = re.sub(r"\W+", "_", file.name.stem).upper()
    entries = list(_entries(file))
    _check_commas(file, entries)
    index = _Index(file, source, entries)
    rows = Rows()
    unknown_types = set()
    for entry in entries:
        concept = index.id_of(entry)
        if entry.name:
            rows.names.append((concept, entry.name, source, entry.id, None, "PT", 1))
        for synonym in _split(entry.synonyms):
            rows.names.append((concept, synonym, source, entry.id, None, "SY", 0))
        for cell in entry.parents:
            rows.isa += [(concept, parent, source) for parent in index.parents(cell, entry.place)]
        for stated in _split(entry.types):
            if known := _TYPES.get(stated.casefold()):
                rows.types.append((concept, known))
            else:
                unknown_types.add(stated)
        if entry.definition:
            rows.definitions.append((concept, entry.definition))
    for concept, name in index.implied.items():
        rows.names.append((concept, name, source, "", None, "PT", 1))
    if unknown_types:
        warn(
            f"{file.path}: left out {counted(len(unknown_types), 'type')}, such as "
            f"{min(unknown_types)!r}. Use semantic types (T047) or groups (DISO)."
        )
    return rows.to_tables(file.path, len(entries))


def _split(cells: Iterable[str]) -> list[str]:
    return [value.strip() for cell in cells for value in re.split("[|;]", cell) if value.strip()]


def _check_commas(file: Source, entries: Sequence[_Entry]) -> None:
    """A comma parts "Tylenol, Panadol" but not "Diabetes, type 2". Only a | or ; settles which."""
    cells = [(entry, cell) for entry in entries if entry.lists_synonyms for cell in entry.synonyms]
    if any(re.search("[|;]", cell) for _, cell in cells):
        return
    for entry, cell in cells:
        own, listed = (set(re.findall(r"\w+", text.casefold())) for text in (entry.name, cell))
        if _LIST_COMMA.search(cell) and listed != own:
            raise file.error(
                f"{cell!r} may be one synonym or several. Put | between synonyms or, if every "
                "comma in this column is part of a name, put one | at the end of this cell.",
                entry.place,
            )


class _Index:
    """Finds the concept that a parent cell means, by id or by name."""

    def __init__(self, file: Source, source: str, entries: Sequence[_Entry]) -> None:
        self._file, self._source = file, source
        self._has_ids = any(entry.id for entry in entries)
        self._spellings: dict[str, str] = {}
        self._ids = {self.id_of(entry) for entry in entries if entry.name}
        self._is_numbered = all(concept.isdecimal() for concept in self._ids)
        self._prefixes = {concept.partition(":")[0] for concept in self._ids if ":" in concept}
        self._by_name: defaultdict[str, set[str]] = defaultdict(set)
        self._by_folded_name: defaultdict[str, set[str]] = defaultdict(set)
        for entry in entries:
            if self._has_ids and not entry.id:
                raise file.error("the row has no id. Fill it in, or delete the row.", entry.place)
            if self.id_of(entry) not in self._ids:
                raise file.error("the row has no term. Fill it in, or delete the row.", entry.place)
            self._by_name[entry.name].add(self.id_of(entry))
            self._by_folded_name[entry.name.casefold()].add(self.id_of(entry))
        self.implied: dict[str, str] = {}
        """The names of parents that have no row of their own."""

    def id_of(self, entry: _Entry) -> str:
        return entry.id or self._invented_id(entry.name)

    def _invented_id(self, name: str) -> str:
        spelling = self._spellings.setdefault(name.casefold(), name)
        return f"{self._source}:{spelling.replace(' ', '_')}"

    def parents(self, cell: str, place: str) -> list[str]:
        if cell.endswith(("owl#Thing", "owl:Thing")):  # The roots' parent in BioPortal's tables.
            return []
        if whole := self._find(cell, place):
            return [whole]
        listed = [value.strip() for value in cell.split(",")]
        if all(value in self._ids or is_shared_id(value) for value in _split(listed)):
            cell = "|".join(listed)
        return [self._find(value, place) or self._outside(value, place) for value in _split([cell])]

    def _find(self, value: str, place: str) -> str | None:
        if value in self._ids:
            return value
        # A column of numbers with gaps in it is often saved as 1.0, 2.0.
        if self._is_numbered and (number := value.removesuffix(".0")) in self._ids:
            return number
        found = self._by_name.get(value) or self._by_folded_name.get(value.casefold(), set())
        if len(found) > 1:
            problem = f"the parent {value!r} could be {' or '.join(sorted(found))}. Give its id."
            raise self._file.error(problem, place)
        return next(iter(found), None)

    def _outside(self, value: str, place: str) -> str:
        if is_shared_id(value) and value.partition(":")[0] not in self._prefixes:
            return value
        if self._has_ids:
            raise self._file.error(
                f"the parent {value!r} is no id or term of this table. Add a row for it or, if "
                "it is in another ontology, write its whole id, such as MESH:D009203.",
                place,
            )
        concept = self._invented_id(value)
        self.implied[concept] = value
        self._by_folded_name[value.casefold()].add(concept)
        return concept


def _entries(file: Source) -> Iterator[_Entry]:
    roles = {role: names.split() for role, names in _HEADINGS.items()}
    unusable = None
    count = 0
    for row in read_table(file, roles, optional=roles.keys() - {"name"}, mend=_MEND):
        columns = _numbered_columns(tuple(row.cells))
        if not (columns["parents"] or columns["synonyms"]):
            unusable = row
            continue
        count += 1
        single = {role: " ".join(row[role].split()) for role in ("id", "name", "definition")}
        cells = {column: " ".join(cell.split()) for column, cell in row.cells.items()}
        parents, synonyms, types = (
            [cells[column] for column in columns[role] if cells[column]] for role in _REPEATABLE
        )
        lists = [plain_name(column) in _LIST_HEADINGS for column in columns["synonyms"]]
        yield _Entry(row.place, parents, synonyms, lists == [True], types, **single)
    if unusable and not count:
        raise file.error(f"{_NEEDED} Its columns are {', '.join(unusable.cells)}.")
    if unusable:
        warn(f"{file.path}: left out the sheets with no parents or synonyms.")


@lru_cache(maxsize=16)
def _numbered_columns(header: tuple[str, ...]) -> dict[str, list[str]]:
    """All the columns of each role that can have several, as in "Parent 1" and "Parent 2"."""
    plain = {column: plain_name(column).rstrip("0123456789") for column in header}
    return {
        role: [column for column in header if plain[column] in _HEADINGS[role].split()]
        for role in _REPEATABLE
    }
