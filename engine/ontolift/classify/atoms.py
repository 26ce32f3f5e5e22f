"""Stems and concepts by number. Batches share the numbers, so each is looked up by name once."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from ontolift._support.table import Table, renumbered
from ontolift.classify.arrays import Array

CONCEPT = "concept:"

_table = Table[str]()


def atom_table() -> Table[str]:
    """Its numbers depend on what the process saw before, so no result may depend on them."""
    global _table
    return (_table := _table.renewed())


@dataclass(frozen=True, eq=False)
class Atoms:
    """The distinct stems or concept terms of one batch, in the order in which it first has them."""

    table: Table[str]
    numbers: Array

    @classmethod
    def of(cls, texts: Iterable[str]) -> Self:
        table = atom_table()
        return cls(table, table.numbered(texts))

    @classmethod
    def among(cls, table: Table[str], numbers: Array) -> tuple[Self, Array]:
        """The atoms that have these numbers, and the place of each number among them."""
        distinct, places = renumbered(numbers, len(table.values))
        return cls(table, distinct), places

    @cached_property
    def texts(self) -> list[str]:
        return self.table.at(self.numbers)

    def __len__(self) -> int:
        return len(self.numbers)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.of, (self.texts,)


class KnownAtoms:
    """Those of a model."""

    def __init__(self, texts: list[str]) -> None:
        self._texts = texts
        self._last: tuple[Table[str] | None, Array] = None, np.empty(0)

    def places(self, atoms: Atoms) -> Array:
        """Where each of these is among the known ones, or else how many those are."""
        table, places = self._last
        if table is not atoms.table:
            numbers = atoms.table.numbered(self._texts)
            places = np.full(numbers.max(initial=0) + 2, len(numbers), np.int32)
            places[numbers] = np.arange(len(numbers))
            self._last = atoms.table, places
        return places.take(atoms.numbers, mode="clip")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._texts,)
