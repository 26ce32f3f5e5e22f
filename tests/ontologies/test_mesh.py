import gzip

import pytest

from ontolift_loaders.errors import InputError, OntoliftError
from ontolift_loaders.ontologies import read_ontologies
from support.mesh import DESCRIPTORS, SUPPLEMENTS
from support.ontology_tables import best_name, edges, names, relations


def read(folder, descriptors=DESCRIPTORS, **filters):
    (folder / "desc2026.gz").write_bytes(gzip.compress(descriptors.encode()))
    (folder / "supp2026.xml").write_text(SUPPLEMENTS, "utf-8")
    return read_ontologies([folder], **filters)


def test_names_and_definitions(tmp_path):
    tables = read(tmp_path)
    assert names(tables, "MESH:D3") == {"Acetaminophen", "Acetaminophens", "Tylenol"}
    assert best_name(tables, "MESH:D3") == "Acetaminophen"
    assert set(tables.names.filter(concept="MESH:D3")["source", "code"].rows()) == {("MSH", "D3")}
    assert tables.definitions.rows() == [("MESH:D3", "Eases pain."), ("MESH:C0000001", "A note.")]


def test_parents_come_from_trees_actions_and_headings(tmp_path):
    assert edges(read(tmp_path)) == {
        ("MESH:D3", "MESH:D2"),
        ("MESH:D3", "MESH:D4"),
        ("MESH:D2", "MESH:D1"),
        ("MESH:C0000001", "MESH:D3"),
    }


def test_an_action_is_a_typed_relation_too_and_the_year_is_the_version(tmp_path):
    tables = read(tmp_path)
    assert relations(tables) == {("MESH:D3", "has_pharmacological_action", "MESH:D4")}
    assert tables.versions == {"MSH": "2026"}
    assert relations(read(tmp_path, relations="none")) == set()


def test_groups_come_from_the_branch_or_the_class(tmp_path):
    types = read(tmp_path).types
    assert types.filter(concept="MESH:D5")["type"].to_list() == ["DISO", "DEVI", "PROC"]
    assert types.filter(concept="MESH:C0000001")["type"].to_list() == ["CHEM"]


def test_a_cut_file_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"desc2026.gz, line \d+: .*cut short"):
        read(tmp_path, DESCRIPTORS.replace("</DescriptorRecordSet>", ""))


def test_entities_are_not_loaded(tmp_path):
    secret = tmp_path / ".secret"
    secret.write_text("private")
    doctype = f'<!DOCTYPE DescriptorRecordSet [<!ENTITY x SYSTEM "{secret.as_uri()}">]>'
    body = DESCRIPTORS[DESCRIPTORS.index("<DescriptorRecordSet") :]
    with pytest.raises(InputError, match="&x; is not expanded"):
        read(tmp_path, doctype + body.replace("Tylenol", "&x;"))


def test_a_translation_needs_its_language(tmp_path):
    file = tmp_path / "fredesc.xml"
    file.write_text(DESCRIPTORS.replace('"eng"', '"fre"'), "utf-8")
    with pytest.raises(OntoliftError, match=r"They have: FRE\. Choose with `languages=`"):
        read_ontologies([file])
    assert "Tylenol" in names(read_ontologies([file], languages=["FRE"]))


def test_nlm_samples_load_with_other_sources(data):
    tables = read_ontologies([data / "ontology" / "mesh-xml", data / "ontology" / "obo"])
    assert set(tables.names["source"]) == {"MSH", "DOID", "SYMP"}
    assert tables.names.filter(source="MSH")["concept"].n_unique() == 43 + 19
    assert tables.names.filter(source="SYMP")["concept"].n_unique() == 1020 - 125
    assert ("MESH:C025735", "MESH:D001286") in edges(tables)
    assert "Tylenol" in names(tables, "MESH:D000082")


def test_nesting_past_the_limit_is_refused(tmp_path):
    with pytest.raises(InputError, match="past a limit"):
        read(tmp_path, DESCRIPTORS.replace("Tylenol", "<i>" * 300 + "</i>" * 300))
