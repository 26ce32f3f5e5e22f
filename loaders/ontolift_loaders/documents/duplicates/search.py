"""Grouping records by publication, without comparing every record with every other.

Records that share a key, such as a DOI or a first author and year, are sorted by title. Each is
compared with a few neighbours, so the work grows with the number of records.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence, Sized
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from rapidfuzz.distance import Indel

from ontolift_loaders.documents.document import Document
from ontolift_loaders.documents.duplicates.evidence import Evidence
from ontolift_loaders.documents.duplicates.rules import judge
from ontolift_loaders.documents.reading import Readable, as_documents
from ontolift_loaders.errors import OntoliftError

MAX_RECORDS = 1_000_000
NEIGHBOURS = 8
"""How many publications under its key a record is compared with."""
WITNESSES = 6
"""How many of its records speak for a group when another is to join it."""

SURE_KEYS: Sequence[Callable[[Evidence], Hashable]] = (
    lambda record: record.pmid,
    lambda record: record.doi,
    lambda record: record.title,
    lambda record: record.opening,
    lambda record: (
        record.first_author and record.first_page and (record.first_author, record.first_page)
    ),
    lambda record: not record.title and record.id,
)
LOOSE_KEYS: Sequence[Callable[[Evidence], Hashable]] = (
    lambda record: record.volume and record.first_page and (record.volume, record.first_page),
    lambda record: record.first_author and (record.first_author, record.year),
    lambda record: record.title[:30],
    lambda record: record.title[-30:],
    lambda record: record.id,
)
"""Unrelated records share these too, so only those with similar titles are compared."""


class Pair(NamedTuple):
    """The positions of two records, and what was found about them."""

    first: int
    second: int
    reason: str


@dataclass(frozen=True)
class Duplicates:
    """Which of some records are of the same publication."""

    groups: list[list[int]]
    """The positions of all records, by publication, in order of first appearance."""
    matches: list[Pair]
    """The links that made the groups, each with its rule: PMID, DOI, citation, title or text."""
    doubtful: list[Pair]
    """Records that are alike but were kept apart, such as a conference abstract and its paper."""

    @property
    def families(self) -> list[list[int]]:
        """The groups joined by their doubtful pairs: what belongs on one side of a test."""
        families = _Partition(sum(map(len, self.groups)))
        for first, second, _ in self.matches + self.doubtful:
            families.join(first, second)
        return families.parts()


def find_duplicates(records: Readable) -> Duplicates:
    """Compare files, frames, documents or texts by identifiers, title, citation and abstract."""
    search = _Search([Evidence(record) for record in within_limit(records)])
    for key in SURE_KEYS:
        search.link(key, lambda a, b: True)
    for key in LOOSE_KEYS:
        search.link(key, _have_similar_titles)
    return Duplicates(search.groups.parts(), search.matches, search.doubtful())


def duplicate_groups(records: Readable) -> list[list[int]]:
    """The positions of all records, grouped by publication, in order of first appearance."""
    return find_duplicates(records).groups


def within_limit(records: Readable) -> list[Document]:
    """The records as a list. Reading stops as soon as there are too many."""
    if not isinstance(records, Sized) or len(records) <= MAX_RECORDS:
        held = list(islice(as_documents(records), MAX_RECORDS + 1))
        if len(held) <= MAX_RECORDS:
            return held
    raise OntoliftError(
        f"Duplicates can be found among at most {MAX_RECORDS:,} records, as all are held in "
        "memory. Split the records, for example by year."
    )


def _have_similar_titles(a: Evidence, b: Evidence) -> bool:
    """Three quarters of the shorter title's letters are in the other, in order."""
    ours, theirs = a.title[:300], b.title[:300]
    shared = Indel.similarity(ours, theirs) // 2
    return shared >= 0.75 * min(len(ours), len(theirs))


class _Partition:
    """Union-find over positions."""

    def __init__(self, size: int) -> None:
        self._parents = list(range(size))

    def root(self, position: int) -> int:
        parents = self._parents
        while parents[position] != position:
            parents[position] = parents[parents[position]]
            position = parents[position]
        return position

    def join(self, first: int, second: int) -> None:
        self._parents[self.root(second)] = self.root(first)

    def parts(self) -> list[list[int]]:
        parts = defaultdict(list)
        for position in range(len(self._parents)):
            parts[self.root(position)].append(position)
        return list(parts.values())


class _Search:
    def __init__(self, records: list[Evidence]) -> None:
        self.records = records
        self.groups = _Partition(len(records))
        self.matches: list[Pair] = []
        self._doubts: list[Pair] = []
        self._compared: set[tuple[int, int]] = set()
        self._witnesses: dict[int, list[Evidence]] = {}
        self._order = sorted(range(len(records)), key=lambda at: _place_in_order(records[at]))

    def link(
        self, key: Callable[[Evidence], Hashable], could_match: Callable[[Evidence, Evidence], bool]
    ) -> None:
        records, root = self.records, self.groups.root
        for first, second in self._neighbours(key):
            if root(first) != root(second) and could_match(records[first], records[second]):
                self._compare(min(first, second), max(first, second))

    def _neighbours(self, key: Callable[[Evidence], Hashable]) -> Iterator[tuple[int, int]]:
        earlier: dict[Hashable, list[int]] = {}
        for position in self._order:
            if shared := key(self.records[position]):
                others = earlier.setdefault(shared, [])
                for other in reversed(others[-NEIGHBOURS:]):
                    yield other, position
                others.append(position)

    def _compare(self, first: int, second: int) -> None:
        if (first, second) in self._compared:
            return
        self._compared.add((first, second))
        kind, reason, _ = judge(self.records[first], self.records[second])
        if kind == "same" and self._join(first, second, is_sure=reason == "PMID"):
            self.matches.append(Pair(first, second, reason))
        elif kind == "same":
            self._doubts.append(Pair(first, second, "a match, but their duplicates disagree"))
        elif kind == "doubtful":
            self._doubts.append(Pair(first, second, reason))

    def _join(self, first: int, second: int, is_sure: bool) -> bool:
        """Join two groups, unless a bare record would be the bridge between two publications."""
        roots = self.groups.root(first), self.groups.root(second)
        ours, theirs = (self._witnesses.get(root) or [self.records[root]] for root in roots)
        verdicts = (judge(a, b) for a in ours for b in theirs)
        if not is_sure and len(ours + theirs) > 2 and any(v.is_final for v in verdicts):
            return False
        self.groups.join(*roots)
        self._witnesses.pop(roots[1], None)
        self._witnesses[roots[0]] = sorted(ours + theirs, key=_detail, reverse=True)[:WITNESSES]
        return True

    def doubtful(self) -> list[Pair]:
        """One pair for each two groups that were left in doubt."""
        by_groups = {
            frozenset(map(self.groups.root, pair[:2])): pair for pair in reversed(self._doubts)
        }
        return sorted(pair for groups, pair in by_groups.items() if len(groups) == 2)


def _place_in_order(record: Evidence) -> tuple[object, ...]:
    """Copies of a record end up side by side, even among thousands of editorials."""
    place = (record.year or 0, record.volume or 0, record.first_page)
    return record.title, record.first_author, place, record.text


def _detail(record: Evidence) -> tuple[bool, ...]:
    details = (record.pmid, record.doi, record.first_page, record.journal, record.text)
    return tuple(map(bool, details))
