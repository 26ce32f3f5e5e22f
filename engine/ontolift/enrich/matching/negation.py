"""Marking what a text denies, by cues and their scopes in the manner of NegEx (Chapman 2001)."""

import re
from bisect import bisect_left, bisect_right

from ontolift.enrich.matching.passage import END, START, Passage

_REACH = 120
"""The most characters that a scope covers."""

_NITRIC_OXIDE = re.compile(r"NO\b(?! [A-Z]{3,}\b)")
_NOT_A_DENIAL = re.compile(
    r"""(?ix)
    not\s+(?:only|necessarily|limited|be\s+(?:ruled\s+out|excluded)|rule\s+out|exclude
        |(?:\w+ly\s+)?(?:differ|different|affect|alter|change|modify|influence|reduce|increase
            |improve|prevent|decrease|inhibit|block)(?:e?d)?\b)
    | (?:no|without)\s+(?:\w+\s+){0,2}?(?:change|difference|effect|increase|decrease|reduction
        |improvement|doubt|influence|alteration)s?\b
    """
)
_DENIES_WHAT_FOLLOWS = re.compile(
    r"""(?ix)
    (?:(?:not|never|t)\b(?:\s+(?:\w+ly|been|be|have|had))*
        (?:\s+\w+ed\s+(?:with|by|from|to))?
    | no\b(?![.-]) | without | neither | nor | den(?:y|ies|ied|ying) | (?:absence|free|lack)\s+of
    | lack(?:ed|ing) | negative\s+for | ruled\s+out
    )\b
    """
)
_DENIES_WHAT_PRECEDES = re.compile(
    r"""(?ix)
    (?:not|never)\s+(?:be(?:en)?\s+)?(?:observed|seen|found|detected|present|noted|reported
        |identified|evident|occur|develop(?=\s*[.,;]|\s+in\b))\b(?!\s+to\b)
    | absent | ruled\s+out | excluded(?!\s+from) | negative(?=\s*(?:[.,;]|$))
    """
)
_AUXILIARY = re.compile(
    r"(?i)\s+(?:was|were|is|are|did|does|do|could|has|have|had)(?:\s+(?:been|also|all|\w+ly))*\s+$"
)
_SCOPE_END = re.compile(
    r"""(?ix)
    [.!?](?!\w) | [;:] | \n\s*\n | ,\s+and\b
    | \b(?:but|however|although|though|except|while|whereas|which|who|that|when|because|despite
        |yet|than|versus|was|were|is|are|had|has|have|developed|showed|received|experienced
        |occurred|with|in|after|during|among|by|at|before|following|due|on)\b
    """
)


def mark_negated(passage: Passage, cue: int) -> None:
    """Mark the spans in the scope of the word at offset `cue`, if that word denies something."""
    text, spans = passage.text, passage.spans
    following = bisect_right(spans, cue, key=END)
    if following < len(spans) and spans[following].start <= cue:
        return  # It is part of a name, as in "migraine without aura".
    if text[cue : cue + 3].lower() == "non":
        if following < len(spans) and spans[following].start == cue + len("non-"):
            spans[following].negated = True
    elif scope := _scope(text, cue):
        start, end = scope
        low, high = (bisect_left(spans, edge, key=START) for edge in (start, end))
        for span in spans[low:high]:
            span.negated = True


def _scope(text: str, cue: int) -> tuple[int, int] | None:
    is_stray_t = text[cue] in "tT" and text[cue - 2 : cue] not in ("n'", "n’")
    if is_stray_t or _NITRIC_OXIDE.match(text, cue) or _NOT_A_DENIAL.match(text, cue):
        return None
    earliest = max(0, cue - _REACH)
    if _DENIES_WHAT_PRECEDES.match(text, cue):
        auxiliary = _AUXILIARY.search(text, max(0, cue - 30), cue)
        if auxiliary:
            ends = _SCOPE_END.finditer(text, earliest, auxiliary.start())
            return max((end.end() for end in ends), default=earliest), cue
    if denial := _DENIES_WHAT_FOLLOWS.match(text, cue):
        end = _SCOPE_END.search(text, denial.end(), cue + _REACH)
        return denial.end(), end.start() if end else cue + _REACH
    return None
