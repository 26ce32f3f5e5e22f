"""The launcher, on a server which these tests stop and restart."""

import json
import logging
import socket
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from zipfile import ZipFile

import msgspec
import psutil
import pytest
from polars.testing import assert_frame_equal

from ontolift.graph import neo4j_status, start_neo4j
from ontolift.graph.neo4j import bulk, connection, core, runtime, server, swap
from ontolift.graph.protocol import GraphError
from ontolift.graph.store import open_graph, write_graph
from support.graphs import tables_from_edges, with_edges
from support.neo4j import compose_settings, empty, free_port

BUILT = tables_from_edges(
    [("B", "A"), ("007", "B"), ('q"\\', "B")],
    {"A": ['say "a", b;c', "two\nlines\r\n", " spaced ", "\\"], "B": "語" * 4000},
    same_as=[("A", "Z")],
    types={"A": "T047"},
    definitions={"A": 'It ends in a backslash \\", or\nnot\\'},
)
TABLES = with_edges(
    BUILT,
    {("B", "A"): ["MSH", "NCI"]},
    {("007", "may_treat", "A"): ["X"], ("A", "match", "B"): ["Y"]},
)


@pytest.fixture
def local(restartable):
    return restartable


def test_start_again_and_status_report_the_same_server(local, cli):
    for arguments in (["start", "--home", local.home], ["status", "--port", local.port]):
        report = json.loads(cli("neo4j", *arguments, "--json").out)
        assert (report["uri"], report["pid"]) == (local.uri, local.process.pid)
        assert report == msgspec.to_builtins(neo4j_status(str(local.home)))
    assert "already running" in cli("neo4j", "start", "--home", local.home, "--port", 1).err


def test_after_a_start_java_takes_neo4js_classes_from_an_archive(local):
    start_neo4j(local.home)
    command = [
        *runtime.java_command(),
        "-verbose:class",
        "--dry-run",
        "org.neo4j.server.CommunityEntryPoint",
    ]
    assert b"CommunityEntryPoint source: shared objects" in subprocess.check_output(command)


def test_the_server_is_private(local, cli):
    listening = [c.laddr for c in local.process.net_connections() if c.status == psutil.CONN_LISTEN]
    assert listening == [("127.0.0.1", local.port)]
    assert stat.S_IMODE(local.password_file.stat().st_mode) == 0o600
    password = local.password_file.read_text()
    logs = [log.read_text() for log in (local.home / "logs").iterdir()]
    status = cli("neo4j", "status", "--home", local.home).out
    assert not any(password in text for text in [*local.process.cmdline(), *logs, status])
    with closing(connection.Connection(f"neo4j://localhost:{local.port}")) as db:
        [setting] = db.read("SHOW SETTINGS 'dbms.usage_report.enabled'")
    assert setting["value"] == "false"


def test_community_edition_takes_the_compose_files_settings(local):
    """A setting that it does not know stops it from starting, if it validates strictly."""
    wanted = [*compose_settings(), "server.config.strict_validation.enabled"]
    with closing(connection.Connection(local.uri)) as db:
        rows = db.read("SHOW SETTINGS $names YIELD name, value, isExplicitlySet", names=wanted)
    assert {row["name"] for row in rows if row["isExplicitlySet"]} == set(compose_settings())
    assert ["server.config.strict_validation.enabled", "true", False] in map(list, rows)


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_the_database_is_the_one_that_the_environment_names(local, monkeypatch, scheme):
    address = f"{scheme}://127.0.0.1:{local.port}"
    monkeypatch.setenv("NEO4J_DATABASE", "neo4j")
    with closing(connection.Connection(address)) as db:
        assert db.read("CALL db.info() YIELD name RETURN name")[0]["name"] == "neo4j"
        db.database = "elsewhere"
        for call in (db.read, db.write, db.write_in_batches):
            with pytest.raises(GraphError, match="no database"):
                call("RETURN 1")
    monkeypatch.setenv("NEO4J_DATABASE", "elsewhere")
    with pytest.raises(GraphError, match="no database 'elsewhere'"):
        write_graph(TABLES, address, replace=True)


def test_the_host_programs_logging_is_left_alone():
    script = (
        "import logging; logging.basicConfig(); import ontolift.graph.neo4j.store; "
        "logging.getLogger('neo4j').warning('heard')"
    )
    assert b"heard" in subprocess.run([sys.executable, "-c", script], capture_output=True).stderr


def test_a_wrong_password_is_refused_and_not_shown(local, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-one")
    with pytest.raises(GraphError, match="refused the user name or password") as refusal:
        open_graph(local.uri)
    assert "not-the-one" not in str(refusal.value)


def test_the_bulk_importer_stores_the_same_graph_but_only_in_an_empty_database(
    local, monkeypatch, caplog
):
    caplog.set_level(logging.INFO, "ontolift")
    monkeypatch.setattr(bulk, "FEWEST_CONCEPTS", 0)
    monkeypatch.setattr(core, "FEWEST_EDGES", 0)
    with closing(connection.Connection(local.uri)) as db:
        db.write("CREATE (:Theirs)")
        write_graph(TABLES, local.uri, replace=True)
        assert db.read("MATCH (n:Theirs) RETURN n")
        assert "bulk importer" not in caplog.text
        empty(db)
        with pytest.raises(ZeroDivisionError):
            write_graph(TABLES, local.uri, meanwhile=lambda: 1 / 0)
        assert "bulk importer" in caplog.text
        assert not (local.home / swap.SCRATCH).exists()
    caplog.clear()
    write_graph(TABLES, local.uri)
    assert "bulk importer" in caplog.text
    with open_graph(local.uri) as graph:
        assert_frame_equal(graph.tables().concepts, TABLES.concepts)
        assert_frame_equal(graph.tables().isa, TABLES.isa)
        assert_frame_equal(graph.tables().relations, TABLES.relations)
        assert graph.resolve(["Z"]) == {"Z": "A"}
        assert graph.distances([("007", "A"), ("Z", "A"), ("B", "007")], 5) == [2, 6, 1]
        assert graph.run("MATCH (c:Concept {id: 'A'}) USING INDEX c:Concept(id) RETURN c")


def test_a_reader_fails_while_the_server_is_gone_and_outlasts_a_restart(local, monkeypatch, cli):
    write_graph(TABLES, local.uri, replace=True)
    monkeypatch.setattr(connection, "RETRY_SECONDS", 300)
    with open_graph(local.uri) as patient:
        monkeypatch.setattr(connection, "RETRY_SECONDS", 0)
        with open_graph(local.uri) as hasty:
            report = json.loads(cli("neo4j", "stop", "--home", local.home, "--json").out)
            assert not report["running"]
            with pytest.raises(GraphError, match="Cannot reach"):
                hasty.distances([("007", "A")], 5)
        restart = threading.Thread(target=server.start, args=[local.home])
        restart.start()
        assert patient.distances([("007", "A")], 5) == [2]
        restart.join()


def test_once_its_port_is_taken_the_password_is_withheld_and_two_starts_give_one_server(local):
    credentials = connection._LocalPassword(local)
    local.process.kill()
    with suppress(psutil.NoSuchProcess):
        local.process.wait()
    with socket.create_server((server.HOST, local.port)), ThreadPoolExecutor(2) as pool:
        assert server.listening_on(local.port) is None
        with pytest.raises(connection.ServiceUnavailable):
            credentials.get_auth()
        with pytest.raises(GraphError, match=f"Port {local.port} is in use"):
            server.start(local.home, local.port)
        first, second = pool.map(server.start, [local.home] * 2)
    assert first.process.pid == second.process.pid
    assert first.port != local.port


@pytest.mark.slow
def test_an_unreachable_server_is_named(cli):
    address = f"bolt://127.0.0.1:{free_port()}"
    with pytest.raises(GraphError, match=f"Cannot reach Neo4j at {address}"):
        open_graph(address)


@pytest.mark.parametrize(
    "rest", ["me:secret@127.0.0.1", "me:se/cret@127.0.0.1", "127.0.0.1?p=secret"]
)
def test_credentials_in_an_address_are_refused_and_not_repeated(rest):
    with pytest.raises(GraphError, match="NEO4J_PASSWORD") as refusal:
        open_graph(f"bolt://{rest}")
    assert "cret" not in str(refusal.value)


def test_another_programs_folder_is_not_taken_as_a_home(tmp_path, cli):
    (tmp_path / "conf").mkdir()
    assert "new or empty folder" in cli("neo4j", "start", "--home", tmp_path).err
    assert [path.name for path in tmp_path.iterdir()] == ["conf"]


def test_stopping_what_never_ran_is_harmless(tmp_path, cli):
    result = cli("neo4j", "stop", "--home", tmp_path / "none", "--json")
    assert (result.code, json.loads(result.out)["running"]) == (0, False)


def test_a_wrong_java_is_passed_over_or_explained(tmp_path, monkeypatch):
    for version in ("25.0.1", "21.0.4"):
        program = tmp_path / version / "bin" / "java"
        program.parent.mkdir(parents=True)
        program.write_text(f"#!/bin/sh\necho 'openjdk version \"{version}\"' >&2\n")
        program.chmod(0o755)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path / "25.0.1"))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(runtime, "JAVA_FOLDERS", {str(tmp_path): "*"})
    assert runtime.find_java() == str(program)
    program.unlink()
    with pytest.raises(GraphError, match="needs Java 17 or 21; found Java 25"):
        runtime.find_java()


def test_a_cut_off_download_never_passes_for_whole(tmp_path, monkeypatch):
    jar = tmp_path / "a.jar"
    monkeypatch.setenv("ONTOLIFT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(runtime, "_download", lambda repository: [jar])
    with ZipFile(jar, "w") as archive:
        archive.writestr("A.class", "code")
    whole = jar.read_bytes()
    jar.write_bytes(whole[:-30])
    with pytest.raises(GraphError, match="Could not fetch"):
        runtime.fetch_jars()
    jar.write_bytes(whole)
    assert (runtime.fetch_jars() / "a.jar").read_bytes() == whole
