"""The terms of a sentence: the paper's representations (section 3.2), and those beyond them."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise

from ontolift.classify.relations import phrases
from ontolift.classify.relations.cues import LINKING_WORDS
from ontolift.classify.relations.sentences import Sentence, wording
from ontolift.classify.relations.tokens import DISEASE, MARK, TREATMENT, WORD, Token
from ontolift.text.stop_words import STOP_WORDS
from ontolift.text.words import plain_words, stemmer
from ontolift_loaders.semantic_groups import GROUP_OF

_BIOMEDICAL = frozenset({"ANAT", "CHEM", "DEVI", "DISO", "GENE", "PROC"})
_PAPERS_WORD = re.compile(r"""[^\s()\[\].,'’";:?!]+""")


def bag_of_words(sentence: Sentence) -> list[str]:
    """Words of four characters or more, one of them a letter or digit, that are no stop words."""
    words = _PAPERS_WORD.findall(sentence.text.lower())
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


def stems(sentence: Sentence) -> list[str]:
    return [stem(word) for word in plain_words(sentence.text)]


def word_parts(sentence: Sentence) -> list[str]:
    """Runs of four letters carry over to words that training never saw."""
    return [part for word in plain_words(sentence.text) for part in _parts(word)]


def affixes(sentence: Sentence) -> list[str]:
    words = (word for word in plain_words(sentence.text) if len(word) > 4 and word.isalpha())
    return [affix for word in words for affix in (f"{word[:5]}-", f"-{word[-3:]}", f"-{word[-5:]}")]


def hypernyms(sentence: Sentence) -> list[str]:
    """Concepts with all their ancestors and their semantic types."""
    terms: list[str] = []
    for mention in sentence.mentions:
        terms += mention.types
        for concept in mention.concepts:
            terms += [concept, *sentence.hypernyms.get(concept, ())]
    return terms


def names(sentence: Sentence) -> list[str]:
    """How the treatments and diseases are named: a long or specific name is a surer one."""
    terms = []
    for token in sentence.tokens:
        if token.is_entity:
            named = plain_words(token.mention.name) if token.mention else []
            written = plain_words(token.text)
            above = len(sentence.hypernyms.get(token.concept or "", ()))
            shapes = [f"words{min(len(written), 3)}", f"above{above.bit_length()}"]
            terms += [f"{token.kind} {term}" for term in (*shapes, *map(stem, named or written))]
    return terms


def masked(sentence: Sentence) -> list[str]:
    """Words and pairs of words, with each treatment and disease replaced by its type."""
    row = [_masked(token) for token in sentence.tokens if token.kind != MARK]
    return runs(["^", *row, "$"], 2)


def between(sentence: Sentence) -> list[str]:
    """The words and cues between each treatment and a disease next to it, with their order."""
    tokens = [token for token in sentence.tokens if token.kind != MARK]
    terms = []
    for left, right in pairwise(at for at, token in enumerate(tokens) if token.is_entity):
        if tokens[left].kind != tokens[right].kind:
            gap = tokens[left + 1 : right]
            inside = [*map(_masked, gap), *(token.kind for token in gap), f"gap{min(len(gap), 6)}"]
            terms += [f"{tokens[left].kind} {term}" for term in inside]
    return terms


def outline(sentence: Sentence) -> list[str]:
    """Runs of entities, cues and prepositions, such as "MORE RISK of DISEASE"."""
    row = (
        token.text if token.kind == WORD else token.kind
        for token in sentence.tokens
        if token.kind not in (WORD, MARK) or token.text in LINKING_WORDS
    )
    return runs([kind for kind, _ in groupby(row)], 3)


def signals(sentence: Sentence) -> list[str]:
    """The kinds of entities and cues; a second time where there are a treatment and a disease."""
    return _marked_if_both(sentence, {token.kind for token in sentence.tokens} - {WORD, MARK})


def negation(sentence: Sentence) -> list[str]:
    """The kinds of entities and cues that are denied."""
    row = [token for token in sentence.tokens if token.kind not in (WORD, MARK)]
    denied = {token.kind for token in row if token.mention and token.mention.negated}
    return sorted(denied | {token.kind for before, token in pairwise(row) if before.kind == "NOT"})


def roles(sentence: Sentence) -> list[str]:
    """The parts that the diseases and treatments play, such as "prevented"."""
    return _marked_if_both(sentence, {role for group in sentence.groups for role in group.roles})


PAPER = ("bow", "np", "vp", "entities", "concepts")
PHRASES = ("np", "vp")

KINDS: dict[str, Callable[[Sentence], list[str]]] = {
    "bow": bag_of_words,
    "np": phrases.noun_phrases,
    "vp": phrases.verb_phrases,
    "entities": biomedical_entities,
    "concepts": concepts,
    "hypernyms": hypernyms,
    "negation": negation,
    "between": between,
    "masked": masked,
    "stems": stems,
    "parts": word_parts,
    "affixes": affixes,
    "names": names,
    "outline": outline,
    "signals": signals,
    "roles": roles,
}


def terms_of(sentences: Sequence[Sentence], kind: str) -> Iterator[list[str]]:
    return (sentence.terms(KINDS[kind]) for sentence in sentences)


def _marked_if_both(sentence: Sentence, terms: set[str]) -> list[str]:
    has_both = {group.kind for group in sentence.groups} == {TREATMENT, DISEASE}
    return sorted(terms | {f"both {term}" for term in terms if has_both})


def _masked(token: Token) -> str:
    return token.kind if token.is_entity else " ".join(map(stem, plain_words(token.text)))


def runs(row: Sequence[str], longest: int) -> list[str]:
    sizes = range(1, longest + 1)
    return [" ".join(row[at : at + size]) for size in sizes for at in range(len(row) - size + 1)]


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    return "0" if word.isdigit() else str(stemmer().stemWord(word))


@lru_cache(maxsize=100_000)
def _parts(word: str) -> tuple[str, ...]:
    edged = f"<{word}>" if word.isalpha() else ""
    return tuple(edged[at : at + 4] for at in range(len(edged) - 3))
