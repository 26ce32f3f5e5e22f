"""Distinct values by number, so that whatever depends on a value alone is worked out once."""

import threading
from collections.abc import Callable, Hashable, Iterable
from functools import cache, partial
from itertools import islice
from operator import attrgetter
from typing import Any, Generic, Self, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ontolift._support.arrays import Hashes, Indexes, Mask
from ontolift._support.hashes import Lookup, first_of_each
from ontolift._support.kernels import kernel
from ontolift._support.pieces import Pieces, Pool

V = TypeVar("V")

_LIMIT = 500_000


class Table(Generic[V]):
    """It only grows, so a number stays good for as long as its table is held."""

    def __init__(self, *values: V) -> None:
        self.values = list(values)
        self._numbers = {value: number for number, value in enumerate(values)}
        self._lookup = Lookup()
        self._columns: dict[object, tuple[NDArray[Any], NDArray[np.bool_]]] = {}
        self._pools: dict[object, Pool] = {}
        self._first_values, self._lock = values, threading.RLock()

    def renewed(self) -> Self:
        """This table, or a new one if it is full."""
        is_full = max(self._lookup.size, len(self.values)) > _LIMIT
        return type(self)(*self._first_values) if is_full else self

    def number(self, value: V) -> int:
        with self._lock:
            number = self._numbers.get(value)
            return int(self.numbered([value])[0]) if number is None else number

    def numbered(self, values: Iterable[V]) -> Indexes:
        with self._lock:
            known, listed = self._numbers, list(values)
            numbers = [known.setdefault(value, len(known)) for value in listed]
            if new := len(known) - len(self.values):
                self.values += list(islice(reversed(known), new))[::-1]
        return np.array(numbers, np.int64)

    def at(self, numbers: Indexes) -> list[V]:
        return list(map(self.values.__getitem__, numbers.tolist()))

    def numbers(self, hashes: Hashes, values_at: Callable[[Indexes], Iterable[V]]) -> Indexes:
        """The number for each hash. `values_at` gets the first position of each one that is new."""
        with self._lock:
            numbers, new = self._lookup.find(hashes)
            if len(new):
                self._lookup.add(hashes[new], self.numbered(values_at(new)))
                missed = (numbers < 0).nonzero()[0]
                numbers[missed] = self._lookup[hashes[missed]]
        return numbers

    def column(
        self,
        compute: Callable[[list[V]], Iterable[Any]],
        numbers: Indexes,
        dtype: DTypeLike = object,
        key: Hashable = None,
    ) -> NDArray[Any]:
        """What `compute` makes of these values. It is given only those that are new to it.

        The column is kept under `key`, or else under `compute` itself.
        """
        name = key or compute, dtype
        with self._lock:
            cells, is_filled = self._columns.get(name) or (np.zeros(0, dtype), np.zeros(0, bool))
            if (short := len(self.values) - len(cells)) > 0:
                more = max(short, len(cells))
                cells, is_filled = self._columns[name] = (
                    np.concatenate([cells, np.zeros(more, dtype)]),
                    np.concatenate([is_filled, np.zeros(more, bool)]),
                )
            if len(new := _unfilled(np.ascontiguousarray(numbers), is_filled)):
                made = compute(self.at(new))
                cells[new] = made if isinstance(made, np.ndarray) else np.fromiter(made, dtype)
                is_filled[new] = True
            return cells.take(numbers)

    def pieces(
        self,
        compute: Callable[[list[V]], Pieces],
        numbers: Indexes,
        dtype: DTypeLike = np.uint8,
        key: Hashable = None,
    ) -> tuple[Indexes, Pieces]:
        """As `column`, for cells of any length: the place of each among all that there are."""
        with self._lock:
            if not (pool := self._pools.get(key or compute)):
                pool = self._pools[key or compute] = Pool(dtype)
            places = self.column(lambda new: pool.add(compute(new)), numbers, np.int64, pool)
            return places, pool.pieces


@kernel
def _unfilled(numbers: Indexes, is_filled: Mask) -> Indexes:
    """Each of them once."""
    positions, count = np.empty(len(numbers), np.int64), 0
    for at, number in enumerate(numbers):
        positions[count] = at
        count += int(not is_filled[number])
    new = first_of_each(numbers, positions[:count])
    for place, at in enumerate(new):
        new[place] = numbers[at]
    return new


def renumbered(numbers: Indexes, limit: int) -> tuple[Indexes, Indexes]:
    """The distinct numbers, all below `limit`, as they first occur; and each one's place there."""
    return _renumbered(numbers.astype(np.int32), limit)


@kernel
def _renumbered(numbers: Indexes, limit: int) -> tuple[Indexes, Indexes]:
    seen, count = np.zeros(limit, np.int32), 0
    distinct, places = np.empty(min(limit, len(numbers)), np.int64), np.empty_like(numbers)
    for at in range(len(numbers)):
        if not seen[numbers[at]]:
            distinct[count] = numbers[at]
            count += 1
            seen[numbers[at]] = count
        places[at] = seen[numbers[at]] - 1
    return distinct[:count], places


@cache
def each(compute: Callable[[Any], Any] | str) -> Callable[[list[Any]], Iterable[Any]]:
    """For `Table.column`: a module's function of one value, or the name of an attribute."""
    return partial(map, attrgetter(compute) if isinstance(compute, str) else compute)
