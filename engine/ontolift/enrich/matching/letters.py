"""The searches, letter by letter, that abbreviations need."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ontolift._support.arrays import Hashes, Indexes, running_total
from ontolift._support.hashes import NO_HASH, Lookup, hash_step, number_of
from ontolift._support.kernels import allocating_helper, helper, kernel
from ontolift.enrich.matching.brackets import SHORT_END, SHORT_START, WORDS_END, WORDS_START
from ontolift.text.splitting import (
    DIGIT,
    KINDS,
    LETTER,
    SMALL,
    SPACE,
    Codes,
    Kinds,
    Split,
    code_points,
)
from ontolift.text.word_lists import FUNCTION_WORDS

Costs = NDArray[np.float64]

_WORST_COST = 3.0
_SMALL_S = ord("s")
_BUCKETS = 128


def uses_of(shorts: Sequence[tuple[int, str]], split: Split) -> tuple[Indexes, Indexes, Indexes]:
    """Where a string, or its plural, stands as a whole word: which string, start and end.

    Each comes after the number of the text to search, and those numbers are in order.
    """
    if not shorts:
        return (np.zeros(0, np.int64),) * 3
    texts, strings = zip(*shorts, strict=True)
    firsts = np.array(texts, np.int64).searchsorted(np.arange(len(split.text_starts)))
    wanted = code_points("".join(strings)), running_total(map(len, strings))
    words = split.starts, split.codes, split.blanked_codes, split.text_starts
    which, starts, ends = _uses(*words, firsts, *wanted, KINDS).T
    return which, starts, ends


@kernel
def _uses(
    starts: Indexes,
    codes: Codes,
    blanked: Codes,
    offsets: Indexes,
    firsts: Indexes,
    shorts: Codes,
    bounds: Indexes,
    kinds: Kinds,
) -> Indexes:
    found, words = [(0, 0, 0)], np.searchsorted(starts, offsets)
    by_initial, same_initial = np.empty(_BUCKETS, np.int64), np.empty(len(bounds), np.int64)
    initials = bounds.copy()  # In "[3H]TdR" the first word begins at the 3.
    for text in range(len(firsts) - 1):
        if firsts[text] == firsts[text + 1]:
            continue
        by_initial[:] = -1
        for short in range(firsts[text], firsts[text + 1]):
            while (
                initials[short] + 1 < bounds[short + 1] and kinds[shorts[initials[short]]] < LETTER
            ):
                initials[short] += 1
            initial = shorts[initials[short]] % _BUCKETS
            same_initial[short], by_initial[initial] = by_initial[initial], short
        for word in range(words[text], words[text + 1]):
            short = by_initial[codes[starts[word]] % _BUCKETS]
            while short >= 0:
                start = max(starts[word] - (initials[short] - bounds[short]), offsets[text])
                end, at, limit = start, bounds[short], offsets[text + 1] - 2
                while at < bounds[short + 1] and end < limit and codes[end] == shorts[at]:
                    end, at = end + 1, at + 1
                end += int(codes[end] == _SMALL_S)
                if at == bounds[short + 1] and blanked[start - 1] == blanked[end] == SPACE:
                    found.append((short, start, end))
                short = same_initial[short]
    return np.array(found, np.int64)[1:]


def alignments(claims: Indexes, split: Split) -> tuple[list[int], Indexes]:
    """The offsets from which each claim's words spell out its short form, and their bounds.

    Those for all its letters come first; then the better fits, and of equal ones the shorter.
    """
    claim, cost, start = _alignments(claims, split.codes, KINDS, SMALL, _MINOR_WORDS).T
    starts = start[np.lexsort((-start, cost, claim))].astype(np.int64)
    return starts.tolist(), claim.searchsorted(np.arange(len(claims) + 1))


@kernel
def _alignments(
    claims: Indexes, codes: Codes, kinds: Kinds, small: Codes, minor_words: Hashes
) -> Costs:
    found = [(0.0, 0.0, 0.0)]
    for claim in range(len(claims)):
        short = codes[claims[claim, SHORT_START] : claims[claim, SHORT_END]]
        phrase = small[codes[claims[claim, WORDS_START] : claims[claim, WORDS_END]]]
        letters, choices = _letters(short, kinds, small)
        words = _words(phrase, kinds, minor_words)
        for choice in range(choices):
            for first in range(len(words)):
                if phrase[words[first, 0]] == letters[0]:
                    cost = _cost(letters[: len(letters) - choice], phrase, words[first:])
                    if cost < _WORST_COST:
                        cost += choice * _WORST_COST
                        found.append((float(claim), cost, float(words[first, 0])))
    return np.array(found, np.float64)[1:]


@allocating_helper
def _letters(short: Codes, kinds: Kinds, small: Codes) -> tuple[Codes, int]:
    """What the long form must spell, and in how many ways: it may lack the digit of "T3"."""
    letters, count, digits = np.empty(len(short), np.uint32), 0, 0
    for code in short:
        if kinds[code] >= LETTER:
            letters[count] = code
            count, digits = count + 1, digits + int(kinds[code] == DIGIT)
    if count == digits:
        return letters, 0
    last, before = letters[count - 1], letters[max(count - 2, 0)]
    is_plural = count > 2 and last == _SMALL_S and small[before] != before
    return small[letters[: count - is_plural]], 1 + int(digits == 1 and kinds[last] == DIGIT)


@allocating_helper
def _words(phrase: Codes, kinds: Kinds, minor_words: Hashes) -> Indexes:
    """Each run of letters or of digits: its start, its end, and whether it is a minor word."""
    words, count, end = np.empty((len(phrase), 3), np.int64), 0, 0
    while end < len(phrase):
        start, kind = end, kinds[phrase[end]]
        while end < len(phrase) and kinds[phrase[end]] == kind:
            end += 1
        if kind >= LETTER:
            is_listed = number_of(minor_words, _hash(phrase, start, end)) >= 0
            is_minor = kind == DIGIT or end == start + 1 or is_listed
            words[count, 0], words[count, 1], words[count, 2] = start, end, is_minor
            count += 1
    return words[:count]


@helper
def _hash(codes: Codes, start: int, end: int) -> np.uint64:
    hash_ = NO_HASH
    for at in range(start, end):
        hash_ = hash_step(hash_, codes[at])
    return hash_


@allocating_helper
def _cost(letters: Codes, phrase: Codes, words: Indexes) -> float:
    """The cheapest way to take the letters from the words, in order. Initials are free."""
    costs = np.full(len(letters) + 1, np.inf)  # by the number of letters taken so far
    costs[0] = 0.0
    for position in range(len(words)):
        start, end, is_minor = words[position, 0], words[position, 1], words[position, 2]
        skip = 0.2 if is_minor else 1.5 if position == len(words) - 1 else 1.0
        for taken in range(len(letters), -1, -1):
            cost, count, previous = costs[taken], taken, -1
            costs[taken] = cost + skip if position else np.inf
            for at in range(start, end if cost < _WORST_COST else start):
                if count < len(letters) and phrase[at] == letters[count]:
                    if at > start:
                        cost += 1.0 if previous < 0 else 0.05 if at == previous + 1 else 0.2
                    count, previous = count + 1, at
                    costs[count] = min(costs[count], cost)
    return float(costs[-1])


with np.errstate(over="ignore"):
    _MINOR_KEYS = [_hash(code_points(word), 0, len(word)) for word in FUNCTION_WORDS]
_MINOR_WORDS = Lookup(_MINOR_KEYS, range(len(_MINOR_KEYS))).slots
