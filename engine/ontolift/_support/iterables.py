"""Taking one item or many, going through them in chunks, and showing how far that is."""

from collections.abc import Callable, Iterable, Iterator, Sized
from itertools import islice
from typing import Any, TypeVar

T = TypeVar("T")

Progress = Callable[[Iterable[Any], str, int | None], Iterable[Any]]
"""Passes on items, given what they are and, if that is known, how many."""


def one_or_many(given: str | Iterable[str]) -> list[str]:
    """A lone string is one item, and is never taken letter by letter."""
    return [given] if isinstance(given, str) else list(given)


def chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    remaining = iter(items)
    while chunk := list(islice(remaining, size)):
        yield chunk


def tracked(
    progress: Progress | None, items: Iterable[T], what: str, total: int | None = None
) -> Iterable[T]:
    """The items, passed through `progress` if there is one."""
    if progress is None:
        return items
    return progress(items, what, len(items) if isinstance(items, Sized) else total)
