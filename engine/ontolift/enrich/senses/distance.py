"""Sense choice by conceptual density: Dünser (2012), section 3.5.3."""

from collections.abc import Iterator, Mapping

import numpy as np

from ontolift._support.memo import BatchCache
from ontolift._support.pieces import Pieces
from ontolift.enrich.matching.passage import Batch
from ontolift.enrich.senses.decision import Decision, Decisions
from ontolift.graph.protocol import OntologyGraph

VICINITY = 6

Pair = tuple[str, str]


class DistanceChooser:
    """Picks the sense with the least mean distance to the nearest unambiguous concepts."""

    def __init__(self, graph: OntologyGraph, bound: int) -> None:
        self._distances: BatchCache[Pair, int] = BatchCache(
            lambda pairs: dict(zip(pairs, graph.distances(pairs, bound), strict=True))
        )

    def __call__(self, batch: Batch) -> Decisions:
        questions = list(_questions(batch))
        distances = self._distances(
            _pair(sense, neighbour)
            for _, senses, vicinity in questions
            for sense in senses
            for neighbour in vicinity
        )
        decisions = Decisions(batch)
        decisions.add(
            Pieces.singly(np.array([at for at, _, _ in questions], np.int64)),
            (_decide(senses, vicinity, distances) for _, senses, vicinity in questions),
        )
        return decisions


def _questions(batch: Batch) -> Iterator[tuple[int, tuple[str, ...], list[str]]]:
    """Each ambiguous span with its vicinity: half on either side, or more on one if need be."""
    is_open, ids = batch.column("is_ambiguous", bool), batch.column("ids")
    asked, sure = np.flatnonzero(is_open), np.flatnonzero(~is_open)
    bounds, texts = sure.searchsorted(batch.bounds), batch.text_numbers(batch.spans.starts[asked])
    lows, highs = bounds[texts], bounds[texts + 1]
    firsts = np.minimum(sure.searchsorted(asked) - VICINITY // 2, highs - VICINITY).clip(lows)
    ends, concepts = np.minimum(firsts + VICINITY, highs), ids[sure].tolist()
    for at, first, end in zip(asked.tolist(), firsts.tolist(), ends.tolist(), strict=True):
        yield at, ids[at], [only for (only,) in concepts[first:end]]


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
