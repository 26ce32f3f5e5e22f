"""The words in which reviewers record whether a record is in or out."""

import re
from typing import Any

YES = frozenset(
    {"true", "yes", "relevant", "include", "included", "eligible", "accept", "accepted", "keep"}
    | {"ja", "oui", "sí", "sim", "wahr", "vrai", "eingeschlossen", "inclus", "incluido"}
)
NO = frozenset(
    {"false", "no", "irrelevant", "not relevant", "non-relevant"}
    | {"exclude", "excluded", "not included", "ineligible", "not eligible", "reject", "rejected"}
    | {"nein", "nee", "non", "não", "falsch", "faux", "ausgeschlossen", "exclu", "excluido"}
)
POSITIVE = YES | {"1", "t", "y", "positive", "pos", "in", "incl"}
NEGATIVE = NO | {"0", "-1", "f", "n", "negative", "neg", "out", "excl"}

_NO_DECIMALS = re.compile(r"(?<=\d)[.,]0+$")


def is_inclusion(value: Any) -> bool | None:
    """Whether a cell says "in" or "out", or None if it says neither."""
    word = _NO_DECIMALS.sub("", str(value).strip().casefold())
    return True if word in POSITIVE else False if word in NEGATIVE else None
