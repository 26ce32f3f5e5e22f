"""OBO flat files: HPO, Mondo, the Disease Ontology and their kin."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ontolift_loaders.errors import warn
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
from ontolift_loaders.phrasing import counted

_SIGNATURE = re.compile(r"^\s?(format-version:|\[Term\]\s*$)", re.MULTILINE)
_ONTOLOGY = re.compile(r"^ontology: *(\S+?)(\.obo)?\s", re.MULTILINE)
# Chemical names have primes that their authors did not escape, as in 2,2',2"-nitrilotriethanol.
_SYNONYM = re.compile(r'"(.*?)"\s*(EXACT|BROAD|NARROW|RELATED)\b([^\[!{]*)', re.IGNORECASE)
_QUOTED = re.compile(r'"((?:[^"\\]++|\\.|"(?!\s*(?:[\[!{]|xsd:|$)))*+)"')
_COMMENT = re.compile(r"\s!(\s.*)?$")
_MODIFIERS = re.compile(r"\s\{[\w:/.#-]+=.*\}$")
_ESCAPE = re.compile(r"\\(.)")
_ID = re.compile(r'[^\s!{"]+')
_CONDITIONAL = re.compile(r'[{ ,](?:gci_relation=|all_only="true"|(?:c|maxC)ardinality="0")')
"""The modifiers of a link that holds only in some cases, such as in one species, or in none."""

_ID_TAGS = {
    "is_a": Role.PARENT,
    "alt_id": Role.FORMER_ID,
    "replaced_by": Role.SUCCESSOR,
    "equivalent_to": Role.MATCH,
    "is_obsolete": Role.OBSOLETE,
}


class _Stanza(NamedTuple):
    kind: str
    line: int
    clauses: list[tuple[int, str, str]]
    """Each line's number, tag and value."""

    def values(self, tag: str) -> list[str]:
        return [_plain(value) for _, own, value in self.clauses if own == tag]


def obo_name(head: str) -> str | None:
    """The ontology's own name, which may be empty, or None if this is not OBO."""
    if not _SIGNATURE.search(head):
        return None
    match = _ONTOLOGY.search(head)
    return match[1] if match else ""


def read_obo(file: Source, selection: Selection) -> OntologyTables:
    ontology = Ontology()
    for stanza in _stanzas(file):
        if stanza.kind == "header":
            ontology.name = "".join(stanza.values("ontology")[:1])
            ontology.version = "".join(stanza.values("data-version")[:1])
        elif stanza.kind == "typedef":
            ontology.property_labels.update(
                zip(stanza.values("id"), stanza.values("name"), strict=False)
            )
        elif stanza.kind == "term":
            if len(ids := stanza.values("id")) != 1 or not ids[0]:
                raise file.error("a [Term] needs exactly one id.", f"line {stanza.line:,}")
            term = ontology.terms[ids[0].split()[0]]
            for number, tag, value in stanza.clauses:
                try:
                    _add_clause(term, tag, value)
                except ValueError as error:
                    problem = f"{tag} {error}. The file is malformed or cut short."
                    raise file.error(problem, f"line {number:,}") from None
    if unnamed := sum(not (t.values(Role.NAME) or t.is_obsolete) for t in ontology.terms.values()):
        warn(f"{file.path}: found no name for {counted(unnamed, 'term')}.")
    return ontology.to_tables(file, selection)


def _stanzas(file: Source) -> Iterator[_Stanza]:
    stanza = _Stanza("header", 1, [])
    for number, line in file.lines():
        tag, colon, value = line.strip().partition(":")
        if tag.startswith("["):
            if "]" not in tag:
                raise file.error("the [ is not closed.", f"line {number:,}")
            yield stanza
            stanza = _Stanza(tag[1 : tag.index("]")].lower(), number, [])
        elif colon:
            stanza.clauses.append((number, tag.rstrip().lower(), value.strip()))
        elif tag and stanza.kind == "term" and not tag.startswith("!"):
            problem = "expected 'tag: value'. The file is malformed or cut short."
            raise file.error(problem, f"line {number:,}")
    yield stanza


def _add_clause(term: Term, tag: str, text: str) -> None:
    if tag in ("is_a", "relationship", "intersection_of") and _CONDITIONAL.search(text):
        return
    if tag in _ID_TAGS:
        term.add(_ID_TAGS[tag], _id(text))
    elif tag == "name":
        term.add(Role.NAME, _plain(text))
    elif tag == "def":
        term.add(Role.DEFINITION, _quoted(text))
    elif tag == "exact_synonym":
        term.add(Role.SYNONYM, _quoted(text))
    elif tag == "synonym":
        term.add(Role.SYNONYM, _exact_synonym(text))
    elif tag == "xref" and _ID.match(text):
        term.add(Role.MATCH if f'"{EQUIVALENT}"' in text else Role.XREF, _id(text))
    elif tag in ("relationship", "intersection_of"):
        name, *others = _plain(text).split() or [_id(text)]
        if others:
            term.relations.append((name, others[0]))
        elif tag == "intersection_of":
            term.add(Role.GENUS, name)
    elif tag == "property_value":
        name, _, value = text.partition(" ")
        role = ROLE_OF_PROPERTY.get(local_name(name))
        if role in (Role.MATCH, Role.XREF) and (found := _ID.search(value)):
            term.add(role, _unescaped(found[0]))


def _exact_synonym(text: str) -> str:
    """Nothing for a synonym of another scope. One that states none is a related one."""
    if not (match := _SYNONYM.match(text)):
        _quoted(text)
        return ""
    is_name = match[2].upper() == "EXACT" and not any(map(is_discarded, match[3].split()))
    return _unescaped(match[1]) if is_name else ""


def _quoted(text: str) -> str:
    if not (match := _QUOTED.match(text) or re.match(r'"(.*)"', text)):
        raise ValueError("needs text between double quotes")
    return _unescaped(match[1])


def _id(text: str) -> str:
    if not (match := _ID.match(text)):
        raise ValueError("needs an id")
    return _unescaped(match[0])


def _plain(text: str) -> str:
    """The value without its comment and modifiers."""
    return _unescaped(_MODIFIERS.sub("", _COMMENT.sub("", text).rstrip()))


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda escape: " " if escape[1] in "ntW" else escape[1], text)
