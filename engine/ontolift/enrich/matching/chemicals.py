"""Habits of chemical names: they carry salts, hold other names, and serve as adjectives."""

import re

from ontolift.enrich.matching.passage import Passage, Span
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
_ATTACHED = frozenset("-()[]")


def refine_chemicals(passage: Passage) -> None:
    spans: list[Span] = []
    text, free = passage.text, 0
    for span in passage.spans:
        if span.end <= free:
            continue
        if span.senses.is_chemical:
            if _is_adjective(text, span) or _is_fragment(text, span):
                continue
            span.start, span.end = _with_form(text, span, free)
        if spans and span.start < free:  # The "salt" begins a longer name, so give it back.
            spans[-1].end = span.start - 1
        spans.append(span)
        free = span.end
    passage.spans = spans


def _is_adjective(text: str, span: Span) -> bool:
    """True of "cholinergic neurons" and "analgesic effect", but not of "analgesic therapy"."""
    if not text.endswith(_ADJECTIVE_ENDINGS, 0, span.end) or span.senses.preferred:
        return False
    noun = _NEXT_WORD.match(text, span.end)
    return bool(noun and noun[1] not in FUNCTION_WORDS and not _MEDICINE.match(noun[1]))


def _is_fragment(text: str, span: Span) -> bool:
    """True of the pyridine in "2-methyl-6-(phenylethynyl)pyridine", which is another compound."""
    start, end = span.start, span.end
    if text[start - 1 : start] in _ATTACHED and _SUBSTITUENT_BEFORE.search(
        text, max(0, start - 12), start
    ):
        return True
    return text[end : end + 1] in _ATTACHED and bool(_SUBSTITUENT_AFTER.match(text, end))


def _with_form(text: str, span: Span, earliest: int) -> tuple[int, int]:
    """Unless it is listed by itself, "atropine sulfate" is atropine and "L-arginine" arginine."""
    start, end = span.start, span.end
    if text[start - 1 : start] == "-" and (
        isomer := _ISOMER.search(text, max(earliest, start - 6), start)
    ):
        start = isomer.start()
    salt = _COUNTER_ION.match(text, end)
    return start, salt.end() if salt else end
