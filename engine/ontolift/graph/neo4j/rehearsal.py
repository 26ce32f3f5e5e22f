"""One run of a throwaway server, from which Java archives the classes that Neo4j uses.

With the archive, every later server starts and answers its first queries much sooner.
"""

import logging
import shutil
from contextlib import closing, suppress
from pathlib import Path

from filelock import FileLock

from ontolift.graph.neo4j import runtime, server
from ontolift.graph.neo4j.connection import Connection
from ontolift.graph.protocol import GraphError
from ontolift_cypher import query

log = logging.getLogger(__name__)

_ARCHIVE = "classes.jsa"
_RUN = ("schema/lock_constraint", "schema/generation_id", "schema/ontolift_names", "schema/indexes")
_PLANNED = ("engine/state", "engine/hypernyms", "engine/distances", "loading/point")


def archive_classes() -> None:
    """Once for each Java. If it cannot be done, an empty file says so and Neo4j does without."""
    archive = runtime.class_archive(runtime.find_java())
    with suppress(OSError), FileLock(archive.with_name("classes.lock")):
        if archive.exists():
            return
        log.info("Preparing Neo4j to start faster, once")
        for outdated in archive.parent.glob("classes-*.jsa"):
            outdated.unlink()
        home = archive.with_name("rehearsal")
        _clear_away(home)  # After a start that was killed.
        try:
            with suppress(GraphError):
                _rehearse(home)
            server.stop(home)  # Java writes the archive as it exits.
            (home / _ARCHIVE).touch()
            (home / _ARCHIVE).replace(archive)
        finally:
            _clear_away(home)


def _rehearse(home: Path) -> None:
    literals: dict[str, str | int] = {
        "generation": "Rehearsal",
        "types": "ISA",
        "depth": 2,
        "bound": 2,
    }
    local = server.start(home, server.try_port(0), [f"-XX:ArchiveClassesAtExit={_ARCHIVE}"])
    with closing(Connection(local.uri)) as connection:
        for name in _RUN:
            connection.write(query(name, **literals))
        for name in _PLANNED:
            connection.write(f"EXPLAIN\n{query(name, **literals)}")


def _clear_away(home: Path) -> None:
    server.stop(home)
    shutil.rmtree(home, ignore_errors=True)
