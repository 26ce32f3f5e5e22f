"""The tests' Docker branch, where there may be no Docker.

testcontainers and Docker's client run for real, against a stand-in for the engine's API. The
"container" that it reports is the launcher's Neo4j.
"""

import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from testcontainers.core.config import ConnectionMode, testcontainers_config

from ontolift.graph.neo4j.connection import Connection
from support import neo4j as support


class Engine(BaseHTTPRequestHandler):
    def answer(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        action = self.path.partition("?")[0].rpartition("/")[2]
        self.server.requests[self.command, action] = json.loads(sent or "null")
        published = {"7687/tcp": [{"HostIp": "127.0.0.1", "HostPort": str(self.server.bolt_port)}]}
        container = {
            "Id": "c1",
            "Config": {"Tty": True},
            "State": {"Status": "running"},
            "NetworkSettings": {"Ports": published},
        }
        special = {
            "_ping": b"OK",
            "version": b'{"ApiVersion": "1.44"}',
            "logs": b"Remote interface available at http://localhost:7474/",
        }
        is_list = "/containers/json" in self.path
        body = special.get(action) or json.dumps([container] if is_list else container).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_DELETE = answer  # noqa: N815


@pytest.fixture
def engine(restartable, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Engine) as engine:
        engine.requests, engine.bolt_port = {}, restartable.port
        threading.Thread(target=engine.serve_forever).start()
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{engine.server_port}")
        monkeypatch.setattr(testcontainers_config, "tc_properties", {})
        monkeypatch.setattr(testcontainers_config, "tc_host_override", "127.0.0.1")
        monkeypatch.setattr(testcontainers_config, "_ryuk_disabled", True)
        monkeypatch.setattr(
            testcontainers_config, "connection_mode_override", ConnectionMode.docker_host
        )
        monkeypatch.setattr("secrets.token_hex", lambda _: restartable.password_file.read_text())
        yield engine
        engine.shutdown()


def test_the_container_is_asked_for_on_loopback_reached_and_removed(engine, restartable):
    assert support.docker_answers()
    with support.container_address() as address, closing(Connection(address)) as connection:
        assert connection.read("RETURN 1 AS one")[0]["one"] == 1
    asked = engine.requests["POST", "create"]
    assert asked["Image"] == "neo4j:5.26-community"
    assert f"NEO4J_AUTH=neo4j/{restartable.password_file.read_text()}" in asked["Env"]
    assert "NEO4J_dbms_usage__report_enabled=false" in asked["Env"]
    [[binding]] = asked["HostConfig"]["PortBindings"].values()
    assert binding["HostIp"] == "127.0.0.1"
    assert ("DELETE", "c1") in engine.requests
