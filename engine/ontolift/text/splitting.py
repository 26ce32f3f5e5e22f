"""Many texts cut into words at once, with true offsets and the kind of gap before each word."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ontolift._support.arrays import Indexes
from ontolift._support.memo import Memo
from ontolift.text.word_lists import word_rarities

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


_OTHER, _LETTER, _DIGIT, _HYPHEN, _APOSTROPHE, _UNKNOWN = range(6)
_BREAK_MARKS = ("- ", "-\n", "-\r", "\u00ad", "\u2010")
_BREAK = re.compile(r"[-\u00ad\u2010](?: *\r?\n[ \t]*| (?!(?:and|or|to|in)\b))(?=([^\W\d_]{2,}))")
_LAST_WORD = re.compile(r"[^\W\d_]{2,}$")
_character_kinds = np.full(0x110000, _UNKNOWN, dtype=np.uint8)


@dataclass(frozen=True, slots=True)
class Split:
    """The words of several texts. Offsets index `joined`."""

    joined: str
    codes: NDArray[np.uint32]
    """The code points of `joined`."""
    blanked: str
    """`joined` with a space for each character that is in no word."""
    text_starts: Indexes
    """Where each text begins in `joined`, and where one more would."""
    starts: Indexes
    ends: Indexes
    gaps: NDArray[np.uint8]
    """The `Gap` before each word, and a STOP after the last."""

    def after_hyphen(self, words: Indexes) -> NDArray[np.bool_]:
        return np.asarray(_character_kinds[self.codes[self.starts[words] - 1]] == _HYPHEN)

    def stop_at(self, offsets: Indexes) -> None:
        """Let no name span these offsets."""
        self.gaps[self.starts.searchsorted(offsets)] = Gap.STOP


def split(texts: Sequence[str], *, join_hyphens: bool = False) -> Split:
    """Words are runs of letters and digits.

    Either hyphens between letters belong to the word, as in the thesis, or they are gaps, and so
    is a possessive s.
    """
    # The padding gives every character two neighbours on either side.
    joined = "  " + "\n\n".join(texts) + "  "
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
    kinds = _kinds(codes)
    in_word = (kinds == _LETTER) | (kinds == _DIGIT)
    if join_hyphens:
        at = np.flatnonzero(kinds == _HYPHEN)
        in_word[at] = (kinds[at - 1] == _LETTER) & (kinds[at + 1] == _LETTER)
    else:
        at = np.flatnonzero(kinds == _APOSTROPHE)
        is_s = (codes[at + 1] == ord("s")) | (codes[at + 1] == ord("S"))
        in_word[at[in_word[at - 1] & is_s & ~in_word[at + 2]] + 1] = False

    blanked = str(np.where(in_word, codes, np.uint32(ord(" "))).data, "utf-32-le")
    edges = np.flatnonzero(in_word[1:] != in_word[:-1]) + 1
    starts, ends = edges[0::2].copy(), edges[1::2].copy()
    text_starts = np.cumsum([2, *(len(text) + 2 for text in texts)])

    gaps = _gaps(joined, codes, kinds, starts, ends, text_starts)
    if join_hyphens:
        gaps[gaps == Gap.CLAUSE] = Gap.STOP
    return Split(joined, codes, blanked, text_starts, starts, ends, gaps)


def mend_broken_words(text: str, is_word: Callable[[str], bool]) -> str:
    """Join words that a line's end broke, as in "pred-" and "nisolone". Offsets stay true."""

    def mended(hyphen: re.Match[str]) -> str:
        first = _LAST_WORD.search(text, max(0, hyphen.start() - 40), hyphen.start())
        if not first or hyphen[1].istitle():
            return hyphen[0]
        halves = first[0].lower(), hyphen[1].lower()
        whole, has_scrap = "".join(halves), not all(map(is_word, halves))
        if "\n" in hyphen[0]:
            is_broken = has_scrap or is_word(whole)
        else:
            is_broken = (has_scrap and is_word(whole)) or whole in word_rarities()
        return INVISIBLE[0] * len(hyphen[0]) if is_broken else hyphen[0]

    return _BREAK.sub(mended, text) if any(map(text.__contains__, _BREAK_MARKS)) else text


def _gaps(
    joined: str,
    codes: NDArray[np.uint32],
    kinds: NDArray[np.uint8],
    starts: Indexes,
    ends: Indexes,
    text_starts: Indexes,
) -> NDArray[np.uint8]:
    all_gaps = np.zeros(len(starts) + 1, dtype=np.uint8)
    all_gaps[starts.searchsorted(text_starts)] = Gap.STOP
    gaps, gap_starts, last = all_gaps[:-1], np.roll(ends, 1), codes[starts - 1]

    is_single = starts - gap_starts == 1
    is_plain = is_single & ((last == ord(" ")) | (last == ord("-")))
    # Numbers keep their inner points, as they do their commas in 1,25-dihydroxyvitamin D.
    is_plain |= (last == ord(".")) & (kinds[starts - 2] == _DIGIT) & (kinds[starts] == _DIGIT)
    unusual = np.flatnonzero(~is_plain & (gaps == Gap.JOIN))
    spans = zip(gap_starts[unusual].tolist(), starts[unusual].tolist(), strict=True)
    gaps[unusual] = [_gap_kinds[joined[start:end]] for start, end in spans]

    # A capitalised word that opens a line follows a title or a list item.
    opens_line = (last == ord("\n")) & (gaps == Gap.JOIN) & (ends - starts > 1)
    for word in np.flatnonzero(opens_line).tolist():
        if joined[starts[word] : ends[word]].istitle():
            gaps[word] = Gap.STOP
    return all_gaps


def _kinds(codes: NDArray[np.uint32]) -> NDArray[np.uint8]:
    kinds = _character_kinds.take(codes)
    if kinds.max() == _UNKNOWN:
        for code in np.unique(codes[kinds == _UNKNOWN]).tolist():
            _character_kinds[code] = _kind(chr(code))
        kinds = _character_kinds.take(codes)
    return kinds


def _kind(character: str) -> int:
    if character in HYPHENS:
        return _HYPHEN
    if character in APOSTROPHES:
        return _APOSTROPHE
    if character.isdigit():
        return _DIGIT
    is_letter = unicodedata.category(character)[0] in "LM" or character in INVISIBLE
    return _LETTER if is_letter else _OTHER


def _gap_kind(gap: str) -> int:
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


_gap_kinds: Memo[str, int] = Memo(lambda gap: int(_gap_kind(gap)))
