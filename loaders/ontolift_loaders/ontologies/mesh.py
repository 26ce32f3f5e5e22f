"""MeSH descriptors and supplementary records, in NLM's XML."""

import re

from ontolift_loaders.documents.formats.xml_records import Element, first, records, texts
from ontolift_loaders.io import Source
from ontolift_loaders.ontologies.rows import Rows
from ontolift_loaders.ontologies.tables import OntologyTables

DESCRIPTORS, SUPPLEMENTS = "MeSH descriptors", "MeSH supplementary records"

_ROOT = re.compile(r"<(Descriptor|Supplemental)RecordSet\b([^>]*)>")
_LANGUAGE = re.compile(r"""LanguageCode\s*=\s*["'](\w+)""")
_YEAR = re.compile(r"(?:desc|supp)((?:19|20)\d\d)")

# As in UMLS, a drug's pharmacological actions and a supplementary record's headings are parents.
_HEADINGS = "HeadingMappedToList/HeadingMappedTo/DescriptorReferredTo/DescriptorUI"
_ACTIONS = "PharmacologicalActionList/PharmacologicalAction/DescriptorReferredTo/DescriptorUI"

# The XML has no semantic types. The longest branch that holds a tree number gives its group.
_BRANCHES = {
    "ACTI": "F01 I J01",
    "ANAT": "A",
    "CHEM": "D",
    "CONC": "G17 L N V",
    "DEVI": "E07",
    "DISO": "C F03",
    "GENE": "G05.360",
    "GEOG": "Z",
    "LIVB": "B M",
    "OBJC": "J",
    "OCCU": "F04 H K",
    "ORGA": "N02.278 N03.540",
    "PHEN": "G01 G02 G16 N06",
    "PHYS": "F G",
    "PROC": "E F04.754 N02",
}
_GROUP_OF_BRANCH = {
    branch: group for group, branches in _BRANCHES.items() for branch in branches.split()
}
# Chemical, protocol, disease, organism, population and anatomy.
_GROUP_OF_CLASS = {"1": "CHEM", "2": "PROC", "3": "DISO", "4": "LIVB", "5": "LIVB", "6": "ANAT"}


def mesh_kind(head: str) -> str | None:
    if not head.startswith("<") or not (root := _ROOT.search(head)):
        return None
    return DESCRIPTORS if root[1] == "Descriptor" else SUPPLEMENTS


def mesh_language(head: str) -> str:
    """Translations of MeSH use the same XML."""
    stated = _LANGUAGE.search(head)
    return stated[1].upper() if stated else "ENG"


def read_mesh(file: Source) -> OntologyTables:
    rows = Rows()
    owners: dict[str, str] = {}
    count = 0
    for record in records(file, "DescriptorRecord", "SupplementalRecord"):
        count += 1
        code = first(record, "DescriptorUI", "SupplementalRecordUI")
        name = first(record, "DescriptorName/String", "SupplementalRecordName/String")
        if not code or not name:
            problem = "the record has no identifier or no name. Download the file again."
            raise file.error(problem, f"record {count:,}")
        concept = _id(code)
        _add_names(rows, record, code, name)
        actions = list(map(_id, texts(record, _ACTIONS)))
        rows.isa += [(concept, up, "MSH") for up in (*map(_id, texts(record, _HEADINGS)), *actions)]
        rows.relations += [(concept, "has_pharmacological_action", up, "MSH") for up in actions]
        tree_numbers = texts(record, "TreeNumberList/TreeNumber")
        owners |= dict.fromkeys(tree_numbers, concept)
        groups = [_GROUP_OF_CLASS.get(record.get("SCRClass", "")), *map(_group, tree_numbers)]
        rows.types += [(concept, group) for group in dict.fromkeys(groups) if group]
        note = first(record, "ConceptList/Concept[@PreferredConceptYN='Y']/ScopeNote", "Note")
        if note:
            rows.definitions.append((concept, note))
    for number, concept in owners.items():
        if parent := _nearest_owner(number, owners):
            rows.isa.append((concept, parent, "MSH"))
    if year := _YEAR.search(file.path.name):  # The XML itself does not say.
        rows.versions["MSH"] = year[1]
    return rows.to_tables(file.path, count)


def _id(code: str) -> str:
    """A star marks a main heading. Without the prefix, C0123456 would pass for a CUI."""
    return f"MESH:{code.lstrip('*')}"


def _add_names(rows: Rows, record: Element, code: str, name: str) -> None:
    """The terms of narrower concepts lead to the record too, as they do in PubMed."""
    concept = _id(code)
    heading, entry = ("MH", "ET") if record.tag == "DescriptorRecord" else ("NM", "CE")
    own = first(record, "ConceptList/Concept[@PreferredConceptYN='Y']/ConceptUI") or None
    rows.names.append((concept, name, "MSH", code, own, heading, 2))
    for term in record.iterfind("ConceptList/Concept/TermList/Term"):
        term_type, rank = ("PM", 0) if term.get("IsPermutedTermYN") == "Y" else (entry, 1)
        if (text := first(term, "String")) and text != name:
            rows.names.append((concept, text, "MSH", code, None, term_type, rank))


def _group(tree_number: str) -> str | None:
    branches = (tree_number[:7], tree_number[:3], tree_number[:1])
    return next(filter(None, map(_GROUP_OF_BRANCH.get, branches)), None)


def _nearest_owner(tree_number: str, owners: dict[str, str]) -> str | None:
    """The parent or, in an extract that lacks it, the nearest ancestor."""
    while tree_number := tree_number.rpartition(".")[0]:
        if tree_number in owners:
            return owners[tree_number]
    return None
