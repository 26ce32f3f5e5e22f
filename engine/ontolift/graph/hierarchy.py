"""Pooling the sources' hierarchies into one in which every edge is is-a."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ontolift._support.arrays import Indexes
from ontolift.graph.adjacency import Adjacency
from ontolift.graph.concepts import GROUP_BITS
from ontolift_loaders.ontologies import sources

ENDS = ["child", "parent"]
IS_A, CLASSIFIED, FILED = range(3)
"""How firmly a source states an edge, firmest first."""


def judged(stated: pl.DataFrame, groups: NDArray[np.int64], supplements: pl.Series) -> pl.DataFrame:
    """Say of each stated edge whether it `is_isa`, given the semantic `groups` of each row.

    A classification's edge is if its child has no other parent. Neither it nor the edge from one
    of MeSH's supplementary records (`supplements`) to a heading may leave the child's group, as a
    syndrome does that is indexed under a chemical. A heading may be a mere idea, though.
    """
    child, parent, firmness = (stated[column].to_numpy() for column in (*ENDS, "firmness"))
    fits = ((groups[child] | GROUP_BITS["CONC"]) & groups[parent]) != 0
    is_indexed = (stated["source"] == "MSH") & stated["child"].is_in(supplements.implode())
    is_kind = (firmness == IS_A) & (fits | ~is_indexed.to_numpy())
    has_parent = np.zeros(len(groups), dtype=bool)
    has_parent[child[is_kind]] = True
    is_placed = (firmness == CLASSIFIED) & ~has_parent[child] & fits
    return stated.with_columns(is_isa=is_kind | is_placed)


def overruled_edges(isa: pl.DataFrame) -> pl.DataFrame:
    """The edges to give up so that no cycle is left but those that one source states by itself.

    `isa` has a row for each source of an edge. Edges are admitted in order of their best source,
    and one that would close a cycle is refused.
    """
    import networkx as nx

    tangled = _within_cycles(isa)
    own = [_within_cycles(edges) for edges in tangled.partition_by("source")]
    admitted = nx.DiGraph(edge for edges in own for edge in edges.select(ENDS).rows())
    admitted.add_nodes_from(tangled["child"])

    ranks = {source: sources.rank(source) for source in tangled["source"].unique()}
    source = pl.col("source").cast(pl.String)
    rank = source.replace_strict(ranks, return_dtype=pl.Int64)
    best_first = tangled.sort("firmness", rank, -pl.len().over(ENDS).cast(pl.Int64), source, *ENDS)
    refused = []
    for child, parent in best_first.select(ENDS).unique(maintain_order=True).rows():
        if admitted.has_edge(child, parent):
            continue
        if nx.has_path(admitted, parent, child):
            refused.append((child, parent))
        else:
            admitted.add_edge(child, parent)
    return pl.DataFrame(refused, schema=isa.select(ENDS).schema, orient="row")


def descendants(isa: pl.DataFrame, concepts: int) -> Indexes:
    from ontolift.graph.searches import count_descendants

    child, parent = isa["child"].to_numpy(), isa["parent"].to_numpy()
    return count_descendants(Adjacency.from_edges(child, parent, concepts))


def cycles(isa: pl.DataFrame, ids: pl.Series) -> list[list[str]]:
    """The groups of concepts that are all each other's ancestors, largest first."""
    members = _within_cycles(isa).select("child", "cycle").unique().sort("child")
    named = members.with_columns(id=ids.gather(members["child"]))
    found = named.group_by("cycle").agg("id")["id"].to_list()
    return sorted(found, key=lambda cycle: (-len(cycle), cycle))


def _within_cycles(edges: pl.DataFrame) -> pl.DataFrame:
    """The edges that lie on a cycle, with a number for each strongly connected group."""
    child, parent = edges["child"].to_numpy(), edges["parent"].to_numpy()
    nodes = int(max(child.max(initial=0), parent.max(initial=0))) + 1
    group = Adjacency.from_edges(child, parent, nodes).strong_components()
    return edges.with_columns(cycle=group[child]).filter(group[child] == group[parent])
