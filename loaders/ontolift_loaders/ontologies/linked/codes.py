"""One spelling for the identifiers that ontologies write in many ways."""

import re
from urllib.parse import unquote, urlsplit

from ontolift_loaders.prefixes import SOURCE_OF_PREFIX

_CITATIONS = {"PMID", "PMCID", "PUBMED", "DOI", "ISBN", "ORCID", "URL", "WIKIPEDIA"}
_RELEASE = re.compile(r"_\d{4}(?:_\d\d){0,2}$")

_PREFIXED_IRI = re.compile(
    r"(?:purl\.obolibrary\.org/obo|www\.orpha\.net/ORDO|www\.ebi\.ac\.uk/efo)/([A-Za-z]\w{0,40})_([^/#]+)"
    r"|(?:identifiers\.org|bioregistry\.io|purl\.bioontology\.org/ontology)/([\w.-]+)[/:]([^/#]+)"
)
_PREFIX_OF_IRI = {
    "MESH": r"id\.nlm\.nih\.gov/mesh/(?:\d{4}/)?",
    "SNOMEDCT": r"snomed\.info/id/",
    "UMLS": r"linkedlifedata\.com/resource/umls/id/|uts\.nlm\.nih\.gov/uts/umls/concept/",
    "OMIM": r"(?:www\.)?omim\.org/(?:entry/|MIM:)",
    "OMIMPS": r"(?:www\.)?omim\.org/phenotypicSeries/PS",
    "NCIT": r"ncicb\.nci\.nih\.gov/xml/owl/EVS/Thesaurus\.owl#",
    "FMA": r"purl\.org/sig/ont/fma/fma",
    "LOINC": r"loinc\.org/(?:rdf/)?",
}
_KNOWN_IRI = re.compile(
    "|".join(f"(?:{start})(?P<{prefix}>[^/#]+)" for prefix, start in _PREFIX_OF_IRI.items())
)
_WEB = re.compile(r"(?:https?|file)://")
_NOT_A_NAME = re.compile(
    r"concepts?|ids?|ontolog\w+|resources?|terms?|class(?:es)?|vocab\w*|owl|rdf|skos|ttl|ns"
    r"|schemes?|v?\d*|www|org|com|net|edu|gov",
    re.IGNORECASE,
)


def is_iri(name: str) -> bool:
    return bool(_WEB.match(name))


def local_name(name: str) -> str:
    """What follows the namespace in an IRI or a prefixed name."""
    return name[max(map(name.rfind, "#/:")) + 1 :]


def curie(name: str) -> str:
    """A concept's id, such as MONDO:0005090, for its IRI. Anything else is its own id.

    An unknown namespace is called by its last telling word, so example.org/drugs#Aspirin is
    DRUGS:Aspirin in whatever syntax it comes.
    """
    if not is_iri(name):
        return name
    if known := known_curie(name):
        return known
    local = local_name(name := name.rstrip("/#"))
    address = urlsplit(name.removesuffix(local).replace("[", "").replace("]", ""))
    words = [word.rsplit(".", 1)[0] for word in address.path.split("/")]
    words = [*reversed(words), *reversed(address.netloc.split("."))]
    prefix = next((word for word in words if not _NOT_A_NAME.fullmatch(word)), "OWL")
    return re.sub(r"\W", "_", prefix).upper() + ":" + unquote(local).replace(" ", "_")


def known_curie(iri: str) -> str | None:
    """The id behind an IRI of the OBO library, a registry or a well-known vocabulary."""
    address = iri.partition("://")[2]
    if found := _PREFIXED_IRI.fullmatch(address):
        prefix = found[1] or found[3].upper()
        return f"{prefix}:{unquote(found[2] or found[4]).removeprefix(f'{prefix}:')}"
    found = _KNOWN_IRI.fullmatch(address)
    return f"{found.lastgroup}:{found[found.lastgroup]}" if found and found.lastgroup else None


def code(name: str) -> str:
    """An id or IRI as the graph's code: SCTID:1 and SNOMEDCT_US_2025_09_01:1 are SNOMEDCT_US:1."""
    prefix, colon, local = curie(name).partition(":")
    if not colon:
        return prefix
    source = SOURCE_OF_PREFIX.get(_RELEASE.sub("", prefix).upper())
    return f"{source or (prefix.upper() if prefix.islower() else prefix)}:{local.strip()}"


def is_code(reference: str) -> bool:
    """Whether a cross-reference is to another vocabulary, and not to a paper or a web page."""
    if is_iri(reference):
        return known_curie(reference) is not None
    prefix, colon, local = reference.partition(":")
    return bool(colon and local) and prefix.upper() not in _CITATIONS
