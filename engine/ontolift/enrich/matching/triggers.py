"""The cues of `assertion.txt` as patterns, and the few words in a batch at which one can matter."""

import re
from collections import defaultdict
from itertools import chain, groupby
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ontolift._support.arrays import Indexes
from ontolift._support.kernels import helper, kernel
from ontolift._support.memo import Memo
from ontolift._support.table import each
from ontolift.enrich.matching.passage import Batch
from ontolift.text.splitting import SPACE, Codes
from ontolift.text.word_lists import FUNCTION_WORDS, listed_phrases

LONGEST_GAP = 80
"""In characters."""
LISTS = {name: frozenset(words) for name, words in listed_phrases("scope").items()}
CONJUNCTIONS = {"and", "or", "nor", "/"}
LINKS = ("of", "for", "with")
"""A scope runs through these after a transparent word."""
AT_ONCE = ("a", "an", "on", "by", "with")
"""One of these may stand before a name that must follow its cue at once."""
LABEL_MARKS = ":?=\t–—"

_AUXILIARIES = set(
    """is are was were be been has have had do does did can could will would wasn isn weren aren
    didn hasn remains remained seems seemed appears also all both still now thus""".split()
)
_ADVERB = re.compile(r"\w+ly|be|been|yet|ever|also")
_BETWEEN = rf"(?:\s+(?:{_ADVERB.pattern}))*\s+"
_CLAUSE_END = (
    r"(?=\s*(?:[.,;:)\]\n]|$)|\s+(?:\w+ly|and|or|but|in|on|at|by|as|after|during|with|when)\b)"
)
ANSWER_END = r"(?=[ \t]*(?:[.,;|\r\n\t]|$|(?-i:[A-Z])[\w ]{0,30}[:?]))"

# What a word can be, as bits: a whole cue of each direction, the start of a longer one, and more.
_BEFORE, _NEXT, _AFTER, _ANSWER, _LONGER_BEFORE, _LONGER_AFTER, _NOTHING, _RELATIVE = (
    1 << bit for bit in range(8)
)
_TRIGGER, _WALL_AHEAD, _WALL_BEHIND, _TRANSPARENT, _LINK = 255, 256, 512, 1024, 2048
_DIRECTIONS = {
    "before": (_BEFORE, _LONGER_BEFORE),
    "next": (_NEXT, _LONGER_BEFORE),
    "after": (_AFTER, _LONGER_AFTER),
    "answer": (_ANSWER, _ANSWER),
    "": (_NOTHING, _NOTHING),
}
_WORD = np.dtype([("roles", np.int32), ("number", np.int32), ("goes_on", np.int64)])
"""A trigger has a `number`, which is a bit in the `goes_on` of each other word of its cues."""
_LABEL_ENDS = tuple(map(ord, f"{LABEL_MARKS}-"))
_POINT, _COLON = map(ord, ".:")
_LONGEST_CUE = 60
"""In characters, up to the last trigger in it."""
_MOST_CUE_WORDS = 60

_Split = tuple[Codes, Indexes, Indexes]
"""The code points, and each word's start and end."""


def _phrases_by_trigger() -> dict[str, dict[str, list[str]]]:
    """For each word that can begin a cue, the phrases under each heading that begin with it."""
    phrases: dict[str, dict[str, list[str]]] = {}
    for heading, listed in listed_phrases("assertion").items():
        for phrase in listed:
            firsts, _, rest = phrase.partition(" ")
            for first in firsts.split("|"):
                trigger = "t" if first == "n't" else first.partition("/")[0]
                own = phrases.setdefault(trigger, {}).setdefault(heading, [])
                own.append(f"{first} {rest}".strip())
    return phrases


def _compiled(trigger: str) -> list[tuple[str, str, re.Pattern[str]]]:
    """The attribute, direction and pattern of each kind of cue, in the order to try them."""

    def pattern(phrase: str) -> tuple[str, str]:
        """Of its first word, and of the rest."""
        first, *others = phrase.removesuffix(" $").replace("n't", "(?<=n['’])t").split()
        rest = _BETWEEN.join(rf"(?:{word})\b" for word in others)
        return rf"{first}\b" + _BETWEEN * bool(others), rest + _CLAUSE_END * ("$" in phrase)

    cues = []
    for heading, phrases in _PHRASES.get(trigger, {}).items():
        attribute, _, direction = heading.partition(" ")
        longest_first = map(pattern, sorted(phrases, key=lambda phrase: -phrase.count(" ")))
        either = "|".join(
            f"{first}(?:{'|'.join(rest for _, rest in some)})"
            for first, some in groupby(longest_first, itemgetter(0))
        )
        ending = ANSWER_END * (direction == "answer")
        cues.append((attribute, direction, re.compile(f"(?i)(?:{either}){ending}")))
    order = ("", "answer", "after", "before", "next")
    return sorted(cues, key=lambda cue: (order.index(cue[1]), cue[0] == "negated"))


def may_precede_cue(word: str) -> bool:
    return (
        word in _AUXILIARIES
        or word in LISTS["transparent"]
        or word in ("-", ":", ")", "'", "’")
        or word.endswith(("ly", "n'", "n’"))
    )


def _listed_words() -> dict[str, list[int]]:
    """A `_WORD` for each word of a cue."""
    words = defaultdict[str, list[int]](lambda: [0, 0, 0])
    for number, (trigger, headings) in enumerate(_PHRASES.items()):
        words[trigger][1] = number % 63
        for heading, phrases in headings.items():
            for phrase in phrases:
                rest = phrase.removesuffix(" $").replace("/", " ").split()[1:]
                words[trigger][0] |= _DIRECTIONS[heading.partition(" ")[2]][bool(rest)]
                for other in chain(
                    *(some.split("|") for some in rest), AT_ONCE * ("next" in heading)
                ):
                    words[other][2] |= 1 << number % 63
    return dict(words)


def _described(written: str) -> tuple[int, int, int]:
    word = written.lower()
    if word not in _KNOWN and not word.endswith("ly"):
        return _WALL_BEHIND, 0, 0
    roles, number, goes_on = _LISTED.get(word, (0, 0, 0))
    roles |= _RELATIVE * (word in LISTS["relatives"]) | _WALL_AHEAD * (word in _WALLS)
    roles |= _WALL_BEHIND * (not may_precede_cue(word))
    roles |= _TRANSPARENT * (word in LISTS["transparent"]) | _LINK * (word in LINKS)
    return roles, number, -1 if _ADVERB.fullmatch(word) else goes_on


def triggers_in(batch: Batch) -> Indexes:
    """The words that may begin a cue with a name in its scope, or a cue that holds such a word."""
    words, spans = batch.words, batch.spans
    described = words.table.column(each(_described), words.numbers, _WORD)
    split = words.split.codes, words.split.starts, words.split.ends
    return _triggers(described, split, spans.starts, spans.ends)


@kernel
def _triggers(words: NDArray[Any], split: _Split, starts: Indexes, ends: Indexes) -> Indexes:
    """Another text's names do no harm here: a rule finds none of its own."""
    _, word_starts, word_ends = split
    found, count, sure, span = np.empty(len(words), np.int64), 0, 0, 0
    for word in range(len(words)):
        if not words[word]["roles"] & _TRIGGER:
            continue
        # Those after `sure` matter only if one that does comes soon.
        while count > sure and word_starts[word] - word_starts[found[sure]] > _LONGEST_CUE:
            found[sure : count - 1], count = found[sure + 1 : count], count - 1
        found[count], count = word, count + 1
        while span < len(ends) and ends[span] <= word_starts[word]:
            span += 1
        ahead = starts[span] - word_ends[word] if span < len(starts) else 2 * LONGEST_GAP
        behind = word_starts[word] - ends[span - 1] if span else LONGEST_GAP
        if words[word]["roles"] & _RELATIVE:
            matters = ahead < 2 * LONGEST_GAP or behind < LONGEST_GAP
        else:
            matters = (
                0 <= ahead < 2 * LONGEST_GAP and _reaches_ahead(words, split, word, ahead)
            ) or (behind < LONGEST_GAP and _reaches_behind(words, split, word, behind))
        if matters:
            sure = count
    return found[:sure]


@helper
def _reaches_ahead(words: NDArray[Any], split: _Split, word: int, distance: int) -> bool:
    (codes, starts, ends), roles = split, words[word]["roles"]
    name = ends[word] + distance
    trigger = word
    while _goes_on(words, trigger, word):
        word += 1
    is_next = roles & _NEXT and (word + 1 == len(starts) or starts[word + 1] >= name)
    if not (is_next or roles & _BEFORE or (roles & _LONGER_BEFORE and word > trigger)):
        return False
    for last in range(trigger, len(starts) - 1):
        if starts[last + 1] >= name or codes[ends[last]] == _COLON:  # Bullets may follow that.
            break
        if codes[ends[last]] == _POINT and codes[ends[last] + 1] == SPACE:
            return False
        is_linked = words[last]["roles"] & _TRANSPARENT and words[last + 1]["roles"] & _LINK
        if last >= word and not is_linked and _is_wall(words, split, last + 1, _WALL_AHEAD):
            return False
    return True


@helper
def _reaches_behind(words: NDArray[Any], split: _Split, word: int, distance: int) -> bool:
    (codes, starts, _), roles = split, words[word]["roles"]
    name, mark = starts[word] - distance, starts[word] - 1
    while codes[mark] == SPACE:
        mark -= 1
    is_answer = roles & _ANSWER and codes[mark] in _LABEL_ENDS
    if not (is_answer or roles & _AFTER or (roles & _LONGER_AFTER and _goes_on(words, word, word))):
        return False
    while word and starts[word - 1] >= name:
        word -= 1
        if _is_wall(words, split, word, _WALL_BEHIND):
            return False
    return True


@helper
def _goes_on(words: NDArray[Any], trigger: int, word: int) -> bool:
    """Whether one of a trigger's cues has the word after `word`."""
    is_within = word + 1 < min(len(words), trigger + _MOST_CUE_WORDS)
    return bool(is_within and words[word + 1]["goes_on"] >> words[trigger]["number"] & 1)


@helper
def _is_wall(words: NDArray[Any], split: _Split, word: int, role: int) -> bool:
    """Not so a part of a longer word, such as the "in" of "in-hospital"."""
    codes, starts, ends = split
    is_alone = codes[starts[word] - 1] == SPACE and codes[ends[word]] == SPACE
    return bool(is_alone and words[word]["roles"] & role)


_PHRASES = _phrases_by_trigger()
CUES = Memo(_compiled)
_LISTED = _listed_words()
_WALLS = FUNCTION_WORDS.difference(LISTS["passed"], CONJUNCTIONS)
_KNOWN = set(_LISTED).union(_ADVERB.pattern.split("|"), _WALLS, _AUXILIARIES, *LISTS.values())
