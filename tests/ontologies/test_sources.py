"""What the rows of each source mean, and which of them are read."""

import csv
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.ontologies import read_ontologies, sources
from support.ontology_tables import edges, names, relations
from support.rrf import atom, both_ways, isa, relation, write_rrf

ATOMS = [atom("C1", "Narrow"), atom("C2", "Broad")]


def read(folder, rows, atoms=ATOMS, files=None, **choices):
    return read_ontologies(write_rrf(folder, atoms=atoms, relations=rows, **files or {}), **choices)


def filled(tables):
    """The tables that hold the link from C1 to C2, of which none may hold another."""
    links = {
        name: set(getattr(tables, name).select("child", "parent").rows())
        for name in ("isa", "classified", "filed_under")
    } | {type_: {(subject, object_)} for subject, type_, object_ in relations(tables)}
    assert all(found <= {("C1", "C2")} for found in links.values())
    assert len(tables.relations.unique()) <= 1
    return " ".join(name for name, found in links.items() if found)


def published(data, table):
    with (data / "ontology" / "umls-sources" / table).open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_the_table_decides_every_kind_of_row_that_could_be_a_parent(data):
    kinds = [
        row
        for row in published(data, "relations.tsv")
        if row["REL"] in ("PAR", "CHD", "RB", "RN", "RQ", "SY")
    ]
    assert len(kinds) > 600
    links = {(row["SAB"], row["REL"], row["RELA"]): int(row["rows"]) for row in kinds}
    assert [kind for kind in links if not sources.link_of(*kind).is_listed] == []

    # Each link is published both ways, and both must mean the same.
    balance = Counter()
    for kind, rows in links.items():
        meaning, mirrored, _ = sources.link_of(*kind)
        if meaning in ("is_a", "lift", "classified", "filed_under"):
            balance[kind[0], meaning] += rows if mirrored else -rows
    assert set(balance.values()) == {0}


def test_no_source_loses_all_its_names(data):
    live = [row for row in published(data, "term_types.tsv") if "bsolete" not in row["meaning"]]
    written = [
        row
        for row in live
        if sources.UNWRITTEN.isdisjoint([row["TTY"], "{SAB}/{TTY}".format(**row)])
    ]
    assert {row["SAB"] for row in written} == {row["SAB"] for row in live}


@pytest.mark.parametrize(
    ("source", "upward", "downward", "expected"),
    [
        ("MSH", "RB", "RN", "isa"),
        ("MSH", "RB/mapped_from", "RN/mapped_to", "isa"),
        ("MSH", "RB/inverse_isa", "RN/isa", "isa has_pharmacological_action"),
        ("RXNORM", "RB/has_tradename", "RN/tradename_of", "isa tradename_of"),
        ("RXNORM", "RB/has_form", "RN/form_of", "isa form_of"),
        ("RXNORM", "RO/ingredient_of", "RO/has_ingredient", "isa has_ingredient"),
        ("RXNORM", "RO/constitutes", "RO/consists_of", "isa"),
        ("RXNORM", "RO/part_of", "RO/has_part", "isa"),
        ("RXNORM", "RO/dose_form_of", "RO/has_dose_form", ""),
        ("NCI", "SY/has_tradename", "SY/tradename_of", "isa tradename_of"),
        ("NCI", "RO/has_salt_form", "RO/has_free_acid_or_base_form", "isa"),
        ("ATC", "PAR/has_member", "CHD/member_of", "isa"),
        ("MED-RT", "PAR/parent_of", "CHD/has_parent", "isa"),
        ("MED-RT", "RO/may_be_treated_by", "RO/may_treat", "may_treat"),
        ("MDR", "RQ/classifies", "RQ/classified_as", "isa"),
        ("CCS", "RQ/classifies", "RQ/classified_as", ""),
        ("ICD9CM", "PAR", "CHD", "classified"),
        ("MEDLINEPLUS", "PAR", "CHD", "filed_under"),
        ("ICPC2ICD10ENG", "RB/mapped_from", "RN/mapped_to", "mapped_to"),
        ("SNOMEDCT_US", "RO/finding_site_of", "RO/has_finding_site", "has_finding_site"),
        ("SNOMEDCT_US", "RB/inverse_was_a", "RN/was_a", ""),
        ("UWDA", "PAR/has_part", "CHD/part_of", "part_of"),
        ("HPO", "RB", "RN", ""),
        ("MTH", "RB", "RN", ""),
        ("MSHGER", "PAR", "CHD", ""),
        ("SCTSPA", "RO/finding_site_of", "RO/has_finding_site", ""),
        ("UNHEARD_OF", "PAR/inverse_isa", "CHD/isa", "isa"),
        ("UNHEARD_OF", "PAR", "CHD", "classified"),
        ("UNHEARD_OF", "RB", "RN", ""),
        ("UNHEARD_OF", "RB/mapped_from", "RN/mapped_to", "mapped_to"),
    ],
)
def test_a_row_and_its_mirror_mean_the_same(tmp_path, source, upward, downward, expected):
    for row in both_ways("C1", upward, "C2", downward, source=source):
        assert filled(read(tmp_path, [row])) == expected


def test_a_translation_places_concepts_only_in_its_own_language(tmp_path):
    atoms = [*ATOMS, atom("C1", "Eng", source="MSHGER", language="GER")]
    assert filled(read(tmp_path, isa("C1", "C2", source="MSHGER"), atoms)) == ""
    assert (
        filled(read(tmp_path, isa("C1", "C2", source="MSHGER"), atoms, languages="GER"))
        == "classified"
    )
    assert filled(read(tmp_path, isa("C1", "C2"), atoms, languages="GER")) == "isa"


def test_an_unlisted_translation_is_known_by_its_language(tmp_path):
    atoms = [*ATOMS, atom("C1", "Cul", source="MSHWEL", language="WEL")]
    rows = [relation("C1", "PAR", "C2", "inverse_isa", source="MSHWEL")]
    assert filled(read(tmp_path, rows, atoms)) == ""


@pytest.mark.parametrize(
    ("hierarchy", "parents"),
    [
        ((), "MSH NCI"),
        ("nci", "NCI"),
        (["default", "CSP"], "CSP MSH NCI"),
        ("MSHGER", "MSHGER"),
        ("all", "CSP ICD10 ICPC2ICD10ENG MSH MSHGER NCI"),
    ],
)
def test_the_hierarchy_can_be_chosen(tmp_path, hierarchy, parents):
    rows = [
        row
        for source in ("MSH", "NCI", "CSP", "ICD10", "MSHGER")
        for row in isa("C1", "C2", source=source)
    ]
    rows.append(relation("C1", "RB", "C2", "mapped_from", source="ICPC2ICD10ENG"))
    tables = read(tmp_path, rows, hierarchy=hierarchy)
    assert sorted(tables.isa["source"]) == parents.split()
    stated = {*tables.isa["source"], *tables.classified["source"], *tables.filed_under["source"]}
    assert stated >= {"MSH", "NCI", "CSP", "ICD10"}, "each source's own hierarchy stays"


TYPED = [
    *both_ways("C1", "RO/may_be_treated_by", "C2", "RO/may_treat", source="MED-RT"),
    *both_ways("C1", "RO/method_of", "C2", "RO/has_method", source="CPT"),
    relation("C2", "RQ", "C1", "co-occurs_with", source="CCPSS"),
]
INVERSES = {
    "MRDOC": ["RELA|method_of|rela_inverse|has_method|", "RELA|has_method|rela_inverse|method_of|"]
}


@pytest.mark.parametrize(
    ("asked", "types"),
    [
        ((), "may_treat"),
        ("none", ""),
        ("all", "co_occurs_with has_method may_treat"),
        ("HAS_METHOD", "has_method"),
        (["default", "co-occurs_with"], "co_occurs_with may_treat"),
        ("may_be_treated_by", "may_treat"),
    ],
)
def test_relations_can_be_chosen_and_are_kept_one_way(tmp_path, asked, types):
    tables = read(tmp_path, TYPED, files=INVERSES, relations=asked)
    assert relations(tables) == {("C1", type_, "C2") for type_ in types.split()}


def test_a_well_known_relation_that_the_files_lack_is_only_a_warning(tmp_path, caplog):
    tables = read(tmp_path, TYPED, relations="may_treat,may_prevent")
    assert relations(tables) == {("C1", "may_treat", "C2")}
    assert "no relation may_prevent" in caplog.text


def test_a_relation_is_kept_in_the_direction_that_was_asked_for(tmp_path):
    assert relations(read(tmp_path, TYPED, files=INVERSES, relations="method_of")) == {
        ("C2", "method_of", "C1")
    }


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"relations": "may_treats"}, "no relation may_treats.* Did you mean may_treat?"),
        ({"hierarchy": "MESH"}, "no hierarchy MESH. They have: MSH. Did you mean MSH?"),
        ({"term_types": "MH,XX"}, "no term type XX"),
    ],
)
def test_a_mistyped_choice_is_refused(tmp_path, choice, message):
    with pytest.raises(OntoliftError, match=message):
        read(tmp_path, [*TYPED, *isa("C1", "C2")], **choice)


@pytest.mark.parametrize(
    ("term_types", "expected"),
    [
        ((), "Plasma;Plasmas;PLS"),
        ("MH", "Plasma"),
        ("msh/pm,AB", "Plasmas;PLS"),
        (["default", "FN"], "Plasma;Plasmas;PLS;Plasma (substance)"),
        ("all", "Plasma;Plasmas;PLS;Plasma (substance);PLASM;plasma;In plasma"),
    ],
)
def test_only_what_authors_write_is_a_name(tmp_path, term_types, expected):
    atoms = [
        atom("C1", "Plasma"),
        atom("C1", "Plasmas", term_type="PM"),
        atom("C1", "PLASM", term_type="DEV"),
        atom("C1", "PLS", source="NCI", term_type="AB"),
        atom("C1", "Plasma (substance)", source="SNOMEDCT_US", term_type="FN"),
        atom("C2", "plasma", term_type="TQ"),
        atom("C2", "In plasma", source="MTH", term_type="PN"),
    ]
    tables = read(tmp_path, [], atoms, term_types=term_types)
    assert names(tables) == set(expected.split(";"))
    if not term_types:
        assert tables.names_left_out == {"MSH/DEV": 1, "MSH/TQ": 1, "SNOMEDCT_US/FN": 1}


def test_a_concept_with_no_other_name_keeps_its_unwritten_one(tmp_path):
    atoms = [*ATOMS, atom("C3", "Middle (finding)", source="SNOMEDCT_US", term_type="FN")]
    assert names(read(tmp_path, [], atoms), "C3") == {"Middle (finding)"}
    assert names(read(tmp_path, [], atoms, term_types="MH"), "C3") == set()


def test_each_row_is_accounted_for_under_what_became_of_it(tmp_path):
    rows = [
        *isa("C1", "C2"),
        relation("C1", "PAR", "C1"),
        relation("C1", "PAR", "C9"),
        relation("C1", "PAR", "C2", suppress="O"),
        relation("C1", "AQ", "C2"),
        relation("C1", "RO", "C2", "has_mapping_qualifier"),
        relation("C1", "PAR", "C2", source="NCI"),
    ]
    tables = read(tmp_path, rows, sources="MSH")
    assert edges(tables) >= {("C1", "C2")}
    assert set(tables.row_uses.rows()) == {
        ("MSH", "PAR", "is-a", 1),
        ("MSH", "CHD", "is-a", 1),
        ("MSH", "PAR", "unused: inside one concept", 1),
        ("MSH", "PAR", "unused: an end has no name", 1),
        ("MSH", "PAR", "unused: suppressed", 1),
        ("MSH", "AQ", "unused: means no edge", 1),
        ("MSH", "RO/has_mapping_qualifier", "unused: relation not chosen", 1),
        ("NCI", "PAR", "unused: source not chosen", 1),
    }


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["C1", "C2", "C9", ""]),
            st.sampled_from(["PAR", "RN", "RO", "SY", ""]),
            st.sampled_from(["C1", "C2"]),
            st.sampled_from(["", "isa", "same_as", "may_treat", "odd"]),
            st.sampled_from(["MSH", "CSP", "MSHGER", ""]),
            st.sampled_from("NO"),
        )
    )
)
def test_the_account_adds_up_for_any_rows(tmp_path_factory, rows):
    lines = [relation(*row[:4], source=row[4], suppress=row[5]) for row in rows]
    found = Counter()
    for source, link, _, count in read(tmp_path_factory.mktemp("rrf"), lines).row_uses.rows():
        found[source, link] += count
    assert found == Counter((row[4], f"{row[1]}/{row[3]}".removesuffix("/")) for row in rows)


def test_the_versions_of_the_loaded_sources_are_recorded(tmp_path):
    def listing(source, version, current):
        return f"||{source}{version}|{source}|||{version}" + "|" * 15 + f"{current}||||"

    files = {
        "MRSAB": [
            listing("MSH", "2026", "Y"),
            listing("MSH", "2025", "N"),
            listing("GO", "1", "Y"),
        ],
        "MRDOC": ["RELEASE|umls.release.name|release_info|2026AA|"],
    }
    assert read(tmp_path, [], files=files).versions == {"UMLS": "2026AA", "MSH": "2026"}
