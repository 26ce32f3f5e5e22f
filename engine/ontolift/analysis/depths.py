"""Depth in a hierarchy that can have several roots, several parents and cycles."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from ontolift._support.arrays import Indexes


class Layers(NamedTuple):
    depth: Indexes
    """1 for a root, and otherwise 1 more than the fewest steps up to a root."""
    group: Indexes
    """Equal for concepts that are each other's ancestors, and for no others."""


def layers(child: Indexes, parent: Indexes, concepts: int) -> Layers:
    """A root has no parent, or lies in a cycle from which no edge leads further up."""
    down = csr_array((np.ones(len(child)), (parent, child)), shape=(concepts, concepts))
    _, group = connected_components(down, connection="strong")
    leads_up = group[child][group[child] != group[parent]]
    roots = np.flatnonzero(~np.isin(group, leads_up))
    return Layers(dijkstra(down, indices=roots, min_only=True).astype(np.int64) + 1, group)
