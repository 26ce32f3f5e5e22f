import pytest
import xlsxwriter

from ontolift_loaders.errors import InputError
from ontolift_loaders.ontologies import read_ontologies
from support.ontology_tables import best_name, content, edges, names

TABLE = """id,term,parent,synonyms,type,definition
1,Drug,,,Chemicals & Drugs,
2,"Analgesic, oral",1,painkiller|pain reliever,T121,Eases pain.
3,Aspirin,"analgesic, oral",ASA,chem,
3,Aspirin,1|MESH:D000894,,,
"""


def read(folder, text, name="drugs.csv"):
    (folder / name).write_text(text, "utf-8")
    return read_ontologies([folder / name])


def test_parents_are_ids_names_or_concepts_of_other_ontologies(tmp_path):
    tables = read(tmp_path, TABLE)
    assert edges(tables) == {("2", "1"), ("3", "2"), ("3", "1"), ("3", "MESH:D000894")}
    assert names(tables, "2") == {"Analgesic, oral", "painkiller", "pain reliever"}
    assert best_name(tables, "3") == "Aspirin"
    assert tables.types.rows() == [("1", "CHEM"), ("2", "T121"), ("3", "CHEM")]
    assert set(tables.names["source"]) == {"DRUGS"}


def test_without_ids_a_parent_needs_no_row(tmp_path):
    tables = read(tmp_path, "Term,Parent\nAspirin,Pain killer\nIbuprofen,pain killer\n")
    assert edges(tables) == {
        ("DRUGS:Aspirin", "DRUGS:Pain_killer"),
        ("DRUGS:Ibuprofen", "DRUGS:Pain_killer"),
    }
    assert names(tables) == {"Aspirin", "Ibuprofen", "Pain killer"}


def test_without_ids_letter_case_does_not_split_a_term(tmp_path):
    tables = read(tmp_path, "term,parent\nAspirin,Drug\nASPIRIN,Acid\n")
    assert set(tables.isa["child"]) == {"DRUGS:Aspirin"}


def test_tables_as_people_save_them_read_alike(tmp_path):
    expected = content(read(tmp_path, "id,term,parent\n1,Drug,\n2,Aspirin,1\n"))
    typed = "Our drugs\n\nConcept ID;Preferred Name;Parent ID\n1;Drug\n;;\n2; Aspirin ;1\n"
    assert content(read(tmp_path, typed)) == expected
    assert content(read(tmp_path, "id,term,parent\n1,Drug,\n2,Aspirin,1.0\n")) == expected
    with xlsxwriter.Workbook(tmp_path / "drugs.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([["ID", "Term", "Parent"], [1, "Drug"], [2, "Aspirin", 1]]):
            sheet.write_row(number, 0, row)
    assert content(read_ontologies([tmp_path / "drugs.xlsx"])) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,term,parent\n1,Drug,\n2,Aspirin,7\n", "line 3: the parent '7' is no id or term"),
        ("id,term,parent\nX:1,Drug,X:7\n", "line 2: the parent 'X:7' is no id or term"),
        ("id,term,parent\n1,Cold,\n2,Cold,\n3,Flu,Cold\n", "line 4: .* could be 1 or 2"),
        ("id,term,parent\n1,Drug,\n2,,1\n", "line 3: the row has no term"),
        ("id,term,parent\n1,Drug,\n,Aspirin,1\n", "line 3: the row has no id"),
        ("id,title,abstract\n1,A,B\n", "Its columns are id, title, abstract"),
        ("id,term,colour\n1,A,red\n", "needs a column 'term', and a column 'parent'"),
        (
            'term,synonyms\nGout,\nIbuprofen,"Advil, Brufen"\n',
            r"line 3: .* Put \| between synonyms",
        ),
        ("id,term,parent\n", "no terms"),
    ],
)
def test_faults_are_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("synonyms", "Gout, chronic"),
        ("synonyms", "N,N-dimethyl 1,2-gout"),
        ("synonyms", "Arthritis, gouty|"),
        ("synonym 1", "Arthritis, gouty"),
    ],
)
def test_a_comma_that_is_surely_part_of_a_name_stays(tmp_path, heading, cell):
    tables = read(tmp_path, f'term,{heading}\nChronic gout,"{cell}"\n')
    assert names(tables) == {"Chronic gout", cell.rstrip("|")}


def test_plain_ids_of_two_tables_must_not_collide(tmp_path):
    read(tmp_path, TABLE)
    read(tmp_path, "id,term,parent\n1,Heart,\n", "organs.csv")
    with pytest.raises(InputError, match=r"organs.csv: the id '1' is also used in .*drugs.csv"):
        read_ontologies([tmp_path / "drugs.csv", tmp_path / "organs.csv"])


def test_a_path_with_no_ontology_is_refused(tmp_path):
    read(tmp_path, TABLE)
    with pytest.raises(InputError, match=r"found no ontology here.*must be named itself"):
        read_ontologies([tmp_path])
    with pytest.raises(InputError, match="no such file"):
        read_ontologies([tmp_path / "absent.obo"])


def test_owl_thing_is_no_parent(tmp_path):
    text = "id,name,parents\nX:1,Drug,http://www.w3.org/2002/07/owl#Thing\nX:2,Zinc,X:1\n"
    assert edges(read(tmp_path, text)) == {("X:2", "X:1")}
