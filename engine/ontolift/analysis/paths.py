"""Ways from one concept to another, with the direction of each step. No way is an empty list."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import Literal

import networkx as nx
from msgspec import Struct

from ontolift.analysis.lookup import Named, find_placed, require_concepts
from ontolift.analysis.networks import neighbourhood
from ontolift.graph.protocol import OntologyGraph, Sources
from ontolift.graph.store import GraphLike, using_graph


class Step(Named, frozen=True):
    direction: Literal["up", "down"] | None
    """Whether this concept is a parent or a child of the one before it."""
    sources: Sources = ()
    """Those that state the edge from the one before it."""


class ConceptPath(Struct, frozen=True, kw_only=True):
    a: str
    b: str
    a_name: str
    b_name: str
    distance: int | None
    """None if there is no path."""
    path: list[Step]


def find_path(
    graph: GraphLike,
    a: str,
    b: str,
    *,
    via_ancestor: bool = False,
    max_distance: int = 20,
    hierarchy: str | Collection[str] = (),
) -> ConceptPath:
    """The `shortest_path` between two terms or, if `via_ancestor`, their `ancestor_path`."""
    with using_graph(graph, hierarchy) as opened:
        start, end = find_placed(opened, a), find_placed(opened, b)
        search = ancestor_path if via_ancestor else shortest_path
        steps = search(opened, start.id, end.id, max_distance)
    distance = len(steps) - 1 if steps else None
    return ConceptPath(
        a=start.id, b=end.id, a_name=start.name, b_name=end.name, distance=distance, path=steps
    )


def shortest_path(graph: OntologyGraph, a: str, b: str, max_distance: int = 20) -> list[Step]:
    """From id `a` to id `b` along ISA edges in either direction, so also by a shared child."""
    require_concepts(graph, {a, b})
    [ids] = graph.paths([(a, b)], max_distance)
    parents = graph.hypernyms(ids, 1)
    return _steps(graph, ids, [here in parents[before] for before, here in pairwise(ids)])


def ancestor_path(graph: OntologyGraph, a: str, b: str, max_distance: int = 20) -> list[Step]:
    """From id `a` up to the nearest common ancestor, and down to id `b`."""
    above = neighbourhood(graph, (a, b), up=None, down=0)
    from_a, from_b = (nx.single_source_shortest_path(above, id_) for id_ in (a, b))
    ways = [(from_a[top], from_b[top][-2::-1]) for top in sorted(from_a.keys() & from_b.keys())]
    up, down = min(ways, key=lambda way: sum(map(len, way)), default=([], []))
    ids = up + down if len(up + down) <= max_distance + 1 else []
    return _steps(graph, ids, [position < len(up) for position in range(1, len(ids))])


def _steps(graph: OntologyGraph, ids: Sequence[str], rises: Sequence[bool]) -> list[Step]:
    concepts, parents = graph.concepts(ids), graph.parents(ids)
    steps = [Step(id_, concepts[id_].name, None) for id_ in ids[:1]]
    for (before, here), up in zip(pairwise(ids), rises, strict=True):
        sources = parents[before][here] if up else parents[here][before]
        steps.append(Step(here, concepts[here].name, "up" if up else "down", sources))
    return steps
