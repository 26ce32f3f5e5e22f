"""Abbreviations that a text defines: "long form (SF)", "SF (long form)" or "(long form, SF)".

As in Schwartz and Hearst (2003), the short form's letters must occur in the long form in order,
the first at the start of a word. Of the long forms that qualify, this takes not the shortest but
the one whose initials explain the letters best.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from ontolift.enrich.matching.passage import END, NO_SENSES, Passage, Reading, Senses, Span
from ontolift.text.word_lists import FUNCTION_WORDS

# Lookaheads, so that brackets within brackets are found too.
_BRACKETS = re.compile(
    r"[(\[](?![\w.]{0,3} ?[=<>]|[\d .,%+/-]*+[)\]])"  # Most brackets hold only figures.
    r"(?:(?<=\()(?=((?:[^()]{1,120}+|\([^()]{1,25}\)){1,9}+)\))|(?<=\[)(?=([^\[\]]{1,80})\]))"
)
_LETTER = re.compile(r"[^\W\d_]")
_SHORT_FORM = re.compile(r"(?=.*[^\W\d_])[\w\[][^\s=<>%]*(?: [^\s=<>%]+){0,2}")
_ASIDE = re.compile(r"[,:] |; ?")
_CLAUSE_END = re.compile(r"[.?!] (?=[A-Z])(?<![ .][A-Z]. )|[;:] |\n\s*\n")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_LOCANTS = re.compile(r"(?<![^\s(\[])(?:[\d,']+|\([+/-]+\)|[A-Z]|alpha|beta)-$")
_LEADING_FUNCTION_WORDS = FUNCTION_WORDS - {"all", "down", "no", "very", "over", "least", "near"}
_NOT_DESCRIPTIVE = FUNCTION_WORDS | {"non", "anti"}
_AFTER_BRACKET = re.compile(r" ?[(\[][^()\[\]]{1,16}[)\]][ -](\w+)(?: (\w+))?")
_HEAD = re.compile(
    r"[ -]((?:inhibitor|antagonist|agonist|blocker|receptor|infection|disease|syndrome|disorder"
    r"|tumou?r|cancer|carcinoma|lymphoma|vaccine)s?|deficiency|deficient|infected|bleeding"
    r"|toxicity|hypertrophy|dysfunction|failure|injury|block)\b"
)

_BROADER_CONFIDENCE = 0.65
_LONGEST_SHORT_FORM = 14
_LONGEST_LONG_FORM = 150
_WORST_COST = 3.0
_MOST_DEFINITIONS = 1_000
"""In one text. Each costs a search of the whole text."""


class Definition(NamedTuple):
    short: str
    long_start: int
    long_end: int


def resolve_short_forms(passage: Passage, definitions: list[Definition]) -> None:
    """A short form whose long form the ontology lacks means nothing that the ontology has."""
    meanings: dict[str, Senses] = {}
    for definition in definitions:
        short = _singular(definition.short)
        if meanings.get(short, NO_SENSES) is NO_SENSES:
            meanings[short] = _meaning(definition, passage)

    uses = [
        Span(start, end, senses)
        for short, senses in meanings.items()
        if len(short) > 1
        for start, end in uses_of(short, passage)
    ]
    # The sort is stable, so a use displaces its own dictionary senses, but not a longer name.
    spans, free = [], 0
    for span in sorted([*uses, *passage.spans], key=lambda span: (span.start, -span.end)):
        if span.start >= free:
            free = span.end
            if span.senses is not NO_SENSES:
                spans.append(span)
    passage.spans = spans


def longer_names(passage: Passage, definitions: list[Definition]) -> Iterator[Reading]:
    """Names that go on after a short form: "growth hormone (GH) deficiency", "GH deficiency"."""
    text, long_forms = passage.text, dict[str, str]()
    for short, start, end in definitions:
        long = text[start:end]
        long_forms.setdefault(short, long)
        rest = _AFTER_BRACKET.match(text, end)
        if rest and rest[1] not in FUNCTION_WORDS and not rest[1].endswith("ed"):
            yield Reading(start, rest.end(1), [f"{long} {rest[1]}"])
            if rest[2] and rest[2] not in FUNCTION_WORDS:
                yield Reading(start, rest.end(2), [f"{long} {rest[1]} {rest[2]}"])
    for short, long in long_forms.items():
        for start, end in uses_of(short, passage) if len(short) > 1 else ():
            if head := _HEAD.match(text, end):
                yield Reading(start, head.end(), [f"{long} {head[1]}"])


def _singular(short: str) -> str:
    return short[:-1] if short[-1] == "s" and short[-2:-1].isupper() else short


def _meaning(definition: Definition, passage: Passage) -> Senses:
    """The senses of the name that ends the long form, if the rest only describes it."""
    spans, (_, start, end) = passage.spans, definition
    position = bisect_left(spans, end - 2, key=END)
    if position == len(spans) or spans[position].end > end:
        return NO_SENSES
    head = spans[position]
    rest = passage.blanked[start : head.start].lower().split()
    if 2 * (head.end - head.start) < end - start or not _NOT_DESCRIPTIVE.isdisjoint(rest):
        return NO_SENSES
    if not rest:
        return head.senses
    return replace(head.senses, is_approximate=True, confidence=_BROADER_CONFIDENCE)


def uses_of(short: str, passage: Passage) -> Iterator[tuple[int, int]]:
    """Where `short` or its plural stands as a whole word."""
    text, blanked = passage.text, passage.blanked
    start = text.find(short)
    while start >= 0:
        end = start + len(short)
        end += text[end : end + 1] == "s"
        if not (blanked[start - 1 : start] + blanked[end : end + 1]).strip():
            yield start, end
        start = text.find(short, end)


def find_definitions(text: str) -> list[Definition]:
    found = (_definition_at(text, bracket) for bracket in _BRACKETS.finditer(text))
    return list(islice(filter(None, found), _MOST_DEFINITIONS))


def _definition_at(text: str, bracket: re.Match[str]) -> Definition | None:
    inside, *asides = _ASIDE.split(bracket[1] or bracket[2])
    if "=" in inside or not _LETTER.search(inside):
        return None
    window_start = max(0, bracket.start() - _LONGEST_LONG_FORM)
    before = text[window_start : bracket.start()]
    is_attached = not before[-1:].isspace()
    before = before.rstrip().rstrip("\"'”’")
    if not before or (is_attached and not (len(inside) > 1 and inside.isupper())):
        return None

    if _is_short_form(short := inside.strip()) and (length := _long_form_length(short, before)):
        end = window_start + len(before)
        return Definition(short, end - length, end)
    for short in (before.rsplit(maxsplit=1)[-1].lstrip("(["), *asides[:1]):
        could_be = len(short) < len(inside) and sum(map(str.isupper, short)) > 1
        if could_be and _is_short_form(short) and _long_form_length(short, inside) == len(inside):
            return Definition(short, bracket.end(), bracket.end() + len(inside))
    return None


def _is_short_form(candidate: str) -> bool:
    if len(candidate) > _LONGEST_SHORT_FORM or not _SHORT_FORM.fullmatch(candidate):
        return False
    return not candidate.islower() or 1 < len(candidate) <= 6  # Not "(a)" or "(control)".


def _long_form_length(short: str, before: str) -> int:
    """How many of the last characters of `before` spell out `short`; 0 if none do."""
    letters = "".join(filter(str.isalnum, short))
    most_words = min(len(letters) + 5, len(letters) * 2)
    tail = before.rsplit(maxsplit=most_words)
    start = len(tail[0]) if len(tail) > most_words else 0
    clause_ends = (end.end() for end in _CLAUSE_END.finditer(before, max(0, start - 1)))
    before = before[max(clause_ends, default=start) :]
    return (
        _best_length(short, letters, before)
        or _best_length(short, _without_digits(letters), before)
        or _shuffled_length(short, before)
    )


def _shuffled_length(short: str, before: str) -> int:
    """Initials may keep the order of another language or wording: "Task Force Report (RTF)"."""
    words = before.split(" ")[-len(short) :]
    initials = sorted(word[:1].upper() for word in words if word not in FUNCTION_WORDS)
    return len(" ".join(words)) if len(short) > 1 and initials == sorted(short) else 0


def _without_digits(letters: str) -> str:
    """The digit of "T3" need not be in the long form."""
    return letters[:-1] if letters[-1].isdigit() and letters[:-1].isalpha() else ""


def _best_length(short: str, letters: str, before: str) -> int:
    if len(letters) > 2 and letters[-1] == "s" and letters[-2].isupper():
        letters = letters[:-1]
    if not (letters := letters.lower()):
        return 0
    found = list(_WORD.finditer(before))
    words = tuple([word[0].lower() for word in found])

    best, best_cost = 0, _WORST_COST
    for first in reversed(range(len(words))):
        if words[first][0] != letters[0] or words[first] in _LEADING_FUNCTION_WORDS:
            continue
        start = found[first].start()
        while locants := _LOCANTS.search(before, max(0, start - 12), start):
            start = locants.start()
        long = before[start:]
        is_balanced = long.count("(") == long.count(")") and long.count("[") == long.count("]")
        if is_balanced and len(long) > len(short) + 1 and short not in long.split():
            cost = _alignment_cost(letters, words[first:])
            if cost < best_cost:
                best, best_cost = len(long), cost
            if not cost:
                break
    return best


@lru_cache(maxsize=20_000)
def _alignment_cost(letters: str, words: tuple[str, ...]) -> float:
    """The cheapest way to take the letters from the words, in order. Initials are free."""
    if letters == "".join(word[0] for word in words):
        return 0.0
    costs = {0: 0.0}  # by the number of letters taken so far
    for position, word in enumerate(words):
        is_minor = word in FUNCTION_WORDS or word.isdigit() or len(word) == 1
        skip = 0.2 if is_minor else 1.5 if position == len(words) - 1 else 1.0
        after: dict[int, float] = {}
        for taken, cost in costs.items():
            options = [(taken, cost + skip)] if position else []
            at = -1
            for count, letter in enumerate(letters[taken:], taken + 1):
                previous, at = at, word.find(letter, at + 1)
                if at < 0:
                    break
                if at:
                    cost += 1.0 if previous < 0 else 0.05 if at == previous + 1 else 0.2
                options.append((count, cost))
            for count, total in options:
                after[count] = min(total, after.get(count, total))
        costs = after
    return costs.get(len(letters), _WORST_COST)
