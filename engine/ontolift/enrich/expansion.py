"""The tokens of an enriched document: its words, its concepts and their hypernyms."""

from collections.abc import Iterable, Sequence

import numpy as np

from ontolift._support.arrays import Indexes
from ontolift._support.kernels import kernel
from ontolift.enrich.matching.passage import Batch
from ontolift.enrich.policies import Hypernyms
from ontolift.settings import Match, Strategy
from ontolift.text.words import thesis_words

Tokens = tuple[str, ...]


def lifted(concepts: Tokens, hypernyms: Hypernyms) -> Tokens:
    """A mention's concepts, and then their hypernyms, each once."""
    return tuple(dict.fromkeys([*concepts, *(id_ for one in concepts for id_ in hypernyms[one])]))


def word_tokens(words: list[str], match: Match) -> Iterable[Sequence[str]]:
    if match == "exact":
        return map(thesis_words, words)
    # A soft hyphen stands for a line break inside a word.
    return map(str.split, "\n".join(words).lower().replace("\u00ad", "").split("\n"))


def arranged(
    batch: Batch, of_words: Indexes, of_spans: Indexes, strategy: Strategy
) -> tuple[Indexes, Indexes]:
    """Numbers that stand for words and spans, in the order of the tokens, and each text's bounds.

    Concepts follow their words (add), stand for them (replace), or stand alone (only).
    """
    if strategy == "only":
        return of_spans, batch.bounds
    words, spans = batch.words.split, batch.spans
    places = words.starts, words.ends, spans.starts, spans.ends
    return _merged(of_words, of_spans, *places, batch.words.text_bounds, strategy == "add")


@kernel
def _merged(
    of_words: Indexes,
    of_spans: Indexes,
    word_starts: Indexes,
    word_ends: Indexes,
    starts: Indexes,
    ends: Indexes,
    text_bounds: Indexes,
    keeps_words: bool,
) -> tuple[Indexes, Indexes]:
    merged, size = np.empty(len(of_words) + len(of_spans), np.int64), 0
    bounds, span = np.zeros(len(text_bounds), np.int64), 0
    for text in range(1, len(text_bounds)):
        for word in range(text_bounds[text - 1], text_bounds[text]):
            merged[size] = of_words[word]
            size += int(keeps_words or span == len(starts) or word_ends[word] <= starts[span])
            is_last = word + 1 == len(of_words)
            while span < len(starts) and (is_last or ends[span] <= word_starts[word + 1]):
                merged[size] = of_spans[span]
                size, span = size + 1, span + 1
        bounds[text] = size
    return merged[:size], bounds
