"""Ontologies that are published as linked data: OBO, OBO Graph JSON, OWL, SKOS and SSSOM."""

import re
from collections.abc import Callable
from functools import partial

from ontolift_loaders.io import Source
from ontolift_loaders.ontologies.linked import obo, obographs, rdf, sssom
from ontolift_loaders.ontologies.selection import Selection
from ontolift_loaders.ontologies.tables import OntologyTables

Reader = Callable[[Source], OntologyTables]

_OTHER_OWL = re.compile(r"<(?:owl:)?Ontology\s+xmlns|^(?:Prefix|Ontology)(?:\s*\(|: )", re.M)


def recognise(head: str, selection: Selection) -> tuple[str | None, Reader] | None:
    """The ontology's name, if a file that begins like this gives one, and the file's reader."""
    if rdf.syntax_of(head):
        return None, partial(rdf.read_rdf, selection=selection)
    if obographs.SIGNATURE.match(head):
        return None, partial(obographs.read_obographs, selection=selection)
    if (name := obo.obo_name(head)) is not None:
        return name, partial(obo.read_obo, selection=selection)
    if sssom.SIGNATURE.search(head):
        return None, sssom.read_sssom
    return (None, _refuse_other_owl) if _OTHER_OWL.search(head) else None


def _refuse_other_owl(file: Source) -> OntologyTables:
    raise file.error(
        "this OWL is in the XML, functional or Manchester syntax, which are not RDF. "
        "Save it as RDF/XML or Turtle, with Protégé or `robot convert`."
    )
