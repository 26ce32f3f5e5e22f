"""Whether a sentence denies the relation between a treatment and a disease.

Enrichment marks denied concepts ("no bleeding"). "Aspirin did not prevent stroke" denies neither
concept, only what holds between them.
"""

import re
from collections.abc import Sequence

from ontolift.classify.relations.roles import Group
from ontolift.classify.relations.tokens import Token

REACH = 5
"""How many tokens after a "not" the denied word may stand."""

_DENIABLE = {
    "cure": {"HELP", "LESS", "EFFECT", "PREVENT"},
    "prevent": {"PREVENT", "LESS", "EFFECT", "HELP"},
    "side_effect": {"CAUSE", "CAUSED", "LINK", "MORE", "HARM", "ONSET", "EFFECT"},
}
_CLAIMS = set().union(*_DENIABLE.values())
_CLAUSE_ENDS = frozenset("; : but whereas while although though however".split())
_SCOPE_END = re.compile(r",|and|than|differ\w*|alter\w*|inferior")
_NOT_A_CLAIM = frozenset("who whom whose or if whether".split())
"""As in "patients who did not respond" and "whether or not"."""


def is_denied(
    tokens: Sequence[Token], relation: str, treatments: Group | None, diseases: Group | None
) -> bool:
    if relation == "side_effect" and diseases and _is_absent(diseases):
        return True
    groups = [group for group in (treatments, diseases) if group]
    for at in _clauses(tokens, groups):
        if _NOT_A_CLAIM.intersection(token.text for token in tokens[max(0, at - 2) : at]):
            continue
        if tokens[at].kind == "FAIL" and relation != "side_effect":
            return True
        if tokens[at].kind in ("NOT", "FAIL") and _first_claim(tokens, at) in _DENIABLE[relation]:
            return True
    return False


def _is_absent(group: Group) -> bool:
    return all(entity.mention and entity.mention.negated for entity in group.members)


def _clauses(tokens: Sequence[Token], groups: Sequence[Group]) -> range:
    """The tokens of the disease's clause, or failing that of the treatment's or all."""
    first, last = (groups[-1].first, groups[-1].last) if groups else (0, len(tokens))
    ends = [at for at, token in enumerate(tokens) if token.text in _CLAUSE_ENDS]
    start = max((at for at in ends if at < first), default=0)
    return range(start, min((at for at in ends if at > last), default=len(tokens)))


def _first_claim(tokens: Sequence[Token], denial: int) -> str | None:
    """The kind of the first cue after a denial that says what a treatment does.

    A link gives way to what is linked, as in "not associated with a lower risk".
    """
    link, end = None, denial + REACH
    for at in range(denial + 1, len(tokens)):
        token = tokens[at]
        if at > end or token.text in _CLAUSE_ENDS or _SCOPE_END.fullmatch(token.text):
            break
        if token.kind == "EVIDENCE":
            end = at + 3 * REACH
        elif token.kind == "LINK":
            link, end = token.kind, at + REACH
        elif token.kind in _CLAIMS:
            return token.kind
    return link
