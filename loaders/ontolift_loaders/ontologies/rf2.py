"""SNOMED CT in Release Format 2. An edition and its extensions are read as one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from ontolift_loaders.errors import InputError, warn
from ontolift_loaders.ontologies import sources, tables
from ontolift_loaders.ontologies.delimited import Layout, read_blocks
from ontolift_loaders.ontologies.linked.ontology import LANGUAGES
from ontolift_loaders.ontologies.members import Member
from ontolift_loaders.ontologies.selection import Selection
from ontolift_loaders.ontologies.tables import OntologyTables, Use, conform, retired_ids

SOURCE = "SNOMEDCT_US"

_COMMON = ["id", "effectiveTime", "active", "moduleId"]
_COLUMNS = {
    "Concept": "definitionStatusId",
    "Description": "conceptId languageCode typeId term caseSignificanceId",
    "Relationship": "sourceId destinationId relationshipGroup typeId "
    "characteristicTypeId modifierId",
    "Language": "refsetId referencedComponentId acceptabilityId",
    "Association": "refsetId referencedComponentId targetComponentId",
}
_CORE = ("Concept", "Description", "Relationship")
_CORE_FILES = tuple(f"sct2_{kind}_" for kind in _CORE)
_KINDS = {"\t".join([*_COMMON, *columns.split()]): kind for kind, columns in _COLUMNS.items()}

_IS_A, _STATED = "116680003", "900000000000010007"
_FULL_NAME, _DEFINITION = "900000000000003001", "900000000000550004"
_PREFERRED, _US_ENGLISH = "900000000000548007", "900000000000509007"
_SAME_AS, _REPLACED_BY = "900000000000527005", "900000000000526001"

# Attributes under the names that UMLS gives them. Any other is named after its own concept.
_ATTRIBUTES = {
    "42752001": "due_to",
    "47429007": "associated_with",
    "116676008": "has_associated_morphology",
    "123005000": "part_of",
    "127489000": "has_active_ingredient",
    "246075003": "has_causative_agent",
    "246454002": "has_occurrence",
    "255234002": "occurs_after",
    "260686004": "has_method",
    "263502005": "has_clinical_course",
    "272741003": "has_laterality",
    "363698007": "has_finding_site",
    "363704007": "has_procedure_site",
    "370135005": "has_pathological_process",
    "405813007": "has_direct_procedure_site",
    "405814001": "has_indirect_procedure_site",
    "411116001": "has_dose_form",
    "762949000": "has_precise_active_ingredient",
}

# A fully specified name ends in a tag, such as "(disorder)", that tells its hierarchy.
_TAG = r"\s*\(([^()]+)\)$"
_TAGS = {
    "ACTI": "event",
    "ANAT": "body structure,cell,cell structure",
    "CHEM": "substance,product,medicinal product,medicinal product form,clinical drug",
    "CONC": "qualifier value,attribute,record artifact,assessment scale,staging scale",
    "DEVI": "physical object",
    "DISO": "disorder,finding,morphologic abnormality,situation",
    "GEOG": "geographic location",
    "LIVB": "organism,person,ethnic group,racial group,occupation",
    "OBJC": "specimen,environment",
    "PHEN": "physical force",
    "PHYS": "observable entity",
    "PROC": "procedure,regime/therapy",
}
_GROUP_OF_TAG = {tag: group for group, tags in _TAGS.items() for tag in tags.split(",")}


def is_rf2(member: Member, head: str) -> bool:
    return head.startswith("\t".join(_COMMON)) or member.path.name.startswith(_CORE_FILES)


class _Snapshot:
    """The current state of every component, from the files of one or more releases."""

    def __init__(self, members: Sequence[Member]) -> None:
        # A release has each table three times: as it is now, with its history, and its changes.
        usable = [member for member in members if "Delta" not in member.path.name]
        current = [member for member in usable if "Full" not in member.path.name]
        self.files: defaultdict[str, list[Member]] = defaultdict(list)
        for member in current or usable:
            if kind := _KINDS.get(member.first_line()):
                self.files[kind].append(member)
            elif member.path.name.startswith(_CORE_FILES):
                problem = (
                    "this is not RF2's tab-separated header. Use the file as it was published."
                )
                raise InputError(member.path, problem, "line 1")
        self.rows_read: Counter[str] = Counter()
        self.newest = ""
        for kind in _CORE:
            if not self.files[kind]:
                raise InputError(
                    members[0].path.parent,
                    f"there is no sct2_{kind}_Snapshot file. Name the folder or zip that holds "
                    "the whole release. Delta files are not enough.",
                )

    def read(self, kind: str, columns: list[str], where: pl.Expr | bool = True) -> pl.DataFrame:
        """The latest row of each id. `where` may test only what never changes."""
        wanted = ["id", "effectiveTime", "active", *columns]
        layout = Layout(
            [*_COMMON, *_COLUMNS[kind].split()],
            separator="\t",
            terminated=False,
            header=True,
            required=["id", "active", _COLUMNS[kind].split()[-1]],
        )
        blocks = [pl.DataFrame(schema=dict.fromkeys(wanted, pl.String))]
        for member in self.files[kind]:
            for block in read_blocks([member], layout, wanted):
                self.rows_read[member.path.name] += block.height
                blocks.append(block.filter(where))
        # Unpublished rows have no date, and are the newest.
        rows = pl.concat(blocks).sort("effectiveTime", nulls_last=True, maintain_order=True)
        self.newest = max([self.newest, *rows["effectiveTime"].drop_nulls().tail(1)])
        return rows.filter(pl.col("id").is_last_distinct()).with_columns(pl.col("active") == "1")


def read_rf2(members: Sequence[Member], selection: Selection) -> OntologyTables:
    snapshot = _Snapshot(members)
    concepts = snapshot.read("Concept", []).filter("active").select(conceptId="id")
    descriptions = snapshot.read(
        "Description", ["conceptId", "languageCode", "typeId", "term"]
    ).join(concepts, on="conceptId", how="semi", maintain_order="left")
    if descriptions.is_empty():
        raise InputError(snapshot.files["Description"][0].path, "it describes no active concept.")
    language = descriptions["languageCode"].replace(LANGUAGES).str.to_uppercase()
    wanted = descriptions.with_columns(language=language).filter(
        selection.of_languages(language),
        pl.col("active") | selection.suppressed,
        pl.col("term").is_not_null(),
    )
    is_definition = pl.col("typeId") == _DEFINITION
    names = _names(wanted.filter(~is_definition), snapshot, selection)
    types = descriptions.filter("active", typeId=_FULL_NAME).select(
        concept=_id("conceptId"),
        type=pl.col("term").str.extract(_TAG).replace_strict(_GROUP_OF_TAG, default=None),
    )
    read = replace(
        _links(snapshot, descriptions, selection),
        names=names,
        history=_successors(snapshot, names),
        types=conform(types.drop_nulls(), tables.TYPES),
        definitions=wanted.filter(is_definition).select(
            concept=_id("conceptId"), definition="term"
        ),
    )
    versions = {SOURCE: snapshot.newest} if snapshot.newest else {}
    return replace(read, versions=versions, rows_read=dict(snapshot.rows_read))


def _id(column: str) -> pl.Expr:
    return "SNOMEDCT:" + pl.col(column)


def _names(descriptions: pl.DataFrame, snapshot: _Snapshot, selection: Selection) -> pl.DataFrame:
    """Synonyms, and fully specified names without their tag, which no text would contain.

    The release's own metadata keeps its tag, by which it is pruned.
    """
    preferred = snapshot.read(
        "Language", ["refsetId", "referencedComponentId", "acceptabilityId"]
    ).filter("active", acceptabilityId=_PREFERRED)
    is_full = pl.col("typeId") == _FULL_NAME

    def is_among(rows: pl.DataFrame) -> pl.Expr:
        return ~is_full & pl.col("id").is_in(rows["referencedComponentId"].implode())

    is_preferred = is_among(preferred)
    names = descriptions.select(
        concept=_id("conceptId"),
        name=pl.when(is_full & ~pl.col("term").str.contains(sources.SNOMED_METADATA))
        .then(pl.col("term").str.replace(_TAG, ""))
        .otherwise("term"),
        source=pl.lit(SOURCE),
        code="conceptId",
        source_concept="conceptId",
        term_type=pl.when(is_full)
        .then(pl.lit("FN"))
        .when(is_preferred)
        .then(pl.lit("PT"))
        .otherwise(pl.lit("SY")),
        rank=(pl.col("language") == selection.first_language) * 16
        + pl.col("active") * 8
        + is_among(preferred.filter(refsetId=_US_ENGLISH)) * 4
        + is_preferred * 2
        + is_full,
    )
    best_first = names.sort("rank", descending=True, maintain_order=True)
    distinct = best_first.unique(["concept", "name"], keep="first", maintain_order=True)
    return conform(distinct, tables.NAMES)


def _links(snapshot: _Snapshot, descriptions: pl.DataFrame, selection: Selection) -> OntologyTables:
    """The inferred relationships. The stated ones are incomplete, and a last resort."""
    columns = ["sourceId", "destinationId", "typeId", "characteristicTypeId"]
    rows = snapshot.read("Relationship", columns)
    is_stated, is_isa = pl.col("characteristicTypeId") == _STATED, pl.col("typeId") == _IS_A
    is_read = ~is_stated
    if rows.filter("active", is_isa, is_read).is_empty():
        is_read = pl.lit(True)
        found = "only stated" if len(rows.filter("active", is_isa)) else "no"
        warn(
            f"{snapshot.files['Relationship'][0].path.parent} has {found} is-a relationships. "
            "The whole hierarchy is in sct2_Relationship_Snapshot."
        )

    attributes = descriptions.filter(
        "active", pl.col("conceptId").is_in(rows["typeId"].unique().implode()), typeId=_FULL_NAME
    ).sort(pl.col("languageCode") == "en", maintain_order=True)
    own_names = dict(attributes.select("conceptId", pl.col("term").str.replace(_TAG, "")).rows())
    type_names = {
        type_id: sources.relation_name(
            (own_names | _ATTRIBUTES | {_IS_A: "isa"}).get(type_id, type_id)
        )
        for type_id in rows["typeId"].drop_nulls().unique()
    }
    wanted = [name for name in type_names.values() if selection.relation(name)]
    rows = rows.with_columns(
        type=pl.col("typeId").replace(type_names), source=pl.lit(SOURCE)
    ).with_columns(
        use=pl.when(~pl.col("active"))
        .then(pl.lit(Use.SUPPRESSED))
        .when(~is_read)
        .then(pl.lit(Use.NOTHING))
        .when(is_isa)
        .then(pl.lit(selection.parent_use(SOURCE, Use.ISA)))
        .when(pl.col("type").is_in(wanted))
        .then(pl.lit(Use.RELATION))
        .otherwise(pl.lit(Use.OTHER_RELATION))
    )
    start, end = _id("sourceId"), _id("destinationId")
    parents = rows.filter(pl.col("use").is_in(tables.PARENT_USES))
    relations = rows.filter(use=Use.RELATION)
    row_uses = rows.group_by("source", "use", relation="type").len("rows")
    return OntologyTables(
        isa=conform(parents.with_columns(child=start, parent=end), tables.ISA),
        relations=conform(relations.with_columns(subject=start, object=end), tables.RELATIONS),
        row_uses=conform(row_uses, tables.ROW_USES),
    )


def _successors(snapshot: _Snapshot, names: pl.DataFrame) -> pl.DataFrame:
    columns = ["refsetId", "referencedComponentId", "targetComponentId"]
    links = snapshot.read(
        "Association", columns, pl.col("refsetId").is_in([_SAME_AS, _REPLACED_BY])
    )
    pairs = links.filter("active").select(
        left=_id("referencedComponentId"), right=_id("targetComponentId"), source=pl.lit(SOURCE)
    )
    return retired_ids(pairs, names)
