"""The calls that both stores answer, identically and in batches."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from types import TracebackType
from typing import TYPE_CHECKING, Protocol, Self

from msgspec import Struct

from ontolift.graph.summary import GraphInfo
from ontolift_loaders.errors import OntoliftError

if TYPE_CHECKING:
    import polars as pl

    from ontolift.graph.adjacency import EdgeList
    from ontolift.graph.tables import GraphTables

Relatives = dict[str, int]
"""Concept ids with their least number of ISA steps, ordered by that number and then by id."""
Sources = tuple[str, ...]

IS_A = "isa"
FILED_UNDER = "filed_under"
"""The relation to a parent that a source gives and the pooled hierarchy leaves out.

A source's own hierarchy is its ISA edges together with these. No pair has both.
"""


class GraphError(OntoliftError):
    """A graph that is missing, damaged, out of reach or in the way."""


class Concept(Struct, frozen=True, kw_only=True):
    """What most work needs of a row of `GraphTables.concepts`."""

    id: str
    name: str
    types: tuple[str, ...]
    sources: tuple[str, ...]
    codes: tuple[str, ...]
    names: tuple[str, ...]
    merged_ids: tuple[str, ...]
    definition: str | None
    descendants: int

    def information_content(self, concepts: int) -> float:
        """Intrinsic, after Seco et al. (2004): 1 for a leaf, 0 above all other `concepts`."""
        return 1 - math.log(self.descendants + 1) / math.log(max(concepts, 2))


class ConceptDetails(Concept, frozen=True, kw_only=True):
    """The whole row. A graph of format 1 has nothing in the further fields."""

    name_sources: tuple[str, ...] = ()
    code_sources: tuple[str, ...] = ()
    code_names: tuple[int, ...] = ()
    secondary_codes: tuple[str, ...] = ()
    xrefs: tuple[str, ...] = ()
    xref_sources: tuple[str, ...] = ()


class Relation(Struct, frozen=True, order=True):
    """An edge other than ISA, as seen from one end. `id` is the other end."""

    type: str
    id: str
    sources: Sources


class OntologyGraph(Protocol):
    """An open graph. Only `resolve` knows merged ids; unknown ids are left out of each answer."""

    location: str
    """The folder or address that opens this graph again."""
    info: GraphInfo
    hierarchy: Sources = ()
    """The sources whose own hierarchies are walked. With none, the ISA edges are."""

    @property
    def size(self) -> int:
        """How many concepts the hierarchy has: all, or those that its sources' edges reach."""

    def within(self, sources: str | Collection[str], *, allow_flat: bool = False) -> Self:
        """This graph with the hierarchy of some sources, or of "all", in place of its ISA edges.

        Walks, distances, `size` and concepts' `descendants` follow it; `scan` and `tables` do not.
        Sources that give no edge at all are an error, unless `allow_flat`. Closing either graph
        closes both.
        """

    def resolve(self, ids: Iterable[str]) -> dict[str, str]:
        """The concept that stands for each id, merged or not."""

    def concepts(self, ids: Iterable[str]) -> dict[str, Concept]: ...

    def details(self, ids: Iterable[str]) -> dict[str, ConceptDetails]:
        """Concepts with the sources of their names and codes."""

    def parents(self, ids: Iterable[str]) -> dict[str, dict[str, Sources]]:
        """Each concept's parents in order of id, with all the sources that state each edge."""

    def relations(
        self,
        ids: Iterable[str],
        types: str | Collection[str] | None = None,
        *,
        inward: bool = False,
    ) -> dict[str, list[Relation]]:
        """The edges of these types, or of all but ISA, that leave each concept, by type and id.

        With `inward`, those that arrive at it: the drugs that may treat a disease.
        """

    def hypernyms(self, ids: Iterable[str], depth: int | None) -> dict[str, Relatives]:
        """Ancestors within `depth` steps, or all for None. No concept is its own ancestor."""

    def hyponyms(self, ids: Iterable[str], depth: int | None) -> dict[str, Relatives]:
        """Descendants, as `hypernyms` gives ancestors."""

    def distances(self, pairs: Sequence[tuple[str, str]], bound: int) -> list[int]:
        """Undirected shortest-path lengths; `bound + 1` where there is no path within `bound`."""

    def paths(self, pairs: Sequence[tuple[str, str]], bound: int) -> list[tuple[str, ...]]:
        """The ids along each shortest path, ends included; of several, the first by its ids.

        Empty where there is no path within `bound`.
        """

    def edge_list(self) -> "EdgeList":
        """Every edge of the hierarchy."""

    def scan(self, columns: Sequence[str]) -> Iterator["pl.DataFrame"]:
        """These columns of the concept table, in order of id, a slice at a time."""

    def tables(self) -> "GraphTables":
        """The whole graph, as it was loaded."""

    def close(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close()
