"""Longest-match lookup: which of a lexicon's names a text really uses, and what they can mean."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice

import numpy as np

from ontolift._support.arrays import Indexes
from ontolift._support.memo import BatchCache, Memo
from ontolift.enrich.matching.candidates import NameForm, closest_senses
from ontolift.enrich.matching.lexicon import LONGEST_NAME, Hits, Lexicon
from ontolift.enrich.matching.passage import NO_SENSES, Senses, Span
from ontolift.enrich.matching.vocabulary import (
    ACRONYM,
    CAPITALS_ONLY,
    FUNCTION,
    LONGEST_SURE_ACRONYM,
    NUMBER,
    ORDINARY,
    PARTICIPLE,
    HashedWords,
    hash_words,
    range_sums,
)
from ontolift.settings import Match
from ontolift.text.splitting import Gap, Split

_Occurrence = tuple[int, int, int, int, int]
"""Lexicon, place in it, spelling, capitals and form: all that decides what a hit means."""


class Dictionary:
    """The ontology's names, and the user's own, which win over them."""

    def __init__(
        self,
        match: Match,
        ontology: Lexicon,
        own: Lexicon | None = None,
        admitted: Callable[[set[str]], set[str]] | None = None,
    ) -> None:
        self.match = match
        self._lexicons = [ontology] if own is None else [ontology, own]
        self._admitted = admitted
        self._senses = Memo(self._senses_of)
        self.lookup = BatchCache(self._lookup)
        """The senses of whole phrases."""

    def find(self, words: HashedWords) -> list[list[Span]]:
        """Each text's names: from left to right, the longest that begins at each free word."""
        found = [self._occurrences(words, number) for number in range(len(self._lexicons))]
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

    def _longest(self, hits: Iterable[tuple[int, int, _Occurrence]]) -> list[Span]:
        spans, free, senses_of = [], 0, self._senses
        for start, end, occurrence in hits:
            if start >= free and (senses := senses_of[occurrence]) is not NO_SENSES:
                spans.append(Span(start, end, senses))
                free = end
        return spans

    def _lookup(self, phrases: Sequence[str]) -> dict[str, Senses]:
        def of_whole(phrase: str, spans: list[Span]) -> Senses:
            outside = phrase[: spans[0].start] + phrase[spans[0].end :] if spans else "a"
            return NO_SENSES if any(map(str.isalnum, outside)) else spans[0].senses

        found = self.find(hash_words(phrases, self.match))
        return dict(zip(phrases, map(of_whole, phrases, found), strict=True))

    def _occurrences(self, words: HashedWords, number: int) -> Indexes:
        """A column for each hit in one lexicon: its first word, its end and its `_Occurrence`."""
        lexicon = self._lexicons[number]
        hits = lexicon.scan(words, LONGEST_NAME[self.match])
        if self.match == "normal" and number == 0:
            hits = Hits(*np.array(hits)[:, _is_meant(words, hits)])
        firsts, ends, places = hits
        if self._admitted:  # One question to the graph for the batch, not one for each name.
            entries = map(lexicon.entries_at, np.unique(places).tolist())
            self._admitted({entry.concept for some in entries for entry in some})
        forms = np.where(ends - firsts > 1, NameForm.PHRASE, _word_forms(words)[firsts])
        spelling, capitals = (words.total(name, firsts, ends) for name in ("spelling", "capitals"))
        return np.array(
            [firsts, ends, np.full(len(firsts), number), places, spelling, capitals, forms]
        )

    def _senses_of(self, occurrence: _Occurrence) -> Senses:
        number, place, spelling, capitals, form = occurrence
        entries = self._lexicons[number].entries_at(place)
        if self._admitted:
            admitted = self._admitted({entry.concept for entry in entries})
            entries = [entry for entry in entries if entry.concept in admitted]
        if self.match == "exact":
            return (
                Senses(tuple(sorted({entry.concept for entry in entries})))
                if entries
                else NO_SENSES
            )
        if number > 0 and form == NameForm.ACRONYM:
            form = NameForm.WORD  # A user who lists "foo" means FOO too.
        return closest_senses(entries, spelling, capitals, form)


def _close_brackets(split: Split, starts: Indexes, ends: Indexes) -> None:
    """Names end with a word, but "poly(ADP-ribose" should end with its bracket."""
    for hit in np.flatnonzero(split.codes[ends] == ord(")")).tolist():
        name = split.joined[starts[hit] : ends[hit]]
        ends[hit] += name.count("(") > name.count(")")


def _is_meant(words: HashedWords, hits: Hits) -> np.typing.NDArray[np.bool_]:
    """False for hits that are plain English, or that cut across the grammar of the sentence."""
    firsts, ends, _ = hits
    is_function, gaps = words.flagged(FUNCTION), words.split.gaps

    def are_all(flags: int) -> np.typing.NDArray[np.bool_]:
        return np.asarray(range_sums(words.flagged(flags), firsts, ends) == ends - firsts)

    is_word = ends - firsts == 1
    is_plain = are_all(ORDINARY) & (is_word | is_function[firsts] | is_function[ends - 1])
    is_plain |= are_all(FUNCTION | NUMBER) & ~words.flagged(CAPITALS_ONLY)[firsts]
    # "Pain, Chest" is a name, but not in "pain, chest tightness".
    has_comma = range_sums(gaps == Gap.COMMA, firsts + 1, ends) > 0
    runs_on = (gaps[ends] == Gap.JOIN) & ~np.append(is_function, False)[ends]
    # "Induced hypotension" is a procedure, but not in "drug-induced hypotension".
    ends_compound = words.flagged(PARTICIPLE)[firsts] & words.split.after_hyphen(firsts)
    return np.asarray(~is_plain & ~(has_comma & runs_on) & ~ends_compound)


def _word_forms(words: HashedWords) -> Indexes:
    """A short word in capitals is an acronym, unless a long one beside it shows a shouted line."""
    in_capitals = words.flagged(CAPITALS_ONLY)
    is_long = words.split.ends - words.split.starts > LONGEST_SURE_ACRONYM
    shouted = np.pad(in_capitals & (is_long | words.flagged(FUNCTION)), 1)
    joins = words.split.gaps == Gap.JOIN
    in_shouted_line = (shouted[:-2] & joins[:-1]) | (shouted[2:] & joins[1:])
    return np.where(
        words.flagged(ACRONYM) & ~is_long & ~in_shouted_line,
        NameForm.ACRONYM,
        NameForm.WORD,
    )
