"""Putting an imported database in the place of a local server's empty one.

It takes a process of its own, so that killing the load cannot leave the server stopped.
"""

import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from ontolift._support.imports import claim_process
from ontolift.graph.neo4j import server
from ontolift.graph.protocol import GraphError
from ontolift_cypher import query

if TYPE_CHECKING:
    from ontolift.graph.neo4j.connection import Connection

DATABASE = Path("data", "databases", "neo4j")
SCRATCH = Path("data", "import")


def is_empty(connection: "Connection") -> bool:
    indexes = {index["name"] for index in connection.read(query("schema/indexes"))}
    nodes = connection.read(query("loading/count_nodes"))[0]["nodes"]
    return not nodes and indexes <= {"ontolift_lock"}


def swap_apart(local: server.Server, generation: str) -> None:
    swap = subprocess.Popen(  # subprocess.run would kill it on Ctrl-C.
        [sys.executable, "-P", "-m", __name__, local.uri, generation],
        stdin=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    reason = swap.communicate()[1].strip().rpartition("\n")[2]
    if swap.returncode:
        raise GraphError(f"The imported graph could not be put in place: {reason}")


def _swap(address: str, generation: str) -> None:
    claim_process()
    from ontolift.graph.neo4j.connection import Connection

    with closing(Connection(address)) as connection:
        local = connection.local
        if not local or not is_empty(connection):
            sys.exit("the database changed during the import. Run the load again.")
    scratch = local.home / SCRATCH / generation
    server.stop(local.home)
    try:
        (local.home / DATABASE).rename(scratch / "empty")
        (scratch / DATABASE).rename(local.home / DATABASE)
    finally:
        server.start(local.home, local.port)
    shutil.rmtree(scratch, ignore_errors=True)


if __name__ == "__main__":
    _swap(*sys.argv[1:])
