"""64-bit hashes for kernels: making them, tables of them, and finding them in a sorted array."""

import numpy as np
from numpy.typing import ArrayLike

from ontolift._support.arrays import Hashes, Indexes
from ontolift._support.kernels import allocating_helper, helper, kernel

NO_HASH, _SPREAD = np.uint64(0xCBF29CE484222325), np.uint64(0x9E3779B97F4A7C15)


@helper
def hash_step(hash_: np.uint64, code: int) -> np.uint64:
    """The hash of a sequence after one more number."""
    return (hash_ ^ np.uint64(code)) * _SPREAD


class Lookup:
    """Keys with their numbers. Any other key has -1. Kernels read `slots` by `number_of`."""

    def __init__(self, keys: ArrayLike = (), numbers: ArrayLike = ()) -> None:
        self.slots, self.size = empty_slots(0), 0
        self.add(np.asarray(keys, np.uint64), np.asarray(numbers, np.int64))

    def add(self, keys: Hashes, numbers: Indexes) -> None:
        self.size += len(keys)
        if 2 * self.size > len(self.slots):
            old, larger = self.slots[self.slots[:, 1] > 0], empty_slots(self.size)
            _insert(old[:, 0].copy(), old[:, 1].astype(np.int64) - 1, larger)
            self.slots = larger
        _insert(keys, numbers, self.slots)

    def find(self, keys: Hashes) -> tuple[Indexes, Indexes]:
        """Each key's number, and the first position of each key that has none."""
        return _find(keys, self.slots)

    def __getitem__(self, keys: Hashes) -> Indexes:
        return self.find(keys)[0]


@allocating_helper
def empty_slots(keys: int) -> Hashes:
    """A hash table with room for so many keys. A slot is a key, and a value that is 0 if free."""
    size = 4
    while size < 2 * keys:
        size *= 2
    return np.zeros((size, 2), np.uint64)


@helper
def slot_of(slots: Hashes, key: np.uint64) -> int:
    """The slot that holds this key, or else the free one for it."""
    last = len(slots) - 1
    slot = np.int64(key * _SPREAD >> np.uint64(32)) & last
    while slots[slot, 1] and slots[slot, 0] != key:
        slot = slot + 1 & last
    return int(slot)


@helper
def number_of(slots: Hashes, key: np.uint64) -> int:
    return int(np.int64(slots[slot_of(slots, key), 1])) - 1


@kernel
def _find(keys: Hashes, slots: Hashes) -> tuple[Indexes, Indexes]:
    numbers, missed, count = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64), 0
    for at in range(len(keys)):
        numbers[at], missed[count] = number_of(slots, keys[at]), at
        count += int(numbers[at] < 0)
    return numbers, first_of_each(keys, missed[:count])


@allocating_helper
def first_of_each(keys: Indexes, positions: Indexes) -> Indexes:
    """Of these positions, those at which a key is new."""
    seen, firsts, count = empty_slots(len(positions)), np.empty(len(positions), np.int64), 0
    for at in positions:
        slot = slot_of(seen, np.uint64(keys[at]))
        if not seen[slot, 1]:
            seen[slot, 0], seen[slot, 1], firsts[count] = keys[at], 1, at
            count += 1
    return firsts[:count]


@kernel
def first_places(wanted: Hashes, keys: Hashes) -> Indexes:
    """As `keys.searchsorted(wanted)`, for keys that are spread evenly: a few guesses come close."""
    places, density, last = np.zeros(len(wanted), np.int64), len(keys) / 2.0**62, len(keys) - 1
    for _ in range(4 if len(keys) else 0):  # In step, so that the reads of memory overlap.
        for at in range(len(wanted)):
            distance = _quarter(wanted[at]) - _quarter(keys[np.uint64(places[at])])
            places[at] = min(max(places[at] + int(distance * density), 0), last)
    for at in range(len(wanted)):
        place = places[at]
        while place <= last and keys[place] < wanted[at]:
            place += 1
        while place and keys[place - 1] >= wanted[at]:
            place -= 1
        places[at] = place
    return places


@helper
def _quarter(key: np.uint64) -> np.int64:
    return np.int64(key >> np.uint64(2))


@kernel
def _insert(keys: Hashes, numbers: Indexes, slots: Hashes) -> None:
    for at in range(len(keys)):
        slot = slot_of(slots, keys[at])
        slots[slot, 0], slots[slot, 1] = keys[at], numbers[at] + 1
