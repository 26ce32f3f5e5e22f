"""SSSOM tables: mappings between ontologies, of which the exact ones merge concepts."""

import io
import logging
import re
from itertools import product

from ontolift_loaders.io import Source, open_input, read_table
from ontolift_loaders.ontologies.linked.codes import code, local_name
from ontolift_loaders.ontologies.linked.ontology import ROLE_OF_PROPERTY, Role
from ontolift_loaders.ontologies.rows import Rows
from ontolift_loaders.ontologies.tables import OntologyTables

log = logging.getLogger(__name__)

SIGNATURE = re.compile(
    r"^(?:#\s*curie_map:|(?=.*subject.id)(?=.*object.id).*predicate.id)", re.M | re.I
)

_PREFIX = re.compile(r"""#\s+["']?([\w.-]+)["']?:\s+["']?(https?://[^\s"']+)""")
_ROLES = {
    name: [name] for name in ("subject_id", "predicate_id", "object_id", "predicate_modifier")
}
_MATCH_PROPERTIES = {name.lower() for name, role in ROLE_OF_PROPERTY.items() if role is Role.MATCH}


def read_sssom(file: Source) -> OntologyTables:
    namespaces, table = _parts(file)

    def codes(name: str) -> list[str]:
        """By its prefix, and by the IRI that the file's own map makes of it."""
        prefix, _, local = name.partition(":")
        iri = namespaces[prefix] + local if prefix in namespaces else name
        return sorted({code(name), code(iri)})

    rows, count, exact = Rows(), 0, 0
    with open_input(file.path, "utf-8", stream=table) as source:
        for row in read_table(source, _ROLES, optional=["predicate_modifier"]):
            count += 1
            ends = row["subject_id"], row["object_id"]
            is_match = local_name(row["predicate_id"]).lower() in _MATCH_PROPERTIES
            is_denied = row["predicate_modifier"] or "sssom:NoTermFound" in ends
            if is_match and all(ends) and not is_denied:
                exact += 1
                rows.matches += [(a, b, "SSSOM") for a, b in product(*map(codes, ends))]
    if not exact:
        raise file.error("no mapping is a skos:exactMatch, and only those merge concepts.")
    log.info("%s: %s of %s mappings are exact matches.", file.path, f"{exact:,}", f"{count:,}")
    return rows.to_tables(file.path, count)


def _parts(file: Source) -> tuple[dict[str, str], io.BytesIO]:
    """The prefixes in the comments above the table, and the table with its lines' numbers kept."""
    namespaces, table = {}, io.BytesIO()
    for _, line in file.lines():
        if found := _PREFIX.match(line):
            namespaces[found[1]] = found[2]
        table.write(b"\n" if line.lstrip('"').startswith("#") else line.encode())
    table.seek(0)
    return namespaces, table
