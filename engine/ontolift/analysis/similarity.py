"""Five measures of how alike two concepts are. docs/analysts.md derives them."""

import math
from collections.abc import Collection, Iterable, Iterator

import numpy as np
from msgspec import Struct

from ontolift._support.iterables import chunks
from ontolift.analysis.lookup import Named, find_placed, require_concepts
from ontolift.analysis.stats import graph_shape, layers
from ontolift.graph.protocol import OntologyGraph
from ontolift.graph.store import GraphLike, using_graph

MEASURES = ("path", "wu_palmer", "leacock_chodorow", "resnik", "lin")

_BATCH_PAIRS = 250  # A concept of a full UMLS can have thousands of ancestors.


class Ancestor(Named, frozen=True):
    steps_from_a: int
    steps_from_b: int
    depth: int
    information: float


class Similarity(Struct, frozen=True, kw_only=True):
    a: Named
    b: Named
    distance: int | None = None
    """The fewest steps up to a common ancestor and down again; None if they have none."""
    path: float = 0.0
    wu_palmer: float = 0.0
    leacock_chodorow: float = 0.0
    resnik: float = 0.0
    lin: float = 0.0
    lowest_common_ancestors: tuple[Ancestor, ...] = ()
    """The most informative first."""


def compare_concepts(
    graph: GraphLike, a: str, b: str, *, hierarchy: str | Collection[str] = ()
) -> Similarity:
    """Path, Wu-Palmer, Leacock-Chodorow, Resnik and Lin similarity of two terms."""
    with using_graph(graph, hierarchy) as opened:
        return next(similarities(opened, [(find_placed(opened, a).id, find_placed(opened, b).id)]))


def similarities(graph: OntologyGraph, pairs: Iterable[tuple[str, str]]) -> Iterator[Similarity]:
    """Compare each pair of ids. A concept counts as its own ancestor here."""
    for batch in chunks(pairs, _BATCH_PAIRS):
        ancestry = _Ancestry(graph, {id_ for pair in batch for id_ in pair})
        yield from (ancestry.compare(a, b) for a, b in batch)


class _Ancestry:
    """All that lies above some concepts, which is enough to know the depth of each part of it."""

    def __init__(self, graph: OntologyGraph, ids: set[str]) -> None:
        self._steps = {id_: {id_: 0} | above for id_, above in graph.hypernyms(ids, None).items()}
        self._concepts = require_concepts(graph, ids.union(*self._steps.values()))
        self._parents = graph.hypernyms(self._concepts, 1)
        self._size = graph.size
        self._deepest = max(graph_shape(graph).concepts_by_depth)

        row = {id_: number for number, id_ in enumerate(self._concepts)}
        edges = [(row[id_], row[parent]) for id_ in row for parent in self._parents[id_]]
        child, parent = np.array(edges, dtype=np.int64).reshape(-1, 2).T
        depth, group = layers(child, parent, len(row))
        self._depth: dict[str, int] = dict(zip(row, depth.tolist(), strict=True))
        self._group: dict[str, int] = dict(zip(row, group.tolist(), strict=True))

    def compare(self, a: str, b: str) -> Similarity:
        first, second = Named(a, self._concepts[a].name), Named(b, self._concepts[b].name)
        from_a, from_b = self._steps[a], self._steps[b]
        through = {id_: from_a[id_] + from_b[id_] for id_ in from_a.keys() & from_b.keys()}
        if not through:
            return Similarity(a=first, b=second)

        depth, information = self._depth, self._information
        lowest = sorted(self._lowest(set(through)), key=lambda id_: (-information(id_), id_))
        distance, shared = min(through.values()), information(lowest[0])
        own = information(a) + information(b)
        return Similarity(
            a=first,
            b=second,
            distance=distance,
            path=1 / (distance + 1),
            wu_palmer=max(2 * depth[id_] / (2 * depth[id_] + through[id_]) for id_ in through),
            leacock_chodorow=max(0.0, math.log(2 * self._deepest / (distance + 1))),
            resnik=shared,
            lin=2 * shared / own if own else 1.0,
            lowest_common_ancestors=tuple(
                Ancestor(
                    id_,
                    self._concepts[id_].name,
                    from_a[id_],
                    from_b[id_],
                    depth[id_],
                    information(id_),
                )
                for id_ in lowest
            ),
        )

    def _information(self, id_: str) -> float:
        return self._concepts[id_].information_content(self._size)

    def _lowest(self, common: set[str]) -> set[str]:
        """Those with no common ancestor below them, other than in a cycle of their own."""
        group = self._group
        higher = {
            group[parent]
            for id_ in common
            for parent in self._parents[id_]
            if group[parent] != group[id_]
        }
        return {id_ for id_ in common if group[id_] not in higher}
