"""Longest-match lookup: which of a lexicon's names a text really uses, and what they can mean."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial, reduce
from operator import or_
from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from ontolift._support.arrays import Hashes, Indexes, Mask, expand_ranges
from ontolift._support.hashes import NO_HASH, hash_step
from ontolift._support.kernels import helper, kernel
from ontolift._support.memo import BatchCache
from ontolift.enrich.matching import misspellings
from ontolift.enrich.matching.candidates import (
    ENDS_IN_ADJECTIVE,
    IS_ACRONYM,
    IS_CODE,
    IS_LOWER_CASE,
    IS_MISSPELT,
    IS_PHRASE,
    closest_senses,
)
from ontolift.enrich.matching.lexicon import LONGEST_NAME, Entry, Lexicon, Standing
from ontolift.enrich.matching.passage import IDIOM, NO_SENSES, Batch, Senses, SenseTable, Spans
from ontolift.enrich.matching.vocabulary import (
    ACRONYM,
    ADJECTIVE,
    CAPITALS_ONLY,
    CODE,
    CONJUNCTION,
    CORRECTED,
    FUNCTION,
    LONGEST_SURE_ACRONYM,
    LOWER_CASE,
    MODIFIER,
    NUMBER,
    ORDINARY,
    PARTICIPLE,
    RARE,
    HashedWords,
    hash_words,
    range_sums,
    word_key,
)
from ontolift.settings import Match
from ontolift.text.splitting import HYPHEN, KINDS, Codes, Gap, Kinds
from ontolift.text.word_lists import word_rarities
from ontolift.text.words import PLAIN_WORD

_WORDS_BEFORE_SLIP = 5
_SURE_WORDS = 5
"""So many words in a name's order are no chance list."""

_NO_SENSES, _IDIOM = 0, 1
"""Their numbers in each table of senses."""
_OPENING, _CLOSING = map(ord, "()")

_Words = tuple[NDArray[Any], NDArray[np.uint8], Indexes, Indexes]
"""Records, gaps, starts and ends."""


class Dictionary:
    """The ontology's names, and the user's own, which win over them."""

    def __init__(
        self,
        match: Match,
        ontology: Lexicon,
        own: Mapping[str, Lexicon] | None = None,
        admitted: Callable[[set[str]], set[str]] | None = None,
    ) -> None:
        self.match = match
        lexicons = {"": ontology, **(own or {})}
        self._origins, self._lexicons = list(lexicons), list(lexicons.values())
        self._admitted = admitted
        self._senses = SenseTable(NO_SENSES, IDIOM)
        self._corrections = BatchCache(
            lambda words: misspellings.corrections(words, ontology.targets, ontology.deletions)
        )

    def is_word(self, word: str) -> bool:
        """Whether abstracts often use this lower-case word, or a name has it."""
        return word in word_rarities() or any(one.has(word_key(word)) for one in self._lexicons)

    def find(self, texts: Sequence[str], words: HashedWords) -> Batch:
        """The texts' names: from left to right, the longest that begins at each free word."""
        table = self._senses = self._senses.renewed()
        split, found = words.split, []
        columns = words.records, split.gaps, split.starts, split.ends
        for number, hits in enumerate(self._scan(words)):
            uses, hashes = _uses(hits, columns, split.codes, KINDS, self._is_choosy(number), number)
            senses = table.numbers(hashes, partial(self._senses_of, number, uses))
            found.append(Spans(uses[:, 0], uses[:, 1], senses).at(senses != _NO_SENSES))
        spans = Spans.longest(*reversed(found))
        return Batch(texts, words, table, spans.at(spans.senses != _IDIOM))

    def lookup(self, phrases: Iterable[str]) -> dict[str, Senses]:
        """The senses of whole phrases, as they are spelled."""
        phrases = list(phrases)
        return dict.fromkeys(phrases, NO_SENSES) | self.names_among(phrases)

    def names_among(self, phrases: Sequence[str]) -> dict[str, Senses]:
        """As `lookup`, without the phrases that are no name."""
        if not phrases:
            return {}
        words = hash_words(phrases, self.match)
        words.records["flags"] &= ~np.uint16(RARE)
        batch = self.find(phrases, words)
        spans, bounds = batch.spans, words.text_bounds
        owners = batch.text_numbers(spans.starts)
        letters = range_sums(words.split.ends - words.split.starts, bounds[:-1], bounds[1:])
        is_alone = np.bincount(owners)[owners] == 1
        starts, ends, senses = spans.at(
            is_alone & (spans.ends - spans.starts + 1 >= letters[owners])
        )
        return {
            one.text: batch.senses.values[number]
            for (one, start, end), number in zip(
                batch.places(starts, ends), senses.tolist(), strict=True
            )
            if PLAIN_WORD.findall(f"{one.text[:start]} {one.text[end:]}") in ([], ["s"], ["S"])
        }

    def may_join(self, words: HashedWords, pairs: Indexes) -> Mask:
        """As `Lexicon.may_join`, in any of the lexicons."""
        return reduce(or_, [lexicon.may_join(words, pairs) for lexicon in self._lexicons])

    def _scan(self, words: HashedWords) -> list[Indexes]:
        """Each lexicon's hits. A rare word that is in none of them may be a misspelling."""

        def scan(number: int, firsts: Indexes) -> Indexes:
            unless = ORDINARY * self._is_choosy(number)
            return self._lexicons[number].scan(words, firsts, LONGEST_NAME[self.match], unless)

        found = [scan(at, np.arange(len(words.records))) for at in range(len(self._lexicons))]
        if not (is_suspect := words.flagged(RARE)).any():
            return found
        for hits in found:
            is_suspect[expand_ranges(hits[:, 0], hits[:, 1])[1]] = False
        suspects = np.flatnonzero(is_suspect)
        written = [word.lower() for word in words.split.words(suspects)]
        corrections = self._corrections(written)
        slips = [at for at, word in enumerate(written) if corrections[word]]
        if not slips:
            return found
        words.correct(suspects[slips], [corrections[written[at]] for at in slips])
        near = np.unique((suspects[slips, None] - np.arange(_WORDS_BEFORE_SLIP + 1)).clip(0))
        return [np.concatenate([hits, scan(at, near)]) for at, hits in enumerate(found)]

    def _is_choosy(self, lexicon: int) -> bool:
        """Whether plain English is kept from matching its names."""
        return self.match == "normal" and lexicon == 0

    def _senses_of(self, number: int, uses: Indexes, new: Indexes) -> list[Senses]:
        """For some rows of `_uses`, all in one lexicon."""
        named = self._lexicons[number].entries_at(uses[new, 2])
        if self._admitted:
            admitted = self._admitted({entry.concept for some in named for entry in some})
            named = [
                [one for one in some if one.concept in admitted or one.standing == Standing.IDIOM]
                for some in named
            ]
        return list(map(partial(self._fitting, number), named, *uses[new, 3:].T.tolist()))

    def _fitting(
        self, number: int, entries: list[Entry], spelling: int, capitals: int, form: int
    ) -> Senses:
        if self.match == "exact":
            return Senses(tuple(sorted({entry.concept for entry in entries})))
        if number == 0:
            return closest_senses(entries, spelling, capitals, form)
        # A user who lists "foo" means FOO too.
        senses = closest_senses(entries, spelling, capitals, form & IS_PHRASE)
        return replace(senses, origin=self._origins[number]) if senses.ids else NO_SENSES


@kernel
def _uses(
    hits: Indexes, words: _Words, codes: Codes, kinds: Kinds, is_choosy: bool, lexicon: int
) -> tuple[Indexes, Hashes]:
    """A row for each hit that may be meant, and a hash of all that decides its senses.

    A row is the start, the end, the place in the lexicon, the spelling, the capitals and the form.
    """
    records, _, starts, ends = words
    uses, hashes, count = np.empty((len(hits), 6), np.int64), np.empty(len(hits), np.uint64), 0
    for hit in range(len(hits)):
        first, last = hits[hit, 0], hits[hit, 1] - 1
        spelling, capitals, shared, some = 0, 0, -1, 0
        for word in range(first, last + 1):
            spelling += int(np.int64(records[word]["spelling"]))
            capitals += int(np.int64(records[word]["capitals"]))
            shared, some = shared & _flags(words, word), some | _flags(words, word)
        if is_choosy and (
            _is_plain_english(words, codes, kinds, first, last, shared)
            or _cuts_grammar(words, codes, kinds, first, last)
        ):
            continue
        start, end = starts[first], ends[last]
        if codes[end] == _CLOSING:  # "poly(ADP-ribose" should end with its bracket.
            depth = 0
            for at in range(start, end):
                depth += int(codes[at] == _OPENING) - int(codes[at] == _CLOSING)
            end += int(depth > 0)
        form = _form(words, first, last) | (IS_MISSPELT if some & CORRECTED else 0)
        uses[count, 0], uses[count, 1], uses[count, 2] = start, end, hits[hit, 2]
        uses[count, 3], uses[count, 4] = spelling & 0xFFFFFFFF, capitals & 0xFFFF
        uses[count, 5], hashes[count] = form, hash_step(NO_HASH, lexicon)
        for column in range(2, 6):
            hashes[count] = hash_step(hashes[count], uses[count, column])
        count += 1
    return uses[:count], hashes[:count]


@helper
def _is_plain_english(
    words: _Words, codes: Codes, kinds: Kinds, first: int, last: int, shared: int
) -> bool:
    """`shared` are the flags that all the words have."""
    _, _, starts, ends = words
    head, tail = _flags(words, first), _flags(words, last)
    is_spaced = kinds[codes[starts[last] - 1]] != HYPHEN
    is_phrase = last == first + 1 and is_spaced and (head | tail) & FUNCTION != 0
    if shared & ORDINARY and is_phrase:
        return True
    if head & CAPITALS_ONLY:  # "NO" is nitric oxide, but not in "NO FEVER".
        return first == last and head & FUNCTION != 0 and _in_shouted_line(words, first)
    for word in range(first, last + 1):
        if not _flags(words, word) & (FUNCTION | NUMBER):
            return False
    # "A-922" and "A 87049" are compounds, but "a 922" is not.
    is_long = ends[last] - starts[last] >= (5 if is_spaced else 3)
    return not (head & LOWER_CASE == 0 and tail & NUMBER != 0 and is_long)


@helper
def _cuts_grammar(words: _Words, codes: Codes, kinds: Kinds, first: int, last: int) -> bool:
    _, gaps, starts, _ = words
    head, tail = _flags(words, first), _flags(words, last)
    before = _flags(words, first - 1) if gaps[first] != Gap.STOP else 0
    after = _flags(words, last + 1) if gaps[last + 1] != Gap.STOP else 0
    runs_on = _is_before_noun(words, last)
    if first == last and head & MODIFIER and runs_on and not after & PARTICIPLE:
        return True
    # "Pain, Chest" is a name, but not in "pain, chest tightness" or "cough, pain, chest and ...".
    for word in range(first + 1, last + 1):
        if gaps[word] == Gap.COMMA and last + 1 - first < _SURE_WORDS:
            is_listed = gaps[first] == Gap.COMMA or gaps[last + 1] == Gap.COMMA
            is_plain = tail & (LOWER_CASE | NUMBER) == LOWER_CASE
            if runs_on or (is_plain and (is_listed or after & CONJUNCTION != 0)):
                return True
    # Neither "drug-induced hypotension" nor "large-for-gestational-age" has the name at its end.
    if kinds[codes[starts[first] - 1]] != HYPHEN:
        return False
    return bool(
        head & PARTICIPLE != 0
        or (before & FUNCTION != 0 and kinds[codes[starts[first - 1] - 1]] == HYPHEN)
    )


@helper
def _form(words: _Words, first: int, last: int) -> int:
    """How a hit is written, in the bits of `candidates`."""
    _, _, starts, ends = words
    head, tail, length = _flags(words, first), _flags(words, last), ends[last] - starts[first]
    form = IS_LOWER_CASE if tail & LOWER_CASE else 0
    if first == last:
        if head & ACRONYM and length <= LONGEST_SURE_ACRONYM and not _in_shouted_line(words, first):
            form |= IS_ACRONYM
        return form | (IS_CODE if head & CODE else 0)
    if last == first + 1 and length <= 4 and tail & NUMBER and ends[first] == starts[first] + 1:
        form |= IS_CODE
    if tail & ADJECTIVE and _is_before_noun(words, last):
        form |= ENDS_IN_ADJECTIVE
    return form | IS_PHRASE


@helper
def _is_before_noun(words: _Words, word: int) -> bool:
    _, gaps, _, _ = words
    return bool(gaps[word + 1] == Gap.JOIN and _flags(words, word + 1) & FUNCTION == 0)


@helper
def _in_shouted_line(words: _Words, word: int) -> bool:
    """A short word in capitals is no acronym beside a long one, or a function word, in capitals."""
    _, gaps, starts, ends = words
    for other in (word - 1, word + 1):
        if gaps[max(word, other)] == Gap.JOIN and _flags(words, other) & CAPITALS_ONLY:
            is_long = ends[other] - starts[other] > LONGEST_SURE_ACRONYM
            if is_long or _flags(words, other) & FUNCTION:
                return True
    return False


@helper
def _flags(words: _Words, word: int) -> int:
    return int(np.int64(words[0][word]["flags"]))
