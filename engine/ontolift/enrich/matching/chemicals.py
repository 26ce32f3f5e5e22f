"""Habits of chemical names: they carry salts, hold other names, and serve as adjectives."""

import re

import numpy as np

from ontolift._support.arrays import Indexes, Mask
from ontolift._support.kernels import kernel
from ontolift._support.table import each
from ontolift.enrich.matching.passage import Batch, Passage
from ontolift.text.splitting import SPACE, Codes
from ontolift.text.word_lists import FUNCTION_WORDS, SALTS

COUNTER_IONS = "|".join(sorted(SALTS))
_COUNTER_ION = re.compile(rf"(?i) (?:{COUNTER_IONS})\b(?!-| channel)")
_ISOMER = re.compile(r"(?<![\w-])(?:[DLdl]|DL|dl|\([RS+-]\)|\(\+/-\))-$")
_ADJECTIVE_ENDINGS = ("ic", "ive", "ant", "ial", "ral", "ory")
_NEXT_WORD = re.compile(r" ([^\W\d]+)")
_MEDICINE = re.compile(r"(?i)drug|agent|medic|therap|treat|use|dos|prescri|regimen|monotherap")
_SUBSTITUENT_BEFORE = re.compile(
    r"(?:(?<![\w.])\d[\d,']{0,6}-[(\[]?|[a-z]{2}(?:yl|oxy|ino|ro|mo|thio|eto)[)\]]{0,2}-?[(\[]?)$"
)
_SUBSTITUENT_AFTER = re.compile(r"[)\]]?-\d[\d,']{0,6}-[(\[a-z]|(?<=yl)[)\]]?[-(][\w(\[]")
_ATTACHING = tuple(map(ord, "-()[]"))
_DASH, _SMALL_L, _ZERO, _NINE = map(ord, "-l09")


def refine_chemicals(batch: Batch) -> None:
    words, split = batch.words, batch.words.split
    starts, ends, senses = batch.spans.at(batch.column("is_chemical", bool))
    if not len(starts):
        return
    is_adjective = words.passing(_ends_as_adjective, split.starts.searchsorted(ends) - 1)
    is_adjective &= ~batch.senses.column(each("preferred"), senses, bool)
    called = attached(starts, ends, split.codes) | is_adjective | batch.is_before(ends, _is_salt)
    places = batch.places(starts[called], ends[called])
    for place, may_be_adjective in zip(places, is_adjective[called].tolist(), strict=True):
        _refine(*place, may_be_adjective)


@kernel
def attached(starts: Indexes, ends: Indexes, codes: Codes) -> Mask:
    """Which names touch a hyphen or a bracket in the way that part of a longer name does."""
    is_attached = np.empty(len(starts), np.bool_)
    for at in range(len(starts)):
        start, end = starts[at], ends[at]
        before, following = codes[start - 1], codes[end + 1]
        goes_on = codes[end - 1] == _SMALL_L or following == _DASH or _ZERO <= following <= _NINE
        is_attached[at] = (
            before == _DASH
            or (before in _ATTACHING and codes[start - 2] != SPACE)
            or (codes[end] in _ATTACHING and goes_on)
        )
    return is_attached


def _ends_as_adjective(word: str) -> bool:
    return word.endswith(_ADJECTIVE_ENDINGS)


def _is_salt(word: str) -> bool:
    return word.lower() in SALTS


def _refine(passage: Passage, start: int, end: int, may_be_adjective: bool) -> None:
    """Unless it is listed by itself, "atropine sulfate" is atropine and "L-arginine" arginine."""
    text = passage.text
    is_no_name = (may_be_adjective and _describes_noun(text, end)) or _is_fragment(text, start, end)
    isomer = text[start - 1 : start] == "-" and _ISOMER.search(text, max(0, start - 6), start)
    salt = _COUNTER_ION.match(text, end)
    if not (is_no_name or isomer or salt):
        return
    if is_no_name:
        passage.remove(start, end)
        return
    (span,) = passage.overlapping(start, end)
    if isomer and not passage.positions(isomer.start(), start):
        start = isomer.start()
    # The "salt" may begin a longer name.
    if salt and all(other.end <= salt.end() for other in passage.overlapping(end, salt.end())):
        end = salt.end()
    passage.add(start, end, span.senses)


def _describes_noun(text: str, end: int) -> bool:
    """True of "cholinergic neurons" and "analgesic effect", but not of "analgesic therapy"."""
    noun = _NEXT_WORD.match(text, end)
    return bool(noun and noun[1] not in FUNCTION_WORDS and not _MEDICINE.match(noun[1]))


def _is_fragment(text: str, start: int, end: int) -> bool:
    """True of the pyridine in "2-methyl-6-(phenylethynyl)pyridine", which is another compound."""
    is_attached = start > 0 and ord(text[start - 1]) in _ATTACHING
    if is_attached and _SUBSTITUENT_BEFORE.search(text, max(0, start - 12), start):
        return True
    return bool(_SUBSTITUENT_AFTER.match(text, end))
