"""Edges as compressed rows, and breadth-first walks over them."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ontolift._support.arrays import Indexes, distinct, expand_ranges


class EdgeList(NamedTuple):
    """Edges between positions in `ids`, the sorted concepts that they reach."""

    ids: list[str]
    child: Indexes
    parent: Indexes


class Adjacency(NamedTuple):
    """The neighbours of node `n` are `targets[starts[n]:starts[n + 1]]`."""

    starts: Indexes
    targets: NDArray[np.int32]

    @classmethod
    def from_edges(cls, sources: Indexes, targets: Indexes, nodes: int) -> Self:
        starts = np.concatenate([[0], np.cumsum(np.bincount(sources, minlength=nodes))])
        ordered = targets[np.argsort(sources, kind="stable")].astype(np.int32)
        # As mapped arrays are, or each kernel would be compiled for both kinds.
        starts.flags.writeable = ordered.flags.writeable = False
        return cls(starts, ordered)

    def of(self, node: int) -> Indexes:
        return self.targets[self.starts[node] : self.starts[node + 1]]

    def origins(self) -> Indexes:
        """The node that each edge leaves."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def strong_components(self) -> Indexes:
        """For each node, a number that those share which can reach each other."""
        from scipy.sparse import csgraph, csr_array

        shape = (len(self.starts) - 1,) * 2
        edges = np.ones(len(self.targets), bool), (self.origins(), self.targets)
        return np.asarray(csgraph.connected_components(csr_array(edges, shape), True, "strong")[1])

    def walk(self, origins: Indexes, depth: int | None) -> tuple[Indexes, Indexes, Indexes]:
        """Walk from all origins at once.

        Returns the position in `origins`, the node and the least number of steps for everything
        within `depth`, sorted by position, steps and node. An origin does not reach itself.
        """
        nodes = len(self.starts) - 1
        # A pair (position, node) is one integer, so that sets of pairs are sorted arrays.
        frontier = seen = np.arange(len(origins)) * nodes + origins
        levels = [frontier[:0]]
        while len(frontier) and (depth is None or len(levels) <= depth):
            position, node = np.divmod(frontier, nodes)
            owner, edge = expand_ranges(self.starts[node], self.starts[node + 1])
            reached = distinct(position[owner] * nodes + self.targets[edge])
            frontier = reached[seen[seen.searchsorted(reached) % len(seen)] != reached]
            seen = np.sort(np.concatenate([seen, frontier]), kind="stable")
            levels.append(frontier)

        position, node = np.divmod(np.concatenate(levels), nodes)
        steps = np.repeat(np.arange(len(levels)), [len(level) for level in levels])
        order = np.argsort(position, kind="stable")
        return position[order], node[order], steps[order]
