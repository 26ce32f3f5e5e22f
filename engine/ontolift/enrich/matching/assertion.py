"""Whether a mention is denied, doubted or about someone else, in the manner of ConText.

A cue governs one list of mentions beside it. The list goes on for as long as the words between
two mentions only join them, so each rule here judges one such gap.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from enum import Enum
from itertools import pairwise

from ontolift._support.memo import Memo
from ontolift.enrich.matching.passage import Batch, Passage
from ontolift.enrich.matching.triggers import (
    ANSWER_END,
    AT_ONCE,
    CONJUNCTIONS,
    CUES,
    LABEL_MARKS,
    LINKS,
    LISTS,
    LONGEST_GAP,
    may_precede_cue,
    triggers_in,
)
from ontolift.text.word_lists import FUNCTION_WORDS

_MOST_MODIFIERS, _LONGEST_LIST = 4, 40

_TOKEN = re.compile(r"\w[\w'’]*(?:[-.]\w+)*|\S")
_NEW_ITEM = re.compile(r"\n\s*\n|(?<!\bof)(?<!,)(?<!\bor)\s*\n\s*(?-i:[^a-z\s]|$)", re.I)
_BULLET = re.compile(r"\s*\n\s*[-*•]")

_IS_ANSWER = re.compile(ANSWER_END)
_LABEL_END = re.compile(rf"(?:[{LABEL_MARKS}]|\s-)[ \t]*$")
_SHOUTED = re.compile(r"\s+[A-Z]{3,}\b")
_WITH_OR_WITHOUT = re.compile(r"(?i)\bwith(?: or | and |/| vs\.? | versus )$")
_PREPOSITION = re.compile(r"(?i)(\w+) (of|with|in|on|to|from|by|for|after|during) (?:the |an? )?$")
_QUALIFIES_ANOTHER = re.compile(
    r"(?i)[- ](?:induced|related|associated|mediated|dependent|resistant|sensitive)\b"
    rf"| (?:{'|'.join(LISTS['changes'])})\b"
)
_PREDICATE = re.compile(r"(?i) (?:is|was|are|were|has|had|persists|\w{4,}ed)\b")
_OPENS_CLAUSE = re.compile(r"(?i)(?:^|[.,;:(\n]|\b(?:but|and|that|although|while))\s*$")
_ITEM_END = re.compile(r"(?i)\s*(?:[.,;)\n]|$|(?:or|and|but)\b)")

_FAMILY_HISTORY = re.compile(r"(?i)family (?:medical )?(?:history|hx)\b|(?-i:FHx?\b(?=:| of))")
_WHOSE = (
    r"\b(?:her|his|their|whose|my|\w+['’]s|(?:has|had|have) (?:an?|one|two)|[mp]aternal)"
    r"(?: (?:\w+er|twin|late|half|two|[mp]aternal|\d+-year-old))* "
)
_RELATIVE_AS_SUBJECT = re.compile(rf"(?i)(?:{_WHOSE}|(?:^|[.;:,\n])\s*(?:(?:the|both|one) )?)$")
_RELATIVE_AS_PLACE = re.compile(r"(?i) (?:in (?:(?:her|his|their|the|an?|both) )?|\()(?:\w+nal )?$")
_HAS = re.compile(
    r"(?i)(?: and (?:\w+ ){0,2}?\w+)?(?: (?:also|both|who|\w+ly))*"
    r"(?:['’]s|:| -| (?:ha[ds]|have|with|died|suffer\w*|developed|takes|took|is|was|are|were)\b)"
)
_BACK_TO_PATIENT = re.compile(
    r"(?i)[.!?;](?!\w)|\n(?!\s*(?-i:[a-z*•-]))|\b(?:but|however|while|whereas|that|because|she|he"
    r"|I|patient|proband|personal|presents?|presented|told|concerned|worried)\b"
)


class Joint(Enum):
    """What stands between two mentions."""

    SAME_ITEM = 0
    COMMA = 1
    AND = 2
    OR = 3
    END = 4


def drop_denying_no(batch: Batch) -> None:
    """Where NO is a cue, it is no name."""
    split, spans = batch.words.split, batch.spans
    starts = spans.starts[(spans.ends - spans.starts == 2) & split.is_at("N", spans.starts)]
    for passage, start, end in batch.places(starts, starts + 2):
        if passage.text[start:end] == "NO" and not _is_nitric_oxide(passage, start, end):
            passage.remove(start, end)


def mark_assertions(batch: Batch) -> None:
    """Apply the cues that may reach a name. A cue uses up the triggers inside it."""
    free = 0
    for passage, start, end in batch.word_places(triggers_in(batch)):
        written = passage.text[start:end]
        if passage.offset + start < free or (
            written == "NO" and _is_nitric_oxide(passage, start, end)
        ):
            continue
        if (word := written.lower()) in LISTS["relatives"]:
            passage.mark(_about_relative(passage, start, end), "other_person")
        else:
            free = passage.offset + _apply_cue(passage, word, start)


def _apply_cue(passage: Passage, word: str, start: int) -> int:
    """Mark the scope of the cue at `start`, if there is one, and say where the cue ends."""
    text = passage.text
    before = text[max(0, start - 20) : start]
    scope: Sequence[int]
    for attribute, direction, pattern in CUES[word]:
        if not (cue := pattern.match(text, start)):
            continue
        if direction == "answer" and not (label := _LABEL_END.search(before)):
            continue
        if passage.positions(start, start + 1):  # As in "migraine without aura".
            return start
        if direction == "answer" and label:
            scope = _preceding(passage, start, start - len(label[0]), is_label=True)
        elif direction == "after":
            scope = _preceding(passage, start, start)
        elif not direction or (word == "without" and _WITH_OR_WITHOUT.search(before)):
            scope = []
        else:
            scope = _following(passage, start, cue.end(), at_once=direction == "next")
            _, ends, _ = passage.columns
            scope = [at for at in scope if not _QUALIFIES_ANOTHER.match(text, ends[at])]
        passage.mark(scope, attribute)
        return cue.end()
    is_suffix = word in ("free", "negative") and before.endswith("-")
    if is_suffix and not passage.positions(start, start + 1):  # Not "oxygen-free radicals".
        passage.mark(passage.positions(start - 2, start - 1), "negated")
    return start


def _is_nitric_oxide(passage: Passage, start: int, end: int) -> bool:
    """NO denies only in a shouted line, as the answer in a form, or right before a disorder."""
    text = passage.text
    is_answer = _LABEL_END.search(text, max(0, start - 20), start) and _IS_ANSWER.match(text, end)
    denies_next = any(
        span.start == end + 1 and span.senses.is_disorder and text[end] == " "
        for span in passage.overlapping(end, end + 2)
    )
    return not (_SHOUTED.match(text, end) or is_answer or denies_next)


def _following(passage: Passage, cue: int, position: int, *, at_once: bool) -> Sequence[int]:
    """The spans of the list that follows a cue: "no [fever], [cough] or [rash]"."""
    text, (starts, ends, own) = passage.text, passage.columns
    first = bisect_left(starts, position, own.start, own.stop)
    if first == own.stop or starts[first] - position > LONGEST_GAP:
        return []
    lead = text[position : starts[first]]
    if lead == "-":
        return [first] if text[cue] in "nN" and position - cue == len("non") else []
    has_bullets = lead.startswith(":") and _BULLET.match(lead, 1)
    if not (has_bullets or _LEADS[lead, at_once]):
        return []

    gaps: list[Joint] = []
    for at in range(first + 1, min(own.stop, first + _LONGEST_LIST)):
        between = text[ends[at - 1] : min(starts[at], ends[at - 1] + LONGEST_GAP + 1)]
        gap = Joint.OR if has_bullets and _BULLET.match(between) else _GAPS[between]
        is_new_clause = between.startswith(", and") and Joint.COMMA not in gaps
        if gap is Joint.END or is_new_clause or _closes_bracket(text[cue : starts[at]]):
            break
        gaps.append(gap)
    return range(first, first + 1 + _sure_gaps(text, cue, ends[first + len(gaps)], gaps, at_once))


def _sure_gaps(text: str, cue: int, end: int, gaps: list[Joint], at_once: bool) -> int:
    """A list's last items may begin another clause: "Without aspirin, gout worsens"."""
    joins = [at for at, gap in enumerate(gaps) if gap is not Joint.SAME_ITEM]
    if not joins:
        return len(gaps)
    last = joins[-1]
    if gaps[last] is Joint.COMMA and (at_once or not _ITEM_END.match(text, end)):
        return max((at + 1 for at in joins if gaps[at] is not Joint.COMMA), default=joins[0])
    is_subject = _OPENS_CLAUSE.search(text[max(0, cue - 12) : cue])
    if gaps[last] is Joint.AND and _PREDICATE.match(text, end) and not is_subject:
        return last
    return len(gaps)


def _preceding(passage: Passage, cue: int, end: int, *, is_label: bool = False) -> Sequence[int]:
    """The spans of the list that a cue follows: "[fever] and [rash] were absent"."""
    text, (starts, ends, own) = passage.text, passage.columns
    first = last = bisect_right(ends, cue, own.start, own.stop) - 1
    if last < own.start or end - ends[last] > LONGEST_GAP:
        return []
    tail = text[ends[last] : end]
    words = _TOKEN.findall(tail.lower())
    if ("\n" in tail and is_label) or not all(map(may_precede_cue, words)):
        return []

    is_list = False
    while first > max(own.start, last + 1 - _LONGEST_LIST):
        between = text[max(ends[first - 1], starts[first] - LONGEST_GAP - 1) : starts[first]]
        gap = _GAPS[between]
        is_one_subject = gap is Joint.AND and (not words or {"is", "was"} & set(words))
        is_list |= gap in (Joint.AND, Joint.OR)
        if (
            gap is Joint.END
            or (gap is Joint.COMMA and not is_list)
            or (is_one_subject and not is_label)
        ):
            break
        if between.startswith(", and") and not text.endswith(", ", 0, starts[first - 1]):
            break
        first -= 1
    # In "patients with gout were excluded" the cue is about the patients.
    governor = _PREPOSITION.search(text, max(0, starts[first] - 30), starts[first])
    if is_label or not governor or governor[1].lower() in LISTS["transparent"]:
        return range(first, last + 1)
    return []


def _is_lead(lead_and_at_once: tuple[str, bool]) -> bool:
    """Whether these words, between a cue and a mention, only describe the mention."""
    lead, at_once = lead_and_at_once
    if (_NEW_ITEM.search(lead) and not lead.isspace()) or lead.count("\n") > 1:
        return False
    words = _TOKEN.findall(lead.lower().removeprefix(":"))
    if at_once:
        return not words or (len(words) == 1 and words[0] in AT_ONCE)
    items = list(_items(words))
    is_aside = words[:1] == [","] or (words[-1:] == [","] and len(items) == 2)
    return not is_aside and all(map(_only_describes, items)) and not _ends_in_verb(words)


def _gap(between: str) -> Joint:
    if len(between) > LONGEST_GAP or _NEW_ITEM.search(between):
        return Joint.END
    words = [word for word in _TOKEN.findall(between.lower()) if word not in "()-"]
    if not words or words == ["'", "s"] or (words[0] in ("induced", "related") and len(words) == 1):
        return Joint.SAME_ITEM
    rest_of_item, *items = _items(words)
    if not items or _ends_in_verb(words) or any(map(_is_verb, rest_of_item)):
        return Joint.END
    if not all(map(_only_describes, (rest_of_item, *items))):
        return Joint.END
    if {"or", "nor", "/"}.intersection(words):
        return Joint.OR
    if "and" in words:
        return Joint.END if items[-1] else Joint.AND
    begins_clause = any(_is_verb(word) or word in LISTS["affirming"] for word in items[-1])
    return Joint.END if begins_clause else Joint.COMMA


def _items(words: list[str]) -> Iterator[list[str]]:
    """The runs of words between commas and conjunctions."""
    cuts = [at for at, word in enumerate(words) if word == "," or word in CONJUNCTIONS]
    return (words[start + 1 : end] for start, end in pairwise([-1, *cuts, len(words)]))


def _only_describes(words: list[str]) -> bool:
    """True of "any new" and "clinical signs of", but not of "change in" or "drug reduced"."""
    modifiers, previous = 0, ""
    for word in words:
        if word in LINKS and previous in LISTS["transparent"]:
            modifiers = 0
        elif word not in LISTS["passed"]:
            is_predicate = _is_verb(word) and modifiers and not previous.endswith("ly")
            if word in FUNCTION_WORDS or not word[0].isalnum() or is_predicate:
                return False
            modifiers += 1
        elif word == "the" and modifiers:
            return False
        previous = word
    return modifiers <= _MOST_MODIFIERS


def _is_verb(word: str) -> bool:
    return word in LISTS["verbs"] or (word.endswith("ed") and "-" not in word)


def _ends_in_verb(words: list[str]) -> bool:
    last = words[-1] if words else ""
    return last.endswith("s") and not last.endswith(("ss", "us", "is", "'s", "’s"))


def _closes_bracket(text: str) -> bool:
    return text.count(")") > text.count("(")


def _about_relative(passage: Passage, start: int, end: int) -> Sequence[int]:
    """The mentions in "her mother had ...", "family history of ..." and "... in her mother"."""
    text = passage.text
    before = text[max(0, start - 40) : start]
    cue = _FAMILY_HISTORY.match(text, start)
    if not cue and text[start:end].lower() not in ("family", "relative", "partner", "parent", "fh"):
        if place := _RELATIVE_AS_PLACE.search(before):
            at = start - len(place[0])
            return _preceding(passage, at, at, is_label=True)
        cue = _RELATIVE_AS_SUBJECT.search(before) and _HAS.match(text, end)
    if not cue:
        return []
    reach = cue.end() + 3 * LONGEST_GAP
    stop = _BACK_TO_PATIENT.search(text, cue.end() + len(":\n"), reach)
    edges = cue.end(), stop.start() if stop else reach
    starts, _, own = passage.columns
    return range(*(bisect_left(starts, edge, own.start, own.stop) for edge in edges))


_LEADS, _GAPS = Memo(_is_lead), Memo(_gap)
