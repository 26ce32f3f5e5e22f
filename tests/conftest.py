import logging
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

import ontolift
from ontolift.cli.main import main
from ontolift.paths import cache_folder

pytest_plugins = ["support.browser", "support.neo4j", "support.scheduling"]

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(scope="session", autouse=True)
def own_home(tmp_path_factory):
    """Keep the tests away from the user's graph and server."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ONTOLIFT_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("ONTOLIFT_CACHE", str(_own_cache(tmp_path_factory.mktemp("cache"))))
        for name in ("ONTOLIFT_GRAPH", "NEO4J_USERNAME", "NEO4J_PASSWORD", "NEO4J_DATABASE"):
            patch.delenv(name, raising=False)
        yield


def _own_cache(folder):
    """An empty cache that shares only Neo4j's jars, which take long to fetch, with the user's."""
    jars = cache_folder() / "neo4j"
    jars.mkdir(parents=True, exist_ok=True)
    (folder / "neo4j").symlink_to(jars, target_is_directory=True)
    return folder


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("ONTOLIFT_DATA")
    if not folder:
        pytest.skip("ONTOLIFT_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def open_graph_folder(data, tmp_path_factory):
    """open-rrf as an embedded graph, loaded once for all tests that only read it."""
    folder = tmp_path_factory.mktemp("open-rrf") / "graph"
    ontolift.load(data / "ontology" / "open-rrf", folder)
    return folder


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run the command line in this process."""

    def run(*arguments):
        capsys.readouterr()
        with monkeypatch.context() as patch:
            patch.setattr(sys, "argv", ["ontolift", *map(str, arguments)])
            patch.setattr(logging.root, "handlers", [])
            with pytest.raises(SystemExit) as stop:
                main()
        return Result(stop.value.code or 0, *capsys.readouterr())

    return run
