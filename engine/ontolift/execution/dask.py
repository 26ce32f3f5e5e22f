"""Talking to Dask: no wait is endless, and each failure becomes one message."""

import logging
import pickle
import secrets
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import closing, suppress
from importlib.metadata import version
from queue import Empty, SimpleQueue
from typing import Any, NamedTuple

from distributed import Client, KilledWorker, get_worker

from ontolift.execution.pool import Answer, Item, Result, answer
from ontolift_loaders.errors import InputError, OntoliftError

CONNECT_SECONDS = 30
WORKERLESS_SECONDS = 300
"""Long enough for a batch system or a cloud to start workers, or to replace them."""
_POLL_SECONDS = 1

log = logging.getLogger(__name__)

# A job's caches serve one thread, and under the GIL a second would gain little.
_one_task_at_a_time = threading.Lock()


class _Order(NamedTuple):
    """What all tasks of a run share. Only the same version can be trusted to load the job."""

    version: str
    pickled_job: bytes


def run_on_dask(
    job: Callable[[Item], Result], items: list[Item], address: str, *, ordered: bool
) -> Iterator[Answer[Result]]:
    """Dask gives a lost worker's tasks to another, so a job must bear being done twice."""
    if not items:
        return
    # The token, which unpickling ignores, keeps a worker from using an earlier run's graph.
    token = secrets.token_hex(8)
    order = _Order(version("ontolift"), pickle.dumps(job) + token.encode())
    numbers = {f"ontolift-{token}-{number}": number for number in range(len(items))}
    with closing(_connect(address)) as client:
        ended: SimpleQueue[Any] = SimpleQueue()
        waiting, turn = {}, 0
        try:
            for future in client.map(_task, items, key=list(numbers), order=order):
                future.add_done_callback(ended.put)
            for _ in items:
                future = _next_ended(client, ended)
                number = numbers[future.key]
                waiting[number if ordered else turn] = _answer_of(future, items[number])
                future.release()  # Or Dask would run it again when its worker is lost.
                while turn in waiting:
                    yield waiting.pop(turn)
                    turn += 1
        except (OSError, CancelledError) as error:
            raise OntoliftError(f"Lost the Dask scheduler at {address}. Start it again.") from error


def _task(item: Any, order: _Order) -> Answer[Any]:
    try:
        if (installed := version("ontolift")) != order.version:
            raise OntoliftError(
                f"it has Ontolift {installed}. Install {order.version}, as on this machine."
            )
        with _one_task_at_a_time:
            return answer(order.pickled_job, item)
    except InputError:
        raise
    except (OntoliftError, OSError) as error:
        raise OntoliftError(f"Worker {get_worker().address}: {error}") from None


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
            log.info("Waiting up to %d s for a worker.", WORKERLESS_SECONDS)
            give_up_at = time.monotonic() + WORKERLESS_SECONDS
        elif time.monotonic() > give_up_at:
            address = client.scheduler.address
            raise OntoliftError(
                f"The cluster at {address} has no workers. Start some with "
                f"`dask worker {address} --nthreads 1`."
            )


def _answer_of(future: Any, item: object) -> Any:
    try:
        return future.result()
    except (OntoliftError, OSError, CancelledError):
        raise
    except KilledWorker as error:
        raise OntoliftError(
            f"Several workers died while on {item!s:.200}. Give each more memory."
        ) from error
    except Exception as error:
        raise OntoliftError(
            f"The cluster failed on {item!s:.200}: {error!r}. The scheduler and every worker need "
            "the same Python, Ontolift and Dask as this machine; their logs say more."
        ) from error
