"""The embedded store: memory-mapped arrays, with no server and no Java."""

from collections.abc import Iterable, Iterator, Sequence
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from ontolift._support.arrays import Indexes
from ontolift.graph.adjacency import Adjacency
from ontolift.graph.folder import Manifest, check_files, damaged, publish, read_manifest
from ontolift.graph.protocol import Concept, OntologyGraph, Relatives

if TYPE_CHECKING:  # Enriching needs no polars, and starts faster without it.
    import polars as pl

    from ontolift.graph.tables import GraphTables

_SLICE_ROWS = 100_000


class EmbeddedGraph(OntologyGraph):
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
            return np.asarray(np.load(generation / f"{name}.npy", mmap_mode="r"))

        self.info = manifest.info
        self._records = np.memmap(generation / "concepts.jsonl", mode="r").data
        self._edge_table = np.memmap(generation / "isa.parquet", mode="r").data
        self._record_starts = array("record_starts")
        self._ids = array("ids")
        self._merged_ids, self._merged_rows = array("merged_ids"), array("merged_rows")
        self._parents = Adjacency(array("parent_starts"), array("parents"))
        self._children = Adjacency(array("child_starts"), array("children"))

    def resolve(self, ids: Iterable[str]) -> dict[str, str]:
        wanted = list(ids)
        rows, merged = _find(self._ids, wanted), _find(self._merged_ids, wanted)
        rows[merged >= 0] = self._merged_rows[merged[merged >= 0]]
        known = [id_ for id_, row in zip(wanted, rows, strict=True) if row >= 0]
        return dict(zip(known, self._ids_of(rows[rows >= 0]), strict=True))

    def concepts(self, ids: Iterable[str]) -> dict[str, Concept]:
        rows = self._known_rows(ids)
        decode = msgspec.json.Decoder(Concept).decode
        starts, ends = self._record_starts[rows].tolist(), self._record_starts[rows + 1].tolist()
        found = (decode(self._records[start:end]) for start, end in zip(starts, ends, strict=True))
        return {concept.id: concept for concept in found}

    def hypernyms(self, ids: Iterable[str], depth: int | None) -> dict[str, Relatives]:
        return self._walk(self._parents, ids, depth)

    def hyponyms(self, ids: Iterable[str], depth: int | None) -> dict[str, Relatives]:
        return self._walk(self._children, ids, depth)

    def distances(self, pairs: Sequence[tuple[str, str]], bound: int) -> list[int]:
        rows = _find(self._ids, [id_ for pair in pairs for id_ in pair]).reshape(-1, 2)
        known = (rows >= 0).all(axis=1)
        distances = np.full(len(pairs), bound + 1)
        distances[known] = self._distances(rows[known], bound)
        return list(map(int, distances))

    def paths(self, pairs: Sequence[tuple[str, str]], bound: int) -> list[tuple[str, ...]]:
        return [
            self._path(pair, distance) if distance <= bound else ()
            for pair, distance in zip(pairs, self.distances(pairs, bound), strict=True)
        ]

    def scan(self, columns: Sequence[str]) -> Iterator["pl.DataFrame"]:
        import polars as pl

        from ontolift.graph.tables import CONCEPTS

        schema = {column: CONCEPTS[column] for column in columns}
        for start, end in pairwise([*self._record_starts[:-1:_SLICE_ROWS], len(self._records)]):
            yield pl.read_ndjson(bytes(self._records[start:end]), schema=schema)

    def tables(self) -> "GraphTables":
        import polars as pl

        from ontolift.graph.tables import CONCEPTS, GraphTables

        concepts = pl.concat(self.scan(CONCEPTS.names()))
        return GraphTables(concepts, pl.read_parquet(bytes(self._edge_table)), self.info)

    def close(self) -> None:
        """Nothing to do: the files are unmapped when the graph is collected."""

    def _walk(
        self, edges: Adjacency, ids: Iterable[str], depth: int | None
    ) -> dict[str, Relatives]:
        rows = self._known_rows(ids)
        origins = self._ids_of(rows)
        position, reached, steps = edges.walk(rows, depth)
        relatives = list(zip(self._ids_of(reached), steps.tolist(), strict=True))
        bounds = pairwise(position.searchsorted(np.arange(len(rows) + 1)).tolist())
        return {
            origin: dict(relatives[start:end])
            for origin, (start, end) in zip(origins, bounds, strict=True)
        }

    def _distances(self, pairs: Indexes, bound: int) -> Indexes:
        from ontolift.graph.searches import pair_distances

        return pair_distances(self._parents, self._children, pairs, bound)

    def _path(self, pair: tuple[str, str], distance: int) -> tuple[str, ...]:
        row, goal = _find(self._ids, pair)
        path = [row]
        for remaining in reversed(range(distance)):
            steps = np.union1d(self._parents.of(row), self._children.of(row))
            onward = self._distances(np.column_stack([steps, np.full(len(steps), goal)]), remaining)
            row = steps[onward.argmin()]
            path.append(row)
        return tuple(self._ids_of(np.array(path)))

    def _known_rows(self, ids: Iterable[str]) -> Indexes:
        rows = _find(self._ids, list(dict.fromkeys(ids)))
        return rows[rows >= 0]

    def _ids_of(self, rows: Indexes) -> list[str]:
        # Equal ids share one string, which matters when a million walks pass the same roots.
        distinct, position = np.unique(rows, return_inverse=True)
        ids = [id_.decode() for id_ in self._ids[distinct].tolist()]
        return list(map(ids.__getitem__, position.tolist()))


def _find(sorted_ids: NDArray[np.bytes_], ids: Sequence[str]) -> Indexes:
    """The position of each id, or -1."""
    if not len(sorted_ids):
        return np.full(len(ids), -1)
    wanted = _encoded(ids)
    # Searching with wider strings would copy the whole mapped array to match them.
    position = sorted_ids.searchsorted(wanted.astype(sorted_ids.dtype)) % len(sorted_ids)
    return np.where(sorted_ids[position] == wanted, position, -1)


def _encoded(ids: Iterable[str]) -> NDArray[np.bytes_]:
    return np.array([id_.encode(errors="replace") for id_ in ids], dtype=np.bytes_)


def write(tables: "GraphTables", folder: Path, *, replace: bool) -> None:
    publish(folder, tables.info, lambda target: _write_files(tables, target), replace=replace)


def _write_files(tables: "GraphTables", target: Path) -> None:
    record_starts = [np.zeros(1, dtype=np.int64)]
    with (target / "concepts.jsonl").open("wb") as file:
        for rows in tables.concepts.iter_slices(_SLICE_ROWS):
            lines = rows.write_ndjson().encode()
            line_ends = np.flatnonzero(np.frombuffer(lines, dtype=np.uint8) == ord("\n"))
            record_starts.append(file.tell() + line_ends + 1)
            file.write(lines)
    edge_table = BytesIO()  # Polars would report a full disk as a fault in the data.
    tables.isa.write_parquet(edge_table)
    (target / "isa.parquet").write_bytes(edge_table.getbuffer())

    merged = tables.concepts.select("merged_ids").with_row_index("row").explode("merged_ids")
    merged = merged.drop_nulls().sort("merged_ids")
    child, parent = tables.isa["child"].to_numpy(), tables.isa["parent"].to_numpy()
    parents = Adjacency.from_edges(child, parent, len(tables.concepts))
    children = Adjacency.from_edges(parent, child, len(tables.concepts))
    arrays = {
        "record_starts": np.concatenate(record_starts),
        "ids": _encoded(tables.concepts["id"]),
        "merged_ids": _encoded(merged["merged_ids"]),
        "merged_rows": merged["row"].to_numpy(),
        "parent_starts": parents.starts,
        "parents": parents.targets,
        "child_starts": children.starts,
        "children": children.targets,
    }
    for name, array in arrays.items():
        save_array(target / f"{name}.npy", array)


def save_array(path: Path, array: NDArray[Any]) -> None:
    with path.open("wb") as file:
        # Given a real file, NumPy writes through C, and says nothing if a full disk cuts the end.
        np.save(SimpleNamespace(write=file.write), array)
