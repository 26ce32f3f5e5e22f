"""The part of the hierarchy around some concepts, as a networkx graph."""

from collections.abc import Iterable

import msgspec
import networkx as nx

from ontolift._support.iterables import one_or_many
from ontolift.analysis.lookup import broadest_first, require_concepts
from ontolift.graph.protocol import OntologyGraph
from ontolift_loaders.errors import OntoliftError

MOST_CONCEPTS = 200_000


class TooManyConceptsError(OntoliftError):
    def __init__(self, limit: int) -> None:
        super().__init__(
            f"This neighbourhood has more than {limit:,} concepts, the limit for this output. "
            "Ask for fewer steps with `up=` or `down=`, or for fewer `children=`."
        )


def neighbourhood(
    graph: OntologyGraph,
    ids: str | Iterable[str],
    *,
    up: int | None = 2,
    down: int | None = 1,
    children: int | None = None,
    limit: int = MOST_CONCEPTS,
) -> nx.DiGraph:
    """The concepts within `up` and `down` steps of `ids`. Edges run from child to parent.

    None means no bound. Of each concept's children, only the `children` with the most descendants
    are followed. A node has the fields of its `Concept`, its `level` (steps above `ids`, negative
    below) and `hidden_children`, the number left out by `children`. An edge has its `sources`.
    """
    centre = sorted(set(one_or_many(ids)))
    concepts = require_concepts(graph, centre)
    levels = dict.fromkeys(centre, 0)
    for ancestors in graph.hypernyms(centre, up).values():
        levels |= {id_: min(steps, levels.get(id_, steps)) for id_, steps in ancestors.items()}

    below: dict[str, list[str]] = {}
    frontier, steps = centre, 0
    while frontier and steps != down and len(levels) <= limit:
        steps += 1
        found = graph.hyponyms([id_ for id_ in frontier if concepts[id_].descendants], 1)
        below |= {id_: list(relatives) for id_, relatives in found.items()}
        reached = set().union(*found.values())
        if children is None and len(reached) > limit:
            raise TooManyConceptsError(limit)
        concepts |= graph.concepts(reached - set(concepts))
        followed = {
            child.id
            for some in found.values()
            for child in broadest_first(concepts[id_] for id_ in some)[:children]
        }
        frontier = sorted(followed - set(below))
        levels = dict.fromkeys(frontier, -steps) | levels
    if len(levels) > limit:
        raise TooManyConceptsError(limit)

    concepts |= graph.concepts(set(levels) - set(concepts))
    network = nx.DiGraph()
    for id_ in sorted(levels):
        hidden = sum(child not in levels for child in below.get(id_, ()))
        fields = msgspec.structs.asdict(concepts[id_])
        network.add_node(fields.pop("id"), **fields, level=levels[id_], hidden_children=hidden)
    parents = graph.parents(network)
    network.add_edges_from(
        (id_, parent, {"sources": sources})
        for id_ in sorted(levels)
        for parent, sources in parents[id_].items()
        if parent in levels
    )
    return network
