"""Loads into a real Neo4j: what they leave alone, and what survives when they die."""

import itertools
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import networkx as nx
import pytest

from ontolift._support.derived import derived_folder, forget
from ontolift.graph.neo4j import core, core_search, generations, kept, loading
from ontolift.graph.neo4j.connection import Connection
from ontolift.graph.protocol import GraphError
from ontolift.graph.store import open_graph, write_graph
from ontolift_cypher import query
from support.graphs import tables_from_edges, with_edges
from support.neo4j import operators

OLD = with_edges(
    tables_from_edges([("B", "A"), ("C", "B"), ("D", "B"), ("gone", "A")]),
    {},
    {("gone", "may_treat", "C"): ["X"], ("B", "filed_under", "gone"): ["X"]},
)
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
    assert stored.relations.equals(match.relations)
    return match


def assert_nothing_is_left_over(db, tables, foreign_nodes=0):
    public = rows(db, "MATCH (c:Concept:OntoliftConcept) RETURN c.id")
    assert public == [(id_,) for id_ in tables.concepts["id"]]
    assert rows(db, "MATCH (n) RETURN count(n)") == [(len(public) + 1 + foreign_nodes,)]
    assert len(db.read("SHOW INDEXES WHERE name STARTS WITH 'Ontolift_'")) == 3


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


def test_a_core_answers_and_goes_with_its_generation(db, monkeypatch):
    ring = tables_from_edges([*itertools.pairwise("ABCDE"), ("A", "E"), ("leaf", "A")])
    with monkeypatch.context() as patch:
        patch.setattr(core, "FEWEST_EDGES", 0)
        write_graph(ring, db.address)
    with open_graph(db.address) as graph:
        assert graph.distances([("leaf", "D"), ("leaf", "A")], 3) == [3, 1]
        db.write("MATCH ()-[link:ONTOLIFT_HUB_LINK]->() WITH link LIMIT 1 DELETE link")
        with pytest.raises(GraphError, match="damaged"):
            graph.distances([("B", "E")], 3)
    write_graph(NEW, db.address, replace=True)
    assert_nothing_is_left_over(db, NEW)


@pytest.mark.parametrize("from_hubs", [False, True])
def test_distances_are_the_same_with_and_without_searches_from_hubs(db, monkeypatch, from_hubs):
    parts = nx.barabasi_albert_graph(60, 2, seed=1), nx.cycle_graph(12), nx.path_graph(3)
    oracle = nx.relabel_nodes(nx.disjoint_union_all(parts), str)
    monkeypatch.setattr(core, "FEWEST_EDGES", 0)
    monkeypatch.setattr(core, "HUBS", 3)
    monkeypatch.setattr(core_search, "LINKS_A_SEARCH", 1000 * from_hubs)
    write_graph(tables_from_edges(list(oracle.edges)), db.address)
    pairs = list(itertools.combinations(oracle, 2))
    lengths = dict(nx.all_pairs_shortest_path_length(oracle))
    with open_graph(db.address) as graph:
        for bound in (0, 1, 3, 10**12):
            expected = [min(lengths[a].get(b, bound + 1), bound + 1) for a, b in pairs]
            assert graph.distances(pairs, bound) == expected
        assert any(derived_folder(graph.info.fingerprint).glob("hubs-*")) == from_hubs


def test_concepts_come_from_the_cache_that_the_load_filled_or_else_from_neo4j(db, monkeypatch):
    monkeypatch.setattr(kept, "FEWEST_CONCEPTS", 0)
    write_graph(NEW, db.address)
    ids, rename = ["E", "unknown", "C", "E"], "MATCH (c:Concept {id: 'C'}) SET c.name = $name"
    db.write(rename, name="edited")
    with open_graph(db.address) as graph:
        from_cache = graph.concepts(ids)
    db.write(rename, name=from_cache["C"].name)
    forget(NEW.info.fingerprint)
    with open_graph(db.address) as graph:
        assert list(graph.concepts(ids).items()) == list(from_cache.items())
    assert from_cache["C"].name != "edited"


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
            "CREATE (c)-[:ISA]->(g), (c)-[:ISA]->(:Concept {id: 'mine'}), "
            "(c)-[:MAY_TREAT {sources: ['X']}]->(g), (c)-[:FILED_UNDER {sources: ['X']}]->(g)"
        )
        assert graph.relations(["C"]) == {"C": []}
        assert graph.within("X").hypernyms(["C", "B"], None) == {"C": {}, "B": {"gone": 1}}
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
    assert "of your own: gone" in caplog.text

    write_graph(OLD, db.address, replace=True)
    assert rows(db, mentions) == [("B", 2), ("B", 2), ("C", 2), ("gone", 2)]
    assert_nothing_is_left_over(db, OLD, foreign_nodes=4)


def test_users_properties_and_labels_follow_their_concepts(db, caplog):
    db.write("CREATE CONSTRAINT theirs FOR (n:Checked) REQUIRE n.ticket IS UNIQUE")
    write_graph(OLD, db.address)
    for id_, change in {
        "A": "c:`odd ``label`",
        "B": "c:Checked, c.ticket = 7, c.`odd key` = [1, 2]",
        "C": "c.note = 'of C'",
        "D": "c.note = 'of D', c.rank = 0.5",
        "gone": "c.note = 'of gone'",
    }.items():
        db.write(f"MATCH (c:Concept {{id: $id}}) SET {change}", id=id_)
    theirs = "RETURN c.id, c:Checked OR c:`odd ``label`, c.note, [c.ticket, c.`odd key`, c.rank]"

    write_graph(NEW, db.address, replace=True)
    assert rows(db, f"MATCH (c:Concept) {theirs}") == [
        ("A", True, None, [None, None, None]),
        ("B", True, None, [7, [1, 2], None]),
        ("C", False, "of C", [None, None, 0.5]),
        ("E", False, None, [None, None, None]),
    ]
    retired = "MATCH (c:OntoliftRetired) RETURN c.id, c.note"
    assert rows(db, retired) == [("D", "of D"), ("gone", "of gone")]
    assert "Your properties on D differ" in caplog.text
    assert answering(db.address) is NEW

    write_graph(OLD, db.address, replace=True)
    notes = "MATCH (c:Concept) WHERE c.note IS NOT NULL RETURN c.id, c.note"
    assert rows(db, notes) == [("C", "of C"), ("D", "of D"), ("gone", "of gone")]
    assert_nothing_is_left_over(db, OLD)


class Killed(BaseException):
    """Like kill -9, this gets no clean-up from the load."""


@pytest.fixture
def load_watched(db, monkeypatch):
    """Loads NEW over OLD and a user's additions, with a call after each write."""
    write_graph(OLD, db.address)
    db.write(MENTION + " SET c.note = 'mine'", id="B")
    monkeypatch.setattr(generations, "RELABEL_ROWS", 2)
    monkeypatch.setattr(generations, "CHANGE_ROWS", 2)
    write = Connection.write

    def load(after_write):
        def watched(*arguments, **parameters):
            records = write(*arguments, **parameters)
            after_write()
            return records

        with monkeypatch.context() as patch:
            patch.setattr(Connection, "write", watched)
            write_graph(NEW, db.address, replace=True)

    yield load
    assert rows(db, "MATCH (:Document)-->(c:Concept) RETURN c.id, c.note") == [("B", "mine")]
    assert_nothing_is_left_over(db, NEW, foreign_nodes=1)


def test_a_whole_graph_answers_after_every_write_of_a_load(db, load_watched):
    states = []

    def look():
        try:
            with open_graph(db.address) as graph:
                public = len(graph.run("MATCH (c:Concept) RETURN c"))
        except GraphError:
            public = "refused"
        states.append(("old" if answering(db.address) is OLD else "new", public))

    load_watched(look)
    stages = [state for state, _ in itertools.groupby(states)]
    assert stages == [("old", 5), ("old", "refused"), ("new", "refused"), ("new", 4)]


def test_each_load_clears_up_after_the_one_that_died_before_it(db, load_watched):
    def die_after(writes):
        made = itertools.count(1)

        def count():
            if next(made) == writes:
                raise Killed

        return count

    survivors = []
    for writes in itertools.count(7, 7):
        try:
            load_watched(die_after(writes))
            break
        except Killed:
            survivors.append(answering(db.address))
    assert survivors[0] is OLD
    assert survivors[-1] is NEW


def test_kill_9_frees_the_lock_and_a_half_loaded_graph_is_no_graph(db):
    script = """if True:
        import os, sys
        from ontolift.graph.neo4j import loading
        from ontolift.graph.store import write_graph
        from support.graphs import tables_from_edges
        loading.publish = lambda *_: os.kill(os.getpid(), 9)
        write_graph(tables_from_edges([("X", "Y")]), sys.argv[1])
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
    # A relation goes; then an ISA edge goes, and others make up the number.
    for change in (
        "MATCH ()-[r:MAY_TREAT]->() DELETE r",
        "MATCH (c {id: 'C'})-[r:ISA]->(b) DELETE r CREATE (c)-[:MINE]->(b), (c)-[:MINE]->(b)",
    ):
        db.write(change)
        with pytest.raises(GraphError, match="damaged"):
            open_graph(db.address)
    db.write("MATCH (graph:OntoliftGraph) SET graph.format = 99")
    with pytest.raises(GraphError, match="format 99"):
        open_graph(db.address)


def test_an_id_too_long_to_index_is_refused(db):
    with pytest.raises(GraphError, match="more than 2000 characters"):
        write_graph(tables_from_edges([("x" * 9000, "A")]), db.address)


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
        query("engine/core_distances", **gaps): "ShortestPath",
        query("engine/hub_distances", **gaps): "VarLengthExpand(Pruning,BFS",
        query("engine/scan", **gaps): "NodeIndexSeekByRange",
        query("engine/edges", **gaps): "NodeIndexSeekByRange",
        query("engine/relations", **gaps): "NodeIndexSeek",
    }
    for text, operator in wanted.items():
        plan = operators(db, text)
        assert operator in plan
        assert not any(slow in plan for slow in ("LabelScan", "AllNodesScan", "Expand(Into)"))
