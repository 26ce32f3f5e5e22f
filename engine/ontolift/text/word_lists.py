"""The lists in `lists/`. Each says what it is for; all but `frequent` are model-written."""

from functools import cache
from importlib.resources import files


def listed_lines(name: str) -> list[str]:
    text = (files(__package__) / "lists" / f"{name}.txt").read_text("utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def listed_words(name: str) -> frozenset[str]:
    return frozenset(word for line in listed_lines(name) for word in line.split())


def listed_phrases(name: str) -> dict[str, list[str]]:
    """The phrases under each [heading] of a list. Commas and line ends part them."""
    sections: dict[str, list[str]] = {}
    for line in listed_lines(name):
        if line.startswith("["):
            phrases = sections.setdefault(line.strip("[]"), [])
        else:
            phrases += filter(None, map(str.strip, line.split(",")))
    return sections


@cache
def word_rarities() -> dict[str, int]:
    """For the words that abstracts often use: N for those in about one of 2**N abstracts."""
    bands = listed_phrases("frequent").items()
    return {word: int(band) for band, lines in bands for line in lines for word in line.split()}


FUNCTION_WORDS = listed_words("function")
ORDINARY_WORDS = listed_words("ordinary") | FUNCTION_WORDS
NOTATION = listed_words("notation")
NEGATORS = listed_words("negators")
EVERYDAY = listed_phrases("everyday")
SALTS = listed_words("salts")
