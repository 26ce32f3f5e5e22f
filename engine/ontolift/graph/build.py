"""From what the ontology files say to one clean graph: merge, prune, pool and summarise."""

import hashlib
import logging
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ontolift.graph import hierarchy
from ontolift.graph.concepts import (
    ANY_GROUP,
    concept_table,
    concepts_of_codes,
    group_bits,
    with_sources,
)
from ontolift.graph.hierarchy import ENDS
from ontolift.graph.merging import Merging, merge
from ontolift.graph.protocol import FILED_UNDER, GraphError
from ontolift.graph.pruning import functional_concepts
from ontolift.graph.summary import GraphInfo, Hub, LoadSummary, Merged, Overruled, Pruned, RowUse
from ontolift.graph.tables import CONCEPTS, ISA, RELATIONS, SAME_AS, GraphTables, json_lines
from ontolift_loaders.errors import warn
from ontolift_loaders.ontologies.tables import OntologyTables, conform

log = logging.getLogger(__name__)

_LISTED = 10
"""How many hubs, cycles and merged groups a summary names."""
_OVERRULED_LISTED = 1000
_PAIR = pl.col("child").cast(pl.UInt64) * 2**32 + pl.col("parent")


def build_graph(
    ontology: OntologyTables,
    *,
    prune_functional: bool = True,
    prune: Collection[str] = (),
    merge_source_concepts: bool = False,
) -> GraphTables:
    """Clean an ontology. `prune` names ids to remove besides the functional concepts."""
    if ontology.names.is_empty():
        raise GraphError("No concept is left to load. Check the filters.")
    log.info("Merging and pruning")
    merging = merge(ontology, shared_source_concepts=merge_source_concepts)
    members = merging.members
    edges, self_loops, dangling = _stated_edges(ontology, members)
    relations = _stated_relations(ontology, merging)
    # A full UMLS fits in memory only if each table goes once it is read, and no caller holds it.
    ontology = _without(ontology, "isa", "classified", "filed_under", "relations")
    concepts = concept_table(ontology, members)
    edges = hierarchy.judged(edges, _groups(concepts), _supplements(ontology, members))

    reasons, root_edges = dict[int, str](), edges.clear()
    if prune_functional:
        reasons, root_edges = functional_concepts(concepts, edges, ontology.names, members)
    ontology = _without(ontology, "names", "types", "definitions", "xrefs")
    reasons |= dict.fromkeys(_rows_of(prune, members), "asked for")
    pruned = _described(reasons, concepts, edges)
    # Nothing is reconnected around a pruned concept: that is the point of pruning.
    kept = np.ones(len(concepts), dtype=bool)
    kept[list(reasons)] = False
    if not kept.any():
        raise GraphError("No concept is left to load. Check the filters and what is pruned.")
    concepts = concepts.filter(kept)
    edges = _renumbered(edges.join(root_edges, on=["parent", "source"], how="anti"), ENDS, kept)
    relations = _renumbered(relations, ["subject", "object"], kept)

    isa, filed, overruled = _pooled(edges, break_cycles=ontology.hierarchy != ["all"])
    if isa.is_empty() and not filed.is_empty():
        warn(
            "No source states an is-a link, so there will be no hypernyms. "
            '`hierarchy="all"` takes the parents in topic lists too.'
        )
    filed = filed.rename({"child": "subject", "parent": "object"}).with_columns(
        type=pl.lit(FILED_UNDER)
    )
    relations = with_sources(relations, "subject", "type", "object")
    relations = pl.concat(conform(each, RELATIONS) for each in (relations, filed))
    relations = relations.sort("subject", "type", "object")
    descendants = hierarchy.descendants(isa, len(concepts))
    concepts = conform(concepts.with_columns(descendants=descendants), CONCEPTS)

    ids = concepts["id"]
    cycles = hierarchy.cycles(isa, ids)
    row_uses = ontology.row_uses.group_by("source", "relation", "use").sum().sort(pl.all())
    summary = LoadSummary(
        rows_read=ontology.rows_read,
        concepts=len(concepts),
        names=int(concepts["names"].list.len().sum()),
        edges=len(isa),
        concepts_by_source=_counts(concepts["sources"].explode()),
        merged_ids=int(concepts["merged_ids"].list.len().sum()),
        merge_links=_counts(merging.merged["reason"]),
        pruned=pruned,
        self_loops=self_loops,
        dangling_edges=dangling,
        cycles=len(cycles),
        largest_cycles=cycles[:_LISTED],
        hubs=_hubs(concepts, isa),
        versions=dict(sorted(ontology.versions.items())),
        hierarchy=ontology.hierarchy,
        edges_by_source=_counts(pl.concat([isa["sources"], filed["sources"]]).explode()),
        relations=_counts(relations["type"]),
        overruled_edges=len(overruled),
        overruled=[
            Overruled(ids[child], ids[parent], sources)
            for child, parent, sources in overruled.head(_OVERRULED_LISTED).rows()
        ],
        largest_merges=_largest_merges(concepts, members),
        row_uses=[RowUse(*row) for row in row_uses.rows()],
        names_left_out=dict(sorted(ontology.names_left_out.items())),
    )
    info = GraphInfo(fingerprint=_fingerprint(concepts, isa, relations), summary=summary)
    return GraphTables(concepts, isa, info, relations)


def _without(ontology: OntologyTables, *tables: str) -> OntologyTables:
    return replace(ontology, **{name: getattr(ontology, name).clear() for name in tables})


def _stated_edges(ontology: OntologyTables, members: pl.DataFrame) -> tuple[pl.DataFrame, int, int]:
    """A row for each source of an edge, and how many self-loops and dangling edges went."""
    by_firmness = {
        hierarchy.IS_A: ontology.isa,
        hierarchy.CLASSIFIED: ontology.classified,
        hierarchy.FILED: ontology.filed_under,
    }
    stated = pl.concat(
        table.with_columns(firmness=pl.lit(firmness, pl.UInt8))
        for firmness, table in by_firmness.items()
    )
    edges = _as_rows(stated, ENDS, members)
    is_dangling = edges["child"].is_null() | edges["parent"].is_null()
    is_loop = pl.col("child") == pl.col("parent")
    return (
        edges.lazy().filter(~is_loop).unique().collect().rechunk(),
        edges.filter(is_loop)["child"].n_unique(),
        len(stated.filter(is_dangling).unique(ENDS)),
    )


def _stated_relations(ontology: OntologyTables, merging: Merging) -> pl.DataFrame:
    """A row for each source of a relation between two concepts. An object may be a code."""
    stated, members = ontology.relations, merging.members
    coded = stated.select("object").filter(pl.col("object").str.contains(":", literal=True))
    if not coded.is_empty():
        unknown = coded.join(members, left_on="object", right_on="member", how="anti")["object"]
        found = concepts_of_codes(ontology.names, unknown)
        stated = stated.with_columns(pl.col("object").replace(found["code"], found["concept"]))
    apart = merging.apart.select(
        subject="left", type=pl.lit(SAME_AS), object="right", source="source"
    )
    ends = ["subject", "object"]
    rows = _as_rows(pl.concat([stated, conform(apart, stated.schema)]), ends, members)
    is_mutual = pl.col("type") == SAME_AS
    return rows.filter(pl.col("subject") != pl.col("object")).with_columns(
        subject=pl.when(is_mutual).then(pl.min_horizontal(ends)).otherwise("subject"),
        object=pl.when(is_mutual).then(pl.max_horizontal(ends)).otherwise("object"),
    )


def _as_rows(table: pl.DataFrame, columns: list[str], members: pl.DataFrame) -> pl.DataFrame:
    """With row numbers in place of ids, and null for an id that no concept has."""
    ids = pl.concat(table.select(member=column) for column in columns)
    rows = ids.join(members.select("member", "row"), "member", "left", maintain_order="left")["row"]
    return table.with_columns(
        rows.slice(place * len(table), len(table)).alias(column)
        for place, column in enumerate(columns)
    )


def _groups(concepts: pl.DataFrame) -> NDArray[np.int64]:
    types = concepts.select(type="types").with_row_index("concept").explode("type")
    typed = group_bits(types)
    groups = np.full(len(concepts), ANY_GROUP)
    groups[typed["concept"].to_numpy()] = typed["groups"].to_numpy()
    return groups


def _supplements(ontology: OntologyTables, members: pl.DataFrame) -> pl.Series:
    """The rows of MeSH's supplementary records; none if MeSH's parents were asked for as such."""
    is_chosen = not {"all", "MSH"}.isdisjoint(ontology.hierarchy)
    records = ontology.names.filter(pl.lit(not is_chosen), source="MSH", term_type="NM")
    return members.join(records, left_on="member", right_on="concept", how="semi")["row"]


def _rows_of(ids: Collection[str], members: pl.DataFrame) -> pl.Series:
    found = members.filter(pl.col("member").is_in(list(ids)))
    if unknown := set(ids) - set(found["member"]):
        raise GraphError(
            f"Cannot prune {', '.join(sorted(unknown))}: the ontology has no such concept. "
            "Check the ids and the source filter."
        )
    return found["row"]


def _described(
    reasons: dict[int, str], concepts: pl.DataFrame, edges: pl.DataFrame
) -> list[Pruned]:
    rows = sorted(reasons)
    below = edges.filter(pl.col("parent").is_in(rows)).unique(ENDS)
    children = dict(below["parent"].value_counts().rows())
    return [
        Pruned(id_, name, children.get(row, 0), reasons[row])
        for row, (id_, name) in zip(rows, concepts.select("id", "name")[rows].rows(), strict=True)
    ]


def _renumbered(table: pl.DataFrame, ends: list[str], kept: NDArray[np.bool_]) -> pl.DataFrame:
    """The rows whose ends are both kept, with the numbers that those have among the kept."""
    numbers = pl.Series(np.cumsum(kept) - 1).set(pl.Series(~kept), None).cast(pl.UInt32)
    return table.with_columns(numbers.gather(table[end]).alias(end) for end in ends).drop_nulls(
        ends
    )


def _pooled(edges: pl.DataFrame, *, break_cycles: bool) -> tuple[pl.DataFrame, ...]:
    """The ISA edges, the other edges, and those of the latter that would have closed a cycle."""
    stated = edges.filter("is_isa")
    overruled = hierarchy.overruled_edges(stated if break_cycles else stated.clear())
    every = conform(with_sources(edges, *ENDS), ISA)
    is_overruled = _PAIR.is_in(overruled.select(_PAIR).to_series().implode())
    is_pooled = _PAIR.is_in(stated.select(_PAIR).to_series().implode()) & ~is_overruled
    every = every.with_columns(is_pooled=is_pooled)
    return tuple(
        every.filter(rule).drop("is_pooled")
        for rule in (pl.col("is_pooled"), ~pl.col("is_pooled"), is_overruled)
    )


def _largest_merges(concepts: pl.DataFrame, members: pl.DataFrame) -> list[Merged]:
    merged = members.filter("is_live", pl.col("member") != pl.col("id"))
    sizes = merged.group_by("id").agg(pl.len() + 1)
    named = concepts.select("id", "name").join(sizes, on="id")
    largest = named.sort("len", "id", descending=[True, False]).head(_LISTED)
    return [Merged(*row) for row in largest.rows()]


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
        for lines in json_lines(table):
            digest.update(lines)
    return digest.hexdigest()[:32]
