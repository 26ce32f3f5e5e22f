"""What was worked out for each word, recalled for a whole batch without a Python step a word."""

import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ontolift.text.splitting import Split

_SLOT_BITS = 19
_BASE = 0x9E3779B97F4A7C15


class WordCache:
    """A table of fixed size. A word's hash picks its slot, and a new word evicts the one there."""

    def __init__(self, record_of: Callable[[str], bytes], record: np.dtype[Any]) -> None:
        self._record_of, self._record = record_of, record
        self._hashes = np.zeros(1 << _SLOT_BITS, dtype=np.uint64)
        self._records = np.zeros(1 << _SLOT_BITS, dtype=np.dtype((np.void, record.itemsize)))
        self._lock = threading.Lock()

    def records(self, split: Split) -> NDArray[Any]:
        hashes = _word_hashes(split)
        slots = (hashes >> np.uint64(64 - _SLOT_BITS)).view(np.int64)
        with self._lock:
            records = self._records.take(slots)
            missed = np.flatnonzero(self._hashes.take(slots) != hashes)
            _, firsts, copies = np.unique(hashes[missed], return_index=True, return_inverse=True)
            new = missed[firsts]
            spans = zip(split.starts[new].tolist(), split.ends[new].tolist(), strict=True)
            made = b"".join([self._record_of(split.joined[start:end]) for start, end in spans])
            records[missed] = np.frombuffer(made, dtype=records.dtype)[copies]
            # One word for each slot, so that its hash and its record cannot be of two words.
            stored = new[np.unique(slots[new], return_index=True)[1]]
            self._hashes[slots[stored]], self._records[slots[stored]] = (
                hashes[stored],
                records[stored],
            )
        return records.view(self._record)


def _word_hashes(split: Split) -> NDArray[np.uint64]:
    """A polynomial in each word's code points, from running sums over all the text."""
    powers, inverse_powers = _powers(max(20, len(split.codes).bit_length()))
    sums = split.codes * powers[: len(split.codes)]
    np.cumsum(sums, out=sums)
    shifted = sums.take(split.ends - 1) - sums.take(split.starts - 1)
    return np.asarray(shifted * inverse_powers.take(split.starts - 1))


@lru_cache(maxsize=1)
def _powers(bits: int) -> tuple[NDArray[np.uint64], NDArray[np.uint64]]:
    base, inverse = (np.full(1 << bits, pow(_BASE, sign, 2**64), np.uint64) for sign in (1, -1))
    return np.cumprod(base), np.cumprod(inverse)
