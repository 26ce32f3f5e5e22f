"""The two searches that are too long for Python loops. Importing this module loads numba."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numba import njit

from ontolift._support.arrays import Indexes
from ontolift.graph.adjacency import Adjacency

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first use, and keep the result for later runs if any folder can hold it."""
    try:
        return cast(F, njit(cache=True)(function))
    except RuntimeError:  # A read-only install, and no home.
        return cast(F, njit(function))


@kernel
def count_descendants(parents: Adjacency) -> Indexes:
    """How many distinct other nodes lie below each node."""
    nodes = len(parents.starts) - 1
    descendants = np.zeros(nodes, np.uint32)
    last_seen_from = np.full(nodes, -1, np.int32)
    queue = np.empty(nodes, np.int32)
    for origin in range(nodes):
        queue[0] = last_seen_from[origin] = origin
        head, tail = 0, 1
        while head < tail:
            node = queue[head]
            head += 1
            for edge in range(parents.starts[node], parents.starts[node + 1]):
                parent = parents.targets[edge]
                if last_seen_from[parent] != origin:
                    last_seen_from[parent] = origin
                    descendants[parent] += 1
                    queue[tail] = parent
                    tail += 1
    return descendants


@kernel
def pair_distances(parents: Adjacency, children: Adjacency, pairs: Indexes, bound: int) -> Indexes:
    """Undirected distances by searching from both ends; `bound + 1` if they do not meet."""
    nodes = len(parents.starts) - 1
    distances = np.full(len(pairs), bound + 1, np.int64)
    # Marks are unique to each end of each pair, so the array is never cleared.
    marks = np.zeros(nodes, np.int64)
    queues = np.empty((2, nodes), np.int32)
    for pair in range(len(pairs)):
        if pairs[pair, 0] == pairs[pair, 1]:
            distances[pair] = 0
            continue
        heads, tails = np.zeros(2, np.int64), np.ones(2, np.int64)
        for side in range(2):
            queues[side, 0] = pairs[pair, side]
            marks[pairs[pair, side]] = 2 * pair + 1 + side
        for steps in range(1, bound + 1):
            side = 0 if tails[0] - heads[0] <= tails[1] - heads[1] else 1
            own, other = 2 * pair + 1 + side, 2 * pair + 2 - side
            level = queues[side, heads[side] : tails[side]]
            heads[side] = tails[side]
            met = False
            for node in level:
                for edges in (parents, children):
                    for neighbour in edges.targets[edges.starts[node] : edges.starts[node + 1]]:
                        if marks[neighbour] == other:
                            met = True
                        elif marks[neighbour] != own:
                            marks[neighbour] = own
                            queues[side, tails[side]] = neighbour
                            tails[side] += 1
                if met:
                    distances[pair] = steps
                    break
            if met or heads[side] == tails[side]:
                break
    return distances
