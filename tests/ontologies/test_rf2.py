import shutil

import pytest

from ontolift.graph.build import build_graph
from ontolift_loaders.errors import InputError
from ontolift_loaders.ontologies import read_ontologies
from support.ontology_tables import best_name, content, edges, merges, names, relations

FULL_NAME, SYNONYM, DEFINITION = "900000000000003001", "900000000000013009", "900000000000550004"
US, GB, PREFERRED = "900000000000509007", "900000000000508004", "900000000000548007"
INFERRED, STATED, IS_A = "900000000000011006", "900000000000010007", "116680003"
DESCRIPTION = "conceptId,languageCode,typeId,term,caseSignificanceId"
RELATIONSHIP = "sourceId,destinationId,relationshipGroup,typeId,characteristicTypeId,modifierId"


def write(file, columns, *rows, date="20260101"):
    """Each row is its id, whether it is active, and its own columns, between commas."""
    lines = [f"id,effectiveTime,active,moduleId,{columns}"]
    lines += ["{0},{3},{1},7,{2}".format(*row.split(",", 2), date) for row in rows]
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes("".join(f"{line}\r\n" for line in lines).replace(",", "\t").encode())


@pytest.fixture
def release(tmp_path):
    """Invented content in the layout of a release."""
    root = tmp_path / "release"
    folder = root / "Snapshot"
    write(folder / "sct2_Concept_Snapshot.txt", "definitionStatusId", "1,1,0", "2,1,0", "3,0,0")
    write(
        folder / "sct2_Description_Snapshot-en.txt",
        DESCRIPTION,
        f"10,1,1,en,{FULL_NAME},Swelling (soft) (disorder),0",
        f"11,1,1,en,{SYNONYM},Oedema,0",
        f"12,1,1,en,{SYNONYM},Edema,0",
        f'13,1,1,en,{SYNONYM},"Puffy" skin,0',
        f"14,0,1,en,{SYNONYM},Dropsy,0",
        f"20,1,2,en,{FULL_NAME},Finding (finding),0",
        f"30,1,3,en,{SYNONYM},Retired,0",
    )
    write(
        folder / "sct2_TextDefinition_Snapshot.txt", DESCRIPTION, f"15,1,1,en,{DEFINITION},Fluid.,0"
    )
    write(
        folder / "sct2_Relationship_Snapshot.txt",
        RELATIONSHIP,
        f"40,1,1,2,0,{IS_A},{INFERRED},0",
        f"41,0,2,1,0,{IS_A},{INFERRED},0",
        f"42,1,2,1,0,363698007,{INFERRED},0",
    )
    write(
        folder / "sct2_StatedRelationship_Snapshot.txt",
        RELATIONSHIP,
        f"43,1,2,1,0,{IS_A},{STATED},0",
    )
    write(
        folder / "Refset" / "der2_cRefset_LanguageSnapshot.txt",
        "refsetId,referencedComponentId,acceptabilityId",
        f"a,1,{US},10,{PREFERRED}",
        f"b,1,{GB},11,{PREFERRED}",
        f"c,1,{US},12,{PREFERRED}",
    )
    write(
        folder / "Refset" / "der2_cRefset_AssociationSnapshot.txt",
        "refsetId,referencedComponentId,targetComponentId",
        "d,1,900000000000527005,3,1",
        "e,1,900000000000523009,4,1",
    )
    write(root / "Full" / "sct2_Concept_Full.txt", "definitionStatusId", "3,1,0", date="20020131")
    return root


def test_snapshot(release):
    tables = read_ontologies([release])
    assert names(tables) == {"Swelling (soft)", "Oedema", "Edema", '"Puffy" skin', "Finding"}
    assert best_name(tables, "SNOMEDCT:1") == "Edema"
    assert edges(tables) == {("SNOMEDCT:1", "SNOMEDCT:2")}
    assert merges(tables) == {("SNOMEDCT:3", "SNOMEDCT:1")}
    assert tables.types.rows() == [("SNOMEDCT:1", "DISO"), ("SNOMEDCT:2", "DISO")]
    assert tables.definitions.rows() == [("SNOMEDCT:1", "Fluid.")]
    assert "sct2_Concept_Full.txt" not in tables.rows_read
    assert "Dropsy" in names(read_ontologies([release], suppressed=True))


def test_attributes_are_typed_relations_and_every_row_is_accounted_for(release):
    tables = read_ontologies([release])
    assert relations(tables) == {("SNOMEDCT:2", "has_finding_site", "SNOMEDCT:1")}
    assert tables.versions == {"SNOMEDCT_US": "20260101"}
    assert set(tables.row_uses.drop("source").rows()) == {
        ("isa", "is-a", 1),
        ("isa", "unused: suppressed", 1),
        ("isa", "unused: means no edge", 1),
        ("has_finding_site", "typed relation", 1),
    }


def test_another_attribute_is_named_after_its_concept_and_metadata_is_pruned(release):
    folder = release / "Extension"
    write(folder / "sct2_Concept_Snapshot.txt", "definitionStatusId", "5,1,0")
    write(
        folder / "sct2_Description_Snapshot.txt",
        DESCRIPTION,
        f"50,1,5,en,{FULL_NAME},Plays part (attribute),0",
        f"51,1,5,en,{SYNONYM},Plays part,0",
    )
    write(folder / "sct2_Relationship_Snapshot.txt", RELATIONSHIP, f"44,1,1,2,0,5,{INFERRED},0")
    tables = read_ontologies([release], relations="plays_part")
    assert relations(tables) == {("SNOMEDCT:1", "plays_part", "SNOMEDCT:2")}
    assert [each.id for each in build_graph(tables).info.summary.pruned] == ["SNOMEDCT:5"]


def test_the_stated_hierarchy_serves_when_there_is_no_other(release, caplog):
    (release / "Snapshot" / "sct2_Relationship_Snapshot.txt").unlink()
    assert edges(read_ontologies([release])) == {("SNOMEDCT:2", "SNOMEDCT:1")}
    assert "only stated is-a relationships" in caplog.text


def test_a_zip_reads_like_its_folder(release):
    archive = shutil.make_archive(release, "zip", release)
    assert content(read_ontologies([archive])) == content(read_ontologies([release]))


def test_the_newer_row_of_an_extension_wins(release, tmp_path):
    extension = tmp_path / "extension" / "sct2_Description_Snapshot.txt"
    write(extension, DESCRIPTION, f"11,0,1,en,{SYNONYM},Oedema,0", date="20260301")
    assert "Oedema" not in names(read_ontologies([extension.parent, release]))


def test_an_incomplete_release_is_refused(release):
    for file in release.glob("Snapshot/*Relationship*"):
        file.unlink()
    with pytest.raises(InputError, match="no sct2_Relationship_Snapshot"):
        read_ontologies([release])


def test_a_cut_row_is_refused(release):
    file = release / "Snapshot" / "sct2_Description_Snapshot-en.txt"
    file.write_bytes(file.read_bytes()[:-7])
    with pytest.raises(InputError, match=r"Snapshot-en.txt, line 8: .*cut short"):
        read_ontologies([release])


def test_a_resaved_table_is_refused_and_not_passed_over(release):
    (release / "sct2_Description_Snapshot-fr.txt").write_text("id,effectiveTime,active\n")
    with pytest.raises(InputError, match=r"Snapshot-fr.txt, line 1: this is not RF2's"):
        read_ontologies([release])
