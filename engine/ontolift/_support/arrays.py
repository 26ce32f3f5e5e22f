"""Array idioms that the graph and the matcher share."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Indexes = NDArray[np.integer[Any]]


def expand_ranges(starts: Indexes, ends: Indexes) -> tuple[Indexes, Indexes]:
    """Every number in each half-open range, as (which range, the number)."""
    sizes = ends - starts
    owner = np.repeat(np.arange(len(sizes)), sizes)
    return owner, np.arange(len(owner)) + (ends - np.cumsum(sizes))[owner]


def distinct(values: Indexes) -> Indexes:
    """The sorted distinct values. On integers this is several times faster than `np.unique`."""
    ordered = np.sort(values)
    return ordered.compress(np.diff(ordered, prepend=ordered[:1] - 1) != 0)
