"""OBO flat files: HPO, Mondo, the Disease Ontology and their kin."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from ontolift_loaders.io.source import Source
from ontolift_loaders.ontologies.rows import Rows
from ontolift_loaders.ontologies.tables import OntologyTables

log = logging.getLogger(__name__)

_SIGNATURE = re.compile(r"^\s?(format-version:|\[Term\]\s*$)", re.MULTILINE)
_ONTOLOGY = re.compile(r"^ontology: *(\S+?)(\.obo)?\s", re.MULTILINE)
_QUOTED = re.compile(r'"((?:[^"\\]++|\\.)*+)"\s*([^\[!{]*)')
_COMMENT = re.compile(r"\s!(\s.*)?$")
_MODIFIERS = re.compile(r"\s\{[\w:/.#-]+=.*\}$")
_ESCAPE = re.compile(r"\\(.)")
_ID = re.compile(r"[^\s!{]+")

_ID_TAGS = {"id", "is_a", "alt_id", "replaced_by"}
_QUOTED_TAGS = {"def", "synonym", "exact_synonym"}
_TAGS = _ID_TAGS | _QUOTED_TAGS | {"name", "is_obsolete"}
_DISCARDED_SYNONYM_TYPES = {"obsolete_synonym", "deprecated", "dubious", "exclude"}

_SOURCES = {"HP": "HPO"}
_GROUP_OF_PREFIX = {
    **dict.fromkeys(["HP", "MONDO", "DOID", "SYMP", "MP"], "DISO"),
    **dict.fromkeys(["CHEBI", "DRON", "PR"], "CHEM"),
    **dict.fromkeys(["UBERON", "CL", "FMA"], "ANAT"),
    "GO": "PHYS",
    "MAXO": "PROC",
    "NCBITaxon": "LIVB",
    "SO": "GENE",
}
_GROUP_OF_BRANCH = {
    "HP:0000005": "CONC",  # Mode of inheritance
    "HP:0012823": "CONC",  # Clinical modifier
    "HP:0040279": "CONC",  # Frequency
    "HP:0032223": "PHYS",  # Blood group
    "MONDO:0021125": "CONC",  # Disease characteristic
    "GO:0005575": "ANAT",  # Cellular component
}


@dataclass(slots=True)
class _Term:
    line: int
    values: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def obo_name(head: str) -> str | None:
    """The ontology's own name, which may be empty, or None if this is not OBO."""
    if not _SIGNATURE.search(head):
        return None
    match = _ONTOLOGY.search(head)
    return match[1] if match else ""


def read_obo(file: Source) -> OntologyTables:
    rows = Rows()
    terms = unnamed = 0
    for term in _terms(file):
        terms += 1
        values = term.values
        if len(values["id"]) != 1:
            raise file.error("a [Term] needs exactly one id.", f"line {term.line:,}")
        [concept] = values["id"]
        source = _source(concept)
        if "true" in map(str.lower, values["is_obsolete"]):
            rows.retired += [(concept, successor, source) for successor in values["replaced_by"]]
            continue
        rows.retired += [(former, concept, source) for former in values["alt_id"]]
        rows.isa += [(concept, parent, source) for parent in values["is_a"]]
        rows.definitions += [(concept, text) for text in values["def"]]
        unnamed += not values["name"]
        for tag, term_type, rank in (("name", "PT", 1), ("synonym", "SY", 0)):
            rows.names += [
                (concept, name, source, concept, concept, term_type, rank) for name in values[tag]
            ]
    if unnamed:
        log.warning("%s: %d terms have no name.", file.path, unnamed)
    _check_parents(file, rows)
    rows.types += _groups(rows)
    return rows.to_tables(file.path, terms)


def _check_parents(file: Source, rows: Rows) -> None:
    """OBO has no end mark. Missing parents are the only sign of a file cut between lines."""
    named = {name[0] for name in rows.names}
    missing = {
        parent
        for _, parent, source in rows.isa
        if parent not in named and _source(parent) == source
    }
    if missing:
        log.warning(
            "%s: %d parents, such as %s, are not terms in use. Is the file whole?",
            *(file.path, len(missing), min(missing)),
        )


def _source(concept: str) -> str:
    prefix, colon, _ = concept.partition(":")
    return _SOURCES.get(prefix, prefix) if colon else "OBO"


def _terms(file: Source) -> Iterator[_Term]:
    term = None
    for number, line in file.lines():
        tag, colon, value = line.strip().partition(":")
        if tag.startswith("["):
            if "]" not in tag:
                raise file.error("the [ is not closed.", f"line {number:,}")
            if term:
                yield term
            term = _Term(number) if tag.startswith("[Term]") else None
        elif term and tag in _TAGS:
            try:
                if text := _value(tag, value.strip()):
                    term.values[tag.removeprefix("exact_")].append(text)
            except ValueError as error:
                problem = f"{tag} {error}. The file is malformed or cut short."
                raise file.error(problem, f"line {number:,}") from None
        elif term and tag and not colon and not tag.startswith("!"):
            problem = "expected 'tag: value'. The file is malformed or cut short."
            raise file.error(problem, f"line {number:,}")
    if term:
        yield term


def _value(tag: str, text: str) -> str | None:
    """The value without its comment and modifiers, or None for a synonym that is not exact."""
    if tag in _QUOTED_TAGS:
        if not (match := _QUOTED.match(text)):
            raise ValueError("needs text between double quotes")
        scope, *kinds = match[2].split() or ["RELATED"]
        if tag == "synonym" and (
            scope != "EXACT" or any(kind.lower() in _DISCARDED_SYNONYM_TYPES for kind in kinds)
        ):
            return None
        text = match[1]
    elif tag in _ID_TAGS:
        if not (match := _ID.match(text)):
            raise ValueError("needs an id")
        text = match[0]
    else:
        text = _MODIFIERS.sub("", _COMMENT.sub("", text).rstrip())
    text = _ESCAPE.sub(lambda escape: " " if escape[1] in "ntW" else escape[1], text)
    return " ".join(text.split())


def _groups(rows: Rows) -> list[tuple[str, str]]:
    """OBO has no semantic types, but the subject of a well-known ontology is known."""
    children = defaultdict(list)
    for child, parent, _ in rows.isa:
        children[parent].append(child)
    of_branch: dict[str, str] = {}
    for top, branch_group in _GROUP_OF_BRANCH.items():
        waiting = [top]
        while waiting:
            if (concept := waiting.pop()) not in of_branch:
                of_branch[concept] = branch_group
                waiting += children[concept]
    return [
        (concept, group)
        for concept in dict.fromkeys(name[0] for name in rows.names)
        if (group := of_branch.get(concept) or _GROUP_OF_PREFIX.get(concept.partition(":")[0]))
    ]
