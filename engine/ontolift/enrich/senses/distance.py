"""Sense choice by conceptual density: Dünser (2012), section 3.5.3."""

from bisect import bisect
from collections.abc import Iterator, Mapping, Sequence

from ontolift._support.memo import BatchCache
from ontolift.enrich.matching.passage import Passage
from ontolift.enrich.senses.decision import Decision, Decisions, ambiguous
from ontolift.graph.protocol import OntologyGraph

VICINITY = 6

Pair = tuple[str, str]


class DistanceChooser:
    """Picks the sense with the least mean distance to the nearest unambiguous concepts."""

    def __init__(self, graph: OntologyGraph, bound: int) -> None:
        self._distances: BatchCache[Pair, int] = BatchCache(
            lambda pairs: dict(zip(pairs, graph.distances(pairs, bound), strict=True))
        )

    def __call__(self, passages: Sequence[Passage]) -> list[Decisions]:
        questions = [list(_questions(passage)) for passage in passages]
        distances = self._distances(
            _pair(sense, neighbour)
            for some in questions
            for _, senses, vicinity in some
            for sense in senses
            for neighbour in vicinity
        )
        return [
            {position: _decide(senses, vicinity, distances) for position, senses, vicinity in some}
            for some in questions
        ]


def _questions(passage: Passage) -> Iterator[tuple[int, tuple[str, ...], list[str]]]:
    """Each ambiguous span with its vicinity: half on either side, or more on one if need be."""
    spans = passage.spans
    sure = [position for position, span in enumerate(spans) if len(span.senses.ids) == 1]
    for position, senses in ambiguous(passage):
        first = max(0, min(bisect(sure, position) - VICINITY // 2, len(sure) - VICINITY))
        yield position, senses, [spans[at].senses.ids[0] for at in sure[first : first + VICINITY]]


def _pair(one: str, other: str) -> Pair:
    return (one, other) if one < other else (other, one)


def _decide(
    senses: tuple[str, ...], vicinity: list[str], distances: Mapping[Pair, int]
) -> Decision:
    if not vicinity:
        return Decision(senses[:1])
    means = {
        sense: sum(distances[_pair(sense, neighbour)] for neighbour in vicinity) / len(vicinity)
        for sense in senses
    }
    best = min(senses, key=means.__getitem__)  # Senses are sorted, so ties go to the smallest id.
    nearest = sorted(set(vicinity), key=lambda other: (distances[_pair(best, other)], other))
    return Decision((best,), {sense: round(means[sense], 4) for sense in senses}, tuple(nearest))
