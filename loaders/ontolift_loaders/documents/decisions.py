"""The words in which reviewers record whether a record is in or out."""

import re
from typing import Any

YES = frozenset({"true", "yes", "relevant", "include", "included"})
NO = frozenset(
    {"false", "no", "irrelevant", "not relevant", "non-relevant"}
    | {"exclude", "excluded", "not included"}
)
POSITIVE = YES | {"1", "t", "y", "positive", "pos"}
NEGATIVE = NO | {"0", "-1", "f", "n", "negative", "neg"}

_NO_DECIMALS = re.compile(r"(?<=\d)[.,]0+$")


def is_inclusion(value: Any) -> bool | None:
    """Whether a cell says "in" or "out", or None if it says neither."""
    word = _NO_DECIMALS.sub("", str(value).strip().casefold())
    return True if word in POSITIVE else False if word in NEGATIVE else None
