"""The cleaned graph as tables: what a load builds and each store keeps."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ontolift._support.background import in_threads
from ontolift.graph.summary import GraphInfo

CONCEPTS = pl.Schema(
    {
        "id": pl.String(),
        "name": pl.String(),
        "types": pl.List(pl.String),
        "sources": pl.List(pl.String),
        "codes": pl.List(pl.String),  # with their source, as in "MSH:D009203"
        "names": pl.List(pl.String),  # every distinct name, best first
        "merged_ids": pl.List(pl.String),
        "definition": pl.String(),
        "descendants": pl.UInt32(),  # distinct concepts below this one
        # From format 2 on:
        "name_sources": pl.List(pl.String),  # for each of `names`, its sources: "MSH,NCI"
        "code_sources": pl.List(pl.String),  # for each of `codes`, its source: HPO for HP:0001658
        "code_names": pl.List(pl.UInt32),  # for each of `codes`, where its own term is in `names`
        "secondary_codes": pl.List(pl.String),  # those of `codes` that mean another concept first
        "xrefs": pl.List(pl.String),  # other vocabularies' codes, which need not mean the same
        "xref_sources": pl.List(pl.String),  # for each of `xrefs`, the sources that state it
    }
)
ISA = pl.Schema({"child": pl.UInt32(), "parent": pl.UInt32(), "sources": pl.List(pl.String)})
RELATIONS = pl.Schema(
    {
        "subject": pl.UInt32(),
        "type": pl.String(),  # lower-case letters, digits and underscores: may_treat
        "object": pl.UInt32(),
        "sources": pl.List(pl.String),
    }
)

SAME_AS = "same_as"
"""The relation between concepts that are stated to be the same and stay apart, smaller id first."""


@dataclass(frozen=True, slots=True)
class GraphTables:
    concepts: pl.DataFrame
    """Sorted by id. Only `definition` can be null."""
    isa: pl.DataFrame
    """Row numbers of `concepts`, sorted by child and parent."""
    info: GraphInfo
    relations: pl.DataFrame = field(default_factory=RELATIONS.to_frame)
    """Row numbers too, sorted by subject, type and object. Each is stated one way only."""


def as_bytes(texts: pl.Series, width: int | None = None) -> NDArray[np.bytes_]:
    """UTF-8, cut to `width` bytes."""
    return np.array(texts.cast(pl.Binary).to_list(), dtype=f"S{width or ''}")


def json_lines(table: pl.DataFrame) -> Iterator[memoryview]:
    """A table as JSON Lines, some rows at a time."""

    def as_lines(rows: pl.DataFrame) -> memoryview:
        rows.write_ndjson(lines := BytesIO())
        return lines.getbuffer()

    return in_threads(as_lines, table.iter_slices(10_000))
