"""Words as numbers, so that phrases can be hashed and looked up for many texts at once."""

import struct
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from ontolift._support.arrays import Indexes, expand_ranges
from ontolift._support.memo import Memo
from ontolift.enrich.matching.english import FUNCTION_WORDS, NOTATION, ORDINARY_WORDS
from ontolift.enrich.matching.word_cache import WordCache
from ontolift.settings import Match
from ontolift.text import spelling
from ontolift.text.splitting import HYPHENS, Gap, Split, split

Hashes = NDArray[np.uint64]

FUNCTION = 1
ORDINARY = 2
ACRONYM = 4
CAPITALS_ONLY = 8
NUMBER = 16
CONJUNCTION = 32
DENIAL = 64
PARTICIPLE = 128

PLURAL_BITS = 4
"""The low bits of a spelling count its plurals."""
LONGEST_SURE_ACRONYM = 5
"""A longer word in capitals is as likely a heading."""

_CONJUNCTIONS = frozenset(("and", "or", "nor"))
_DENIALS = frozenset(
    """absence absent denied denies deny denying excluded free lack lacked lacking negative
    neither never no non nor not ruled t without""".split()
)

# A phrase's key is a polynomial in _BASE, modulo 2**64, of the hashes of its pieces. So it
# does not matter how the pieces are grouped into words, and a key grows word by word.
_BASE = 0x9E3779B97F4A7C15
_MASK = 2**64 - 1
_GAP_TERMS = np.array([gap * 0xD6E8FEB86659FD93 & _MASK for gap in Gap], dtype=np.uint64)
_RECORD = np.dtype(
    [
        ("key", "<u8"),  # of the roots of the pieces
        ("scale", "<u8"),  # _BASE to the number of pieces
        ("head", "<u8"),  # the key of the first piece
        ("spelling", "<u4"),  # tells apart words that share their roots
        ("capitals", "<u2"),  # the sum of an acronym's capital letters
        ("flags", "<u2"),
        ("stem", "<u8"),
    ]
)
_pack = struct.Struct("<QQQIHHQ").pack


@dataclass(frozen=True, slots=True)
class Words:
    """A `Split` with the numbers of each word."""

    split: Split
    records: NDArray[Any]

    @property
    def text_bounds(self) -> Indexes:
        """The first word of each text, and where one more text would begin."""
        return self.split.starts.searchsorted(self.split.text_starts)

    def flagged(self, flag: int) -> NDArray[np.bool_]:
        return np.asarray(self.records["flags"] & flag != 0)

    def take_as_terms(self, stretches: Sequence[tuple[int, int]]) -> None:
        """In these stretches a word that stands alone, like the keyword "Aged", is not ordinary."""
        _, inside = expand_ranges(*self.split.starts.searchsorted(np.reshape(stretches, (-1, 2)).T))
        is_alone = (self.split.gaps[inside] == Gap.STOP) & (self.split.gaps[inside + 1] == Gap.STOP)
        self.records["flags"][inside[is_alone]] &= ~np.uint16(ORDINARY)

    def extend(self, keys: Hashes, words: Indexes, *, punctuation: bool = True) -> Hashes:
        """The keys of phrases after one more word each."""
        if punctuation:
            keys = keys + _GAP_TERMS[self.split.gaps[words]]
        return np.asarray(keys * self.records["scale"][words] + self.records["key"][words])

    def extend_by_head(self, keys: Hashes, words: Indexes) -> Hashes:
        """The keys of phrases after the first piece of one more word each."""
        return np.asarray(keys * np.uint64(_BASE) + self.records["head"][words])

    def total(self, field: str, firsts: Indexes, ends: Indexes) -> NDArray[Any]:
        """The sum of a field over each range of words."""
        return range_sums(self.records[field], firsts, ends).astype(_RECORD[field])


def range_sums(values: NDArray[Any], firsts: Indexes, ends: Indexes) -> NDArray[np.int64]:
    sums = np.zeros(len(values) + 1, dtype=np.int64)
    np.cumsum(values, out=sums[1:])
    return np.asarray(sums[ends] - sums[firsts])


def read(texts: Sequence[str], match: Match) -> Words:
    words = split(texts, join_hyphens=match == "exact")
    return Words(words, _RECORDS[match].records(words))


def _hash(piece: str) -> int:
    return xxh3_64_intdigest(piece.encode())


def stem(word: str) -> int:
    """A number for a word's first letters, so that "cardiac" meets "cardiology"; 0 if ordinary."""
    lower = word.lower()
    return 0 if lower in ORDINARY_WORDS else _hash(lower[:5]) >> 5


_WITHOUT_HYPHENS = str.maketrans("", "", HYPHENS)


def _exact_record(word: str) -> bytes:
    plain = unicodedata.normalize("NFC", word).translate(_WITHOUT_HYPHENS).lower()
    key = _hash(plain)
    return _pack(key, _BASE, key, 0, 0, DENIAL * (plain in _DENIALS), stem(word))


def _piece_hashes(piece: str) -> tuple[int, int, int]:
    """The piece's key, its spelling, and whether it is some number of an ordinary word."""
    standard = spelling.standard(piece)
    own, root = _hash(standard), spelling.root(standard)
    key = own if root == standard else _hash(root)
    return key, own << PLURAL_BITS | spelling.is_plural(piece), standard in _ORDINARY


def _normal_record(word: str) -> bytes:
    pieces = [_PIECE_HASHES[piece] for piece in spelling.pieces(word)]
    head, spelled, is_ordinary = pieces[0]
    key, scale = head, _BASE
    for piece_key, piece_spelling, _ in pieces[1:]:
        key, scale = key * _BASE + piece_key & _MASK, scale * _BASE & _MASK
        spelled += piece_spelling

    lower = word.lower()
    flags = _FLAGS.get(lower, 0) | NUMBER * word.isdigit() | PARTICIPLE * lower.endswith("ed")
    flags |= ORDINARY * (is_ordinary and len(pieces) == 1)
    capitals = 0
    if word != lower and (len(word) <= 2 or word[1:] != lower[1:]):
        capitals = sum(map(ord, filter(str.isupper, word)))
        in_capitals = len(word) > 1 and word.isalpha() and word.isupper()
        flags |= ACRONYM | CAPITALS_ONLY * in_capitals
        if len(word) <= LONGEST_SURE_ACRONYM:
            flags = flags & ~ORDINARY | ORDINARY * (word in NOTATION)
    return _pack(key, scale, head, spelled & 0xFFFFFFFF, capitals & 0xFFFF, flags, stem(word))


_ORDINARY = frozenset(map(spelling.standard, ORDINARY_WORDS))
_FLAGS = {
    word: ORDINARY * (word in ORDINARY_WORDS)
    | FUNCTION * (word in FUNCTION_WORDS)
    | CONJUNCTION * (word in _CONJUNCTIONS)
    | DENIAL * (word in _DENIALS)
    for word in ORDINARY_WORDS | _CONJUNCTIONS | _DENIALS
}
_PIECE_HASHES = Memo(_piece_hashes)
_RECORDS = {
    "exact": WordCache(_exact_record, _RECORD),
    "normal": WordCache(_normal_record, _RECORD),
}
