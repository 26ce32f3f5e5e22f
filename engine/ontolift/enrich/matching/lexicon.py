"""All names of an ontology as sorted hashes, mapped from disk and searched in batches."""

from dataclasses import dataclass
from enum import IntEnum
from itertools import islice
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from ontolift._support.arrays import Hashes, Indexes, Mask, expand_ranges
from ontolift._support.hashes import first_places
from ontolift._support.kernels import helper, kernel
from ontolift.enrich.matching.vocabulary import HashedWords, extended
from ontolift.settings import Match
from ontolift.text.splitting import Gap

FORMAT_VERSION = 5
"""Raise this with any change to how words are split, spelled or hashed, or names are chosen."""

LONGEST_NAME: dict[Match, int] = {"exact": 8, "normal": 100}
"""In words."""


class Standing(IntEnum):
    """How a name belongs to its concept; lower is better."""

    PREFERRED = 0
    SYNONYM = 1
    REPHRASED = 2
    NARROWER = 3
    """A kind of the concept, as "renal toxicity" is a kidney disease."""
    IDIOM = 4
    """Of no concept: a phrase such as "other hand"."""


class Kind(IntEnum):
    """The semantic groups whose names follow rules of their own."""

    OTHER = 0
    DISO = 1
    ANAT = 2
    CHEM = 3
    LIVB = 4


ENTRY = np.dtype(
    [
        ("row", "<u4"),  # of the concept in `Lexicon.ids`
        ("spelling", "<u4"),
        ("capitals", "<u2"),  # what the text must have, or 0 for any case
        ("standing", "u1"),
        ("kind", "u1"),
        ("in_mesh", "?"),
        ("is_proper", "?"),  # an everyday word unless it has a capital
    ]
)
_WHOLE, _BEGINNING = 0, 18
"""Where in a key the numbers of its bits in the sieve stand, as a name and as the start of one."""


class Entry(Struct, gc=False):
    """One `ENTRY`, with its concept's id for its row."""

    concept: str
    spelling: int
    capitals: int
    standing: int
    kind: int
    in_mesh: bool
    is_proper: bool


@dataclass(frozen=True, slots=True)
class Lexicon:
    ids: NDArray[np.bytes_]
    keys: Hashes
    """Sorted; one for each entry."""
    entries: NDArray[Any]
    sieve: Hashes
    """A Bloom filter of the names and their beginnings. A key's bits are all in one block."""
    word_keys: Hashes
    """Of every word in a name, sorted."""
    targets: NDArray[Any]
    """The words that a misspelling may stand for, as `misspellings.TARGET`."""
    deletions: Hashes
    """The index of `targets`."""
    types: NDArray[np.bytes_]
    """The semantic types and groups that concepts have."""

    def __post_init__(self) -> None:
        # As mapped arrays are, so that one compiled kernel serves all lexicons.
        for array in (self.keys, self.sieve, self.deletions):
            array.flags.writeable = False

    def has(self, word_key: int) -> bool:
        place = self.word_keys.searchsorted(np.uint64(word_key))
        return word_key in self.word_keys[place : place + 1].tolist()

    def scan(self, words: HashedWords, firsts: Indexes, longest: int, unless: int) -> Indexes:
        """Every name that begins at these words, `unless` it is one word with such a flag.

        A row is its first word, the word after it, and the place of its first entry.
        """
        hits, keys = _scan(firsts, words.records, words.split.gaps, longest, unless, self.sieve)
        hits[:, 2] = places = first_places(keys, self.keys)
        return hits.compress(self.keys.take(places, mode="clip") == keys, axis=0)

    def may_join(self, words: HashedWords, pairs: Indexes) -> Mask:
        """For rows of two ranges of words: may an end of each, put together, be a name?"""
        return _may_join(pairs, words.records, words.split.gaps, self.sieve)

    def entries_at(self, places: Indexes) -> list[list[Entry]]:
        """For each place, all entries with the key that is there."""
        ends = first_places(self.keys[places] + np.uint64(1), self.keys)
        found = self.entries[expand_ranges(places, ends)[1]]
        ids = map(bytes.decode, self.ids[found["row"]].tolist())
        entries = map(Entry, ids, *(found[field].tolist() for field in Entry.__struct_fields__[1:]))
        return [list(islice(entries, count)) for count in (ends - places).tolist()]


@kernel
def _scan(
    firsts: Indexes,
    records: NDArray[Any],
    gaps: NDArray[np.uint8],
    longest: int,
    unless: int,
    sieve: Hashes,
) -> tuple[Indexes, Hashes]:
    """The phrases that pass the sieve, and their keys.

    All grow in step, and without branches, so that their reads of memory overlap.
    """
    firsts, live, count = firsts.copy(), len(firsts), 0
    phrases, blocks = np.empty(live, np.uint64), np.empty(live, np.uint64)
    likely, keys = np.empty((2 * live, 3), np.int64), np.empty(2 * live, np.uint64)
    for at in range(live):
        phrases[at] = records[firsts[at]]["key"]
    for length in range(1, longest + 1):
        if count + live > len(likely):
            likely, keys = np.concatenate((likely, likely)), np.concatenate((keys, keys))
        for at in range(live):
            blocks[at] = sieve[_block_of(sieve, phrases[at])]
        growing = 0
        for at in range(live):
            key, first = phrases[at], firsts[at]
            likely[count, 0], likely[count, 1], keys[count] = first, first + length, key
            count += _holds(blocks[at], key, _WHOLE) * int(not records[first]["flags"] & unless)
            gap, word = gaps[first + length], records[min(first + length, len(records) - 1)]
            firsts[growing], phrases[growing] = first, extended(key, gap, word)
            growing += _holds(blocks[at], key, _BEGINNING) * int(gap != Gap.STOP)
        live, unless = growing, 0
        if not live:
            break
    return likely[:count], keys[:count]


@kernel
def _may_join(
    pairs: Indexes, records: NDArray[Any], gaps: NDArray[np.uint8], sieve: Hashes
) -> Mask:
    may = np.zeros(len(pairs), np.bool_)
    for row in range(len(pairs)):
        for first in range(pairs[row, 0], pairs[row, 1]):
            head = _grown(np.uint64(0), records, gaps, first, pairs[row, 1])
            if _holds(sieve[_block_of(sieve, head)], head, _BEGINNING):
                for second in range(pairs[row, 2], pairs[row, 3]):
                    key = _grown(head, records, gaps, second, pairs[row, 3])
                    may[row] |= _holds(sieve[_block_of(sieve, key)], key, _WHOLE) > 0
    return may


@helper
def _grown(
    key: np.uint64, records: NDArray[Any], gaps: NDArray[np.uint8], first: int, end: int
) -> np.uint64:
    for word in range(first, end):
        key = extended(key, gaps[word] if word > first else 0, records[word])
    return key


@helper
def _block_of(sieve: Hashes, key: np.uint64) -> np.uint64:
    return (key >> np.uint64(36)) * np.uint64(len(sieve)) >> np.uint64(28)


@helper
def _holds(block: np.uint64, key: np.uint64, role: int) -> int:
    return int(_bits(key, role) & ~block == 0)


@helper
def _bits(key: np.uint64, role: int) -> np.uint64:
    bits = np.uint64(0)
    for shift in range(role, role + 18, 6):
        bits |= np.uint64(1) << (key >> np.uint64(shift) & np.uint64(63))
    return bits


def make_sieve(beginnings: list[Hashes], wholes: Hashes) -> Hashes:
    sieve = np.zeros((sum(map(len, beginnings)) + len(wholes)) // 6 + 1, np.uint64)
    for keys in beginnings:
        _sift(keys, _BEGINNING, sieve)
    _sift(wholes, _WHOLE, sieve)
    return sieve


@kernel
def _sift(keys: Hashes, role: int, sieve: Hashes) -> None:
    for key in keys:
        sieve[_block_of(sieve, key)] |= _bits(key, role)
