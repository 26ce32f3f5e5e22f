"""Names that share words across "and" or "or", as in "breast and ovarian cancer"."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ontolift._support.arrays import Indexes
from ontolift._support.kernels import helper, kernel
from ontolift.enrich.matching.dictionary import Dictionary
from ontolift.enrich.matching.passage import Batch, Passage, Reading
from ontolift.enrich.matching.vocabulary import CONJUNCTION, FUNCTION

_ITEM = r"(?:[Tt]ype\s)?\w[\w'’]*(?:-\w+)*"
_CONJUNCTION = r"(?:and/or|and|or|nor)"
_ITEM_BEFORE = re.compile(rf"(?<![\w-])({_ITEM})-?(?:,|,?\s{_CONJUNCTION})\s\Z")
_ITEM_AFTER = re.compile(rf"(?:,?\s{_CONJUNCTION}|,)\s({_ITEM})")
_LIST_GOES_ON = re.compile(rf"(?:,\s{_ITEM}){{0,3}},?\s{_CONJUNCTION}\s")
_LABEL = re.compile(r"[A-Z]\d{0,2}|\d{1,2}[A-Za-z]?|[IVX]{1,4}|alpha|beta|gamma|[α-ω]")
_MOST_ITEMS = 5
_REACH, _NEAR = 40, 20
"""In characters: from a name back to its item, and on to its conjunction."""


def lists_in(batch: Batch, dictionary: Dictionary) -> Iterator[tuple[Passage, list[Reading]]]:
    """The items that may share words with a name of several words, across a conjunction."""
    words, spans = batch.words, batch.spans
    places = words.split.starts, words.split.ends, spans.starts, spans.ends
    closing, opening = _beside_conjunctions(words.records, *places)
    sought = []
    if len(closing):
        sought.append((closing[dictionary.may_join(words, closing), -1], _readings_before))
    if len(opening):
        names, last, may_hold_of = opening.T
        sought.append((names[(may_hold_of > 0) | words.passing(_is_label, last)], _readings_after))
    for names, readings_of in sought:
        for passage, start, end in batch.places(spans.starts[names], spans.ends[names]):
            readings = readings_of(passage.text, start, end)
            if items := list(takewhile(partial(_lacks_words, passage), readings)):
                yield passage, items


@kernel
def _beside_conjunctions(
    records: NDArray[Any], word_starts: Indexes, word_ends: Indexes, starts: Indexes, ends: Indexes
) -> tuple[Indexes, Indexes]:
    """The names of several words right after a conjunction, and those shortly before one.

    A row of the first has the words in which an item may begin, the name's words but its first,
    and the name's position. One of the second has that, its last word, and if it may hold an "of".
    """
    closing, opening, span = [(0, 0, 0, 0, 0)], [(0, 0, 0)], 0
    for word in range(len(records)):
        if not records[word]["flags"] & CONJUNCTION:
            continue
        while span < len(starts) and starts[span] < word_ends[word]:
            span += 1
        if span < len(starts) and starts[span] == word_ends[word] + 1:
            item = _word_from(word_starts, word, starts[span] - _REACH)
            is_and_or = word > 0 and records[word - 1]["flags"] & CONJUNCTION > 0
            end = _word_from(word_starts, word, ends[span])
            if end > word + 2:
                closing.append((item, word - int(is_and_or), word + 2, end, span))
        if span and 0 < word_starts[word] - ends[span - 1] < _NEAR:
            first = _word_from(word_starts, word, starts[span - 1])
            last = _word_from(word_starts, word, ends[span - 1]) - 1
            may_hold_of = False
            for inner in range(first + 1, last):
                may_hold_of |= records[inner]["flags"] & FUNCTION > 0
            if first < last:
                opening.append((span - 1, last, int(may_hold_of)))
    return np.array(closing, np.int64)[1:], np.array(opening, np.int64)[1:]


@helper
def _word_from(starts: Indexes, near: int, offset: int) -> int:
    """The first word that begins at an offset or later, sought from one nearby."""
    while near < len(starts) and starts[near] < offset:
        near += 1
    while near and starts[near - 1] >= offset:
        near -= 1
    return near


def _is_label(word: str) -> bool:
    return bool(_LABEL.fullmatch(word))


def _lacks_words(passage: Passage, item: Reading) -> bool:
    """The first item of "neuropathy and back pain" is a whole name, and borrows nothing."""
    return not any(
        (span.start, span.end) == (item.start, item.end)
        and span.senses.is_disorder
        and not span.senses.is_approximate
        for span in passage.overlapping(item.start, item.end)
    )


def _readings_before(text: str, start: int, end: int) -> Iterator[Reading]:
    """The items before a conjunction, each with the end of the name that follows it."""
    words = text[start:end].split()
    tails = [" ".join(words[cut:]) for cut in (1, 2, 3) if cut < len(words)]
    position = start
    for _ in range(_MOST_ITEMS if tails else 0):
        item = _ITEM_BEFORE.search(text, max(0, position - _REACH), position)
        if not item:
            return
        position = item.start()
        yield Reading(position, item.end(1), [f"{item[1]} {tail}" for tail in tails])


def _readings_after(text: str, start: int, end: int) -> Iterator[Reading]:
    """The items in "hepatitis B and C" or "cancer of the breast and ovary", with their stem."""
    stem, _, last = " ".join(text[start:end].split()).rpartition(" ")
    is_label = _is_label(last)
    ends_in_item = stem and (is_label or stem.endswith((" of", " of the")))
    if not (ends_in_item and _LIST_GOES_ON.match(text, end)):
        return
    position = end
    for _ in range(_MOST_ITEMS):
        item = _ITEM_AFTER.match(text, position)
        if not item or is_label != _is_label(item[1]):
            return
        position = item.end()
        yield Reading(item.start(1), position, [f"{stem} {item[1]}"])
