"""The tokeniser of Dünser (2012), section 3.3."""

import re

THESIS_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
"""Letters, joined by hyphens. Everything else, digits included, is a boundary."""


def thesis_words(text: str) -> list[str]:
    """Lower-case words; those joined by hyphens become one word."""
    return [word.replace("-", "").lower() for word in THESIS_WORD.findall(text)]
