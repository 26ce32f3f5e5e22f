"""Words inside the names of societies and scales, which do not stand for their own concepts."""

import re

from ontolift.enrich.matching.passage import Batch, Passage
from ontolift.text.word_lists import EVERYDAY, FUNCTION_WORDS

_ORGANISATIONS = frozenset(EVERYDAY["organisations"])
_HEADS = _ORGANISATIONS.union(EVERYDAY["instruments"])
"""A proper name has one of these, with a capital."""
_LOWER_CASE_HEADS = frozenset(("scale", "inventory", "questionnaire"))
"""These need no capital after an author's name: "the Beck depression inventory"."""
_HEADS_IN_TITLES = _ORGANISATIONS | _LOWER_CASE_HEADS

_REACH = 80
_WORD = r"[A-Z][\w'’-]*"
_REVERSED_WORD = r" [\w'’-]*[A-Z](?![\w'’-])"
_BACKWARDS = re.compile(rf"{_REVERSED_WORD}(?:(?: dna| &)?{_REVERSED_WORD})*")
"""The capitalised words before a head, read from there: "dna" is "and"."""
_AFTER = re.compile(rf" (?:of|for|on) (?:the )?{_WORD}(?: (?:(?:and|&|of) )?{_WORD}){{0,9}}")
_AFTER_AUTHOR = re.compile(r"[A-Z](?<=\b[Tt]he .)[a-z'’-]+ ((?:[a-z]+ ){1,3})$")
_LOWER_CASE_WORD = re.compile(r"(?<![\w'’-])[a-z]{2,}")
_SMALL_WORDS = FUNCTION_WORDS - {"is", "was", "were", "are", "has", "had"}
_SENTENCE_END = re.compile(r"[.?!]\s|\n")


def drop_inside_proper_names(batch: Batch) -> None:
    for place in batch.word_places(batch.words.passing(_is_head)):
        _drop_around(*place)


def _is_head(word: str) -> bool:
    return word in _LOWER_CASE_HEADS or (word.istitle() and word.lower() in _HEADS)


def _drop_around(passage: Passage, start: int, end: int) -> None:
    """Remove the spans that are only a part of the proper name whose head is at these offsets."""
    text, earliest = passage.text, max(0, start - _REACH)
    if text[start].islower():
        described = _AFTER_AUTHOR.search(text, earliest, start)
        if not described or not FUNCTION_WORDS.isdisjoint(described[1].split()):
            return
        first, last = described.start(), end
    else:
        before, after = _BACKWARDS.match(text[earliest:start][::-1]), _AFTER.match(text, end)
        first, last = start - (before.end() if before else 0), after.end() if after else end
        if (first, last) == (start, end) or not passage.positions(first, last):
            return
        if _is_title(text, first, last):  # Its capitals say nothing of where a name begins.
            if text[start:end].lower() not in _HEADS_IN_TITLES:
                return
            first = start - len(" ".join(text[first:start].split(" ")[-5:]))

    for span in passage.overlapping(first, last):
        holds_head = span.start < start < span.end or span.start == start < end < span.end
        if first <= span.start and span.end <= last and not holds_head:
            passage.remove(span.start, span.end)


def _is_title(text: str, start: int, end: int) -> bool:
    """Whether the sentence has other words, and only small ones in lower case."""
    after = _SENTENCE_END.split(text[end : end + _REACH], maxsplit=1)[0]
    before = _SENTENCE_END.split(text[max(0, start - _REACH) : start])[-1]
    rest = f"{before} {after}".strip(" .")
    return bool(rest) and all(word[0] in _SMALL_WORDS for word in _LOWER_CASE_WORD.finditer(rest))
