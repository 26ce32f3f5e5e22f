"""Functional concepts: bookkeeping nodes, which put unrelated concepts two steps apart."""

from typing import NamedTuple

import numpy as np
import polars as pl

from ontolift.graph.adjacency import Adjacency
from ontolift_loaders.ontologies import sources
from ontolift_loaders.ontologies.tables import qualified

THESIS_TABLE = (
    "C0450973",  # Assessment scales
    "C1264758",  # Inactive concept
    "C1274012",  # Ambiguous concept
    "C1274013",  # Duplicate concept
    "C1274014",  # Outdated concept
    "C1274015",  # Erroneous concept
    "C1274021",  # Moved elsewhere
    "C1276325",  # Reason not stated concept
    "C1285536",  # Procedure categorized by device involved
    "C1285556",  # Navigational concept
    "C1298232",  # Special concept
    "C2584795",  # Parenteral dosage form product
    "C2586094",  # Oral dosage form product
    "C2733115",  # Limited status concept
)
"""Table C.1 of Dünser (2012)."""

_ROOT_IDS = (
    "C1135584",  # MeSH
    "C2720507",  # SNOMED CT Concept
)
_ROOT_CODES = (
    "HP:0000001",  # All
    "NCBI:1",  # root
    "NCBITaxon:1",
)
_MESH_SCAFFOLDING = (
    "C1256739",  # MeSH Descriptors
    "C1256741",  # Topical Descriptor
    "C1256745",  # Check Tag
)
_SNOMED_SOURCES = ("SNOMEDCT", "SNOMEDCT_US", "SNOMEDCT_VET")
_SNOMED_METADATA = (
    "106237007",  # Linkage concept
    "900000000000441003",  # SNOMED CT Model Component
)
_SNOMED_SCAFFOLDING = (
    *_SNOMED_METADATA,
    "138875005",  # SNOMED CT Concept
    "362981000",  # Qualifier value
    "363743006",  # Navigational concept
    "370115009",  # Special concept
)
_EDITORS = ("MTH", "SRC")
"""Sources that name other sources' concepts, and do not make them topics."""

# These are tried on the preferred names of concepts that have children.
_HEADINGS = {
    "bin for retired terms": r"(?i)^_?((obsolete|deprecated)(\b|_|class)"
    r"|(retired|inactive)[ _](\w+ )?(concept|term|class|code)(e?s)?\b)",
    "upper ontology": r"(?i)^(owl:)?(thing|occurrent|(\w+ )?((in)?dependent )?continuant"
    r"|((conceptual|realizable|material|immaterial) )?entity)$",
    "alphabetical index": r"^[A-Z0-9](-[A-Z0-9])? \[.+\]$",
    "qualifier tree": r"(?i)\bqualifiers?( values?)?$",
}


class Functional(NamedTuple):
    reasons: dict[int, str]
    """The rows to prune."""
    root_edges: pl.DataFrame
    """The parent and source of edges to a vocabulary's root. They go even if it is a topic."""


def functional_concepts(
    concepts: pl.DataFrame, edges: pl.DataFrame, names: pl.DataFrame, members: pl.DataFrame
) -> Functional:
    """`edges` has a child, a parent and a source, and `members` the `row` of each `member`."""
    source, code, name = pl.col("source"), pl.col("code"), pl.col("name")
    concepts = concepts.select("name", "sources").with_row_index("row")

    def with_ids(*ids: str) -> set[int]:
        return set(members.filter(pl.col("member").is_in(ids))["row"])

    def with_name(*rules: pl.Expr) -> set[int]:
        return with_ids(*names.lazy().filter(rules).select("concept").collect().to_series())

    def in_snomed(codes: tuple[str, ...]) -> set[int]:
        is_listed = code.is_in(codes) | pl.col("source_concept").is_in(codes)
        return with_name(source.is_in(_SNOMED_SOURCES), is_listed)

    def known_only_to(allowed: frozenset[str], rows: set[int]) -> set[int]:
        listed = concepts[sorted(rows), ["row", "sources"]].rows()
        return {row for row, own in listed if allowed.union(_EDITORS).issuperset(own)}

    parents = concepts.filter(pl.col("row").is_in(edges["parent"].unique().implode()))
    has_children = set(parents["row"])

    # UMLS's own concept for a vocabulary is its root, but may be a topic too, as RxNorm is.
    vocabularies = with_name(source == "SRC")
    has_parent = edges.filter(pl.col("child").is_in(vocabularies))
    roots = with_ids(*_ROOT_IDS) | known_only_to(frozenset(), vocabularies)
    roots |= (vocabularies & has_children) - set(has_parent["child"])
    roots |= with_name(qualified(source, code).is_in(_ROOT_CODES))
    to_roots = edges.filter(pl.col("parent").is_in(roots | vocabularies)).join(
        has_parent, left_on=["parent", "source"], right_on=["child", "source"], how="anti"
    )

    snomed_edges = edges.filter(source.is_in(_SNOMED_SOURCES))
    metadata = _below(in_snomed(_SNOMED_METADATA), snomed_edges, len(concepts))
    metadata |= with_name(source.is_in(_SNOMED_SOURCES), name.str.contains(sources.SNOMED_METADATA))
    is_category = (pl.col("term_type") == "HT") | name.str.ends_with("(MeSH Category)")
    chapters = set(to_roots.filter(source.is_in(sources.CHAPTERED))["child"]) & has_children

    by_reason = {
        **{
            reason: set(parents.filter(name.str.contains(pattern))["row"])
            for reason, pattern in _HEADINGS.items()
        },
        "chapter heading": known_only_to(sources.CHAPTERED, chapters),
        "SNOMED metadata": known_only_to(frozenset(_SNOMED_SOURCES), metadata),
        "SNOMED scaffolding": in_snomed(_SNOMED_SCAFFOLDING),
        "MeSH scaffolding": with_ids(*_MESH_SCAFFOLDING) | with_name(source == "MSH", is_category),
        "source root": roots,
        "thesis table C.1": with_ids(*THESIS_TABLE),
    }
    by_reason["upper ontology"] |= with_name(code.str.starts_with("BFO:"))
    return Functional(
        {row: reason for reason, rows in by_reason.items() for row in rows},
        to_roots.select("parent", "source").unique(),
    )


def _below(tops: set[int], edges: pl.DataFrame, nodes: int) -> set[int]:
    children = Adjacency.from_edges(edges["parent"].to_numpy(), edges["child"].to_numpy(), nodes)
    return set(children.walk(np.fromiter(tops, np.int64), None)[1].tolist())
