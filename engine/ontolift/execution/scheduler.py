"""Talking to Dask: no wait is endless, and each failure becomes one message."""

import logging
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from typing import Any

from distributed import Client, KilledWorker

from ontolift.execution.parts import Part
from ontolift.execution.worker import Order, write_part
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.io.output import FileVersion

CONNECT_SECONDS = 30
WORKERLESS_SECONDS = 300
"""Long enough for a batch system or a cloud to start workers, or to replace them."""
_POLL_SECONDS = 1

logger = logging.getLogger(__name__)


def run_tasks(address: str, tasks: Mapping[Part, FileVersion], order: Order) -> Iterator[Part]:
    """Yield each part as it is finished. Dask gives a lost worker's tasks to another."""
    with closing(_connect(address)) as client:
        keys = {f"part-{order.run}-{number}": part for number, part in enumerate(tasks)}
        ended: SimpleQueue[Any] = SimpleQueue()
        try:
            for future in client.map(
                write_part, list(tasks.values()), list(tasks), key=list(keys), order=order
            ):
                future.add_done_callback(ended.put)
            for _ in tasks:
                future = _next_ended(client, ended)
                part = keys[future.key]
                if future.status in ("error", "cancelled"):
                    _raise_failure(future, tasks[part])
                future.release()  # Or Dask would run it again when its worker is lost.
                yield part
        except (OSError, CancelledError) as error:
            raise OntoliftError(f"Lost the Dask scheduler at {address}. Start it again.") from error


def _connect(address: str) -> Any:
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # It logs whole tracebacks.
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise OntoliftError(
            f"Cannot reach a Dask scheduler at {address}. Check that it is up, and give the "
            "address that `dask scheduler` prints, such as tcp://10.0.0.5:8786."
        ) from error


def _next_ended(client: Any, ended: SimpleQueue[Any]) -> Any:
    give_up_at = None
    while True:
        with suppress(Empty):
            return ended.get(timeout=_POLL_SECONDS)
        if client.status != "running":
            raise ConnectionError(client.status)
        if client.nthreads():
            give_up_at = None
        elif give_up_at is None:
            logger.info("Waiting up to %d s for a worker.", WORKERLESS_SECONDS)
            give_up_at = time.monotonic() + WORKERLESS_SECONDS
        elif time.monotonic() > give_up_at:
            address = client.scheduler.address
            raise OntoliftError(
                f"The cluster at {address} has no workers. Start some with "
                f"`dask worker {address} --nthreads 1`."
            )


def _raise_failure(future: Any, file: FileVersion) -> None:
    try:
        future.result()
    except (OntoliftError, OSError, CancelledError):
        raise
    except KilledWorker as error:
        raise OntoliftError(
            f"Several workers died while on {file.path}. Give each more memory."
        ) from error
    except Exception as error:
        raise OntoliftError(
            f"The cluster failed on {file.path}: {error!r}. The scheduler and every worker need "
            "the same Python, Ontolift and Dask as this machine; their logs say more."
        ) from error
