"""A batch's mentions. Most differ from others of their name only in where they stand."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from msgspec.structs import replace
from numpy.typing import DTypeLike, NDArray

from ontolift._support.arrays import Indexes, Mask
from ontolift._support.pieces import SOURCES, Pieces
from ontolift.enrich.matching.passage import Batch, Senses
from ontolift.enriched import Mention

T = TypeVar("T")
Compute = Callable[[list[Mention]], Iterable[Any]]


@dataclass
class Mentions:
    """One for each span: the usual one for its senses, unless it has its own. None has a place."""

    batch: Batch
    usual: Callable[[list[Senses]], Mapping[Senses, Mention]]
    own: list[Mention]
    which: Indexes
    """For each span its place in `own`, or -1."""

    def column(self, compute: Compute, dtype: DTypeLike = object) -> NDArray[Any]:
        """What `compute` makes of each. That of the usual ones is kept from batch to batch."""
        key = self.usual, compute
        usual = self.batch.senses.column(self._of_usual(compute), self._names(), dtype, key)
        return self._spread(usual, np.fromiter(compute(self.own) if self.own else (), dtype))

    def pieces(self, compute: Callable[[list[Mention]], Pieces]) -> tuple[Indexes, Pieces, Pieces]:
        """As `column`, for bytes: an order for `listed`, and its first two sources."""
        key = self.usual, compute
        places, usual = self.batch.senses.pieces(self._of_usual(compute), self._names(), key=key)
        order = self._spread(places * SOURCES, np.arange(len(self.own)) * SOURCES + 1)
        return order, usual, compute(self.own)

    def meanings(self) -> Indexes:
        """For each, the number in the batch's table of `Senses` that has just its concepts."""
        table = self.batch.senses

        def numbers(mentions: list[Mention]) -> Indexes:
            return table.numbered([Senses(one.concepts) for one in mentions])

        usual = table.column(self._of_usual(numbers), self._names(), np.int64, self.usual)
        return self._spread(usual, numbers(self.own))

    def _of_usual(self, compute: Callable[[list[Mention]], T]) -> Callable[[list[Senses]], T]:
        return lambda names: compute(list(map(self.usual(names).__getitem__, names)))

    def _names(self) -> Indexes:
        """The senses of the spans that have the usual mention."""
        senses = self.batch.spans.senses
        return senses[self.which < 0] if self.own else senses

    def _spread(self, of_usual: NDArray[Any], of_own: NDArray[Any]) -> NDArray[Any]:
        if not self.own:
            return of_usual
        cells = of_own.take(self.which)
        cells[self.which < 0] = of_usual
        return cells

    def keep(self, chosen: Mask) -> None:
        if not chosen.all():
            self.batch.spans, self.which = self.batch.spans.at(chosen), self.which[chosen]

    def places(self) -> tuple[list[int], list[int], list[str]]:
        """The start, end and text of each in its document."""
        batch, rows = self.batch, self.batch.text_numbers(self.batch.spans.starts)
        offsets, texts = batch.offsets[rows], map(batch.texts.__getitem__, rows.tolist())
        starts, ends = ((edges - offsets).tolist() for edges in batch.spans[:2])
        return starts, ends, [text[a:b] for text, a, b in zip(texts, starts, ends, strict=True)]

    def by_text(self, of_spans: list[T]) -> list[list[T]]:
        return [of_spans[low:high] for low, high in pairwise(self.batch.bounds.tolist())]

    def placed(self) -> list[list[Mention]]:
        """Those of each text, as objects of their own."""
        rows = zip(self.column(list).tolist(), *self.places(), strict=True)
        return self.by_text([replace(one, start=a, end=b, text=text) for one, a, b, text in rows])
