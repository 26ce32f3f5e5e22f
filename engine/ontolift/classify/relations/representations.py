"""The paper's representations of a sentence (section 3.2), and all kinds of terms by name."""

import re
from collections.abc import Callable, Iterator, Sequence

from ontolift.classify.relations import phrases, terms
from ontolift.classify.relations.sentences import Sentence, wording
from ontolift.text.stop_words import STOP_WORDS
from ontolift_loaders.semantic_groups import GROUP_OF

_BIOMEDICAL = frozenset({"ANAT", "CHEM", "DEVI", "DISO", "GENE", "PROC"})
_WORD = re.compile(r"""[^\s()\[\].,'’";:?!]+""")


def bag_of_words(sentence: Sentence) -> list[str]:
    """Words of four characters or more, one of them a letter or digit, that are no stop words."""
    words = _WORD.findall(sentence.text.lower())
    return [w for w in words if len(w) > 3 and w not in STOP_WORDS and any(map(str.isalnum, w))]


def biomedical_entities(sentence: Sentence) -> list[str]:
    """The names, as they are written, that stand in for those of the Genia tagger."""
    return [
        wording(mention.text)
        for mention in sentence.mentions
        if _BIOMEDICAL.intersection(map(GROUP_OF.get, mention.types))
    ]


def concepts(sentence: Sentence) -> list[str]:
    return [term for mention in sentence.mentions for term in (*mention.concepts, *mention.types)]


PAPER = ("bow", "np", "vp", "entities", "concepts")
PHRASES = ("np", "vp")

KINDS: dict[str, Callable[[Sentence], list[str]]] = {
    "bow": bag_of_words,
    "np": phrases.noun_phrases,
    "vp": phrases.verb_phrases,
    "entities": biomedical_entities,
    "concepts": concepts,
    "hypernyms": terms.hypernyms,
    "negation": terms.negation,
    "between": terms.between,
    "masked": terms.masked,
    "stems": terms.stems,
    "parts": terms.word_parts,
    "affixes": terms.affixes,
    "names": terms.names,
    "outline": terms.outline,
    "signals": terms.signals,
    "roles": terms.roles,
}


def terms_of(sentences: Sequence[Sentence], kind: str) -> Iterator[list[str]]:
    return (sentence.terms(KINDS[kind]) for sentence in sentences)
