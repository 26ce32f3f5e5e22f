import shutil
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ontolift.execution import dask as scheduling
from ontolift.execution import runner
from support.corpora import names_in, write_drug_graph
from support.processes import Processes, ending, until

ENRICH = "enrich corpus -o results/out.jsonl --scheduler"
OUTPUT = Path("results/out.jsonl")


def test_a_worker_killed_in_mid_run_changes_nothing(run, dask):
    expected = run("enrich corpus").out.encode()
    doomed = dask.add_worker(send=signal.SIGKILL, at=("open", "*/6.*.receipts"))
    with ThreadPoolExecutor() as pool:
        pool.submit(lambda: (until(lambda: doomed.poll() is not None), dask.add_worker()))
        result = run(f"{ENRICH} {dask.address}")
    assert (result.code, doomed.returncode) == (0, -signal.SIGKILL), result.err
    assert OUTPUT.read_bytes() == expected
    assert names_in(OUTPUT.parent) == [OUTPUT.name]


def test_a_lost_scheduler_ends_the_run_and_resuming_reuses_its_whole_parts(
    run, dask, cluster, monkeypatch
):
    monkeypatch.setattr(scheduling, "CONNECT_SECONDS", 5)
    expected = run("enrich corpus").out.encode()
    worker = dask.add_worker(send=signal.SIGKILL, at=("open", "*/6.*.receipts"))
    with ThreadPoolExecutor() as pool:
        pool.submit(lambda: (until(lambda: worker.poll() is not None), dask.scheduler.kill()))
        result = run(f"{ENRICH} {dask.address}")
    assert result.code == 1
    assert "Run this again to finish it.\nError: Lost the Dask scheduler" in result.err
    assert not OUTPUT.exists()

    damaged, *whole = Path("results").glob("*/*.receipts")
    damaged.with_suffix(".part").write_text("{}\n")
    assert "begun with other" in run(f"{ENRICH} {cluster} --resume --depth 1").err
    assert f"with {len(whole)} of 12 files done" in run(f"{ENRICH} {cluster}").err
    assert OUTPUT.read_bytes() == expected
    assert names_in(OUTPUT.parent) == [OUTPUT.name]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda: shutil.rmtree("graph"), "There is no graph in"),
        (lambda: write_drug_graph(Path("graph"), heart="Heart drug"), "There is another graph"),
        (lambda: Path("corpus/3.csv").unlink(), "it cannot see"),
        (lambda: Path("corpus/3.csv").touch(), "3.csv is not as it was"),
        (lambda: shutil.rmtree("results"), "it cannot see"),
    ],
    ids=["no graph", "another graph", "no input", "another input", "no output folder"],
)
def test_a_worker_that_sees_other_files_says_so(run, cluster, monkeypatch, change, message):
    connect = scheduling._connect

    def change_and_connect(address):
        change()
        return connect(address)

    monkeypatch.setattr(scheduling, "_connect", change_and_connect)
    result = run(f"{ENRICH} {cluster}")
    assert result.code == 1
    assert "Error: Worker tcp://127.0.0.1:" in result.err
    assert message in result.err
    assert not OUTPUT.exists()


def test_the_wait_for_workers_ends_at_ctrl_c_or_by_itself(run, dask, monkeypatch):
    with Processes() as processes:
        waiting = processes.start("ontolift", *ENRICH.split(), dask.address)
        assert any(line.startswith("Waiting up to") for line in waiting.stderr)
        waiting.send_signal(signal.SIGINT)
        assert ending(waiting) == (130, "")

    monkeypatch.setattr(scheduling, "WORKERLESS_SECONDS", 0)
    assert f"The cluster at {dask.address} has no workers" in run(f"{ENRICH} {dask.address}").err
    assert not names_in(OUTPUT.parent)


def test_the_wait_for_a_scheduler_ends(run, monkeypatch):
    monkeypatch.setattr(scheduling, "CONNECT_SECONDS", 0.5)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        result = run(f"{ENRICH} {address}")
    assert f"Error: Cannot reach a Dask scheduler at {address}" in result.err


def test_without_dask_the_message_names_the_extra(run, cluster, monkeypatch):
    monkeypatch.setattr(runner, "find_spec", lambda _: None)
    assert ".[cluster]" in run(f"{ENRICH} {cluster}").err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("enrich corpus", "Name a file with -o"),
        ("enrich corpus -o out.html", "Leave out --scheduler"),
        ("enrich corpus -o out.jsonl --jobs 2", "--jobs"),
        ("enrich /dev/null -o out.jsonl", "cannot read a pipe"),
    ],
)
def test_what_a_cluster_cannot_do_is_refused(run, cluster, line, message):
    result = run(f"{line} --scheduler {cluster}")
    assert result.code
    assert message in result.err
