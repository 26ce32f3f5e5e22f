"""From a model-written release to what analysts see of its sources, on both stores."""

import json

import pytest

from ontolift import load
from ontolift.analysis import find_concept, run_query
from ontolift.graph import open_graph
from support.rrf import atom, isa, relation, write_rrf

OBO = """format-version: 1.2
ontology: doid

[Term]
id: DOID:1
name: ague
xref: MESH:D3
xref: NCIT:C77
xref: UMLS_CUI:C0000009
"""


@pytest.fixture(scope="module", params=["embedded", pytest.param("neo4j", marks=pytest.mark.neo4j)])
def location(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    (folder / "doid.obo").write_text(OBO)
    release = write_rrf(
        folder / "META",
        atoms=[
            atom("C1", "Feverall", term_type="PEP", code="D2"),
            atom("C2", "Paracetamol", code="D2", preferred=True),
            atom("C2", "Paracetamol", source="NCI", term_type="PT", code="N2"),
            atom("C2", "APAP", source="NCI", term_type="SY", code="N2"),
            atom("C3", "Fever", code="D3"),
            atom("C4", "Antipyretics", code="D4"),
        ],
        relations=[
            relation("C1", "RB", "C2"),
            *isa("C2", "C4"),
            *isa("C2", "C4", source="NCI"),
            relation("C3", "RO", "C2", "may_treat", source="MED-RT"),
        ],
        types={"C1": "T121", "C2": "T121", "C3": "T184", "C4": "T121"},
    )
    on_neo4j = request.param == "neo4j"
    place = request.getfixturevalue("neo4j_address") if on_neo4j else folder / "graph"
    load([release, folder / "doid.obo"], place, replace=True, jobs=1)
    return place


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ONTOLIFT_CACHE", str(tmp_path))


def test_concept_shows_the_source_of_each_name_code_parent_and_relation(cli, location):
    found = json.loads(cli("concept", "C2", "--graph", location, "--json").out)
    assert found["type_names"] == {"T121": "Pharmacologic Substance"}
    assert found["name_sources"] == {"Paracetamol": ["MSH", "NCI"], "APAP": ["NCI"]}
    assert found["code_sources"] == {"MSH:D2": ["MSH"], "NCI:N2": ["NCI"]}
    assert [(up["id"], up["sources"]) for up in found["parents"]] == [("C4", ["MSH", "NCI"])]
    assert [(down["id"], down["sources"]) for down in found["children"]] == [("C1", ["MSH"])]
    fever = {"id": "C3", "name": "Fever", "descendants": 0, "sources": ["MED-RT"]}
    assert found["relations"] == [
        {"type": "may_treat", "inward": False, "relatives": [fever], "more": 0}
    ]

    def text(term):
        return " ".join(cli("concept", term, "--graph", location).out.split())

    assert "Names Paracetamol [MSH, NCI]; APAP [NCI]" in text("C2")
    assert "This may_treat … (1) └── Fever C3 [MED-RT]" in text("C2")
    assert "… may_treat this (1) └── Paracetamol C2 [MED-RT]" in text("C3")
    assert "Refers to MSH:D3 [DOID], NCI:C77 [DOID]" in text("ague")


def test_a_code_finds_its_main_heading_and_only_then_what_refers_to_it(location):
    codes = {"MSH:D2": "C2", "MSH:D3": "C3", "NCI:C77": "DOID:1"}
    spellings = {"d2": "C2", "http://id.nlm.nih.gov/mesh/D2": "C2"}
    spellings |= {"NCIT:C77": "DOID:1", "C0000009": "DOID:1"}
    with open_graph(location) as graph:
        for term, id_ in (codes | spellings).items():
            assert find_concept(graph, term).id == id_, term
        for code, id_ in codes.items() if isinstance(location, str) else ():
            assert [row["id"] for row in run_query(graph, "by-code", code=code)] == [id_]
