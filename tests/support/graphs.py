"""Small ontologies for tests."""

import hashlib
from collections import Counter
from dataclasses import replace

import msgspec
import polars as pl

from ontolift.graph.build import build_graph
from ontolift.graph.summary import GraphInfo
from ontolift.graph.tables import ISA, RELATIONS
from ontolift_loaders.ontologies import tables


def ontology(names, edges=(), same_as=(), types=None, definitions=None, source="TEST"):
    """`names` maps each id to a name or a list of names; `edges` are (child, parent)."""

    def frame(rows, schema):
        return pl.DataFrame(list(rows), schema=schema, orient="row")

    atoms = [
        (concept, name, source, concept, None, "PT", 0)
        for concept, given in names.items()
        for name in ([given] if isinstance(given, str) else given)
    ]
    return tables.OntologyTables(
        names=frame(atoms, tables.NAMES),
        isa=frame(((*edge, source) for edge in edges), tables.ISA),
        same_as=frame(((*pair, source) for pair in same_as), tables.SAME_AS),
        types=frame((types or {}).items(), tables.TYPES),
        definitions=frame((definitions or {}).items(), tables.DEFINITIONS),
    )


def tables_from_edges(edges, names=None, **more):
    """A built graph in which concepts without a given name are named after their ids."""
    edges = list(edges)
    unnamed = {concept: f"name of {concept}" for edge in edges for concept in edge}
    return build_graph(ontology(unnamed | (names or {}), edges, **more))


def with_edges(built, stated, related):
    """A built graph with other sources for its ISA edges, and with relations.

    `stated` maps (child, parent) to sources, and `related` maps (subject, type, object).
    """
    ids = built.concepts["id"].to_list()
    isa = [
        (child, parent, list(stated.get((ids[child], ids[parent]), sources)))
        for child, parent, sources in built.isa.rows()
    ]
    relations = sorted(
        (ids.index(a), type_, ids.index(b), list(by)) for (a, type_, b), by in related.items()
    )
    in_hierarchies = [*isa, *(row for row in relations if row[1] == "filed_under")]
    summary = msgspec.structs.replace(
        built.info.summary,
        edges_by_source=dict(Counter(source for row in in_hierarchies for source in row[-1])),
        relations=dict(Counter(row[1] for row in relations)),
    )
    digest = hashlib.sha256(repr((built.info.fingerprint, isa, relations)).encode())
    return replace(
        built,
        isa=pl.DataFrame(isa, ISA, orient="row"),
        relations=pl.DataFrame(relations, RELATIONS, orient="row"),
        info=GraphInfo(fingerprint=digest.hexdigest()[:32], summary=summary),
    )
