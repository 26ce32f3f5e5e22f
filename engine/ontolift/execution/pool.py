"""Worker processes that hold little at once and die with their parent."""

import atexit
import gc
import logging
import multiprocessing
import os
import pickle
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any, TypeVar

from ontolift._support.imports import claim_process
from ontolift_loaders.errors import InputError, OntoliftError, collecting_warnings
from ontolift_loaders.io import needing_room

Item = TypeVar("Item")
Result = TypeVar("Result")
Answer = tuple[Result, list[str]]
"""A result, with the warnings that arose on the way to it."""

_pickled_job = b""
"""In a worker, the job of its pool."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def collect_garbage_rarely() -> None:
    """For our own processes, whose memory is caches that stay and batches that come and go."""
    gc.set_threshold(2_000_000)  # At its usual pace, the collector keeps rereading the caches.
    # Once it has freed a block this large, glibc stops giving each batch's pages back.
    bytes(30 << 20)


def run_in_pool(
    job: Callable[[Item], Result], items: Iterable[Item], jobs: int, *, ordered: bool
) -> Iterator[Answer[Result]]:
    """Items and answers travel in a few reused files. A pipe would copy each five times."""
    running: dict[Future[None], Path] = {}

    def until_left(most: int) -> Iterator[Answer[Result]]:
        while len(running) > most:
            done = running if ordered else wait(running, None, FIRST_COMPLETED).done
            future = next(iter(done))
            future.result()
            free.append(running.pop(future))
            yield _taken(free[-1])

    with TemporaryDirectory(prefix="ontolift-", ignore_cleanup_errors=True) as folder:
        free = [Path(folder, str(number)) for number in range(2 * jobs + 1)]
        context = multiprocessing.get_context("spawn")
        pool = ProcessPoolExecutor(jobs, context, _start_worker, (pickle.dumps(job), folder))
        try:
            try:
                for item in items:
                    _put(item, parcel := free.pop())
                    with _holding_back_ctrl_c(), _hiding_main():
                        running[pool.submit(_work, parcel)] = parcel
                    yield from until_left(2 * jobs)
            except InputError:
                yield from until_left(0)  # What came before a bad record is still wanted.
                raise
            yield from until_left(0)
        except BrokenProcessPool as error:
            raise OntoliftError(
                "A worker was killed, perhaps for memory. Try fewer `jobs=`."
            ) from error
        finally:
            pool.shutdown(cancel_futures=True)


def _put(value: object, parcel: Path) -> None:
    """Over what is there, since new pages cost more than the copy."""
    with needing_room(parcel), parcel.open("r+b" if parcel.exists() else "wb") as file:
        pickle.dump(value, file)


def _taken(parcel: Path) -> Any:
    with parcel.open("rb") as file:
        return pickle.load(file)


def answer(pickled_job: bytes, item: Any) -> Answer[Any]:
    """What a worker does with each item. It keeps the job, and so its caches, between items."""
    with collecting_warnings() as warnings:
        return _unpickled(pickled_job)(item), warnings


_unpickled = lru_cache(maxsize=1)(pickle.loads)


def _work(parcel: Path) -> None:
    _put(answer(_pickled_job, _taken(parcel)), parcel)


@contextmanager
def _holding_back_ctrl_c() -> Iterator[None]:
    """A worker begun in this block inherits that, and so prints no traceback while it starts."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


@contextmanager
def _hiding_main() -> Iterator[None]:
    """A worker begun in this block does not run the user's script, or the command line, again."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def _start_worker(pickled_job: bytes, folder: str) -> None:
    global _pickled_job
    _pickled_job = pickled_job  # Loaded with the first item, where an error can be passed on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C for all.
    logging.disable()  # It also shows the warnings.
    threading.Thread(target=_exit_with_parent, args=[folder], daemon=True).start()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The other cores have their workers.
    claim_process()
    collect_garbage_rarely()
    atexit.register(os._exit, 0)  # Freeing the caches one by one would take most of a second.


def _exit_with_parent(folder: str) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(folder, ignore_errors=True)
        os._exit(1)
