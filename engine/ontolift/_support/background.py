"""Threads, for work that lets go of the interpreter, as polars, NumPy and kernels do."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


@contextmanager
def in_background(work: Callable[..., object], *arguments: object) -> Iterator[None]:
    """The block ends only once the work has, and raises its error if it has none of its own."""
    with ThreadPoolExecutor(1) as thread:
        running = thread.submit(work, *arguments)
        yield
        running.result()


def in_threads(work: Callable[[T], R], items: Iterable[T], threads: int = 2) -> Iterator[R]:
    """As `map`. It runs only so far ahead that every thread has an item."""
    running: deque[Future[R]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
