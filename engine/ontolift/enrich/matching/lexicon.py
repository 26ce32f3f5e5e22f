"""All names of an ontology as sorted hashes, mapped from disk and searched in batches."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontolift._support.arrays import Indexes
from ontolift.enrich.matching.vocabulary import HashedWords, Hashes
from ontolift.settings import Match
from ontolift.text.splitting import Gap

FORMAT_VERSION = 3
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
_WHOLE = np.uint64(0xFF51AFD7ED558CCD)
"""Multiplies the key of a whole name, to tell it from a beginning in the same sieve."""


class Entry(NamedTuple):
    """One `ENTRY`, with its concept's id for its row."""

    concept: str
    spelling: int
    capitals: int
    standing: int
    kind: int
    in_mesh: bool
    is_proper: bool


class Hits(NamedTuple):
    """Ranges of words that spell a name, each with the place of its first entry."""

    firsts: Indexes
    ends: Indexes
    places: Indexes


@dataclass(frozen=True, slots=True)
class Lexicon:
    ids: NDArray[np.bytes_]
    keys: Hashes
    """Sorted; one for each entry."""
    entries: NDArray[Any]
    sieve: NDArray[np.uint8]
    """A bit for each name and each beginning of one. It spares most searches of `keys`."""
    word_keys: Hashes
    """Of every word in a name, sorted."""
    targets: NDArray[Any]
    """The words that a misspelling may stand for, as `misspellings.TARGET`."""
    deletions: Hashes
    """The index of `targets`."""
    types: NDArray[np.bytes_]
    """The semantic types and groups that concepts have."""

    def has(self, word_key: int) -> bool:
        place = self.word_keys.searchsorted(np.uint64(word_key))
        return word_key in self.word_keys[place : place + 1].tolist()

    def scan(self, words: HashedWords, firsts: Indexes, longest: int) -> Hits:
        """Every name that begins at these words, overlapping ones included, the shorter first."""
        keys = words.records["key"][firsts]
        found = [Hits(firsts[:0], firsts[:0], firsts[:0])]
        for length in range(1, longest + 1):
            likely = np.flatnonzero(self._in_sieve(keys * _WHOLE))
            places = self.find(keys[likely])
            named = firsts[likely[places >= 0]]
            found.append(Hits(named, named + length, places[places >= 0]))

            goes_on = self._in_sieve(keys) & (words.split.gaps[firsts + length] != Gap.STOP)
            firsts = firsts[goes_on]
            if not len(firsts):
                break
            keys = words.extend(keys[goes_on], firsts + length)
        return Hits(*map(np.concatenate, zip(*found, strict=True)))

    def find(self, keys: Hashes) -> Indexes:
        """The place of each key's first entry, or -1."""
        if not len(self.keys):
            return np.full(len(keys), -1)
        distinct, position = np.unique(keys, return_inverse=True)
        places = self.keys.searchsorted(distinct) % len(self.keys)
        return np.where(self.keys[places] == distinct, places, -1)[position]

    def entries_at(self, place: int) -> list[Entry]:
        """All entries with the key at this place."""
        end, key = place + 1, self.keys[place]
        while end < len(self.keys) and self.keys[end] == key:
            end += 1
        entries = self.entries[place:end].tolist()
        return [Entry(self.ids[row].decode(), *rest) for row, *rest in entries]

    def _in_sieve(self, keys: Hashes) -> NDArray[np.bool_]:
        bits = _bit_numbers(keys, len(self.sieve))
        return np.asarray(self.sieve.take(bits >> 3) >> (bits & 7).astype(np.uint8) & 1, dtype=bool)


def make_sieve(beginnings: list[Hashes], wholes: Hashes) -> NDArray[np.uint8]:
    size = 1 << (sum(map(len, beginnings)) + len(wholes)).bit_length()
    bits = np.zeros(size * 8, dtype=bool)
    for keys in (*beginnings, wholes * _WHOLE):
        bits[_bit_numbers(keys, size)] = True
    return np.packbits(bits, bitorder="little")


def _bit_numbers(keys: Hashes, size: int) -> NDArray[np.int64]:
    """The top bits of each key, as a number below eight times `size`, a power of two."""
    return (keys >> np.uint64(62 - size.bit_length())).view(np.int64)
