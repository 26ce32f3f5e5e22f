"""What every method of sense choice returns."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from msgspec import Struct

from ontolift._support.arrays import Indexes
from ontolift._support.pieces import Pieces
from ontolift.enrich.matching.passage import Batch, Senses


class Decision(Struct, frozen=True, gc=False):
    concepts: tuple[str, ...]
    """Empty if the text means none of the candidates."""
    scores: dict[str, float] | None = None
    context: tuple[str, ...] = ()
    """The concepts in the text that spoke for the choice, the strongest first."""
    confidence: float | None = None
    """That the choice is right. None from a method that cannot tell."""


class Decisions:
    """For the spans of a batch that leave a choice."""

    def __init__(self, batch: Batch) -> None:
        self._batch = batch
        self.made: list[Decision] = []
        self.names: list[Senses] = []
        """What each chose from."""
        self.which = np.full(len(batch.spans.starts), -1)
        """For each span its place in `made`, or -1."""

    def add(self, uses: Pieces, made: Iterable[Decision]) -> None:
        """One decision for each list of spans, which have the same name."""
        self.which[uses.content] = len(self.made) + uses.owners()
        self.made.extend(made)
        self.names += self._batch.senses.at(self._batch.spans.senses[uses.firsts()])

    def add_by_name(self, positions: Indexes, decide: Callable[[Indexes], Iterable[Any]]) -> None:
        """`decide` is given the distinct names of these spans, as numbers."""
        senses = self._batch.spans.senses
        uses = grouped(positions, senses[positions])
        self.add(uses, decide(senses[uses.firsts()]))


Chooser = Callable[[Batch], Decisions]


def grouped(positions: Indexes, keys: Indexes) -> Pieces:
    """A list for each key, in their order."""
    order = keys.argsort(kind="stable")
    keys, is_edge = keys[order], np.ones(len(keys) + 1, bool)
    is_edge[1:-1] = keys[1:] != keys[:-1]
    return Pieces(positions[order], is_edge.nonzero()[0])


def choose_first(batch: Batch) -> Decisions:
    return _by_name(batch, lambda senses: Decision(senses.ids[:1]))


def choose_all(batch: Batch) -> Decisions:
    return _by_name(batch, lambda senses: Decision(senses.ids, confidence=1.0))


def _by_name(batch: Batch, decide: Callable[[Senses], Decision]) -> Decisions:
    decisions, positions = Decisions(batch), batch.column("is_ambiguous", bool).nonzero()[0]
    decisions.add_by_name(positions, lambda names: map(decide, batch.senses.at(names)))
    return decisions
