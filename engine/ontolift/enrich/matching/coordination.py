"""Names that share words across "and" or "or", as in "breast and ovarian cancer"."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from ontolift.enrich.matching.passage import START, Passage, Reading, Span

_ITEM = r"(?:[Tt]ype )?\w[\w'’]*(?:-\w+)*"
_CONJUNCTION = r"(?:and/or|and|or|nor)"
_ITEM_BEFORE = re.compile(rf"(?<![\w-])({_ITEM})-?(?:,|,? {_CONJUNCTION}) $")
_ITEM_AFTER = re.compile(rf"(?:,? {_CONJUNCTION}|,) ({_ITEM})")
_LIST_GOES_ON = re.compile(rf"(?:, {_ITEM}){{0,3}},? {_CONJUNCTION} ")
_LABEL = re.compile(r"[A-Z]\d{0,2}|\d{1,2}[A-Za-z]?|[IVX]{1,4}|alpha|beta|gamma|[α-ω]")
_MOST_ITEMS = 5


def lists_around(passage: Passage, start: int, end: int) -> list[list[Reading]]:
    """The items that may share words with a name across the conjunction at these offsets."""
    text, spans, lists = passage.text, passage.spans, []
    after = bisect_left(spans, end, key=START)
    if (
        after < len(spans)
        and spans[after].start == end + 1
        and " " in text[end + 1 : spans[after].end]
    ):
        lists.append(list(_readings_before(text, spans[after])))
    if (
        after
        and 0 < start - spans[after - 1].end < 20
        and " " in text[spans[after - 1].start : spans[after - 1].end]
    ):
        lists.append(list(_readings_after(text, spans[after - 1])))
    return lists


def _readings_before(text: str, span: Span) -> Iterator[Reading]:
    """The items before a conjunction, each with the end of the name that follows it."""
    words = text[span.start : span.end].split()
    tails = [" ".join(words[cut:]) for cut in (1, 2) if cut < len(words)]
    position = span.start
    for _ in range(_MOST_ITEMS):
        item = _ITEM_BEFORE.search(text, max(0, position - 40), position)
        if not item:
            return
        position = item.start()
        yield Reading(position, item.end(1), [f"{item[1]} {tail}" for tail in tails])


def _readings_after(text: str, span: Span) -> Iterator[Reading]:
    """The items in "hepatitis B and C" or "cancer of the breast and ovary", with their stem."""
    stem, _, last = text[span.start : span.end].rpartition(" ")
    is_label = bool(_LABEL.fullmatch(last))
    if not (is_label or stem.endswith((" of", " of the"))) or not _LIST_GOES_ON.match(
        text, span.end
    ):
        return
    position = span.end
    for _ in range(_MOST_ITEMS):
        item = _ITEM_AFTER.match(text, position)
        if not item or is_label != bool(_LABEL.fullmatch(item[1])):
            return
        position = item.end()
        yield Reading(item.start(1), position, [f"{stem} {item[1]}"])
