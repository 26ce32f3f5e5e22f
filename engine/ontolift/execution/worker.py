"""The task that workers run. The scheduler imports this too, so it stays light."""

import logging
import pickle
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from ontolift.execution.parts import Part
from ontolift_loaders.documents import Document
from ontolift_loaders.errors import InputError, OntoliftError
from ontolift_loaders.io.output import FileVersion

Read = Callable[[Iterable[Path]], Iterator[Document]]
Process = Callable[[list[Document]], tuple[bytes, Counter[str]]]
"""Turns a batch into lines of output, and counts of what is in them."""
Start = Callable[[], Process]
"""Opens the graph or model in a worker."""

# An enricher's caches serve one thread, and under the GIL a second would gain little.
_one_task_at_a_time = threading.Lock()


class Order(NamedTuple):
    """What all tasks of a run share."""

    run: str
    """New for each run, so that a long-lived worker never answers from an earlier run's graph."""
    version: str
    work: bytes
    """A `Read` and a `Start`, pickled, as only the same version can be trusted to load them."""


def write_part(file: FileVersion, part: Part, order: Order) -> None:
    from distributed import get_worker

    try:
        with _one_task_at_a_time:
            _write_part(file, part, order)
    except InputError:
        raise
    except (OntoliftError, OSError) as error:
        raise OntoliftError(f"Worker {get_worker().address}: {error}") from None


def _write_part(file: FileVersion, part: Part, order: Order) -> None:
    if version("ontolift") != order.version:
        raise OntoliftError(
            f"it has Ontolift {version('ontolift')}. Install {order.version}, as on this machine."
        )
    if not part.path.parent.is_dir():
        raise _not_shared(part.path.parent)
    if part.receipt():
        return
    read, process = _started(order)

    def processed() -> Iterator[tuple[bytes, Counter[str]]]:
        from ontolift.execution import batches

        _require_current(file)
        yield from map(process, batches(read([file.path])))
        _require_current(file)

    with _collecting_warnings() as warnings:
        part.write(processed(), warnings)


def _require_current(file: FileVersion) -> None:
    if not file.path.exists():
        raise _not_shared(file.path)
    if not file.is_current():
        raise OntoliftError(f"{file.path} is not as it was when the run began. Run it again.")


def _not_shared(path: Path) -> OntoliftError:
    return OntoliftError(f"it cannot see {path}. Mount that at the same path on every worker.")


@lru_cache(maxsize=1)
def _started(order: Order) -> tuple[Read, Process]:
    read, start = pickle.loads(order.work)
    return read, start()


class _Collector(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.messages: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        self.messages.append(record.getMessage())


@contextmanager
def _collecting_warnings() -> Iterator[list[str]]:
    """What a reader says about a file is for the user, who does not see the worker's log."""
    logger, collector = logging.getLogger("ontolift_loaders"), _Collector()
    logger.addHandler(collector)
    try:
        yield collector.messages
    finally:
        logger.removeHandler(collector)
