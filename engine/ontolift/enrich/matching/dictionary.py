"""Longest-match lookup: which of a lexicon's names a text really uses, and what they can mean."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from ontolift._support.arrays import Indexes, expand_ranges
from ontolift._support.memo import BatchCache, Memo
from ontolift.enrich.matching import candidates, misspellings
from ontolift.enrich.matching.lexicon import LONGEST_NAME, Hits, Lexicon, Standing
from ontolift.enrich.matching.passage import IDIOM, NO_SENSES, Senses, Span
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
from ontolift.text.splitting import Gap, Split
from ontolift.text.word_lists import word_rarities
from ontolift.text.words import PLAIN_WORD

_WORDS_BEFORE_SLIP = 5
_SURE_WORDS = 5
"""So many words in a name's order are no chance list."""

_Occurrence = tuple[int, int, int, int, int]
"""Lexicon, place in it, spelling, capitals and form: all that decides what a hit means."""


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
        self._senses = Memo(self._senses_of)
        self.lookup = BatchCache(self._lookup)
        """The senses of whole phrases, as they are spelled."""
        self._corrections = BatchCache(
            lambda words: misspellings.corrections(words, ontology.targets, ontology.deletions)
        )

    def is_word(self, word: str) -> bool:
        """Whether abstracts often use this lower-case word, or a name has it."""
        return word in word_rarities() or any(one.has(word_key(word)) for one in self._lexicons)

    def find(self, words: HashedWords) -> list[list[Span]]:
        """Each text's names: from left to right, the longest that begins at each free word."""
        found = [self._occurrences(words, *scan) for scan in enumerate(self._scan(words))]
        firsts, ends, *occurrences = np.concatenate(found, axis=1)
        order = np.lexsort((-occurrences[0], -ends, firsts))
        split = words.split
        starts, stops = split.starts[firsts[order]], split.ends[ends[order] - 1]
        _close_brackets(split, starts, stops)
        bounds = starts.searchsorted(split.text_starts)
        text_starts = np.repeat(split.text_starts[:-1], np.diff(bounds))
        hits = zip(
            (starts - text_starts).tolist(),
            (stops - text_starts).tolist(),
            zip(*(column[order].tolist() for column in occurrences), strict=True),
            strict=True,
        )
        return [self._longest(islice(hits, count)) for count in np.diff(bounds).tolist()]

    def _scan(self, words: HashedWords) -> list[Hits]:
        """Each lexicon's hits. A rare word that is in none of them may be a misspelling."""
        longest, everywhere = LONGEST_NAME[self.match], np.arange(len(words.records))
        found = [lexicon.scan(words, everywhere, longest) for lexicon in self._lexicons]
        is_suspect = words.flagged(RARE)
        for hits in found:
            is_suspect[expand_ranges(hits.firsts, hits.ends)[1]] = False
        suspects = np.flatnonzero(is_suspect)
        written = [word.lower() for word in words.texts(suspects)]
        corrections = self._corrections(written)
        slips = [at for at, word in enumerate(written) if corrections[word]]
        if not slips:
            return found
        words.correct(suspects[slips], [corrections[written[at]] for at in slips])
        near = np.unique((suspects[slips, None] - np.arange(_WORDS_BEFORE_SLIP + 1)).clip(0))
        return [
            Hits(*map(np.concatenate, zip(hits, lexicon.scan(words, near, longest), strict=True)))
            for lexicon, hits in zip(self._lexicons, found, strict=True)
        ]

    def _longest(self, hits: Iterable[tuple[int, int, _Occurrence]]) -> list[Span]:
        spans, free, senses_of = [], 0, self._senses
        for start, end, occurrence in hits:
            if start >= free and (senses := senses_of[occurrence]) is not NO_SENSES:
                if senses is not IDIOM:
                    spans.append(Span(start, end, senses))
                free = end
        return spans

    def _lookup(self, phrases: Sequence[str]) -> dict[str, Senses]:
        def of_whole(phrase: str, spans: list[Span]) -> Senses:
            if len(spans) != 1:
                return NO_SENSES
            outside = PLAIN_WORD.findall(f"{phrase[: spans[0].start]} {phrase[spans[0].end :]}")
            return spans[0].senses if outside in ([], ["s"], ["S"]) else NO_SENSES

        words = hash_words(phrases, self.match)
        words.records["flags"] &= ~np.uint16(RARE)
        found = self.find(words)
        return dict(zip(phrases, map(of_whole, phrases, found), strict=True))

    def _occurrences(self, words: HashedWords, number: int, hits: Hits) -> Indexes:
        """A column for each hit in one lexicon: its first word, its end and its `_Occurrence`."""
        lexicon = self._lexicons[number]
        if self.match == "normal" and number == 0:
            hits = Hits(*np.array(hits)[:, _is_meant(words, hits)])
        firsts, ends, places = hits
        if self._admitted:  # One question to the graph for the batch, not one for each name.
            entries = map(lexicon.entries_at, np.unique(places).tolist())
            self._admitted({entry.concept for some in entries for entry in some})
        forms = _forms(words, firsts, ends)
        spelling, capitals = (words.total(name, firsts, ends) for name in ("spelling", "capitals"))
        return np.array(
            [firsts, ends, np.full(len(firsts), number), places, spelling, capitals, forms]
        )

    def _senses_of(self, occurrence: _Occurrence) -> Senses:
        number, place, spelling, capitals, form = occurrence
        entries = self._lexicons[number].entries_at(place)
        if number > 0:
            entries = [entry for entry in entries if entry.standing != Standing.IDIOM]
        if self._admitted:
            admitted = self._admitted({entry.concept for entry in entries})
            entries = [
                entry
                for entry in entries
                if entry.concept in admitted or entry.standing == Standing.IDIOM
            ]
        if self.match == "exact":
            return (
                Senses(tuple(sorted({entry.concept for entry in entries})))
                if entries
                else NO_SENSES
            )
        if number == 0:
            return candidates.closest_senses(entries, spelling, capitals, form)
        # A user who lists "foo" means FOO too.
        senses = candidates.closest_senses(entries, spelling, capitals, form & candidates.IS_PHRASE)
        return replace(senses, origin=self._origins[number]) if senses.ids else NO_SENSES


def _close_brackets(split: Split, starts: Indexes, ends: Indexes) -> None:
    """Names end with a word, but "poly(ADP-ribose" should end with its bracket."""
    for hit in np.flatnonzero(split.codes[ends] == ord(")")).tolist():
        name = split.joined[starts[hit] : ends[hit]]
        ends[hit] += name.count("(") > name.count(")")


def _is_meant(words: HashedWords, hits: Hits) -> NDArray[np.bool_]:
    """False for hits that are plain English, or that cut across the grammar of the sentence."""
    firsts, ends, _ = hits
    gaps, flags = words.split.gaps, np.append(words.records["flags"], 0)
    first, last = flags[firsts], flags[ends - 1]
    before = flags[firsts - 1] * (gaps[firsts] != Gap.STOP)
    after = flags[ends] * (gaps[ends] != Gap.STOP)

    def are_all(flag: int) -> NDArray[np.bool_]:
        return np.asarray(range_sums(words.flagged(flag), firsts, ends) == ends - firsts)

    split = words.split
    is_word, is_spaced = ends - firsts == 1, ~split.after_hyphen(ends - 1)
    is_phrase = (ends - firsts == 2) & is_spaced & ((first | last) & FUNCTION != 0)
    is_plain = are_all(ORDINARY) & (is_word | is_phrase)
    # "A-922" and "A 87049" are compounds, but "a 922" is not.
    digits = split.ends[ends - 1] - split.starts[ends - 1]
    is_code = (first & LOWER_CASE == 0) & (last & NUMBER != 0) & (digits >= 3 + 2 * is_spaced)
    is_plain |= are_all(FUNCTION | NUMBER) & (first & CAPITALS_ONLY == 0) & ~is_code
    # "NO" is nitric oxide, but not in "NO FEVER".
    is_plain |= is_word & (first & FUNCTION != 0) & _in_shouted_line(words)[firsts]

    runs_on = (gaps[ends] == Gap.JOIN) & (after & FUNCTION == 0)
    is_modifier = is_word & (first & MODIFIER != 0) & runs_on & (after & PARTICIPLE == 0)
    # "Pain, Chest" is a name, but not in "pain, chest tightness" or "cough, pain, chest and ...".
    has_comma = (range_sums(gaps == Gap.COMMA, firsts + 1, ends) > 0) & (
        ends - firsts < _SURE_WORDS
    )
    is_listed = (gaps[firsts] == Gap.COMMA) | (gaps[ends] == Gap.COMMA) | (after & CONJUNCTION != 0)
    in_list = has_comma & (runs_on | is_listed & (last & (LOWER_CASE | NUMBER) == LOWER_CASE))
    # Neither "drug-induced hypotension" nor "large-for-gestational-age" has the name at its end.
    after_hyphen = split.after_hyphen
    is_bound = (first & PARTICIPLE != 0) | (before & FUNCTION != 0) & after_hyphen(firsts - 1)
    return np.asarray(~(is_plain | is_modifier | in_list | is_bound & after_hyphen(firsts)))


def _forms(words: HashedWords, firsts: Indexes, ends: Indexes) -> Indexes:
    """How each hit is written, in the bits of `candidates`."""
    flags, split = words.records["flags"], words.split
    first, last, is_word = flags[firsts], flags[ends - 1], ends - firsts == 1
    length = split.ends[ends - 1] - split.starts[firsts]
    is_acronym = (first & ACRONYM != 0) & (length <= LONGEST_SURE_ACRONYM)
    is_split_code = (ends - firsts == 2) & (length <= 4) & (last & NUMBER != 0)
    is_split_code &= split.ends[firsts] - split.starts[firsts] == 1
    before_noun = (split.gaps[ends] == Gap.JOIN) & (flags.take(ends, mode="clip") & FUNCTION == 0)
    forms = {
        candidates.IS_PHRASE: ~is_word,
        candidates.IS_ACRONYM: is_word & is_acronym & ~_in_shouted_line(words)[firsts],
        candidates.IS_CODE: is_word & (first & CODE != 0) | is_split_code,
        candidates.IS_LOWER_CASE: last & LOWER_CASE != 0,
        candidates.ENDS_IN_ADJECTIVE: (last & ADJECTIVE != 0) & before_noun & ~is_word,
        candidates.IS_MISSPELT: range_sums(words.flagged(CORRECTED), firsts, ends) > 0,
    }
    return np.asarray(sum(bit * holds for bit, holds in forms.items()))


def _in_shouted_line(words: HashedWords) -> NDArray[np.bool_]:
    """A short word in capitals is no acronym beside a long one, or a function word, in capitals."""
    is_long = words.split.ends - words.split.starts > LONGEST_SURE_ACRONYM
    shouted = np.pad(words.flagged(CAPITALS_ONLY) & (is_long | words.flagged(FUNCTION)), 1)
    joins = words.split.gaps == Gap.JOIN
    return np.asarray((shouted[:-2] & joins[:-1]) | (shouted[2:] & joins[1:]))
