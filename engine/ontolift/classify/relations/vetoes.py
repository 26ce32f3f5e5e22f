"""Wording that rules a relation out, whatever its score.

Corpora of side effects chose their abstracts for a harm and hold few trials. So they teach that
nearly any abstract has one, and not how to tell a trial's arms apart. The rules are model-written.
"""

import re
from collections.abc import Sequence
from itertools import takewhile

from ontolift.classify.relations.roles import clause_of
from ontolift.classify.relations.statements import Place, fit_of
from ontolift.classify.relations.tokens import DISEASE, TREATMENT

REACH = 12
"""How many tokens may lead from "than" to the treatment that is compared."""

_STATED = frozenset(["caused", "came after"])
_LESS = frozenset(["LESS", "HELP", "PREVENT"])
_TRENDS = _LESS | {"MORE", "CAUSE", "CAUSED", "HARM"}
_THAN = frozenset(["than", "compared", "relative", "unlike"])
_STOPS = frozenset(",;:)")
_BOUND = re.compile(r" than [\d.]")
"""As in "P less than 0.05", which compares no arms."""
_NAMED_CAUSE = re.compile(r"-(?:induced|associated|related) $")
_REASON = re.compile(r"\b(?:due to|because of|owing to) (?:\w+ )?$")
_SETTING = re.compile(r"DISEASE (?:in|from|CAUSED)(?: w)?$")
_METHOD = re.compile(
    r"""(?xi)
    \b(?:was|were)\ (?:\w+ly\ )?
    (?:assess|evaluat|examin|measur|record|collect|monitor|rat|scor|enroll|assign|randomi[sz])ed\b
    """
)


def may_be_treated(disease: Place) -> bool:
    """Not if it is why a drug was stopped, nor the setting of another: "tremor in parkinsonism"."""
    sentence, group, token = disease
    if "STOP" in sentence.symbols and _REASON.search(_before(disease)):
        return False
    qualifies = any(
        other.start == token.end + 1 and other.text == "pain" for other in group.members
    )
    return not (qualifies or _SETTING.search(" ".join(sentence.symbols[: group.first])))


def may_be_harm(treatment: Place, disease: Place) -> bool:
    """Not if it is the other arm's, or the other clause's."""
    return not (_crosses(treatment, disease) or _is_spared(treatment, disease))


def is_an_event(disease: Place) -> bool:
    """Not if it is treated, only measured, a "hypotensive effect", or "exercise-induced"."""
    sentence, group, _ = disease
    has_cause = _NAMED_CAUSE.search(_before(disease))
    return (
        fit_of(group, "side_effect") >= 0
        and "EFFECT" not in sentence.symbols[group.last + 1 : group.last + 2]
        and not (has_cause and sentence.symbols[max(group.first - 2, 0)] in ("w", DISEASE))
        and bool(group.roles & _STATED or not _METHOD.search(sentence.text))
    )


def is_the_complaint(disease: Sequence[Place]) -> bool:
    """Whether an abstract that names a disease in these places is about treating it."""
    if any(place.group.roles & _STATED for place in disease):
        return False
    fits = [fit_of(place.group, "side_effect") for place in disease]
    is_titled = disease[0].sentence.number == 0 and fits[0] < 0
    return sum(fits) < 0 and (is_titled or sum(fit < 0 for fit in fits) > 1)


def _crosses(treatment: Place, disease: Place) -> bool:
    """As from A to Y in "A caused X, while B caused Y"."""
    own, its = (clause_of(place.sentence.tokens, place.group) for place in (treatment, disease))
    if treatment.sentence is not disease.sentence:
        return TREATMENT in disease.sentence.symbols[its]
    symbols = disease.sentence.symbols
    return own.start != its.start and DISEASE in symbols[own] and TREATMENT in symbols[its]


def _is_spared(treatment: Place, disease: Place) -> bool:
    """As A is in "less nausea with A than with B", and B in "more nausea with A than with B".

    Less pain with A is no harm of B either, unless the sentence speaks of harms.
    """
    sentence, group, _ = disease
    if _trend(disease) in _LESS and not (group.roles & _STATED or "STOP" in sentence.symbols):
        return not (_is_compared(treatment) and {"HARM", "SAFE"}.intersection(sentence.symbols))
    is_more = "MORE" in sentence.symbols[clause_of(sentence.tokens, group)]
    return is_more and _is_compared(treatment) and "blamed" not in treatment.group.roles


def _trend(disease: Place) -> str | None:
    """The nearest cue in its clause for more of a disease, or for less."""
    sentence, group, _ = disease
    tokens, symbols, clause = sentence.tokens, sentence.symbols, clause_of(sentence.tokens, group)
    # What follows "and" is another's, as in "nausea and reduced appetite".
    after = takewhile(lambda at: tokens[at].text != "and", range(group.last + 1, clause.stop))
    cues = [
        (max(group.first - at, at - group.last), symbols[at])
        for at in (*range(clause.start, group.first), *after)
        if symbols[at] in _TRENDS
        and not group.members[0].start <= tokens[at].start < group.members[-1].end
        and not _BOUND.match(sentence.text, tokens[at].end - sentence.start)
    ]
    return min(cues, default=(0, None))[1]


def _is_compared(treatment: Place) -> bool:
    tokens = treatment.sentence.tokens
    before = tokens[tokens.index(treatment.token) :: -1][:REACH]
    near = takewhile(lambda token: token.kind != DISEASE and token.text not in _STOPS, before)
    return any(token.text in _THAN for token in near)


def _before(place: Place) -> str:
    """The text before its list."""
    return place.sentence.text[: place.group.members[0].start - place.sentence.start].lower()
