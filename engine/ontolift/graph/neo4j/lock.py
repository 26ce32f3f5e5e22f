"""One load at a time, wherever the loads run."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from neo4j.exceptions import DriverError, Neo4jError

from neo4j import Record, Transaction
from ontolift.graph.neo4j.connection import Connection
from ontolift.graph.protocol import GraphError
from ontolift_cypher import query

log = logging.getLogger(__name__)


class Writer:
    """Writes only while the lock is still held; a restart or a timeout takes it away unasked."""

    def __init__(self, connection: Connection, lock: Transaction) -> None:
        self.connection = connection
        self._lock = lock
        self._one_thread = threading.Lock()

    def write(self, text: str, /, **parameters: Any) -> list[Record]:
        self.confirm()
        return self.connection.write(text, **parameters)

    def repeat(self, text: str, /, **parameters: Any) -> None:
        """Run a query that changes a limited number of rows, until it has `changed` none."""
        while self.write(text, **parameters)[0]["changed"]:
            pass

    def confirm(self) -> None:
        try:
            with self._one_thread:
                self._lock.run(query("engine/ping")).consume()
        except (DriverError, Neo4jError) as error:
            raise GraphError(
                f"The load lost its hold on {self.connection.address}: Neo4j restarted, or its "
                "db.transaction.timeout is shorter than a load. Run the load again."
            ) from error


@contextmanager
def load_lock(connection: Connection) -> Iterator[Writer]:
    """Wait for any other load, then keep others out."""
    connection.write(query("schema/lock_constraint"))
    notice = threading.Timer(3, log.info, ["Waiting for another load into this database to end"])
    session = connection.session()
    try:
        notice.start()
        with connection.explaining():
            lock = session.begin_transaction(timeout=0)
            lock.run(query("loading/lock")).consume()
        notice.cancel()
        yield Writer(connection, lock)
    finally:
        notice.cancel()
        with suppress(DriverError, Neo4jError):  # A lost connection has freed the lock already.
            session.close()
