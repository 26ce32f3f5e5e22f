"""Concepts on disk: JSON Lines in order of id, with the id and the start of each row."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np
from numpy.typing import NDArray

from ontolift._support.arrays import Indexes, map_array, save_array
from ontolift.graph.stored import C

if TYPE_CHECKING:
    import polars as pl


class Records:
    def __init__(self, folder: Path) -> None:
        self.lines = np.memmap(folder / "concepts.jsonl", mode="r").data
        self.starts = map_array(folder / "record_starts.npy")
        self.ids = map_array(folder / "ids.npy")

    def known_rows(self, ids: Iterable[str]) -> Indexes:
        rows = find(self.ids, list(dict.fromkeys(ids)))
        return rows[rows >= 0]

    def read(self, ids: Iterable[str], kind: type[C]) -> Iterator[C]:
        rows, decode = self.known_rows(ids), msgspec.json.Decoder(kind).decode
        starts, ends = self.starts[rows].tolist(), self.starts[rows + 1].tolist()
        return (decode(self.lines[start:end]) for start, end in zip(starts, ends, strict=True))


def write_records(concepts: "pl.DataFrame", folder: Path) -> None:
    from ontolift.graph.tables import as_bytes, json_lines

    starts = [np.zeros(1, dtype=np.int64)]
    with (folder / "concepts.jsonl").open("wb") as file:
        for lines in json_lines(concepts):
            line_ends = np.flatnonzero(np.frombuffer(lines, dtype=np.uint8) == ord("\n"))
            starts.append(file.tell() + line_ends + 1)
            file.write(lines)
    save_array(folder / "record_starts.npy", np.concatenate(starts))
    save_array(folder / "ids.npy", as_bytes(concepts["id"]))


def find(sorted_ids: NDArray[np.bytes_], ids: Sequence[str]) -> Indexes:
    """The position of each id, or -1."""
    if not len(sorted_ids):
        return np.full(len(ids), -1)
    wanted = np.array([id_.encode(errors="replace") for id_ in ids], dtype=np.bytes_)
    # Searching with wider strings would copy the whole mapped array to match them.
    position = sorted_ids.searchsorted(wanted.astype(sorted_ids.dtype)) % len(sorted_ids)
    return np.where(sorted_ids[position] == wanted, position, -1)
