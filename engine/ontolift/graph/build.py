"""From what the ontology files say to one clean graph: merge, prune, number and summarise."""

import hashlib
from collections.abc import Collection

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from ontolift.graph.adjacency import Adjacency
from ontolift.graph.merging import merge_links, representatives
from ontolift.graph.protocol import GraphError
from ontolift.graph.pruning import functional_concepts
from ontolift.graph.searches import count_descendants
from ontolift.graph.summary import GraphInfo, Hub, LoadSummary, Pruned
from ontolift.graph.tables import CONCEPTS, ISA, GraphTables
from ontolift_loaders.ontologies.tables import OntologyTables

_LISTED = 10
"""How many hubs and cycles a summary names."""


def build_graph(
    ontology: OntologyTables,
    *,
    prune_functional: bool = True,
    prune: Collection[str] = (),
    merge_source_concepts: bool = False,
) -> GraphTables:
    """Clean an ontology. `prune` names ids to remove besides the functional concepts."""
    links = merge_links(ontology, shared_source_concepts=merge_source_concepts)
    members = representatives(ontology.names["concept"].unique(), links)
    members = members.with_columns(row=pl.col("id").rank("dense") - 1)
    concepts = _concepts(ontology, members)
    isa, self_loops, dangling = _edges(ontology, members)

    if unknown := set(prune) - set(members.filter(pl.col("member").is_in(list(prune)))["member"]):
        raise GraphError(
            f"Cannot prune {', '.join(sorted(unknown))}: the ontology has no such concept. "
            "Check the ids and the source filter."
        )
    reasons = functional_concepts(ontology.names) if prune_functional else {}
    reasons |= dict.fromkeys(prune, "asked for")
    doomed = members.filter(pl.col("member").is_in(list(reasons))).sort("member")
    concepts, isa, pruned = _prune(
        concepts, isa, {row: reasons[member] for member, row in doomed["member", "row"].rows()}
    )
    if concepts.is_empty():
        raise GraphError("No concept is left to load. Check the filters and what is pruned.")

    parents = Adjacency.from_edges(isa["child"].to_numpy(), isa["parent"].to_numpy(), len(concepts))
    concepts = concepts.with_columns(descendants=count_descendants(parents))
    cycles = _cycles(concepts["id"], parents)
    summary = LoadSummary(
        rows_read=ontology.rows_read,
        concepts=len(concepts),
        names=int(concepts["names"].list.len().sum()),
        edges=len(isa),
        concepts_by_source=_counts(concepts["sources"].explode()),
        merged_ids=int(concepts["merged_ids"].list.len().sum()),
        merge_links=_counts(links["reason"]),
        pruned=pruned,
        self_loops=self_loops,
        dangling_edges=dangling,
        cycles=len(cycles),
        largest_cycles=cycles[:_LISTED],
        hubs=_hubs(concepts, isa),
    )
    info = GraphInfo(fingerprint=_fingerprint(concepts, isa), summary=summary)
    unfilled = {name: pl.lit([], kind) for name, kind in CONCEPTS.items() if name not in concepts}
    return GraphTables(concepts.with_columns(**unfilled).cast(CONCEPTS), isa, info)


def _concepts(ontology: OntologyTables, members: pl.DataFrame) -> pl.DataFrame:
    """One row for each group of members, in order of id."""
    concepts = members.filter(pl.col("member") == pl.col("id")).select("row", "id").sort("row")
    places = members.select(concept="member", row="row", is_merged=pl.col("member") != pl.col("id"))

    def listed(table: pl.DataFrame, value: pl.Expr, *order: pl.Expr) -> pl.Series:
        """Each concept's distinct values, sorted by `order` or else by themselves."""
        keys = [key.alias(f"key_{number}") for number, key in enumerate(order)]
        lists = (
            table.lazy()
            .join(places.lazy(), on="concept", maintain_order="left")
            .select("row", *keys, values=value)
            .filter(pl.col("values") != "")
            .sort("row", pl.col("^key_.*$") if order else "values", maintain_order=True)
            .group_by("row")
            .agg(pl.col("values").unique(maintain_order=True))
        )
        aligned = concepts.lazy().join(lists, on="row", how="left", maintain_order="left")
        return aligned.select(pl.col("values").fill_null([])).collect().to_series()

    source, own_first = pl.col("source").cast(pl.String), pl.col("is_merged")
    coded = ontology.names.select("concept", "source", "code").unique()
    names = listed(ontology.names, pl.col("name"), own_first, -pl.col("rank"))
    return concepts.select(
        "id",
        name=names.list.first().fill_null(concepts["id"]),
        types=listed(ontology.types, pl.col("type").cast(pl.String)),
        sources=listed(coded, source),
        codes=listed(coded.filter(pl.col("code") != ""), _qualified(source, pl.col("code"))),
        names=names,
        merged_ids=listed(places.filter("is_merged").select("concept"), pl.col("concept")),
        definition=listed(ontology.definitions, pl.col("definition"), own_first).list.first(),
    )


def _qualified(source: pl.Expr, code: pl.Expr) -> pl.Expr:
    """MSH:D009203, but HP:0001658 as it is, for it has a prefix already."""
    return pl.when(code.str.contains(":", literal=True)).then(code).otherwise(source + ":" + code)


def _edges(ontology: OntologyTables, members: pl.DataFrame) -> tuple[pl.DataFrame, int, int]:
    """Distinct edges between rows, and the numbers of self-loops and dangling edges dropped."""
    stated = ontology.isa.lazy()
    for end in ("child", "parent"):
        rows = members.select(pl.col("member").alias(end), pl.col("row").alias(f"{end}_row"))
        stated = stated.join(rows.lazy(), on=end, how="left")
    is_dangling = pl.col("child_row").is_null() | pl.col("parent_row").is_null()
    dangling = stated.filter(is_dangling).select("child", "parent").unique()
    edges = (
        stated.filter(~is_dangling)
        .select(child="child_row", parent="parent_row", sources="source")
        .unique()
        .with_columns(pl.col("sources").cast(pl.String))
        .sort("child", "parent", "sources")  # Far faster than sorting each list afterwards.
        .group_by("child", "parent", maintain_order=True)
        .agg("sources")
    )
    all_edges, dangling_edges = pl.collect_all([edges, dangling])
    proper = all_edges.filter(pl.col("child") != pl.col("parent"))
    return proper, len(all_edges) - len(proper), len(dangling_edges)


def _prune(
    concepts: pl.DataFrame, isa: pl.DataFrame, reasons: dict[int, str]
) -> tuple[pl.DataFrame, pl.DataFrame, list[Pruned]]:
    """Remove rows with all their edges. Nothing is reconnected: that is the point of pruning."""
    child, parent = isa["child"].to_numpy(), isa["parent"].to_numpy()
    children = np.bincount(parent, minlength=len(concepts))
    pruned = [
        Pruned(concepts["id"][row], concepts["name"][row], int(children[row]), reason)
        for row, reason in sorted(reasons.items())
    ]
    kept = np.ones(len(concepts), dtype=bool)
    kept[list(reasons)] = False
    new_row = np.cumsum(kept) - 1
    isa = isa.with_columns(child=new_row[child], parent=new_row[parent])
    return concepts.filter(kept), isa.filter(kept[child] & kept[parent]).cast(ISA), pruned


def _cycles(ids: pl.Series, parents: Adjacency) -> list[list[str]]:
    """The strongly connected groups of concepts, largest first."""
    matrix = csr_array(
        (np.ones(len(parents.targets), dtype=bool), parents.targets, parents.starts),
        shape=(len(ids), len(ids)),
    )
    _, group = connected_components(matrix, connection="strong")
    in_cycle = pl.DataFrame({"id": ids, "group": group}).filter(np.bincount(group)[group] > 1)
    cycles = in_cycle.group_by("group").agg("id")["id"].to_list()
    return sorted(cycles, key=lambda cycle: (-len(cycle), cycle))


def _hubs(concepts: pl.DataFrame, isa: pl.DataFrame) -> list[Hub]:
    largest = isa.group_by("parent").len().sort("len", "parent", descending=[True, False])
    return [
        Hub(concepts["id"][row], concepts["name"][row], children)
        for row, children in largest.head(_LISTED).rows()
    ]


def _counts(values: pl.Series) -> dict[str, int]:
    return dict(sorted(values.drop_nulls().value_counts().rows()))


def _fingerprint(*tables: pl.DataFrame) -> str:
    digest = hashlib.sha256()
    for table in tables:
        for rows in table.iter_slices(100_000):
            digest.update(rows.write_ndjson().encode())
    return digest.hexdigest()[:32]
