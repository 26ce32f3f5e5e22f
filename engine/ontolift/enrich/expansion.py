"""The tokens of an enriched document: its words, its concepts and their hypernyms."""

from collections.abc import Callable, Mapping, Sequence

from ontolift.enrich.matching.passage import Passage
from ontolift.enriched import Mention
from ontolift.graph.protocol import Relatives
from ontolift.settings import Settings
from ontolift.text.words import thesis_words


def tokens(
    passage: Passage,
    mentions: Sequence[Mention],
    hypernyms: Mapping[str, Relatives],
    settings: Settings,
) -> list[str]:
    """Concepts follow their words (add), stand for them (replace), or stand alone (only)."""
    words: Callable[[str], list[str]]
    if settings.match == "exact":
        text, words = passage.text, thesis_words
    elif passage.blanked.isascii():  # Then it can be lowered at once, and keep its offsets.
        text, words = passage.blanked.lower(), str.split
    else:
        text, words = passage.blanked, _lower_words
    if settings.strategy == "only":
        text = ""
    keeps_names = settings.strategy == "add"

    result, position = [], 0
    for mention in mentions:
        result += words(text[position : mention.end if keeps_names else mention.start])
        position = mention.end
        concepts = mention.concepts
        result += concepts
        if len(concepts) == 1:
            result += hypernyms[concepts[0]]
        else:
            shared = (ancestor for concept in concepts for ancestor in hypernyms[concept])
            result += dict.fromkeys(ancestor for ancestor in shared if ancestor not in concepts)
    return result + words(text[position:])


def _lower_words(blanked: str) -> list[str]:
    # A soft hyphen stands for a line break inside a word.
    return blanked.lower().replace("\u00ad", "").split()
