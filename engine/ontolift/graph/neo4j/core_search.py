"""Distances between concepts, sought in the core.

Most of a search goes on the neighbours of a few hubs. So once there are many pairs, Neo4j searches
from each hub to all nodes. That gives a pair's shortest path through any hub, and only a shorter
one without hubs is left to seek.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ontolift._support.arrays import Indexes, map_array, save_array
from ontolift._support.derived import derived_file
from ontolift._support.iterables import chunks
from ontolift._support.memo import BatchCache
from ontolift.graph.neo4j.core import HUB_LINK, LINK
from ontolift.graph.neo4j.kept import Pair
from ontolift.graph.neo4j.schema import Pointer
from ontolift_cypher import query

BATCH_ROWS = 10_000
PARALLEL_QUERIES = 4
FEWEST_PAIRS = 100
FEWEST_STEPS = 4
"""Each bound makes a query of its own, and a lower one saves less than that costs."""
LINKS_A_SEARCH = 200
"""The searches from all hubs cost about as much as one between a pair for so many links."""

T = TypeVar("T")
Ask = Callable[..., Sequence[Any]]
"""Runs a query with its parameters."""
Search = tuple[int, int, int]
"""Two nodes, and the bound."""


class CoreSearch:
    def __init__(self, pointer: Pointer, ask: Ask) -> None:
        self._pointer, self._ask, self._searched = pointer, ask, 0
        self._anchors = BatchCache(self._fetch_anchors)
        self._lengths = BatchCache(self._search)

    def distances(self, pairs: Sequence[Pair], bound: int) -> dict[Pair, int]:
        """Of the pairs whose ends have different anchors."""
        anchors = self._anchors(id_ for pair in pairs for id_ in pair)
        searches: dict[Pair, Search] = {}
        for pair in pairs:
            if pair[0] in anchors and pair[1] in anchors:
                (one, steps), (other, more) = sorted(anchors[id_] for id_ in pair)
                if one != other:
                    searches[pair] = one, other, bound - steps - more
        lengths = self._lengths(searches.values())
        return {pair: lengths[search] + bound - search[2] for pair, search in searches.items()}

    def _fetch_anchors(self, ids: list[str]) -> dict[str, list[int]]:
        text = self._query("anchors")
        batches = chunks(ids, BATCH_ROWS)
        return dict(
            row for batch in batches for row in self._ask(text, batch={"ids": batch})[0]["rows"]
        )

    def _search(self, searches: list[Search]) -> dict[Search, int]:
        pointer, types = self._pointer, f"{LINK}|{HUB_LINK}"
        self._searched += len(searches)
        best = {search: search[2] + 1 for search in sorted(searches)}
        if pointer.hubs and self._searched * LINKS_A_SEARCH >= pointer.links:
            nodes = np.array([search[:2] for search in searches])
            through_hubs = self._from_hubs()[nodes].sum(axis=1).min(axis=1).tolist()
            for search, length in zip(searches, through_hubs, strict=True):
                if length < pointer.core_nodes:
                    best[search] = min(length, best[search])
            types = LINK

        def steps_for(search: Search) -> int:
            return min(max(best[search] - 1, FEWEST_STEPS), pointer.core_nodes)

        def shortest(batch: list[Search]) -> dict[Search, int]:
            left, right, _ = zip(*batch, strict=True)
            text = self._query("core_distances", types=types, bound=steps_for(batch[0]))
            return found_lengths(batch, self._ask(text, batch={"left": left, "right": right}))

        longest_first = sorted(best, key=steps_for, reverse=True)
        found = in_parallel(shortest, [list(some) for _, some in groupby(longest_first, steps_for)])
        return {search: min(length, found.get(search, length)) for search, length in best.items()}

    def _from_hubs(self) -> Indexes:
        """For each node, its distance from each hub. With no path, it is the number of nodes."""
        nodes, hubs = self._pointer.core_nodes, self._pointer.hubs
        text = self._query("hub_distances", types=f"{LINK}|{HUB_LINK}")

        def write(path: Path) -> None:
            distances = np.full((nodes, hubs), nodes, np.int32)
            with ThreadPoolExecutor(PARALLEL_QUERIES) as pool:
                answers = pool.map(lambda hub: self._ask(text, hub=hub), range(hubs))
                for hub, levels in enumerate(answers):
                    for distance, reached in levels:
                        distances[reached, hub] = distance
                    distances[hub, hub] = 0
            save_array(path, distances)

        return map_array(derived_file(self._pointer.fingerprint, f"hubs-1-{hubs}.npy", write))

    def _query(self, name: str, **literals: str | int) -> str:
        return query(f"engine/{name}", generation=self._pointer.generation, **literals)


def found_lengths(asked: list[T], records: Sequence[Any]) -> dict[T, int]:
    """A query for distances answers with the places of the pairs that have a path."""
    [answer] = records
    return dict(zip(map(asked.__getitem__, answer["pairs"]), answer["distances"], strict=True))


def in_parallel(ask: Callable[[list[T]], dict[T, int]], groups: list[list[T]]) -> dict[T, int]:
    """Neo4j Community gives each query one core, and the searches are most of the time."""
    share = sum(map(len, groups)) // PARALLEL_QUERIES + 1
    size = min(max(share, FEWEST_PAIRS), BATCH_ROWS)
    batches = [batch for group in groups for batch in chunks(group, size)]
    with ThreadPoolExecutor(PARALLEL_QUERIES) as pool:
        return dict(item for answers in pool.map(ask, batches) for item in answers.items())
