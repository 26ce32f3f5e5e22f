"""Loads into a real Neo4j: what they leave alone, and what survives when they die."""

import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ontolift.graph.neo4j import generations, loading
from ontolift.graph.neo4j.lock import Writer
from ontolift.graph.protocol import GraphError
from ontolift.graph.store import open_graph, write_graph
from ontolift_cypher import query
from support.graphs import tables_from_edges

OLD = tables_from_edges([("B", "A"), ("C", "B"), ("D", "B"), ("gone", "A")])
NEW = tables_from_edges([("B", "A"), ("C", "A"), ("E", "C")], same_as=[("C", "D")])
MENTION = "MATCH (c:Concept {id: $id}) CREATE (:Document)-[:MENTIONS {count: 2}]->(c)"


@pytest.fixture
def db(neo4j_connection, empty_neo4j):
    return neo4j_connection


def rows(db, text):
    return sorted(map(tuple, db.read(text)))


def answering(address):
    """Which of the two graphs is there, whole."""
    with open_graph(address) as graph:
        stored = graph.tables()
    [match] = [tables for tables in (OLD, NEW) if tables.info == stored.info]
    assert stored.concepts.equals(match.concepts)
    assert stored.isa.equals(match.isa)
    return match


def assert_nothing_is_left_over(db, tables, foreign_nodes=0):
    public = rows(db, "MATCH (c:Concept:OntoliftConcept) RETURN c.id")
    assert public == [(id_,) for id_ in tables.concepts["id"]]
    assert rows(db, "MATCH (n) RETURN count(n)") == [(len(public) + 1 + foreign_nodes,)]
    assert len(db.read("SHOW INDEXES WHERE name STARTS WITH 'Ontolift_'")) == 2


def test_replacing_needs_consent_and_stops_old_readers(db):
    assert not loading.holds_graph(db.address)
    with pytest.raises(GraphError, match="no Ontolift graph"):
        open_graph(db.address)
    write_graph(OLD, db.address)
    with pytest.raises(GraphError, match="replace=True"):
        write_graph(NEW, db.address)
    with open_graph(db.address) as reader:
        write_graph(NEW, db.address, replace=True)
        for call in (
            lambda: reader.resolve(["B"]),
            lambda: reader.hypernyms(["B"], 1),
            lambda: reader.distances([("A", "B")], 3),
            lambda: list(reader.scan(["id"])),
        ):
            with pytest.raises(GraphError, match="was replaced"):
                call()
    assert answering(db.address) is NEW
    assert_nothing_is_left_over(db, NEW)


def test_other_peoples_concepts_are_left_alone_and_never_read(db):
    db.write(
        "CREATE (:Concept {id: 'B', name: 'theirs'})-[:ISA]->(:Concept {id: 'B', name: $long})",
        long="x" * 9000,
    )
    theirs = "MATCH (a)-[r]->(b) WHERE a.name = 'theirs' RETURN a, r, b"
    before = db.read(theirs)[0].data()
    write_graph(OLD, db.address)
    write_graph(NEW, db.address, replace=True)
    assert [record.data() for record in db.read(theirs)] == [before]
    assert answering(db.address) is NEW
    assert_nothing_is_left_over(db, NEW, foreign_nodes=2)


def test_a_clash_with_someone_elses_constraint_undoes_the_load(db):
    db.write("CREATE CONSTRAINT theirs FOR (c:Concept) REQUIRE c.id IS UNIQUE")
    db.write("CREATE (:Concept {id: 'E'})")
    write_graph(OLD, db.address)
    with pytest.raises(GraphError, match="already exists"):
        write_graph(NEW, db.address, replace=True)
    assert answering(db.address) is OLD
    assert_nothing_is_left_over(db, OLD, foreign_nodes=1)


def test_users_isa_edges_change_no_answer(db):
    write_graph(OLD, db.address)
    with open_graph(db.address) as graph:
        db.write(
            "MATCH (c:Concept {id: 'C'}), (g:Concept {id: 'gone'}) "
            "CREATE (c)-[:ISA]->(g), (c)-[:ISA]->(:Concept {id: 'mine'})"
        )
        assert graph.hypernyms(["C"], None) == {"C": {"B": 1, "A": 2}}
        assert graph.distances([("C", "gone")], 5) == [3]
        assert graph.paths([("C", "gone")], 5) == [("C", "B", "A", "gone")]
    assert answering(db.address) is OLD


def test_users_relationships_follow_their_concepts(db, caplog, monkeypatch):
    monkeypatch.setattr(generations, "CHANGE_ROWS", 2)
    write_graph(OLD, db.address)
    for id_ in ("B", "B", "D", "gone"):
        db.write(MENTION, id=id_)
    db.write(
        "MATCH (a:Concept {id: 'A'}), (b:Concept {id: 'B'}) "
        "CREATE (a)-[:`odd ``type`]->(b), (a)-[:ISA]->(b), (a)-[:SELF]->(a)"
    )
    mentions = "MATCH (:Document)-[m:MENTIONS]->(c:Concept) RETURN c.id, m.count"
    from_a = "MATCH (:Concept {id: 'A'})-[r]->(c:Concept) RETURN type(r), c.id"

    write_graph(NEW, db.address, replace=True)
    assert rows(db, mentions) == [("B", 2), ("B", 2), ("C", 2)]
    assert rows(db, from_a) == [("ISA", "B"), ("SELF", "A"), ("odd `type", "B")]
    assert rows(db, "MATCH (:Document)-->(c:OntoliftRetired) RETURN c.id") == [("gone",)]
    assert "such as gone" in caplog.text

    write_graph(OLD, db.address, replace=True)
    assert rows(db, mentions) == [("B", 2), ("B", 2), ("C", 2), ("gone", 2)]
    assert_nothing_is_left_over(db, OLD, foreign_nodes=4)


class Killed(BaseException):
    """Like kill -9, this gets no clean-up from the load."""


@pytest.mark.parametrize(
    ("dies_after", "survivor"),
    [
        ("CREATE (concept:", OLD),
        ("DROP INDEX ontolift_name", OLD),
        ("AS hidden", OLD),
        ("SET graph = $pointer", NEW),
        ("DELETE theirs", NEW),
        ("DELETE ours", NEW),
    ],
    ids=["staging", "unindexing", "relabelling", "committing", "reattaching", "deleting"],
)
def test_a_load_that_dies_leaves_a_whole_graph(db, monkeypatch, dies_after, survivor):
    write_graph(OLD, db.address)
    db.write(MENTION, id="B")
    write = Writer.write

    def dying(self, text, /, **parameters):
        records = write(self, text, **parameters)
        if dies_after in text:
            raise Killed
        return records

    with monkeypatch.context() as patch:
        patch.setattr(Writer, "write", dying)
        patch.setattr(generations, "RELABEL_ROWS", 2)
        patch.setattr(generations, "CHANGE_ROWS", 2)
        with pytest.raises(Killed):
            write_graph(NEW, db.address, replace=True)
    assert answering(db.address) is survivor
    if dies_after == "AS hidden":
        with open_graph(db.address) as graph, pytest.raises(GraphError, match="was stopped"):
            graph.run("MATCH (c:Concept) RETURN c")

    write_graph(NEW, db.address, replace=True)
    assert rows(db, "MATCH (:Document)-[:MENTIONS]->(c:Concept) RETURN c.id") == [("B",)]
    assert_nothing_is_left_over(db, NEW, foreign_nodes=1)


def test_kill_9_frees_the_lock_and_a_half_loaded_graph_is_no_graph(db):
    script = """if True:
        import os, sys
        from ontolift.graph.neo4j import loading
        from support.graphs import tables_from_edges
        loading.publish = lambda *_: os.kill(os.getpid(), 9)
        loading.write(tables_from_edges([("X", "Y")]), sys.argv[1], replace=False)
    """
    tests = Path(__file__).parents[1]
    assert subprocess.run([sys.executable, "-c", script, db.address], cwd=tests).returncode == -9
    assert rows(db, "RETURN COUNT { () }, COUNT { (:Concept) }") == [(2, 0)]
    assert not loading.holds_graph(db.address)
    write_graph(NEW, db.address)
    assert_nothing_is_left_over(db, NEW)


def test_of_two_loads_at_once_one_wins_and_the_other_is_told(db):
    with ThreadPoolExecutor(2) as pool:
        loads = [pool.submit(write_graph, tables, db.address) for tables in (OLD, NEW)]
    [refused] = [load for load in loads if load.exception()]
    assert "already holds a graph" in str(refused.exception())
    winner = NEW if refused is loads[0] else OLD
    assert answering(db.address) is winner
    assert_nothing_is_left_over(db, winner)


def test_a_damaged_graph_or_an_unknown_format_is_refused(db):
    write_graph(OLD, db.address)
    db.write("MATCH (:Concept {id: 'C'})-[isa]->() DELETE isa")
    with pytest.raises(GraphError, match="damaged"):
        open_graph(db.address)
    db.write("MATCH (graph:OntoliftGraph) SET graph.format = 99")
    with pytest.raises(GraphError, match="format 99"):
        open_graph(db.address)


def test_an_id_too_long_to_index_is_refused(db):
    with pytest.raises(GraphError, match="more than 2000 characters"):
        write_graph(tables_from_edges([("x" * 9000, "A")]), db.address)


def operators(plan):
    return [plan["operatorType"], *itertools.chain(*map(operators, plan.get("children", [])))]


def test_analysts_and_the_engine_reach_concepts_through_indexes(db):
    names = {"C": ["Myocardial Infarction", "Heart attack"]}
    write_graph(tables_from_edges([("C", "A")], names, same_as=[("C", "D")]), db.address)
    search = "CALL db.index.fulltext.queryNodes($index, $text) YIELD node RETURN node.id"
    for index, text in [("names", '"heart attack"'), ("codes", '"TEST:C"'), ("codes", "D")]:
        assert db.read(search, index=f"ontolift_{index}", text=text)[0].values() == ["C"]

    [(generation,)] = rows(db, "MATCH (graph:OntoliftGraph) RETURN graph.generation")
    gaps = {"generation": generation, "depth": 3, "bound": 3, "types": "ISA|FILED_UNDER"}
    wanted = {
        "MATCH (c:Concept {id: 'C'}) RETURN c": "NodeIndexSeek",
        "MATCH (c:Concept {name: 'Myocardial Infarction'}) RETURN c": "NodeIndexSeek",
        query("engine/hypernyms", **gaps): "VarLengthExpand(Pruning,BFS",
        query("engine/hyponyms", **gaps): "VarLengthExpand(Pruning,BFS",
        query("engine/distances", **gaps): "ShortestPath",
        query("engine/scan", **gaps): "NodeIndexSeekByRange",
    }
    with db.session() as session:
        for text, operator in wanted.items():
            plan = " ".join(operators(session.run(f"EXPLAIN {text}").consume().plan))
            assert operator in plan
            assert not any(slow in plan for slow in ("LabelScan", "AllNodesScan", "Expand(Into)"))
