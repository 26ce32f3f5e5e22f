"""Graphs that the first release stored open, and answer as they did. See format_1/write.py."""

import json
import shutil
from pathlib import Path

import pytest

from ontolift import open_graph
from ontolift.graph.store import write_graph
from support.graphs import tables_from_edges, with_edges
from support.neo4j import empty

FOLDER = Path(__file__).with_name("format_1")
ANSWERS = json.loads((FOLDER / "answers.json").read_text(encoding="utf-8"))
LATER = with_edges(
    tables_from_edges([("C03", "C01"), ("C05", "C01"), ("C09", "C08")]),
    {},
    {("C09", "may_treat", "C03"): ["MED-RT"]},
)


def replay(connection):
    """Put the dump into an empty database."""
    dump = json.loads((FOLDER / "neo4j.json").read_text(encoding="utf-8"))
    connection.write(
        """
        UNWIND $nodes AS row
        CREATE (node:$(row[1])) SET node = row[2]
        WITH collect([row[0], node]) AS made
        UNWIND $relationships AS row
        WITH row, [each IN made WHERE each[0] = row[0]][0][1] AS a,
                  [each IN made WHERE each[0] = row[2]][0][1] AS b
        CREATE (a)-[relationship:$(row[1])]->(b) SET relationship = row[3]
        """,
        **dump,
    )
    connection.write_together(dump["constraints"] + dump["indexes"])
    connection.write("CALL db.awaitIndexes()")


@pytest.fixture(scope="module")
def neo4j(neo4j_address, neo4j_connection):
    empty(neo4j_connection)
    replay(neo4j_connection)
    return neo4j_address


@pytest.fixture(params=["embedded", pytest.param("neo4j", marks=pytest.mark.neo4j)])
def location(request, tmp_path, monkeypatch):
    monkeypatch.setenv("ONTOLIFT_CACHE", str(tmp_path / "cache"))
    if request.param == "neo4j":
        return request.getfixturevalue("neo4j")
    return shutil.copytree(FOLDER / "embedded", tmp_path / "graph")


def as_far_as(then, now):
    """Today's answer without the fields that have been added since."""
    if isinstance(then, dict):
        return {key: as_far_as(then[key], now[key]) for key in then}
    if isinstance(then, list):
        return [as_far_as(*pair) for pair in zip(then, now, strict=True)]
    return now


def assert_answers(cli, location, answers):
    for command, then in answers.items():
        result = cli(*command.split(), "--graph", location, "--json")
        assert result.code == 0, result.err
        assert as_far_as(then, json.loads(result.out)) == then, command


def test_commands_answer_as_they_did(cli, location):
    assert_answers(cli, location, ANSWERS["both"])


def test_enrichment_is_as_it_was(cli, location):
    now = cli("enrich", FOLDER / "papers.csv", "--graph", location).out.splitlines()
    then = (FOLDER / "papers.jsonl").read_text().splitlines()
    for old, new in zip(map(json.loads, then), map(json.loads, now), strict=True):
        assert as_far_as(old["mentions"], new["mentions"]) == old["mentions"]
        assert (new["hypernyms"], new["tokens"]) == (old["hypernyms"], old["tokens"])


def test_the_calls_of_format_2_answer_too(location):
    with open_graph(location) as graph:
        assert graph.parents(["C03"]) == {"C03": {"C01": ("SNOMEDCT_US",), "C02": ("MSH",)}}
        assert graph.within("MSH").hypernyms(["C03"], None) == {"C03": {"C02": 1, "C01": 2}}
        assert graph.relations(["C03"]) == graph.relations(["C03"], inward=True) == {"C03": []}
        assert graph.details(["C03"])["C03"].name_sources == ()
        tables = graph.tables()
    assert (len(tables.concepts), len(tables.isa), len(tables.relations)) == (9, 8, 0)
    assert tables.concepts["xrefs"].to_list() == [[]] * 9


def test_a_folder_can_be_loaded_over(tmp_path):
    folder = shutil.copytree(FOLDER / "embedded", tmp_path / "graph")
    write_graph(LATER, folder, replace=True)
    assert open_graph(folder).tables().relations.equals(LATER.relations)
    assert len(list(folder.glob("generation-*"))) == 1


def test_the_corpus_answers_as_it_did_and_outlives_a_load(cli, neo4j):
    assert_answers(cli, neo4j, ANSWERS["neo4j"])
    write_graph(LATER, neo4j, replace=True)
    with open_graph(neo4j) as graph:
        assert graph.tables().relations.equals(LATER.relations)
        mentions = graph.run(
            "MATCH (d:Document)-[m:MENTIONS]->(c:Concept) "
            "RETURN d.id, d.year, c.id, m.negated ORDER BY c.id"
        )
    assert list(map(tuple, mentions)) == [
        ("p1", 2001, "C03", False),
        ("p2", 2002, "C05", True),
        ("p1", 2001, "C09", False),
    ]
    [corpus] = json.loads(cli("corpus", "list", "--graph", neo4j, "--json").out)
    assert (corpus["documents"], corpus["complete"], corpus["retired_concepts"]) == (2, True, 0)
