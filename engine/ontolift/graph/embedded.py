"""The embedded store: memory-mapped arrays, with no server and no Java.

Concepts are JSON Lines in order of id, and are known elsewhere by their row. Edges are compressed
rows, once from each end. An edge's label is a position in a short list of (type, sources).
"""

import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import compress, islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import msgspec
import numpy as np
from numpy.typing import NDArray

from ontolift._support.arrays import Indexes, distinct, expand_ranges, map_array, save_array
from ontolift._support.background import in_background
from ontolift.graph.adjacency import Adjacency, EdgeList
from ontolift.graph.folder import Manifest, check_files, damaged, publish, read_manifest
from ontolift.graph.protocol import FILED_UNDER, IS_A, Relation, Relatives, Sources
from ontolift.graph.records import Records, find, write_records
from ontolift.graph.stored import C, StoredGraph

if TYPE_CHECKING:  # Enriching needs no polars, and starts faster without it.
    import polars as pl

    from ontolift.graph.tables import GraphTables

_SLICE_ROWS = 100_000


class _Labels(NamedTuple):
    """The distinct labels, and each edge's position among them, in the order of its adjacency."""

    kinds: list[tuple[str, Sources]]
    parents: Indexes
    outward: Indexes
    inward: Indexes


class EmbeddedGraph(StoredGraph):
    """A graph in a folder. Once open, it is unaffected by later loads into that folder."""

    def __init__(self, folder: Path) -> None:
        self.location = str(folder.absolute())
        while True:
            manifest = read_manifest(folder)
            try:
                self._map_files(folder, manifest)
                return
            except FileNotFoundError as error:
                if read_manifest(folder) == manifest:  # Otherwise a load ended just now.
                    raise damaged(Path(error.filename)) from error

    def _map_files(self, folder: Path, manifest: Manifest) -> None:
        check_files(folder, manifest)
        generation = folder / manifest.generation

        def array(name: str) -> NDArray[Any]:
            return map_array(generation / f"{name}.npy")

        self.info = manifest.info
        self._records = Records(generation)
        self._ids = self._records.ids
        self._merged_ids, self._merged_rows = array("merged_ids"), array("merged_rows")
        self._isa_up = self._parents = Adjacency(array("parent_starts"), array("parents"))
        self._isa_down = self._children = Adjacency(array("child_starts"), array("children"))
        self._source_labels: Indexes | None = None
        if manifest.format_version == 1:
            no_edges = Adjacency(np.zeros(len(self._ids) + 1, np.int64), np.zeros(0, np.int32))
            self._outward = self._inward = no_edges
            edge_table = np.memmap(generation / "isa.parquet", mode="r")
            self._labels = cache(partial(_labels_of_format_1, edge_table))
        else:
            self._outward = Adjacency(array("outward_starts"), array("outward"))
            self._inward = Adjacency(array("inward_starts"), array("inward"))
            kinds = (generation / "labels.json").read_bytes()
            positions = [array(f"{name}_labels") for name in ("parent", "outward", "inward")]
            decode = msgspec.json.Decoder(list[tuple[str, Sources]]).decode
            self._labels = cache(lambda: _Labels(decode(kinds), *positions))

    def within(self, sources: str | Collection[str], *, allow_flat: bool = False) -> Self:
        graph = super().within(sources, allow_flat=allow_flat)
        graph._parents, graph._children, graph._source_labels = self._isa_up, self._isa_down, None
        if graph.hierarchy:
            child, parent, graph._source_labels = self._edges_of(graph.hierarchy)
            graph._parents = Adjacency.from_edges(child, parent, len(self._ids))
            graph._children = Adjacency.from_edges(parent, child, len(self._ids))
        return graph

    def resolve(self, ids: Iterable[str]) -> dict[str, str]:
        wanted = list(ids)
        rows, merged = find(self._ids, wanted), find(self._merged_ids, wanted)
        rows[merged >= 0] = self._merged_rows[merged[merged >= 0]]
        known = [id_ for id_, row in zip(wanted, rows, strict=True) if row >= 0]
        return dict(zip(known, self._ids_of(rows[rows >= 0]), strict=True))

    def parents(self, ids: Iterable[str]) -> dict[str, dict[str, Sources]]:
        labels = self._labels().parents if self._source_labels is None else self._source_labels
        return {
            id_: {edge.id: edge.sources for edge in edges}
            for id_, edges in self._neighbours(self._parents, labels, ids, None).items()
        }

    def _relations(
        self, ids: Iterable[str], types: set[str] | None, inward: bool
    ) -> dict[str, list[Relation]]:
        if inward:
            return self._neighbours(self._inward, self._labels().inward, ids, types)
        return self._neighbours(self._outward, self._labels().outward, ids, types)

    def hypernyms(self, ids: Iterable[str], depth: int | None) -> dict[str, Relatives]:
        return self._walk(self._parents, ids, depth)

    def hyponyms(self, ids: Iterable[str], depth: int | None) -> dict[str, Relatives]:
        return self._walk(self._children, ids, depth)

    def distances(self, pairs: Sequence[tuple[str, str]], bound: int) -> list[int]:
        from ontolift.graph.searches import pair_distances

        rows = self._pair_rows(pairs)
        known = (rows >= 0).all(axis=1)
        distances = np.full(len(pairs), bound + 1)
        distances[known] = pair_distances(self._parents, self._children, rows[known], bound)
        return list(map(int, distances))

    def paths(self, pairs: Sequence[tuple[str, str]], bound: int) -> list[tuple[str, ...]]:
        from ontolift.graph.searches import pair_paths

        lengths = np.array(self.distances(pairs, bound), dtype=np.int64)
        near = lengths <= bound
        rows = self._pair_rows(pairs)[near]
        ids = iter(self._ids_of(pair_paths(self._parents, self._children, rows, lengths[near])))
        return [tuple(islice(ids, size)) for size in ((lengths + 1) * near).tolist()]

    def edge_list(self) -> EdgeList:
        child, parent = self._parents.origins(), self._parents.targets
        rows = distinct(np.concatenate([child, parent]))
        return EdgeList(self._ids_of(rows), rows.searchsorted(child), rows.searchsorted(parent))

    def scan(self, columns: Sequence[str]) -> Iterator["pl.DataFrame"]:
        import polars as pl

        from ontolift.graph.tables import CONCEPTS

        schema = {column: CONCEPTS[column] for column in columns}
        lines, starts = self._records.lines, self._records.starts
        for start, end in pairwise([*starts[:-1:_SLICE_ROWS], len(lines)]):
            rows = pl.read_ndjson(bytes(lines[start:end]), schema=schema)
            yield rows.with_columns(pl.selectors.list().fill_null([]))  # Format 1 lacks some.

    def tables(self) -> "GraphTables":
        import polars as pl

        from ontolift.graph.tables import CONCEPTS, ISA, RELATIONS, GraphTables

        labels = self._labels()
        schema = {column: RELATIONS[column] for column in ("type", "sources")}
        kinds = pl.DataFrame(labels.kinds, schema, orient="row")
        up, outward = self._isa_up, self._outward
        isa = kinds[labels.parents].with_columns(child=up.origins(), parent=up.targets)
        relations = kinds[labels.outward].with_columns(
            subject=outward.origins(), object=outward.targets
        )
        return GraphTables(
            pl.concat(self.scan(CONCEPTS.names())),
            isa.select(ISA.names()).cast(ISA),
            self.info,
            relations.select(RELATIONS.names()).cast(RELATIONS),
        )

    def close(self) -> None:
        """Nothing to do: the files are unmapped when the graph is collected."""

    def _stored(self, ids: Iterable[str], kind: type[C]) -> Iterable[C]:
        return self._records.read(ids, kind)

    def _edges_of(self, sources: Sources) -> tuple[Indexes, Indexes, Indexes]:
        """The child, parent and label of these sources' edges, by child and parent."""
        labels, wanted = self._labels(), set(sources)
        is_theirs = np.array(
            [
                type_ in (IS_A, FILED_UNDER) and not wanted.isdisjoint(stating)
                for type_, stating in labels.kinds
            ],
            dtype=bool,
        )
        parts = []
        for edges, label in ((self._isa_up, labels.parents), (self._outward, labels.outward)):
            kept = is_theirs[label]
            parts.append(np.stack([edges.origins()[kept], edges.targets[kept], label[kept]]))
        child, parent, label = np.hstack(parts)
        order = np.argsort(child * len(self._ids) + parent, kind="stable")
        return child[order], parent[order], label[order]

    def _neighbours(
        self, edges: Adjacency, labels: Indexes, ids: Iterable[str], types: Collection[str] | None
    ) -> dict[str, list[Relation]]:
        rows, kinds = self._records.known_rows(ids), self._labels().kinds
        position, edge = expand_ranges(edges.starts[rows], edges.starts[rows + 1])
        found: list[list[Relation]] = [[] for _ in rows]
        others = self._ids_of(edges.targets[edge])
        for at, label, other in zip(position.tolist(), labels[edge].tolist(), others, strict=True):
            type_, sources = kinds[label]
            if types is None or type_ in types:
                found[at].append(Relation(type_, other, sources))
        return dict(zip(self._ids_of(rows), found, strict=True))

    def _walk(
        self, edges: Adjacency, ids: Iterable[str], depth: int | None
    ) -> dict[str, Relatives]:
        wanted = list(dict.fromkeys(ids))
        rows = find(self._ids, wanted)
        origins, rows = compress(wanted, (rows >= 0).tolist()), rows[rows >= 0]
        position, reached, steps = edges.walk(rows, depth)
        relatives = zip(self._ids_of(reached), steps.tolist(), strict=True)
        sizes = np.bincount(position, minlength=len(rows)).tolist()
        return dict(zip(origins, [dict(islice(relatives, size)) for size in sizes], strict=True))

    def _pair_rows(self, pairs: Sequence[tuple[str, str]]) -> Indexes:
        return find(self._ids, [id_ for pair in pairs for id_ in pair]).reshape(-1, 2)

    def _ids_of(self, rows: Indexes) -> list[str]:
        # Equal ids share one string, which matters when a million walks pass the same roots.
        return list(map(sys.intern, map(bytes.decode, self._ids[rows].tolist())))


def write(
    tables: "GraphTables", folder: Path, *, replace: bool, meanwhile: Callable[[], object]
) -> None:
    def write_files(target: Path) -> None:
        with in_background(_write_files, tables, target):
            meanwhile()

    publish(folder, tables.info, write_files, replace=replace)


def _write_files(tables: "GraphTables", target: Path) -> None:
    from ontolift.graph.tables import as_bytes

    write_records(tables.concepts, target)
    merged = tables.concepts.select("merged_ids").with_row_index("row").explode("merged_ids")
    merged = merged.drop_nulls().sort("merged_ids")
    kinds, isa, relations = _labelled(tables.isa, tables.relations)
    (target / "labels.json").write_bytes(msgspec.json.encode(kinds))
    arriving = relations.sort("object", "type", "subject")
    arrays = {
        "merged_ids": as_bytes(merged["merged_ids"]),
        "merged_rows": merged["row"].to_numpy(),
        "parent_labels": isa["label"].to_numpy(),
        "outward_labels": relations["label"].to_numpy(),
        "inward_labels": arriving["label"].to_numpy(),
    }
    for starts, targets, origin, reached in (
        ("parent_starts", "parents", isa["child"], isa["parent"]),
        ("child_starts", "children", isa["parent"], isa["child"]),
        ("outward_starts", "outward", relations["subject"], relations["object"]),
        ("inward_starts", "inward", arriving["object"], arriving["subject"]),
    ):
        edges = Adjacency.from_edges(origin.to_numpy(), reached.to_numpy(), len(tables.concepts))
        arrays[starts], arrays[targets] = edges
    for name, array in arrays.items():
        save_array(target / f"{name}.npy", array)


def _labelled(
    isa: "pl.DataFrame", relations: "pl.DataFrame"
) -> tuple[list[Any], "pl.DataFrame", "pl.DataFrame"]:
    """The distinct (type, sources), and both tables with each row's `label` among them."""
    import polars as pl

    key = ["type", "sources"]
    isa = isa.with_columns(type=pl.lit(IS_A))
    kinds = pl.concat([isa.select(key), relations.select(key)]).unique(maintain_order=True)
    numbered = kinds.with_row_index("label")
    isa, relations = (rows.join(numbered, key, maintain_order="left") for rows in (isa, relations))
    return kinds.rows(), isa, relations


def _labels_of_format_1(edge_table: NDArray[Any]) -> _Labels:
    """Format 1 has no relations, and keeps the sources of its ISA edges in a Parquet file."""
    import polars as pl

    from ontolift.graph.tables import RELATIONS

    kinds, isa, _ = _labelled(pl.read_parquet(edge_table.tobytes()), RELATIONS.to_frame())
    labels = isa["label"].to_numpy()
    return _Labels([(IS_A, tuple(sources)) for _, sources in kinds], labels, labels[:0], labels[:0])
