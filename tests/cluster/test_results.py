"""On a healthy cluster, every command gives what it gives on one machine."""

from pathlib import Path

import pytest

from ontolift.execution import dask as running
from support.corpora import names_in, write_drug_graph

TRAIN = "train corpus --label label --preset thesis"


def assert_same_as_here(run, line, suffix, elsewhere):
    here = run(f"{line} -o here.{suffix}")
    there = run(f"{line} -o results/there.{suffix} {elsewhere}")
    assert (here.code, there.code) == (0, 0), there.err
    assert Path(f"results/there.{suffix}").read_bytes() == Path(f"here.{suffix}").read_bytes()
    assert names_in(Path("results")) == [f"there.{suffix}"]
    return here, there


@pytest.mark.parametrize("suffix", ["jsonl", "pubtator", "parquet"])
def test_enrich(run, cluster, suffix):
    Path("corpus/5b.jsonl").touch()
    Path("corpus/5c.jsonl").write_text('{"text": "An antibiotic agent", "tokens": [1, 2.5]}\n')
    line = "enrich corpus --depth all --sections abstract,body"
    here, there = assert_same_as_here(run, line, suffix, f"--scheduler {cluster}")
    assert "5b.jsonl holds no records" in there.err
    assert there.err.split(" s: ")[1] == here.err.split(" s: ")[1]


@pytest.mark.parametrize(("method", "suffix"), [("--strategy add", "csv"), ("", "ris")])
def test_predict(run, cluster, method, suffix):
    run(f"{TRAIN} {method} -o model")
    line = "predict model corpus --recall 0.9"
    here, there = assert_same_as_here(run, line, suffix, f"--scheduler {cluster}")
    assert there.err.splitlines()[-1] == here.err.splitlines()[-1]


def test_predict_on_two_cores(run, monkeypatch):
    run("enrich corpus/1.csv -o corpus/enriched.jsonl")
    run("train corpus/1.csv corpus/2.csv --label label --preset thesis --strategy add -o model")
    monkeypatch.setattr("ontolift.execution.runner._BATCH_DOCUMENTS", 20)
    assert_same_as_here(run, "predict model corpus", "csv", "--jobs 2")


def test_workers_take_up_a_graph_that_was_loaded_since_their_last_run(run, cluster):
    assert_same_as_here(run, "enrich corpus", "jsonl", f"--scheduler {cluster}")
    write_drug_graph(Path("graph"), heart0="another name")
    assert_same_as_here(run, "enrich corpus", "jsonl", f"--scheduler {cluster}")


def test_bad_input_is_named_and_leaves_the_earlier_output(run, cluster):
    Path("results/out.jsonl").write_text("earlier")
    Path("corpus/7.csv").write_text('id,title\n1,"never closed\n')
    result = run(f"enrich corpus -o results/out.jsonl --scheduler {cluster}")
    assert result.code == 1
    assert "corpus/7.csv, line 2" in result.err
    assert Path("results/out.jsonl").read_text() == "earlier"


def test_a_worker_of_another_version_is_refused(run, cluster, monkeypatch):
    monkeypatch.setattr(running, "version", lambda _: "99.0")
    result = run(f"enrich corpus -o results/out.jsonl --scheduler {cluster}")
    assert result.code == 1
    assert "Error: Worker tcp://127.0.0.1:" in result.err
    assert "Install 99.0" in result.err


def test_an_address_with_a_password_is_not_sent(run, cluster):
    run(f"{TRAIN} -o model")
    graph = "--graph bolt://neo4j:secret@127.0.0.1:7687"
    for command in ("enrich corpus -o out.jsonl", "predict model corpus -o out.csv"):
        result = run(f"{command} {graph} --scheduler {cluster}")
        assert result.code == 1
        assert "NEO4J_PASSWORD" in result.err
        assert "secret" not in result.err
