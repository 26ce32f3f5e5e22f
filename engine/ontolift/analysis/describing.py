"""All that is known of one concept, with its relatives cut to what a screen can show."""

from collections.abc import Collection, Iterator
from itertools import groupby
from typing import Any

import msgspec
from msgspec import Struct

from ontolift.analysis.lookup import broadest_first, find_concept
from ontolift.graph.protocol import Concept, ConceptDetails, OntologyGraph, Sources
from ontolift.graph.store import GraphLike, using_graph
from ontolift.settings import Bound, count_or_all
from ontolift_loaders.semantic_groups import type_name

DEEPEST_JSON = 100
"""Many JSON readers fail on deep nesting, so relatives further away are listed side by side."""


class Relative(Struct):
    id: str
    name: str
    descendants: int
    sources: Sources = ()
    """Those that state the edge by which it was reached."""
    relatives: list["Relative"] = []
    more: int = 0
    """How many of its relatives were left out."""
    repeated: bool = False
    """Whether this concept, with its relatives, stands elsewhere in the tree."""

    def walk(self) -> Iterator[tuple[int, "Relative", "Relative"]]:
        """Depth first: each relative in the tree, after its steps from here and the one before."""
        waiting = [(1, self, each) for each in reversed(self.relatives)]
        while waiting:
            steps, _, relative = found = waiting.pop()
            yield found
            waiting += [(steps + 1, relative, each) for each in reversed(relative.relatives)]

    def __repr__(self) -> str:
        return f"<{self.name} {self.id}, with {len(self.relatives) + self.more} relatives>"


class Related(Struct, frozen=True):
    """The concepts at the other end of one type of relation."""

    type: str
    inward: bool
    """Whether they are its subjects, as the drugs that may treat this disease are."""
    relatives: list[Relative]
    more: int


class Description(Struct, frozen=True, kw_only=True):
    concept: ConceptDetails
    hierarchy: Sources
    parents: Relative
    """The concept itself, as the trunk of a tree of its ancestors."""
    children: Relative
    relations: list[Related]

    @property
    def type_names(self) -> dict[str, str]:
        return {type_: type_name(type_) for type_ in self.concept.types}

    @property
    def name_sources(self) -> dict[str, list[str]]:
        return _sources_of(self.concept.names, self.concept.name_sources)

    @property
    def code_sources(self) -> dict[str, list[str]]:
        return _sources_of(self.concept.codes, self.concept.code_sources)

    @property
    def xrefs(self) -> dict[str, list[str]]:
        return _sources_of(self.concept.xrefs, self.concept.xref_sources)

    def to_dict(self) -> dict[str, Any]:
        """What `ontolift concept --json` prints."""
        sourced = ("type_names", "name_sources", "code_sources", "xrefs", "hierarchy")
        fields = (
            {name: getattr(self.concept, name) for name in Concept.__struct_fields__}
            | {name: getattr(self, name) for name in sourced}
            | _nested(self.parents, "parents")
            | _nested(self.children, "children")
        )
        fields["relations"] = [
            msgspec.structs.asdict(group) | {"relatives": list(map(_entry, group.relatives))}
            for group in self.relations
        ]
        return dict(msgspec.json.decode(msgspec.json.encode(fields)))


def describe_concept(
    graph: GraphLike,
    term: str,
    *,
    up: Bound = 2,
    down: Bound = 1,
    limit: Bound = 12,
    hierarchy: str | Collection[str] = (),
) -> Description:
    """A concept's names, codes, parents, children and relations, each with its sources.

    `up` and `down` are steps. `limit` is how many relatives of each concept to list, and how many
    concepts for each relation, the broadest first.
    """
    above, below, widest = map(count_or_all, ("up", "down", "limit"), (up, down, limit))
    with using_graph(graph, hierarchy) as opened:
        id_ = find_concept(opened, term).id
        concept = opened.details([id_])[id_]
        return Description(
            concept=concept,
            hierarchy=opened.hierarchy,
            parents=_tree(opened, concept, above, widest, upward=True),
            children=_tree(opened, concept, below, widest, upward=False),
            relations=list(_relations(opened, id_, widest)),
        )


def _tree(
    graph: OntologyGraph, concept: Concept, depth: int | None, widest: int | None, *, upward: bool
) -> Relative:
    """Breadth first, so that each concept unfolds once, where it is nearest."""
    trunk = Relative(concept.id, concept.name, concept.descendants)
    unfolded, frontier, steps = {trunk.id}, [trunk], 0
    while frontier and steps != depth:
        ids = [branch.id for branch in frontier]
        reached = graph.hypernyms(ids, 1) if upward else graph.hyponyms(ids, 1)
        concepts = graph.concepts(set().union(*reached.values()))
        shown = {
            id_: broadest_first(concepts[each] for each in reached[id_])[:widest] for id_ in ids
        }
        stated = graph.parents(ids if upward else (c.id for some in shown.values() for c in some))
        for branch in frontier:
            for each in shown[branch.id]:
                sources = stated[branch.id][each.id] if upward else stated[each.id][branch.id]
                twig = Relative(each.id, each.name, each.descendants, sources)
                twig.repeated = each.id in unfolded
                branch.relatives.append(twig)
                unfolded.add(each.id)
            branch.more = len(reached[branch.id]) - len(branch.relatives)
        frontier = [twig for branch in frontier for twig in branch.relatives if not twig.repeated]
        steps += 1
    return trunk


def _relations(graph: OntologyGraph, id_: str, widest: int | None) -> Iterator[Related]:
    for inward in (False, True):
        edges = graph.relations([id_], inward=inward)[id_]
        for type_, group in groupby(edges, lambda edge: edge.type):
            sources = {edge.id: edge.sources for edge in group}
            shown = [
                Relative(each.id, each.name, each.descendants, sources[each.id])
                for each in broadest_first(graph.concepts(sources).values())[:widest]
            ]
            yield Related(type_, inward, shown, len(sources) - len(shown))


def _sources_of(items: tuple[str, ...], sources: tuple[str, ...]) -> dict[str, list[str]]:
    """A graph of format 1 knows no sources."""
    known = {item: joined.split(",") for item, joined in zip(items, sources, strict=False)}
    return {item: known.get(item, []) for item in items}


def _entry(relative: Relative) -> dict[str, Any]:
    fields = {name: getattr(relative, name) for name in ("id", "name", "descendants", "sources")}
    return fields | ({"repeated": True} if relative.repeated else {})


def _nested(trunk: Relative, side: str) -> dict[str, Any]:
    top: dict[str, Any] = {side: [], f"more_{side}": trunk.more}
    lists = [top[side]]  # The one that takes relatives at each number of steps.
    for steps, before, relative in trunk.walk():
        entry = _entry(relative) | ({"via": before.id} if steps > DEEPEST_JSON else {})
        if relative.relatives or relative.more:
            entry |= {side: [], f"more_{side}": relative.more}
        lists[min(steps, DEEPEST_JSON) - 1].append(entry)
        lists[steps:] = [entry.get(side)]
    return top
