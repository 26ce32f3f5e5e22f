"""Words as numbers, so that phrases can be hashed and looked up for many texts at once."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ontolift._support.arrays import Hashes, Indexes, Mask, expand_ranges, running_total
from ontolift._support.kernels import helper
from ontolift._support.pieces import Pieces
from ontolift._support.table import Table, each
from ontolift.settings import Match
from ontolift.text import spelling
from ontolift.text.splitting import HYPHENS, Gap, Split, split
from ontolift.text.word_lists import (
    EVERYDAY,
    FUNCTION_WORDS,
    NOTATION,
    ORDINARY_WORDS,
    word_rarities,
)

FUNCTION = 1
ORDINARY = 2
ACRONYM = 4
CAPITALS_ONLY = 8
NUMBER = 16
LOWER_CASE = 32
PARTICIPLE = 64
ADJECTIVE = 128
MODIFIER = 256
"""Before a noun, it is part of another term."""
CODE = 512
RARE = 1024
"""It may be a misspelling."""
CORRECTED = 2048
CONJUNCTION = 4096

STEM_BITS = 40
PLURAL_BITS = 4
"""The low bits of a spelling count its plurals."""
LONGEST_SURE_ACRONYM = 5
"""A longer word in capitals is as likely a heading."""

_PARTICLES = frozenset("down up off out over under near inside self still".split())
"""Function words that also build terms, such as "Down syndrome" and "off-label use"."""
_ADJECTIVE_ENDINGS = ("ic", "al", "ar", "ary", "ory", "ous", "ive", "ute", "ed")
_CODE = re.compile(r"[A-Za-z]{1,2}\d{1,2}")

# A phrase's key is a polynomial in _BASE, modulo 2**64, of the hashes of its pieces. So it
# does not matter how the pieces are grouped into words, and a key grows word by word.
_BASE = np.uint64(0x9E3779B97F4A7C15)
_MASK = 2**64 - 1
_GAP_TERM = np.uint64(0xD6E8FEB86659FD93)
_RECORD = np.dtype(
    [
        ("key", "<u8"),  # of the roots of the pieces
        ("scale", "<u8"),  # _BASE to the number of pieces
        ("head", "<u8"),  # the key of the first piece
        ("spelling", "<u4"),  # tells apart words that share their roots
        ("capitals", "<u2"),  # the sum of an acronym's capital letters
        ("flags", "<u2"),
    ]
)
_EMPTY_HASH = blake2b(digest_size=8)


@dataclass(frozen=True, slots=True)
class HashedWords:
    """A `Split` with the numbers of each word."""

    split: Split
    table: Table[str]
    numbers: Indexes
    """Of each word in `table`."""
    records: NDArray[Any]
    corrections: dict[int, str] = field(default_factory=dict)

    @property
    def text_bounds(self) -> Indexes:
        """The first word of each text, and where one more text would begin."""
        return self.split.starts.searchsorted(self.split.text_starts)

    def flagged(self, flag: int) -> Mask:
        return np.asarray(self.records["flags"] & flag != 0)

    def passing(self, test: Callable[[str], bool], words: Indexes | slice = slice(None)) -> Mask:
        """Which of these words pass a test. It is run once for each distinct word."""
        return self.table.column(each(test), self.numbers[words], bool)

    def take_as_terms(self, stretches: Sequence[tuple[int, int]]) -> None:
        """In these stretches a word that stands alone, like the keyword "Aged", is not ordinary."""
        _, inside = expand_ranges(*self.split.starts.searchsorted(np.reshape(stretches, (-1, 2)).T))
        self.split.gaps[inside[self.split.gaps[inside] == Gap.CLAUSE]] = Gap.STOP
        is_alone = (self.split.gaps[inside] == Gap.STOP) & (self.split.gaps[inside + 1] == Gap.STOP)
        self.records["flags"][inside[is_alone]] &= ~np.uint16(ORDINARY)

    def correct(self, words: Indexes, corrections: Sequence[str]) -> None:
        """Read these words as others."""
        self.records[words] = _normal_records(corrections)
        self.records["flags"][words] |= CORRECTED
        self.corrections.update(zip(words.tolist(), corrections, strict=True))

    def stems(self) -> Pieces:
        """Those of each text's words, as they are read."""
        stems = self.table.column(stems_of, self.numbers, np.uint64)
        if self.corrections:
            stems[list(self.corrections)] = stems_of(self.corrections.values())
        return Pieces(stems, self.text_bounds)

    def stems_in(self, starts: Indexes, ends: Indexes) -> Pieces:
        """Those in each of these stretches, which may cut words."""
        split, (firsts, lasts) = self.split, self.split.overlapping(starts, ends)
        owners, words = expand_ranges(firsts, lasts)
        stems = self.table.column(stems_of, self.numbers[words], np.uint64)
        word_starts, word_ends = split.starts[words], split.ends[words]
        lows, highs = np.maximum(word_starts, starts[owners]), np.minimum(word_ends, ends[owners])
        if len(cut := (highs - lows < word_ends - word_starts).nonzero()[0]):
            stems[cut] = stems_of(split.texts(lows[cut], highs[cut]))
        return Pieces(stems, owners.searchsorted(np.arange(len(starts) + 1)))

    def extend(self, keys: Hashes, words: Indexes, *, punctuation: bool = True) -> Hashes:
        """The keys of phrases after one more word each."""
        gaps = self.split.gaps[words] if punctuation else Gap.JOIN
        return np.asarray(extended(keys, gaps, self.records.take(words)))

    def extend_by_head(self, keys: Hashes, words: Indexes) -> Hashes:
        """The keys of phrases after the first piece of one more word each."""
        return np.asarray(keys * _BASE + self.records["head"][words])

    def total(self, name: str, firsts: Indexes, ends: Indexes) -> NDArray[Any]:
        """The sum of a field over each range of words."""
        return range_sums(self.records[name], firsts, ends).astype(_RECORD[name])


@helper
def extended(key: Any, gap: Any, record: Any) -> Any:
    """The key of a phrase after one more word; or, given arrays, of many."""
    return (key + np.uint64(gap) * _GAP_TERM) * record["scale"] + record["key"]


def range_sums(values: NDArray[Any], firsts: Indexes, ends: Indexes) -> NDArray[np.int64]:
    sums = np.zeros(len(values) + 1, dtype=np.int64)
    np.cumsum(values, out=sums[1:])
    return np.asarray(sums[ends] - sums[firsts])


def hash_words(
    texts: Sequence[str], match: Match, is_word: Callable[[str], bool] | None = None
) -> HashedWords:
    words = split(texts, join_hyphens=match == "exact", is_word=is_word)
    table = _WORDS[match] = _WORDS[match].renewed()
    numbers = table.numbers(words.hashes, words.words)
    return HashedWords(words, table, numbers, table.column(_RECORDS[match], numbers, _RECORD))


def word_key(word: str) -> int:
    """Equal for all forms of a word that match each other."""
    return int(_normal_records([word])["key"][0])


def _hashes(pieces: Sequence[str]) -> Hashes:
    digests = []
    for piece in pieces:
        state = _EMPTY_HASH.copy()
        state.update(piece.encode("utf-8", "replace"))
        digests.append(state.digest())
    return np.frombuffer(b"".join(digests), ">u8").astype(np.uint64)


def stems_of(words: Iterable[str]) -> Hashes:
    """A number for each one's first letters, so "cardiac" meets "cardiology"; 0 if ordinary."""
    lowered = map(str.lower, words)
    kept = "\n".join([word if word not in ORDINARY_WORDS else "" for word in lowered] + [""])
    heads = np.array(kept.encode("utf-8", "replace").split(b"\n")[:-1], f"S{STEM_BITS // 8}")
    return heads.astype("S8").view("<u8")


_WITHOUT_HYPHENS = str.maketrans("", "", HYPHENS)


def _exact_records(words: Sequence[str]) -> NDArray[Any]:
    records = np.zeros(len(words), _RECORD)
    records["scale"] = _BASE
    records["key"] = records["head"] = _hashes(
        [unicodedata.normalize("NFC", word).translate(_WITHOUT_HYPHENS).lower() for word in words]
    )
    return records


def _normal_records(words: Sequence[str]) -> NDArray[Any]:
    parts, numbers = list(map(spelling.pieces, words)), dict[str, int]()
    places = np.array([numbers.setdefault(one, len(numbers)) for one in chain(*parts)], np.int64)
    keys, spellings, is_ordinary = (column[places] for column in _piece_hashes(list(numbers)))
    bounds = running_total(map(len, parts))
    firsts, counts = bounds[:-1], bounds[1:] - bounds[:-1]
    following = bounds[1:].repeat(counts) - np.arange(1, len(keys) + 1)

    records = np.zeros(len(words), _RECORD)
    records["key"] = np.add.reduceat(keys * _BASE ** following.view(np.uint64), firsts)
    records["scale"], records["head"] = _BASE ** counts.view(np.uint64), keys[firsts]
    records["spelling"] = np.add.reduceat(spellings, firsts)
    is_ordinary = is_ordinary[firsts] & (counts == 1)
    shapes = np.fromiter(map(_shape, words, is_ordinary.tolist()), np.int64)
    records["capitals"], records["flags"] = shapes >> 16, shapes
    return records


def _piece_hashes(pieces: list[str]) -> tuple[Hashes, Hashes, Mask]:
    """Each piece's key, its spelling, and whether it is some number of an ordinary word."""
    standards = spelling.standard_forms(pieces)
    roots, keys = spelling.roots(standards), _hashes(standards)
    spellings = keys << PLURAL_BITS | np.fromiter(map(spelling.is_plural, pieces), bool)
    derived = [at for at, root in enumerate(roots) if root != standards[at]]
    keys[derived] = _hashes([roots[at] for at in derived])
    return keys, spellings, np.fromiter(map(_ORDINARY.__contains__, standards), bool)


def _shape(word: str, is_ordinary: bool) -> int:
    """The word's flags, and above them its capitals."""
    lower = word.lower()
    flags = _FLAGS.get(lower, 0) | ORDINARY * is_ordinary
    if not word.isalpha():
        flags |= NUMBER if word.isdigit() else CODE * bool(_CODE.fullmatch(word))
    elif lower.endswith(_ADJECTIVE_ENDINGS):
        flags |= ADJECTIVE | PARTICIPLE * lower.endswith("ed")
    capitals = 0
    if word == lower:
        flags |= LOWER_CASE
    elif len(word) <= 2 or word[1:] != lower[1:]:
        capitals = sum(map(ord, filter(str.isupper, word)))
        in_capitals = len(word) > 1 and word.isalpha() and word.isupper()
        flags |= ACRONYM | CAPITALS_ONLY * in_capitals
        if len(word) <= LONGEST_SURE_ACRONYM:
            flags = flags & ~ORDINARY | ORDINARY * (word in NOTATION)
    if len(word) > LONGEST_SURE_ACRONYM and not flags & ORDINARY and lower not in word_rarities():
        flags |= RARE * (word.isascii() and word.isalpha())
    return capitals << 16 | flags


_ORDINARY = frozenset(spelling.standard_forms(list(ORDINARY_WORDS)))
_LISTED = {
    ORDINARY: ORDINARY_WORDS,
    FUNCTION: FUNCTION_WORDS - _PARTICLES,
    MODIFIER: frozenset(EVERYDAY["modifiers"]),
    CONJUNCTION: frozenset(("and", "or", "nor")),
}
_FLAGS = {
    word: sum(flag for flag, words in _LISTED.items() if word in words)
    for word in set().union(*_LISTED.values())
}
_RECORDS = {"exact": _exact_records, "normal": _normal_records}
_WORDS = {match: Table[str]() for match in _RECORDS}
