import json

import msgspec
import pytest

from ontolift.enrich import Enricher
from ontolift.graph.neo4j import corpus
from ontolift.graph.protocol import GraphError
from ontolift.graph.store import open_graph, write_graph
from support.cardiology import cardiology
from support.neo4j import empty


@pytest.fixture(scope="module")
def address(neo4j_address, neo4j_connection):
    empty(neo4j_connection)
    write_graph(cardiology(), neo4j_address)
    return neo4j_address


@pytest.fixture
def database(address, neo4j_connection):
    neo4j_connection.write(
        "MATCH (n:Document|OntoliftDocument|OntoliftCorpus|Author) DETACH DELETE n"
    )
    return neo4j_connection


@pytest.fixture
def enrich(cli, address, database, tmp_path):
    def run(*records, name="papers", options=()):
        path = tmp_path / "in.jsonl"
        path.write_text("".join(f"{r if isinstance(r, str) else json.dumps(r)}\n" for r in records))
        return cli("enrich", path, "--corpus", name, "--graph", address, *options)

    return run


@pytest.fixture
def mentions(database):
    text = """
        MATCH (d:Document {corpus: $name})
        RETURN d.id, COLLECT { MATCH (d)-[:MENTIONS]->(c:Concept) RETURN c.id ORDER BY c.id }
        ORDER BY d.position
    """
    return lambda name="papers": [tuple(row) for row in database.read(text, name=name)]


@pytest.fixture
def listed(cli, address):
    return lambda: json.loads(cli("corpus", "list", "--graph", address, "--json").out)


def paper(id_, text, **more):
    return {"id": id_, "text": text, **more}


def test_a_rerun_changes_nothing_and_repeated_ids_lose_nothing(address, enrich, mentions, listed):
    papers = [paper("1", "Atenolol"), paper("1", "Heart attack"), paper("x" * 9000, "Nothing")]
    for _ in range(2):
        result = enrich(*papers)
        assert (result.code, result.out) == (0, "")
        assert mentions() == [("1", ["R2"]), ("1", ["D4"]), ("x" * 9000, [])]
    [found] = listed()
    assert [found] == msgspec.to_builtins(corpus.list_corpora(address))
    assert (found["documents"], found["complete"], found["current"]) == (3, True, True)


def test_a_rerun_leaves_nothing_stale_and_other_corpora_alone(enrich, mentions, database):
    for name in ("papers", "` ' \" ü"):
        enrich(paper("1", "Atenolol", label=1), paper("2", "Hypertension"), name=name)
    enrich(paper("1", "Metoprolol"))
    assert mentions() == [("1", ["R3"])]
    assert mentions("` ' \" ü") == [("1", ["R2"]), ("2", ["D8"])]
    assert database.read("MATCH (d:OntoliftDocument) RETURN count(d), count(d.label)")[
        0
    ].values() == [3, 1]


def test_columns_offsets_and_negation_are_stored(enrich, database, tmp_path):
    text = "There was no heart failure. Heart failure came later. There was no hypertension."
    columns = {"label": True, "corpus": "mine", "nested": {"a": [1]}, "huge": 2**63}
    enrich(paper("1", text, **columns), options=["-o", tmp_path / "out.jsonl"])
    [[document, found]] = database.read(
        "MATCH (d:Document)-[m:MENTIONS]->(c) WITH * ORDER BY c.id "
        "RETURN d, collect([m.count, m.negations, m.negated, m.starts, m.ends])"
    )
    assert found == [[2, 1, False, [13, 28], [26, 41]], [1, 1, True, [67], [79]]]
    stored = [document[name] for name in ("text", "label", "input_corpus", "nested", "huge")]
    assert stored == [text, True, "mine", '{"a":[1]}', str(2**63)]
    assert json.loads((tmp_path / "out.jsonl").read_text())["text"] == text


def test_what_others_added_is_kept(cli, address, enrich, mentions, database, listed):
    enrich(paper("1", "Atenolol"), paper("2", "Hypertension"))
    database.write(
        "MATCH (d:Document {id: '1'}), (c:Concept {id: 'D4'}) SET d.read = true "
        "CREATE (:Author)-[:WROTE]->(d), (:Document {id: '1', corpus: 'papers'})-[:MENTIONS]->(c)"
    )
    authored = "MATCH (:Author)-[:WROTE]->(d) RETURN d.read, d:Document"
    enrich(paper("1", "Metoprolol"))
    assert mentions() == [("1", ["R3"]), ("1", ["D4"])]
    assert database.read(authored)[0].values() == [True, True]

    removal = cli("corpus", "remove", "papers", "--graph", address)
    assert "for relationships of your own" in removal.err
    assert (mentions(), listed()) == ([("1", ["D4"])], [])
    assert database.read(authored)[0].values() == [True, False]
    assert "no corpus 'papers'" in cli("corpus", "remove", "papers", "--graph", address).err


def test_bad_input_leaves_the_corpus_as_it_was(enrich, mentions, listed):
    enrich(paper("1", "Atenolol"))
    assert enrich(*[paper("1", "Metoprolol")] * 3000, '{"id": ').code == 1
    assert enrich().code == 1
    assert mentions() == [("1", ["R2"])]
    assert listed()[0]["complete"]


def test_a_stopped_run_shows_and_the_next_mends_it(cli, address, enrich, mentions, listed):
    def stopping(documents):
        yield from documents
        raise KeyboardInterrupt

    with open_graph(address) as graph, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        enricher = Enricher(graph)
        documents = stopping(enricher.enrich(["Atenolol"] * (corpus.BATCH_DOCUMENTS + 1)))
        corpus.write_corpus(address, "papers", documents, enricher.provenance)
    assert "unfinished" in cli("corpus", "list", "--graph", address).out
    assert "stopped" in cli("query", "top-concepts", "-p", "corpus=papers", "--graph", address).err
    enrich(paper("a", "Metoprolol"))
    assert (mentions(), listed()[0]["complete"]) == ([("a", ["R3"])], True)


def test_refusals(enrich, run, database, tmp_path):
    one = paper("1", "Atenolol")
    assert "needs a name" in enrich(one, name=" ").err
    assert "JSON Lines" in enrich(one, options=["-o", tmp_path / "a.html"]).err
    assert "needs a graph in Neo4j" in run("enrich", tmp_path / "in.jsonl", "--corpus", "a").err
    database.write("CREATE (:OntoliftCorpus {name: 'papers', format: 99})")
    assert "has format 99" in enrich(one).err


def test_mentions_outlive_a_reload(cli, address, enrich, mentions, listed, database, caplog):
    papers = paper("1", "Atenolol after a heart attack"), paper("2", "Metoprolol in hypertension")
    enrich(*papers)
    with open_graph(address) as graph:
        earlier = Enricher(graph).enrich_text("Hypertension")

    write_graph(cardiology(without=["D8"], same_as=[("R2", "R3")]), address, replace=True)
    assert "of your own: D8" in caplog.text
    assert mentions() == [("1", ["D4", "R2"]), ("2", ["R2"])]
    assert (listed()[0]["current"], listed()[0]["retired_concepts"]) == (False, 1)
    retired = cli("query", "retired-concepts", "-p", "corpus=papers", "--graph", address, "--json")
    assert json.loads(retired.out) == [{"id": "D8", "name": "Hypertension", "documents": 1}]
    with pytest.raises(GraphError, match="not the one"):
        corpus.write_corpus(address, "papers", [earlier], earlier.enrichment)

    write_graph(cardiology(), address, replace=True)
    assert mentions() == [("1", ["D4", "R2"]), ("2", ["D8", "R2"])]
    enrich(*papers)
    assert mentions() == [("1", ["D4", "R2"]), ("2", ["D8", "R3"])]
