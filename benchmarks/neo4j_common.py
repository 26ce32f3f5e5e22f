"""What the Neo4j benchmarks share."""

import os
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from peer import run

from ontolift.graph.neo4j import server
from ontolift.graph.neo4j.runtime import fetch_jars

JARS = fetch_jars().parent


class Store(NamedTuple):
    """A graph with a folder and a cache of its own, so that no run gains from another store's."""

    graph: str
    folder: Path

    def run(self, *arguments, python=sys.executable):
        """What a command costs, with the memory of any server, and what it prints."""
        os.environ["ONTOLIFT_CACHE"] = str(self.folder / "cache")
        command = [python, "-m", "ontolift", *arguments, "--graph", self.graph]
        cost = run(command, self.folder / "printed", also=self._servers)
        return cost, (self.folder / "printed").read_bytes()

    def _servers(self):
        running = server.running_in(self.folder / "server")  # The bulk import restarts it.
        return [running.process] if running else []


@contextmanager
def fresh_folder():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "cache").mkdir()
        (folder / "cache" / "neo4j").symlink_to(JARS)
        os.environ["ONTOLIFT_CACHE"] = str(folder / "cache")
        yield Store(str(folder / "graph"), folder)


@contextmanager
def fresh_server():
    """A new local server, which is removed afterwards."""
    os.environ.pop("NEO4J_PASSWORD", None)
    with fresh_folder() as store:
        try:
            yield store._replace(graph=server.start_neo4j(store.folder / "server").uri)
        finally:
            server.stop(store.folder / "server")
