"""The shape of a whole graph, and what its load changed."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np
import polars as pl
from msgspec import Struct

from ontolift._support.derived import derived_file
from ontolift.analysis.depths import layers
from ontolift.analysis.index import open_index
from ontolift.graph.protocol import OntologyGraph
from ontolift.graph.summary import LoadSummary

logger = logging.getLogger(__name__)

T = TypeVar("T")

_LISTED = 10


class Root(Struct, frozen=True):
    id: str
    name: str
    descendants: int


class Shape(Struct, frozen=True, kw_only=True):
    concepts_by_depth: dict[int, int]
    """Depth 1 holds the roots, and so the isolated concepts too."""
    isolated: int
    """Concepts with neither parent nor child."""
    leaves: int
    """Concepts with a parent and no child."""
    several_parents: int
    largest_roots: list[Root]


class Ambiguity(Struct, frozen=True, kw_only=True):
    names: int
    """Names that several concepts share, whatever their letter case."""
    most_shared: dict[str, list[str]]


class Stats(Struct, frozen=True, kw_only=True):
    fingerprint: str
    summary: LoadSummary
    shape: Shape
    ambiguity: Ambiguity


def graph_stats(graph: OntologyGraph) -> Stats:
    return Stats(
        fingerprint=graph.info.fingerprint,
        summary=graph.info.summary,
        shape=graph_shape(graph),
        ambiguity=_kept(graph, "ambiguity-1.json", Ambiguity, _ambiguity),
    )


def graph_shape(graph: OntologyGraph) -> Shape:
    return _kept(graph, "shape-1.json", Shape, _shape)


def _kept(
    graph: OntologyGraph, name: str, kind: type[T], measure: Callable[[OntologyGraph], T]
) -> T:
    def write(path: Path) -> None:
        path.write_bytes(msgspec.json.encode(measure(graph)))

    return msgspec.json.decode(
        derived_file(graph.info.fingerprint, name, write).read_bytes(), type=kind
    )


def _shape(graph: OntologyGraph) -> Shape:
    logger.info("Measuring the depths of %s concepts, once", f"{graph.info.summary.concepts:,}")
    tables = graph.tables()
    concepts = tables.concepts.select("id", "name", "descendants")
    child, parent = tables.isa["child"].to_numpy(), tables.isa["parent"].to_numpy()
    del tables
    depth = layers(child, parent, len(concepts)).depth
    parents = np.bincount(child, minlength=len(concepts))
    childless = concepts["descendants"].to_numpy() == 0
    roots = concepts.filter((depth == 1) & ~childless)
    largest = roots.sort("descendants", "id", descending=[True, False]).head(_LISTED)
    return Shape(
        concepts_by_depth=dict(enumerate(np.bincount(depth)[1:].tolist(), start=1)),
        isolated=int((childless & (parents == 0)).sum()),
        leaves=int((childless & (parents > 0)).sum()),
        several_parents=int((parents > 1).sum()),
        largest_roots=[Root(*row) for row in largest.rows()],
    )


def _ambiguity(graph: OntologyGraph) -> Ambiguity:
    names = open_index(graph).filter("is_name")
    shared = names.group_by("key").len().filter(pl.col("len") > 1).collect()
    most = shared.sort("len", "key", descending=[True, False])["key"].head(_LISTED).to_list()
    rows = names.filter(pl.col("key").is_in(most)).collect()
    return Ambiguity(
        names=len(shared),
        most_shared={name: sorted(rows.filter(key=name)["id"]) for name in most},
    )
