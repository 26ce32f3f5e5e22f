"""OBO Graph JSON, the edition that the OBO library publishes beside OBO and OWL. It is not RDF."""

import re

import msgspec

from ontolift_loaders.io import Source
from ontolift_loaders.ontologies.linked.codes import local_name
from ontolift_loaders.ontologies.linked.ontology import (
    EQUIVALENT,
    ROLE_OF_PROPERTY,
    Ontology,
    Role,
    Term,
    is_discarded,
)
from ontolift_loaders.ontologies.selection import Selection
from ontolift_loaders.ontologies.tables import OntologyTables

SIGNATURE = re.compile(r'\{.*?"graphs"\s*:\s*\[', re.DOTALL)


class _Part(msgspec.Struct, rename="camel", gc=False):
    """Only the fields that are read. One that is empty may be left out, or null."""


class _Value(_Part):
    val: str | None = None
    pred: str | None = None
    synonym_type: str | None = None
    meta: "_Meta | None" = None


class _Meta(_Part):
    definition: _Value | None = None
    synonyms: list[_Value] = []
    xrefs: list[_Value] = []
    basic_property_values: list[_Value] = []
    deprecated: bool = False
    version: str | None = None


class _Node(_Part):
    id: str
    lbl: str | None = None
    type: str | None = None
    meta: _Meta | None = None


class _Edge(_Part):
    pred: str
    obj: str
    sub: str = ""
    subj: str = ""
    """The format's first name for `sub`."""


class _Restriction(_Part):
    property_id: str = ""
    filler_id: str = ""


class _Definition(_Part):
    defined_class_id: str
    genus_ids: list[str] = []
    restrictions: list[_Restriction | None] = []


class _Equivalents(_Part):
    node_ids: list[str] = []


class _Graph(_Part):
    id: str | None = None
    meta: _Meta | None = None
    nodes: list[_Node] = []
    edges: list[_Edge] = []
    logical_definition_axioms: list[_Definition] = []
    equivalent_nodes_sets: list[_Equivalents] = []


class _GraphDocument(_Part):
    graphs: list[_Graph]


def read_obographs(file: Source, selection: Selection) -> OntologyTables:
    """The first graph is the ontology's own, and any others are its imports."""
    try:
        with file.text() as text:
            graphs = msgspec.json.decode(text.read(), type=_GraphDocument).graphs
    except (msgspec.DecodeError, RecursionError) as error:
        raise file.error(f"this OBO Graph JSON is malformed or cut short ({error}).") from None
    ontology = Ontology()
    for graph in graphs:
        ontology.name = ontology.name or graph.id or ""
        ontology.version = ontology.version or (graph.meta or _Meta()).version or ""
        _add_graph(ontology, graph)
    return ontology.to_tables(file, selection)


def _add_graph(ontology: Ontology, graph: _Graph) -> None:
    terms = ontology.terms
    linked = {end for edge in graph.edges for end in (edge.sub, edge.subj, edge.obj)}
    for node in graph.nodes:
        if node.type == "CLASS" or (node.type is None and node.id in linked):
            terms[node.id].add(Role.NAME, node.lbl)
            _add_meta(terms[node.id], node.meta or _Meta())
        elif node.lbl:
            ontology.property_labels[node.id] = node.lbl
    for edge in graph.edges:
        if term := terms.get(edge.sub or edge.subj):
            if edge.pred == "is_a" or local_name(edge.pred) == "subClassOf":
                term.add(Role.PARENT, edge.obj)
            else:
                term.relations.append((edge.pred, edge.obj))
    for definition in graph.logical_definition_axioms:
        if term := terms.get(definition.defined_class_id):
            for genus in definition.genus_ids:
                term.add(Role.GENUS, genus)
            term.relations += [(r.property_id, r.filler_id) for r in definition.restrictions if r]
    for equivalents in graph.equivalent_nodes_sets:
        if first := next((name for name in equivalents.node_ids if name in terms), None):
            for other in equivalents.node_ids:
                terms[first].add(Role.MATCH, other if other != first else "")


def _add_meta(term: Term, meta: _Meta) -> None:
    term.add(Role.DEFINITION, meta.definition.val if meta.definition else "")
    term.add(Role.OBSOLETE, "true" if meta.deprecated else "")
    for value in meta.synonyms + meta.basic_property_values:
        role = ROLE_OF_PROPERTY.get(local_name(value.pred or ""))
        if role and not is_discarded(value.synonym_type or ""):
            term.add(role, value.val)
    for xref in meta.xrefs:
        marks = (mark.val for mark in (xref.meta or _Meta()).basic_property_values)
        term.add(Role.MATCH if EQUIVALENT in marks else Role.XREF, xref.val)
