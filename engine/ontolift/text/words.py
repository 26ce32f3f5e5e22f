"""The tokenisers that make terms of a text, and the stemmer. Matching has its own: `splitting`."""

import re
from typing import Any

import Stemmer

THESIS_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
"""Letters, joined by hyphens; digits are boundaries. From Dünser (2012), section 3.3."""
PLAIN_WORD = re.compile(r"[^\W_]+")
"""Letters and digits."""
SKLEARN_WORD = re.compile(r"\w\w+")
"""Two characters or more, as scikit-learn's vectorisers have it."""


def thesis_words(text: str) -> list[str]:
    """Lower-case words; those joined by hyphens become one word."""
    return [word.replace("-", "").lower() for word in THESIS_WORD.findall(text)]


def plain_words(text: str) -> list[str]:
    return PLAIN_WORD.findall(text.lower())


def sklearn_words(text: str) -> list[str]:
    return SKLEARN_WORD.findall(text.lower())


def stemmer() -> Any:
    """The English Snowball stemmer. One must not be shared between threads."""
    return Stemmer.Stemmer("english", 50_000)
