"""The Neo4j store: each call is a few batched Cypher queries."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import msgspec

from ontolift._support.iterables import chunks
from ontolift.graph.adjacency import EdgeList
from ontolift.graph.neo4j.connection import Connection, QueryError
from ontolift.graph.neo4j.core import FEWEST_EDGES
from ontolift.graph.neo4j.core_search import (
    BATCH_ROWS,
    FEWEST_PAIRS,
    CoreSearch,
    found_lengths,
    in_parallel,
)
from ontolift.graph.neo4j.kept import Pair, kept_concepts, kept_distances
from ontolift.graph.neo4j.schema import read_pointer
from ontolift.graph.protocol import (
    FILED_UNDER,
    IS_A,
    Concept,
    GraphError,
    Relation,
    Relatives,
    Sources,
)
from ontolift.graph.stored import C, StoredGraph
from ontolift.graph.summary import GraphInfo, LoadSummary
from ontolift_cypher import query

if TYPE_CHECKING:
    import polars as pl

    from neo4j import Query, Record
    from ontolift.graph.tables import GraphTables

BATCH_WALKS_UP = 2_000
BATCH_WALKS_DOWN = 50  # One of these can reach much of the graph.


class Neo4jGraph(StoredGraph):
    """The graph at a Bolt address. If a later load replaces it, every query fails."""

    def __init__(self, address: str) -> None:
        self.location = address
        self.connection = Connection(address)
        try:
            pointer = read_pointer(self.connection)
            if pointer is None:
                raise GraphError(
                    f"There is no Ontolift graph at {address}. "
                    f"Load one with `ontolift load SOURCE --graph {address}`."
                )
            self._pointer = pointer
            self._check()
        except BaseException:
            self.close()
            raise
        summary = msgspec.json.decode(pointer.summary, type=LoadSummary)
        self.info = GraphInfo(fingerprint=pointer.fingerprint, summary=summary)
        self._core = CoreSearch(pointer, self._ask)
        self._kept = kept_concepts(pointer.fingerprint)

    def resolve(self, ids: Iterable[str]) -> dict[str, str]:
        wanted = _distinct(ids)
        found = {
            id_: concept
            for batch in chunks(wanted, BATCH_ROWS)
            for id_, concept in self._ask(self._query("resolve"), ids=batch)
        }
        return {id_: found[id_] for id_ in wanted if id_ in found}

    def parents(self, ids: Iterable[str]) -> dict[str, dict[str, Sources]]:
        wanted = set(self.hierarchy)
        return {
            id_: dict(
                sorted(
                    (edge.id, edge.sources)
                    for edge in edges
                    if not wanted or wanted.intersection(edge.sources)
                )
            )
            for id_, edges in self._neighbours(ids, self._walked(), inward=False).items()
        }

    def _relations(
        self, ids: Iterable[str], types: set[str] | None, inward: bool
    ) -> dict[str, list[Relation]]:
        stored = [each for each in self._pointer.relation_types if types is None or each in types]
        return self._neighbours(ids, stored, inward)

    def hypernyms(self, ids: Iterable[str], depth: int | None) -> dict[str, Relatives]:
        return self._walk("hypernyms", ids, depth, BATCH_WALKS_UP)

    def hyponyms(self, ids: Iterable[str], depth: int | None) -> dict[str, Relatives]:
        size = BATCH_WALKS_UP if depth == 1 else BATCH_WALKS_DOWN
        return self._walk("hyponyms", ids, depth, size)

    def distances(self, pairs: Sequence[Pair], bound: int) -> list[int]:
        search = partial(self._distances, bound=bound)
        if len(pairs) < FEWEST_PAIRS or self._pointer.edges < FEWEST_EDGES:
            found = search(pairs)
        else:
            found = kept_distances(self.info.fingerprint, (self.hierarchy, bound), pairs, search)
        return [found[pair] for pair in pairs]

    def paths(self, pairs: Sequence[Pair], bound: int) -> list[tuple[str, ...]]:
        lengths = zip(pairs, self.distances(pairs, bound), strict=True)
        length = {pair: steps for pair, steps in lengths if steps <= bound}
        paths = {pair: [pair[0]] for pair in length}
        for left in range(max(length.values(), default=0) - 1, 0, -1):
            walking = [(path, pair[1]) for pair, path in paths.items() if length[pair] > left]
            text = self._query("next_step", bound=left)
            for batch in chunks(walking, BATCH_WALKS_DOWN):
                steps = self._ask(text, pairs=[[path[-1], goal] for path, goal in batch])
                following = {(here, goal): next_ for here, goal, next_ in steps}
                for path, goal in batch:
                    path.append(following[path[-1], goal])
        whole = {(a, b): (a,) if a == b else (*path, b) for (a, b), path in paths.items()}
        return [whole.get(pair, ()) for pair in pairs]

    def edge_list(self) -> EdgeList:
        edges = self._edges(self._walked(), self.hierarchy).sort("subject", "object")
        child, parent = edges["subject"], edges["object"]
        ids = child.clone().append(parent).unique().sort()
        return EdgeList(
            ids.to_list(), *(ids.search_sorted(end).to_numpy() for end in (child, parent))
        )

    def scan(self, columns: Sequence[str]) -> Iterator["pl.DataFrame"]:
        import polars as pl

        from ontolift.graph.tables import CONCEPTS

        schema = {column: CONCEPTS[column] for column in columns}
        if "name" in schema:
            schema["full_name"] = pl.String()
        for page in self._pages(self._query("scan"), properties=list(schema)):
            rows = _frame(page, schema)
            if "name" in schema:
                rows = rows.with_columns(name=pl.coalesce("full_name", "name"))
            yield rows.select(columns)

    def tables(self) -> "GraphTables":
        import polars as pl

        from ontolift.graph.tables import CONCEPTS, GraphTables

        concepts = pl.concat(self.scan(CONCEPTS.names()))
        ids = concepts["id"].rechunk()
        edges = self._edges((IS_A, *self._pointer.relation_types), sources=())
        edges = edges.with_columns(
            subject=ids.search_sorted(edges["subject"]), object=ids.search_sorted(edges["object"])
        ).sort("subject", "type", "object")
        isa = edges.filter(type=IS_A).select(child="subject", parent="object", sources="sources")
        return GraphTables(concepts, isa, self.info, edges.remove(type=IS_A))

    def run(self, text: "str | Query", /, **parameters: Any) -> list["Record"]:
        """Run a read-only query of your own over `:Concept`, if no load is moving that label."""
        self._check(settled=True)
        records = self.connection.read(text, **parameters)
        self._check(settled=True)
        return records

    def close(self) -> None:
        self.connection.close()

    def _stored(self, ids: Iterable[str], kind: type[C]) -> Iterator[C]:
        if self._kept and kind is Concept:
            yield from self._kept.read(ids, kind)
            return
        fields = kind.__struct_fields__
        for batch in chunks(_distinct(ids), BATCH_ROWS):
            [found] = self._ask(
                self._query("concepts"), batch={"ids": batch}, properties=[*fields, "full_name"]
            )
            for values in found["rows"]:
                row = dict(zip(fields, values, strict=False))
                row["name"] = values[-1] or row["name"]
                if row["definition"] == []:
                    row["definition"] = None
                yield msgspec.convert(row, kind)

    def _neighbours(
        self, ids: Iterable[str], types: Sequence[str], inward: bool
    ) -> dict[str, list[Relation]]:
        if not types:
            return {id_: [] for id_ in self.hypernyms(ids, 0)}
        text = self._query("relations", types)
        return {
            id_: sorted(Relation(type_.lower(), other, tuple(by)) for type_, other, by in edges)
            for batch in chunks(_distinct(ids), BATCH_WALKS_UP)
            for id_, edges in self._ask(text, batch={"ids": batch}, inward=inward)[0]["rows"]
        }

    def _pages(self, text: str, /, **parameters: Any) -> Iterator[list[list[Any]]]:
        """The rows of a query that goes through all concepts in order of id."""
        first = ""
        while True:
            [page] = self._ask(text, first=first, size=BATCH_ROWS, **parameters)
            if page["last"] is None:
                return
            yield page["rows"]
            first = page["last"] + "\0"  # The next possible string.

    def _edges(self, types: Sequence[str], sources: Sources) -> "pl.DataFrame":
        """As `GraphTables.relations`, but between ids and in no order."""
        import polars as pl

        from ontolift.graph.tables import RELATIONS

        schema = {**RELATIONS, "subject": pl.String(), "object": pl.String()}
        pages = self._pages(self._query("edges", types), sources=sources)
        edges = pl.concat(_frame(rows, schema) for rows in pages)
        return edges.with_columns(pl.col("type").str.to_lowercase())

    def _distances(self, pairs: Sequence[Pair], bound: int) -> dict[Pair, int]:
        has_core = self._pointer.links and not self.hierarchy
        in_core = self._core.distances(pairs, bound) if has_core else {}
        rest = dict.fromkeys((pair for pair in pairs if pair not in in_core), bound + 1)
        found = in_parallel(partial(self._among_concepts, bound=bound), [list(rest)])
        return in_core | rest | found

    def _among_concepts(self, pairs: list[Pair], bound: int) -> dict[Pair, int]:
        ids = _distinct(id_ for pair in pairs for id_ in pair)
        place = {id_: i for i, id_ in enumerate(ids)}
        left, right = ([place[id_] for id_ in ends] for ends in zip(*pairs, strict=True))
        text = self._query("distances", bound=self._steps(bound))
        batch = {"ids": ids, "left": left, "right": right}
        return found_lengths(pairs, self._ask(text, batch=batch))

    def _walk(
        self, name: str, ids: Iterable[str], depth: int | None, size: int
    ) -> dict[str, Relatives]:
        text = self._query(name, depth=self._steps(depth))
        return {
            id_: {relative: steps for steps, relative in sorted(relatives) if depth != 0}
            for batch in chunks(_distinct(ids), size)
            for id_, relatives in self._ask(text, batch={"ids": batch})[0]["walks"]
        }

    def _steps(self, bound: int | None) -> int:
        """A bound that Cypher accepts. No shortest path has more steps than there are concepts."""
        longest = self._pointer.concepts
        return max(1, longest if bound is None else min(bound, longest))

    def _walked(self) -> tuple[str, ...]:
        return (IS_A, FILED_UNDER) if self.hierarchy else (IS_A,)

    def _query(self, name: str, types: Sequence[str] = (), **literals: int) -> str:
        """An engine query along edges of these types, or else along those of the hierarchy."""
        either = "|".join(types or self._walked()).upper()
        return query(
            f"engine/{name}", generation=self._pointer.generation, types=either, **literals
        )

    def _ask(self, text: str, /, **parameters: Any) -> list["Record"]:
        """Run a query, and only then check the graph, so that any change under it is noticed.

        Lists go inside a map, `batch`, or Neo4j would plan the query anew for each size of list.
        """
        parameters.setdefault("sources", self.hierarchy)
        while True:
            every_edge = self._only_ours and not self.hierarchy
            try:
                records = self.connection.read(text, every_edge=every_edge, **parameters)
            except QueryError:
                self._check()  # A replaced graph loses its indexes, which is the better message.
                raise
            self._check()
            if self._only_ours or not every_edge:
                return records

    def _check(self, *, settled: bool = False) -> None:
        [state] = self.connection.read(self._query("state"))
        pointer = self._pointer
        if state["generation"] != pointer.generation:
            raise GraphError(
                f"The graph at {self.location} was replaced or removed while it was being read. "
                "Run the command again."
            )
        lost_edges = (
            state["upward"] < pointer.edges or state["outward"] < pointer.edges + pointer.relations
        )
        if state.values("concepts", "links") != [pointer.concepts, pointer.links] or lost_edges:
            raise GraphError(
                f"The graph at {self.location} is damaged: concepts or edges were deleted. "
                "Load it again with `replace=True`."
            )
        if settled and state["switching"]:
            raise GraphError(
                f"A load into {self.location} is finishing, or was stopped as it finished. "
                "Wait for it, or load again with `replace=True`."
            )
        self._only_ours = state["upward"] == state["downward"] == pointer.edges


def _distinct(ids: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(ids))


def _frame(rows: list[list[Any]], schema: dict[str, Any]) -> "pl.DataFrame":
    import polars as pl

    frame = pl.DataFrame(rows, schema=schema, orient="row")
    return frame.with_columns(pl.selectors.list().fill_null([]))
