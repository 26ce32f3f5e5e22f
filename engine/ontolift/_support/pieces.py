"""Byte strings or lists of numbers, end to end in one array, where kernels can read them."""

from collections.abc import Sequence
from itertools import cycle, islice, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ontolift._support.arrays import Indexes, running_total
from ontolift._support.kernels import helper, kernel

Bytes = NDArray[np.uint8]

SOURCES = 4
_COMMA = ord(",")
_BLOCK = 32


class Pieces(NamedTuple):
    content: NDArray[Any]
    bounds: Indexes

    @classmethod
    def of(cls, pieces: Sequence[bytes]) -> "Pieces":
        content = np.frombuffer(bytearray().join(pieces), np.uint8)
        return cls(content, running_total(map(len, pieces)))

    @classmethod
    def singly(cls, numbers: Indexes) -> "Pieces":
        return cls(numbers, np.arange(len(numbers) + 1))

    def at(self, numbers: Indexes) -> "Pieces":
        """Of lists of numbers."""
        return Pieces(*_gathered(numbers, *self))

    @property
    def sizes(self) -> Indexes:
        return self.bounds[1:] - self.bounds[:-1]

    def owners(self) -> Indexes:
        """The piece that each item is in."""
        return np.arange(len(self.bounds) - 1).repeat(self.sizes)

    def firsts(self) -> NDArray[Any]:
        return self.content[self.bounds[:-1]]

    def views(self) -> list[memoryview]:
        whole = self.content.data
        return [whole[low:high] for low, high in pairwise(self.bounds.tolist())]


class Pool:
    """Pieces that are only ever added to. What `pieces` was before stays good."""

    def __init__(self, dtype: DTypeLike) -> None:
        self.pieces, self._count = Pieces(np.zeros(0, dtype), np.zeros(1, np.int64)), 0

    def add(self, added: Pieces) -> Indexes:
        """Their numbers."""
        first = self._count
        start, self._count = self.pieces.bounds[first], first + len(added.bounds) - 1
        self.pieces = Pieces(
            _written(self.pieces.content, start, added.content),
            _written(self.pieces.bounds, first, added.bounds + start),
        )
        return np.arange(first, self._count)


def _written(array: NDArray[Any], at: int, values: NDArray[Any]) -> NDArray[Any]:
    if at + len(values) > len(array):
        old, array = array, np.empty((2 * (at + len(values)), *array.shape[1:]), array.dtype)
        array[:at] = old[:at]
    array[at : at + len(values)] = values
    return array


@kernel
def _gathered(numbers: Indexes, content: Indexes, bounds: Indexes) -> tuple[Indexes, Indexes]:
    edges = np.zeros(len(numbers) + 1, np.int64)
    for at, number in enumerate(numbers):
        edges[at + 1] = edges[at] + bounds[number + 1] - bounds[number]
    items = np.empty(edges[-1], np.int64)
    for at, number in enumerate(numbers):
        for step in range(edges[at + 1] - edges[at]):
            items[edges[at] + step] = content[bounds[number] + step]
    return items, edges


def without_repeats(lists: Pieces, size: int) -> Pieces:
    """Each list with only the first of equal numbers. They are below `size`."""
    return Pieces(*_without_repeats(*lists, size))


@kernel
def _without_repeats(numbers: Indexes, bounds: Indexes, size: int) -> tuple[Indexes, Indexes]:
    groups, firsts, count = np.zeros(size, np.int32), np.empty(len(numbers), np.int64), 0
    edges = np.zeros(len(bounds), np.int64)
    for group in range(1, len(bounds)):
        for number in numbers[bounds[group - 1] : bounds[group]]:
            firsts[count] = number
            count += int(groups[number] != group)
            groups[number] = group
        edges[group] = count
    return firsts[:count], edges


def listed(order: Indexes, bounds: Indexes, brackets: bytes, *sources: Pieces) -> list[memoryview]:
    """For each stretch of `order`, those pieces in brackets, less the comma after the last.

    In `order`, a piece is its number times `SOURCES`, plus the place of its source.
    """
    contents, edges = zip(*islice(cycle(sources), SOURCES), strict=True)
    return Pieces(*_listed(order, bounds, contents, edges, *brackets)).views()


@kernel
def _listed(
    order: Indexes,
    bounds: Indexes,
    contents: tuple[Bytes, ...],
    edges: tuple[Indexes, ...],
    opening: int,
    closing: int,
) -> tuple[Bytes, Indexes]:
    ranges = np.empty((len(order), 2), np.int64)
    lists = np.empty(2 * len(bounds) + _look_up(order, edges, ranges), np.uint8)
    ends = np.zeros(len(bounds), np.int64)
    for number in range(1, len(bounds)):
        lists[ends[number - 1]] = opening
        end = _copy_all(
            lists, ends[number - 1] + 1, contents, order, ranges, bounds[number - 1], bounds[number]
        )
        end += int(lists[end - 1] != _COMMA)
        lists[end - 1], ends[number] = closing, end
    return lists, ends


@helper
def _look_up(order: Indexes, edges: tuple[Indexes, ...], ranges: Indexes) -> int:
    """Fill in each piece's range, and give their size."""
    size = 0
    for at in range(len(order)):
        own, number = edges[order[at] & SOURCES - 1], order[at] // SOURCES
        ranges[at, 0], ranges[at, 1] = own[number], own[number + 1]
        size += own[number + 1] - own[number]
    return size


@helper
def _copy_all(
    target: Bytes,
    end: int,
    contents: tuple[Bytes, ...],
    order: Indexes,
    ranges: Indexes,
    low: int,
    high: int,
) -> int:
    for at in range(low, high):
        end = copy_to(target, end, contents[order[at] & SOURCES - 1], ranges[at, 0], ranges[at, 1])
    return end


@helper
def copy_to(target: Bytes, at: int, source: Bytes, start: int, end: int) -> int:
    """Say where the copy ends. What follows that in `target` is spoilt.

    Whole blocks and unsigned offsets leave the loop no branches, which makes it 7 times as fast.
    """
    for step in range(
        min(end - start + _BLOCK - 1 & -_BLOCK, len(source) - start, len(target) - at)
    ):
        target[np.uint64(at + step)] = source[np.uint64(start + step)]
    return at + end - start
