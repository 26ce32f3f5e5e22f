"""Real Neo4j servers for tests.

Most share one: in a container where Docker answers, otherwise from the launcher. Those that stop,
kill or restart a server share a second, always from the launcher.
"""

import os
import secrets
import socket
from contextlib import closing, contextmanager
from pathlib import Path

import cjdk
import pytest
import yaml

from ontolift.graph.neo4j import runtime, server
from ontolift.graph.neo4j.connection import Connection
from ontolift.graph.protocol import GraphError

COMPOSE_FILE = Path(__file__).parents[2] / "docker" / "compose.yaml"
SERVICE = yaml.safe_load(COMPOSE_FILE.read_text())["services"]["neo4j"]
FIXTURES = {"neo4j_address", "java"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.neo4j)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In CI, a Neo4j test that skips has failed, unless it only lacks the optional data."""
    report = yield
    needs_neo4j = item.get_closest_marker("neo4j") and "data" not in item.fixturenames
    if report.skipped and needs_neo4j and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"A Neo4j test may not skip in CI: {report.longrepr}"
    return report


def free_port():
    with socket.create_server((server.HOST, 0)) as probe:
        return probe.getsockname()[1]


def docker_answers():
    import docker

    try:
        with closing(docker.from_env(timeout=5)) as client:
            return client.ping()
    except (docker.errors.DockerException, OSError):
        return False


def compose_settings():
    """The compose file's variables, as Neo4j's image turns them into settings."""
    return {
        name.removeprefix("NEO4J_").replace("_", ".").replace("..", "_"): value
        for name, value in SERVICE["environment"].items()
        if name != "NEO4J_AUTH"
    }


@contextmanager
def container_address():
    """Run the compose file's image and settings, on loopback."""
    from testcontainers.community.neo4j import Neo4jContainer

    password = secrets.token_hex(16)
    container = Neo4jContainer(SERVICE["image"], password=password)
    container.with_envs(**SERVICE["environment"])  # Starting replaces NEO4J_AUTH.
    # with_bind_ports takes no address, and would publish on every interface.
    container.ports = {str(container.port): (server.HOST, free_port())}
    with container, pytest.MonkeyPatch.context() as patch:
        patch.setenv("NEO4J_PASSWORD", password)
        yield container.get_connection_url()


def operators(connection, text, parameters=None):
    """The names of the operators in a query's plan, as one string."""

    def names(plan):
        return " ".join([plan["operatorType"], *map(names, plan.get("children", ()))])

    with connection.session() as session:
        return names(session.run(f"EXPLAIN\n{text}", parameters).consume().plan)


def empty(connection):
    """Delete every node, constraint and index of a test's database."""
    with connection.session() as session:
        session.run("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS").consume()
    for (name,) in connection.read("SHOW CONSTRAINTS YIELD name"):
        connection.write(f"DROP CONSTRAINT `{name}`")
    for name, _ in connection.read("SHOW INDEXES YIELD name, type WHERE type <> 'LOOKUP'"):
        connection.write(f"DROP INDEX `{name}`")


@pytest.fixture(scope="session")
def java():
    """The machine's Java or, on a machine with none, a Temurin fetched into the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        try:
            runtime.find_java()
        except GraphError:
            patch.setenv("JAVA_HOME", str(cjdk.java_home(vendor="temurin-jre", version="21")))
        yield runtime.find_java()


@pytest.fixture(scope="session")
def neo4j_address(request, tmp_path_factory):
    """The address of one server for the whole run. Ontolift needs nothing else to reach it."""
    if docker_answers():
        with container_address() as address:
            yield address
        return
    request.getfixturevalue("java")
    home = tmp_path_factory.mktemp("neo4j")
    try:
        yield server.start(home, free_port()).uri
    finally:
        server.stop(home)


@pytest.fixture(scope="session")
def restartable_home(java, tmp_path_factory):
    """It has the compose file's settings too, so that each start shows that Neo4j takes them."""
    home = tmp_path_factory.mktemp("own server")
    lines = (line for line in server.SETTINGS.splitlines() if not line.startswith("#"))
    settings = dict(line.split("=") for line in lines) | compose_settings()
    (home / "ontolift-port").write_text(str(free_port()))
    (home / "conf").mkdir()
    (home / "conf" / "neo4j.conf").write_text("".join(f"{k}={v}\n" for k, v in settings.items()))
    yield home
    server.stop(home)


@pytest.fixture
def restartable(restartable_home, monkeypatch):
    """A running server that a test may stop or kill."""
    monkeypatch.delenv("NEO4J_PASSWORD", raising=False)
    return server.start(restartable_home)


@pytest.fixture(scope="session")
def neo4j_connection(neo4j_address):
    """For a test's own Cypher: `.read(text, **parameters)` and `.write(...)` return records."""
    with closing(Connection(neo4j_address)) as connection:
        yield connection


@pytest.fixture
def empty_neo4j(neo4j_address, neo4j_connection):
    """The address of the server, with nothing in its database."""
    empty(neo4j_connection)
    return neo4j_address
