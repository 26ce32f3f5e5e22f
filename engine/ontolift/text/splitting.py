"""Many texts cut into words at once, with true offsets and the kind of gap before each word."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ontolift._support.arrays import Hashes, Indexes, Mask, running_total
from ontolift._support.hashes import hash_step
from ontolift._support.kernels import allocating_helper, kernel
from ontolift._support.memo import Memo
from ontolift._support.table import Table
from ontolift.text.word_lists import word_rarities

Codes = NDArray[np.uint32]
Kinds = NDArray[np.uint8]

HYPHENS = "-\u2010\u2011\u2012\u2013\u2212\ufe63\uff0d"
APOSTROPHES = "'\u2019\u2018\u02bc\u00b4`\u2032"
INVISIBLE = "\u00ad\u200b\u200c\u200d\u2060"


class Gap(IntEnum):
    """What stands between two words. A name spans punctuation only if it has the same."""

    JOIN = 0
    COMMA = 1
    BRACKET = 2
    PERIOD = 3
    PAUSE = 4
    CLAUSE = 5
    STOP = 6
    """No name spans this: a new text, section or paragraph."""


_UNKNOWN, OTHER, WHITE, HYPHEN, _APOSTROPHE, _FRACTION, LETTER, DIGIT = range(8)
KINDS = np.zeros(0x110000, dtype=np.uint8)
"""Of each character that `code_points` has seen."""
SMALL = np.zeros(0x110000, dtype=np.uint32)
"""The lower case of each of those."""
SPACE, _POINT, _DASH, _SMALL_S, _CAPITAL_S = map(ord, " .-sS")
_UNUSUAL = 255
"""A gap that `_gap_kind` must judge."""
_BREAK = re.compile(r"[-\u00ad\u2010](?: *\r?\n[ \t]*| (?!(?:and|or|to|in)\b))(?=([^\W\d_]{2,}))")
_LAST_WORD = re.compile(r"[^\W\d_]{2,}$")
_gap_kinds = Table(*Gap)
_ASCII_SETS = Memo[str, Mask](lambda some: np.array([chr(code) in some for code in range(129)]))


@dataclass(frozen=True)
class Split:
    """The words of several texts. Offsets index `joined`."""

    joined: str
    codes: Codes
    """The code points of `joined`."""
    blanked_codes: Codes
    """With a space for each character that is in no word."""
    text_starts: Indexes
    """Where each text begins in `joined`, and where one more would."""
    starts: Indexes
    ends: Indexes
    hashes: Hashes
    """Of each word as it is written."""
    gaps: NDArray[np.uint8]
    """The `Gap` before each word, and a STOP after the last."""

    def blanked(self, start: int, end: int) -> str:
        return str(self.blanked_codes[start:end].data, "utf-32-le")

    def texts(self, starts: Indexes, ends: Indexes) -> list[str]:
        joined = self.joined
        return [
            joined[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
        ]

    def words(self, numbers: Indexes) -> list[str]:
        return self.texts(self.starts[numbers], self.ends[numbers])

    def overlapping(self, starts: Indexes, ends: Indexes) -> tuple[Indexes, Indexes]:
        """The range of words in each stretch of text."""
        return self.ends.searchsorted(starts, "right"), self.starts.searchsorted(ends)

    def is_at(self, characters: str, offsets: Indexes) -> Mask:
        """Whether one of these ASCII characters stands at each offset."""
        return _ASCII_SETS[characters].take(self.codes[offsets], mode="clip")

    def stop_at(self, offsets: Indexes) -> None:
        """Let no name span these offsets."""
        self.gaps[self.starts.searchsorted(offsets)] = Gap.STOP


def split(
    texts: Sequence[str],
    *,
    join_hyphens: bool = False,
    is_word: Callable[[str], bool] | None = None,
) -> Split:
    """Words are runs of letters and digits.

    Either hyphens between letters belong to the word, as in the thesis, or they are gaps, and so
    is a possessive s. With `is_word`, words that a line's end broke are joined again.
    """
    global _gap_kinds
    # The padding gives every character two neighbours on either side.
    joined = "\n\n".join(["", *texts, ""]).ljust(4)
    codes = code_points(joined)
    if is_word and _mend_broken_words(joined, codes, is_word):
        joined = str(codes.data, "utf-32-le", "surrogatepass")
    blanked, starts, ends, hashes, gaps, gap_hashes = _cut(codes, KINDS, join_hyphens)
    text_starts = 2 + running_total(len(text) + 2 for text in texts)
    words = Split(joined, codes, blanked, text_starts, starts, ends, hashes, gaps)
    words.stop_at(text_starts)

    def kinds_at(new: Indexes) -> list[Gap]:
        return list(map(_gap_kind, words.texts(ends[unusual[new] - 1], starts[unusual[new]])))

    unusual, known = np.flatnonzero(gaps == _UNUSUAL), (_gap_kinds := _gap_kinds.renewed())
    gaps[unusual] = known.numbers(gap_hashes[unusual], kinds_at)
    # A capitalised word that opens a line follows a title or a list item.
    opening = unusual[words.is_at("\n", starts[unusual] - 1) & (gaps[unusual] == Gap.JOIN.value)]
    for number, word in zip(opening.tolist(), words.words(opening), strict=True):
        if len(word) > 1 and word.istitle():
            gaps[number] = Gap.STOP
    if join_hyphens:
        gaps[gaps == Gap.CLAUSE] = Gap.STOP
    return words


def code_points(text: str) -> Codes:
    codes = np.array([text]).view(np.uint32)[: len(text)]
    if not text.isascii():
        rare = codes[codes > 255]
        _learn(set(rare[KINDS[rare] == _UNKNOWN].tolist()))
    return codes


def _learn(codes: Iterable[int]) -> None:
    for code in codes:
        SMALL[code], KINDS[code] = ord(chr(code).lower()[0]), _kind(chr(code))


@kernel
def _cut(
    codes: Codes, kinds: Kinds, join_hyphens: bool
) -> tuple[Codes, Indexes, Indexes, Hashes, NDArray[np.uint8], Hashes]:
    """The blanked text; each word's start, end and hash; and the kind and hash of its gap."""
    blanked = _blanked(codes, kinds, join_hyphens)
    # Gaps and words take turns. A branch at each change would take twice as long.
    ends, hashes = np.empty(len(codes) + 1, np.int64), np.empty(len(codes) + 1, np.uint64)
    run, hash_, was_in_word = 0, np.uint64(0), 0
    for at in range(len(codes)):
        is_in_word = int(blanked[at] != SPACE)
        ends[np.uint64(run)], hashes[np.uint64(run)] = at, hash_
        hash_ = hash_step(hash_ & np.uint64(is_in_word ^ was_in_word) - np.uint64(1), codes[at] + 1)
        run, was_in_word = run + (is_in_word ^ was_in_word), is_in_word
    gaps = np.empty(run // 2 + 1, np.uint8)
    for word in range(run // 2):
        start, last = ends[2 * word], codes[ends[2 * word] - 1]
        # Numbers keep their inner points, as they do their commas in 1,25-dihydroxyvitamin D.
        is_decimal = (kinds[codes[start - 2]] == DIGIT) & (kinds[codes[start]] == DIGIT)
        is_plain = (last == SPACE) | (last == _DASH) | (last == _POINT) & is_decimal
        gaps[word] = 0 if is_plain & (start == ends[2 * word - 1] + 1) else _UNUSUAL
    starts, word_ends = ends[:run:2].copy(), ends[1:run:2].copy()
    return blanked, starts, word_ends, hashes[1:run:2].copy(), gaps, hashes[:run:2]


@allocating_helper
def _blanked(codes: Codes, kinds: Kinds, join_hyphens: bool) -> Codes:
    own, blanked = np.empty(len(codes), np.uint8), np.empty(len(codes), np.uint32)
    least = _FRACTION if join_hyphens else LETTER  # The thesis takes ½ for a letter.
    for at in range(len(codes)):
        own[at] = kinds[codes[at]]
    for at in range(len(codes)):
        blanked[at] = codes[at] if own[at] >= least else SPACE
    for at in range(len(codes)):
        if own[at] != (HYPHEN if join_hyphens else _APOSTROPHE):
            continue
        if join_hyphens and own[at - 1] == own[at + 1] == LETTER:
            blanked[at] = codes[at]
        is_before_s = codes[at + 1] in (_SMALL_S, _CAPITAL_S)
        if not join_hyphens and is_before_s and own[at - 1] >= LETTER > own[at + 2]:
            blanked[at + 1] = SPACE
    return blanked


def _mend_broken_words(text: str, codes: Codes, is_word: Callable[[str], bool]) -> bool:
    """Join "pred-" and "nisolone" by soft hyphens, so offsets stay true. Say if there were any."""
    marks, is_mended = ((codes == _DASH) | (codes == 0xAD) | (codes == 0x2010)).nonzero()[0], False
    for at in marks[codes[marks + 1] <= SPACE].tolist():
        hyphen = KINDS[codes[at - 1]] == LETTER and _BREAK.match(text, at)
        first = hyphen and _LAST_WORD.search(text, max(0, at - 40), at)
        if not hyphen or not first or hyphen[1].istitle():
            continue
        halves = first[0].lower(), hyphen[1].lower()
        whole, has_scrap = "".join(halves), not all(map(is_word, halves))
        if "\n" in hyphen[0]:
            is_broken = has_scrap or is_word(whole)
        else:
            is_broken = (has_scrap and is_word(whole)) or whole in word_rarities()
        if is_broken:
            codes[at : hyphen.end()], is_mended = ord(INVISIBLE[0]), True
    return is_mended


def _kind(character: str) -> int:
    if character.isspace():
        return WHITE
    if character in HYPHENS:
        return HYPHEN
    if character in APOSTROPHES:
        return _APOSTROPHE
    if character.isdigit():
        return DIGIT
    if unicodedata.category(character)[0] in "LM" or character in INVISIBLE:
        return LETTER
    return _FRACTION if character.isnumeric() else OTHER


def _gap_kind(gap: str) -> Gap:
    is_spaced = any(map(str.isspace, gap))
    if len(f"{gap}|".splitlines()) > 2 or any(mark in gap for mark in "\t•。"):
        return Gap.STOP
    if any(mark in gap for mark in ";!?|"):
        return Gap.CLAUSE
    if "." in gap:
        return Gap.PERIOD
    if "," in gap and is_spaced:
        return Gap.COMMA
    if any(mark in gap for mark in "()[]{}") and is_spaced:
        return Gap.BRACKET
    is_dash = gap[0].isspace() and gap[-1].isspace() and gap.strip() in tuple(HYPHENS)
    if is_dash or "--" in gap or any(mark in gap for mark in '—―…=<>"“”%') or ": " in gap:
        return Gap.PAUSE
    return Gap.JOIN


_learn(range(256))
