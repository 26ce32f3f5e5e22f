import fcntl
import os
import signal
import subprocess

import psutil
import pytest

from ontolift import OntoliftError
from ontolift.execution import resuming
from support.corpora import names_in, write_drug_graph
from support.processes import ending, family, until

MIDWAY = ("open", "*/20.csv")


@pytest.mark.parametrize(
    ("stop", "jobs"), [(signal.SIGKILL, 1), (signal.SIGKILL, 2), (signal.SIGINT, 2)]
)
def test_a_stopped_run_resumes_to_the_same_bytes(
    small_batches, processes, cli, corpus, results, unbroken, jobs, stop, tmp_path_factory
):
    output = results / "out.jsonl"
    output.write_text("earlier")
    command = ["enrich", corpus, "-o", output, "--jobs", jobs]
    temporary = tmp_path_factory.mktemp("temporary")
    process = processes.start(
        "ontolift", *command, send=stop, at=MIDWAY, env={"TMPDIR": str(temporary)}
    )
    code, messages = ending(process)
    until(lambda: not family(process))
    assert (output.read_text(), names_in(temporary)) == ("earlier", [])
    if stop == signal.SIGINT:
        assert (code, messages.splitlines()[1:]) == (  # The first line names the columns.
            130,
            ["What is done so far is kept. Run this again to finish it."],
        )
    else:
        assert code == -signal.SIGKILL

    [unfinished] = results.glob("*.unfinished/*.lines")
    with unfinished.open("ab") as file:
        file.write(b'{"id": "cut off')
    asked = ["--resume"] if jobs == 1 else []
    assert "Resumed after" in cli("enrich", corpus, "-o", output, *asked).err
    assert output.read_bytes() == unbroken
    assert names_in(results) == ["out.jsonl"]


def test_a_killed_worker_ends_the_run_with_a_message(processes, corpus, graph, results):
    process = processes.pause("enrich", corpus, "-o", results / "out.jsonl", "--jobs", 2, at=MIDWAY)
    children = psutil.Process(process.pid).children()
    next(child for child in children if "--multiprocessing-fork" in child.cmdline()).kill()
    code, messages = ending(process)
    assert code == 1
    assert "Run this again to finish it.\nError: A worker was killed" in messages
    assert not (results / "out.jsonl").exists()


def test_only_the_same_job_can_resume_and_only_one_at_a_time(
    small_batches, processes, cli, corpus, graph, results, unbroken
):
    command = ["enrich", corpus, "-o", results / "out.jsonl"]
    first = processes.pause(*command, "--jobs", 1, at=MIDWAY)
    assert "Another run is writing" in cli(*command, "--resume").err
    first.kill()
    first.wait()

    def refused(*options):
        return "was begun with other" in cli(*command, "--resume", *options).err

    assert refused("--depth", 3)
    assert refused("--sections", "title")
    assert refused("--explain")
    write_drug_graph(graph, heart="Heart drug")
    assert refused()
    write_drug_graph(graph)
    (corpus / "3.csv").touch()
    assert refused()

    assert "Resumed after" in cli(*command).err  # The touched file holds what it held.
    assert (results / "out.jsonl").read_bytes() == unbroken
    assert names_in(results) == ["out.jsonl"]


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr("ontolift.execution.runner._BATCH_DOCUMENTS", 10)


@pytest.mark.parametrize(
    ("name", "options"),
    [("out.jsonl", ["--jobs", 2]), ("out.parquet", ["--resume"]), ("out.pubtator", [])],
)
def test_a_bad_record_costs_no_finished_work(
    cli, corpus, graph, results, small_batches, name, options
):
    command = ["enrich", corpus, "-o", results / name, *options]
    assert cli(*command).code == 0
    expected, good = (results / name).read_bytes(), (corpus / "21.csv").read_text()
    (corpus / "21.csv").write_text('id,title\n1,"never closed\n')
    assert "21.csv, line 2" in cli(*command).err
    (corpus / "21.csv").write_text(good)
    assert "Resumed after 240 documents" in cli(*command).err
    assert (results / name).read_bytes() == expected
    assert names_in(results) == [name]


def test_finished_work_is_not_used_for_text_that_has_changed(
    cli, corpus, graph, results, small_batches
):
    command = ["enrich", corpus, "-o", results / "out.jsonl"]
    (corpus / "21.csv").write_text('id,title\n1,"never closed\n')
    assert cli(*command).code == 1
    (corpus / "21.csv").unlink()
    edited, before = corpus / "6.csv", (corpus / "6.csv").stat()
    edited.write_bytes(edited.read_bytes().replace("é".encode(), "è".encode()))
    os.utime(edited, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "Resumed after 60 documents" in cli(*command).err
    assert (results / "out.jsonl").read_text() == cli("enrich", corpus).out


def test_a_run_with_other_options_leaves_finished_work_alone(
    cli, corpus, graph, results, small_batches
):
    command = ["enrich", corpus, "-o", results / "out.jsonl"]
    (corpus / "21.csv").write_text('id,title\n1,"never closed\n')
    assert cli(*command).code == 1
    (corpus / "21.csv").unlink()
    other = cli(*command, "--depth", 0)
    assert "Resumed" not in other.err
    assert "holds the work of a run with other options" in other.err
    assert "Resumed after 240 documents" in cli(*command).err


def test_a_run_can_be_finished_from_another_folder(
    cli, corpus, graph, results, small_batches, monkeypatch
):
    (corpus / "21.csv").write_text('id,title\n1,"never closed\n')
    assert cli("enrich", corpus, "-o", results / "out.jsonl").code == 1
    (corpus / "21.csv").unlink()
    monkeypatch.chdir(results)
    assert "Resumed after 240" in cli("enrich", f"../{corpus.name}", "-o", "out.jsonl").err


def test_a_lock_that_is_given_up_as_another_run_takes_it_admits_one_run(tmp_path, monkeypatch):
    output, flock = tmp_path / "out.jsonl", fcntl.flock
    first, third = resuming._locked(output), resuming._locked(output)
    first.__enter__()

    def overtaken(*arguments):
        """The second run has opened the lock's file, but has yet to lock it."""
        monkeypatch.setattr(fcntl, "flock", flock)
        first.__exit__(None, None, None)
        third.__enter__()
        flock(*arguments)

    monkeypatch.setattr(fcntl, "flock", overtaken)
    with pytest.raises(OntoliftError, match="Another run"), resuming._locked(output):
        pass
    third.__exit__(None, None, None)


def test_resuming_a_finished_run_does_it_again(cli, corpus, results, unbroken):
    command = ["enrich", corpus, "-o", results / "out.jsonl"]
    cli(*command, "--depth", 0)
    assert "starts afresh" in cli(*command, "--resume").err
    assert (results / "out.jsonl").read_bytes() == unbroken


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_load_during_a_run_changes_nothing_in_it(processes, cli, corpus, results, unbroken, jobs):
    command = ["enrich", corpus, "-o", results / "out.jsonl", "--jobs", jobs]
    process = processes.pause(*command, at=MIDWAY)
    (results / "terms.csv").write_text("id,name,parent\nX,Gout,Y\nY,Arthritis,\n")
    assert cli("load", results / "terms.csv", "--replace").code == 0
    code, messages = ending(process)
    if code and jobs > 1:  # A worker that was slow to start has met the new graph.
        assert "changed during the run" in messages
        assert not (results / "out.jsonl").exists()
    else:
        assert (results / "out.jsonl").read_bytes() == unbroken


def test_a_closed_pipe_is_quiet(processes, corpus, unbroken):
    process = processes.start("ontolift", "enrich", corpus, "--jobs", 2, stdout=subprocess.PIPE)
    assert unbroken.decode().startswith(process.stdout.read(100))
    process.stdout.close()
    assert process.stderr.readlines()[1:] == []
    until(lambda: not family(process))
