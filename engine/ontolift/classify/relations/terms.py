"""The kinds of terms that go beyond the paper's representations."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby, pairwise

import Stemmer

from ontolift.classify.relations.cues import LINKING_WORDS
from ontolift.classify.relations.sentences import Sentence
from ontolift.classify.relations.tokens import DISEASE, MARK, TREATMENT, WORD, Token, words_of

_stemmer = Stemmer.Stemmer("english")


def stems(sentence: Sentence) -> list[str]:
    return [_stem(word) for word in words_of(sentence.text)]


def word_parts(sentence: Sentence) -> list[str]:
    """Runs of four letters carry over to words that training never saw."""
    return [part for word in words_of(sentence.text) for part in _parts(word)]


def affixes(sentence: Sentence) -> list[str]:
    words = (word for word in words_of(sentence.text) if len(word) > 4 and word.isalpha())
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
            named = words_of(token.mention.name) if token.mention else []
            written = words_of(token.text)
            above = len(sentence.hypernyms.get(token.concept or "", ()))
            shapes = [f"words{min(len(written), 3)}", f"above{above.bit_length()}"]
            terms += [f"{token.kind} {term}" for term in (*shapes, *map(_stem, named or written))]
    return terms


def masked(sentence: Sentence) -> list[str]:
    """Words and pairs of words, with each treatment and disease replaced by its type."""
    row = [_masked(token) for token in sentence.tokens if token.kind != MARK]
    return _runs(["^", *row, "$"], 2)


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
    return _runs([kind for kind, _ in groupby(row)], 3)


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


def _marked_if_both(sentence: Sentence, terms: set[str]) -> list[str]:
    has_both = {group.kind for group in sentence.groups} == {TREATMENT, DISEASE}
    return sorted(terms | {f"both {term}" for term in terms if has_both})


def _masked(token: Token) -> str:
    return token.kind if token.is_entity else " ".join(map(_stem, words_of(token.text)))


def _runs(row: Sequence[str], longest: int) -> list[str]:
    sizes = range(1, longest + 1)
    return [" ".join(row[at : at + size]) for size in sizes for at in range(len(row) - size + 1)]


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    return "0" if word.isdigit() else str(_stemmer.stemWord(word))


@lru_cache(maxsize=100_000)
def _parts(word: str) -> tuple[str, ...]:
    edged = f"<{word}>" if word.isalpha() else ""
    return tuple(edged[at : at + 4] for at in range(len(edged) - 3))
