"""Abbreviations that a text defines: "long form (SF)", "SF (long form)" or "(long form, SF)".

As in Schwartz and Hearst (2003), the short form's letters must occur in the long form in order,
the first at the start of a word. Of the long forms that qualify, this takes not the shortest but
the one whose initials explain the letters best.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import count, repeat
from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from ontolift._support.arrays import Indexes
from ontolift._support.memo import Memo
from ontolift.enrich.matching.brackets import BRACKET, SHORT_END, TEXT, claims_in
from ontolift.enrich.matching.letters import alignments, uses_of
from ontolift.enrich.matching.passage import NO_SENSES, Batch, Passage, Reading, Spans
from ontolift.text.splitting import Split, split
from ontolift.text.word_lists import FUNCTION_WORDS

_SHORT_FORM = re.compile(r"(?=.*[^\W\d_])[\w\[][^\s=<>%]*(?: [^\s=<>%]+){0,2}")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_LOCANTS = re.compile(r"(?<![^\s(\[])(?:[\d,']+|\([+/-]+\)|[A-Z]|alpha|beta)-$")
_LEADING_FUNCTION_WORDS = FUNCTION_WORDS - {"all", "down", "no", "very", "over", "least", "near"}
_NOT_DESCRIPTIVE = FUNCTION_WORDS | {"non", "anti"}
_AFTER_BRACKET = re.compile(r" ?[(\[][^()\[\]]{1,16}[)\]][ -](\w+)(?: (\w+))?")
_HEADS = frozenset(
    """inhibitor inhibitors antagonist antagonists agonist agonists blocker blockers receptor
    receptors infection infections disease diseases syndrome syndromes disorder disorders tumor
    tumors tumour tumours cancer cancers carcinoma carcinomas lymphoma lymphomas vaccine vaccines
    deficiency deficient infected bleeding toxicity hypertrophy dysfunction failure injury
    block""".split()
)
_BRACKET = re.compile(r"[()\[\]]")
_HEAD = re.compile(r"[ -](\w+)")

_BROADER_CONFIDENCE = 0.65
_MOST_DEFINITIONS = 1_000
"""In one text."""


class Definition(NamedTuple):
    short: str
    long_start: int
    long_end: int


class ShortForms:
    """Those that the texts of a batch define, and their uses."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self._numbers, self._shorts, self._long_starts, self._long_ends = _definitions(
            batch.texts, batch.words.split
        )
        keys = list(zip(self._numbers, map(_SINGULARS.__getitem__, self._shorts), strict=True))
        self._singulars = [key for key in dict.fromkeys(keys) if len(key[1]) > 1]
        """Each with the number of its text. They stand for their plurals too."""
        self._singular_of = list(map(dict(zip(self._singulars, count())).get, keys, repeat(-1)))
        self._which, self._starts, self._ends = uses_of(self._singulars, batch.words.split)

    def resolve(self, batch: Batch) -> None:
        """A short form whose long form the ontology lacks means nothing that the ontology has."""
        if not self._shorts:
            return
        nothing, meanings = batch.senses.number(NO_SENSES), self._meanings()
        meant = np.full(len(self._singulars) + 1, nothing)  # The last is for single letters.
        known = (meanings != nothing).nonzero()[0][::-1]  # The first definition wins.
        meant[np.take(self._singular_of, known)] = meanings[known]
        # A use displaces its own dictionary senses, but not a longer name.
        spans = Spans(self._starts, self._ends, meant[self._which]).longest(batch.spans)
        batch.spans = spans.at(spans.senses != nothing)

    def longer_names(self) -> Iterator[tuple[Passage, Reading]]:
        """Names that go on: "growth hormone (GH) deficiency", "GH deficiency"."""
        if not self._shorts:
            return
        batch, long_forms = self._batch, dict[tuple[int, str], str]()
        for number, short, start, end in zip(
            self._numbers, self._shorts, self._long_starts, self._long_ends, strict=True
        ):
            text = batch.texts[number]
            long_forms.setdefault((number, short), text[start:end])
            rest = _AFTER_BRACKET.match(text, end)
            if rest and rest[1] not in FUNCTION_WORDS and not rest[1].endswith("ed"):
                passage, name = batch.passage(number), f"{text[start:end]} {rest[1]}"
                yield passage, Reading(start, rest.end(1), [name])
                if rest[2] and rest[2] not in FUNCTION_WORDS:
                    yield passage, Reading(start, rest.end(2), [f"{name} {rest[2]}"])
        headed = batch.is_before(self._ends, _HEADS.__contains__)
        places = batch.places(self._starts[headed], self._ends[headed])
        for which, (passage, start, end) in zip(self._which[headed].tolist(), places, strict=True):
            as_written = passage.number, passage.text[start:end]
            long = long_forms.get(as_written) or long_forms.get(self._singulars[which])
            if long and (head := _HEAD.match(passage.text, end)):
                yield passage, Reading(start, head.end(), [f"{long} {head[1]}"])

    def _meanings(self) -> Indexes:
        """The senses of the name that ends each long form, if the rest only describes it."""
        batch, table, split = self._batch, self._batch.senses, self._batch.words.split
        starts, ends = batch.offsets[self._numbers] + [self._long_starts, self._long_ends]
        meanings = np.full(len(starts), table.number(NO_SENSES))
        if not len(batch.spans.ends):
            return meanings
        heads = batch.spans.at(batch.spans.ends.searchsorted(ends - 2) % len(batch.spans.ends))
        is_last = (ends - 2 <= heads.ends) & (heads.ends <= ends)
        is_head = is_last & (2 * (heads.ends - heads.starts) >= ends - starts)
        is_whole = is_head & (heads.starts <= starts)
        meanings[is_whole] = heads.senses[is_whole]
        for at in (is_head & ~is_whole).nonzero()[0].tolist():
            senses = table.values[heads.senses[at]]
            if rest := split.blanked(starts[at], heads.starts[at]).lower().split():
                broader = replace(senses, is_approximate=True, confidence=_BROADER_CONFIDENCE)
                senses = broader if _NOT_DESCRIPTIVE.isdisjoint(rest) else NO_SENSES
            meanings[at] = table.number(senses)
        return meanings


def _singular(short: str) -> str:
    return short[:-1] if short[-1] == "s" and short[-2:-1].isupper() else short


def find_definitions(text: str) -> list[Definition]:
    return list(map(Definition, *_definitions([text], split([text]))[1:]))


def _definitions(texts: Sequence[str], words: Split) -> tuple[Sequence[Any], ...]:
    """Columns: the number of the text, and a `Definition`. A bracket's first good claim counts."""
    if not len(claims := claims_in(words)):
        return ([],) * 4
    starts, bounds = alignments(claims, words)
    has_small_letter = words.is_at(ascii_lowercase, claims[:, SHORT_END] - 1)
    may_hold = (bounds[1:] > bounds[:-1]) | ~has_small_letter
    claims[:, BRACKET:] -= words.text_starts[claims[:, TEXT], None]
    columns = [own[may_hold].tolist() for own in (*claims.T, bounds[:-1], bounds[1:])]
    found, counts, settled = [], [0] * len(texts), (0, -1)
    for number, at, inside_end, short_start, short_end, start, end, low, high in zip(
        *columns, strict=True
    ):
        text = texts[number]
        short = text[short_start:short_end]
        if (number, at) == settled or not _IS_SHORT_FORM[short]:
            continue
        if not text[at - 1].isspace() and not _is_shouted(text[at + 1 : inside_end]):
            continue
        before = text[start:end]
        length = _long_form_length(short, before, starts[low:high]) or _shuffled_length(
            short, before
        )
        is_whole = end <= at or end - length == at + 1  # In brackets, it must begin with them.
        if length and is_whole and counts[number] < _MOST_DEFINITIONS:
            found.append((number, short, end - length, end))
            settled, counts[number] = (number, at), counts[number] + 1
    return tuple(map(list, zip(*found, strict=True))) or ([],) * 4


def _is_shouted(inside: str) -> bool:
    """Only such a bracket needs no space before it."""
    return len(inside) > 1 and inside.isupper()


def _is_short_form(candidate: str) -> bool:
    is_word = candidate.islower() and not 1 < len(candidate) <= 6  # "(a)" or "(control)"
    return not is_word and bool(_SHORT_FORM.fullmatch(candidate))


def _long_form_length(short: str, words: str, starts: list[int]) -> int:
    """How many of the last characters of `words` are the long form: from the first fit start."""
    for start in starts:
        if (first := _WORD.match(words, start)) and first[0].lower() in _LEADING_FUNCTION_WORDS:
            continue
        while words[start - 1] == "-" and (
            locant := _LOCANTS.search(words, max(0, start - 12), start)
        ):
            start = locant.start()
        long = words[start:]
        is_circular = short in long and short in long.split()
        if len(long) > len(short) + 1 and not is_circular and _is_balanced(long):
            return len(long)
    return 0


def _is_balanced(long: str) -> bool:
    return not _BRACKET.search(long) or all(long.count(a) == long.count(b) for a, b in ("()", "[]"))


def _shuffled_length(short: str, before: str) -> int:
    """Initials may keep the order of another language or wording: "Task Force Report (RTF)"."""
    words = before.rsplit(" ", len(short))[-len(short) :]
    if not short.isupper() or words[0][:1].upper() not in short:
        return 0
    initials = sorted(word[:1].upper() for word in words if word not in FUNCTION_WORDS)
    return len(" ".join(words)) if len(short) > 1 and initials == sorted(short) else 0


_IS_SHORT_FORM, _SINGULARS = Memo(_is_short_form), Memo(_singular)
