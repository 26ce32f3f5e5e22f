"""`enrich` on a server that is killed and started again."""

from contextlib import closing, suppress

import psutil
import pytest

from ontolift.graph.neo4j import connection, server
from ontolift_loaders.documents import reading
from support.corpora import write_drug_graph
from support.neo4j import empty
from support.processes import ending


@pytest.fixture
def local(restartable):
    with closing(connection.Connection(restartable.uri)) as db:
        empty(db)
    write_drug_graph(restartable.uri)
    return restartable


def test_a_run_outlasts_a_restart_and_fails_plainly_without_one(
    processes, cli, local, corpus, results, unbroken, monkeypatch
):
    """The embedded graph in ONTOLIFT_GRAPH is there throughout, and must not stand in."""
    command = ["enrich", corpus, "--graph", local.uri, "--jobs", 1, "-o"]
    with monkeypatch.context() as patch:
        patch.setenv("NEO4J_PASSWORD", "not-the-one")
        assert "refused the user name or password" in cli(*command, results / "no.jsonl").err
    assert not list(results.iterdir())

    patient = processes.pause(*command, results / "patient.jsonl", at=("open", "*/20.csv"))

    def kill_server_midway(path):
        if path.name == "20.csv":
            local.process.kill()
            with suppress(psutil.NoSuchProcess):
                local.process.wait()
        return path

    monkeypatch.setattr("ontolift.execution.runner._BATCH_DOCUMENTS", 10)
    with monkeypatch.context() as patch:
        patch.setattr(connection, "RETRY_SECONDS", 0)
        opened = reading.open_input
        patch.setattr(
            reading, "open_input", lambda path, *more: opened(kill_server_midway(path), *more)
        )
        hasty = cli(*command, results / "hasty.jsonl")
    assert hasty.code == 1
    assert f"Run this again to finish it.\nError: Cannot reach Neo4j at {local.uri}" in hasty.err
    assert not (results / "hasty.jsonl").exists()

    server.start(local.home, local.port)
    assert ending(patient)[0] == 0
    assert "Resumed after" in cli(*command, results / "hasty.jsonl").err
    assert [path.read_bytes() for path in results.iterdir()] == [unbroken, unbroken]
