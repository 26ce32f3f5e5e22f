"""Bounded memories of pure functions. A full one starts afresh, which never changes a result."""

from collections.abc import Callable, Iterable, Mapping
from typing import Generic, TypeVar

K = TypeVar("K")
V = TypeVar("V")

_LIMIT = 200_000


class Memo(dict[K, V]):
    """`memo[key]` is `compute(key)`, at the speed of a dictionary."""

    def __init__(self, compute: Callable[[K], V]) -> None:
        self._compute = compute

    def __missing__(self, key: K) -> V:
        if len(self) >= _LIMIT:
            self.clear()
        value = self[key] = self._compute(key)
        return value


class BatchCache(Generic[K, V]):
    """Fetches all the keys that it lacks in one call."""

    def __init__(self, fetch: Callable[[list[K]], Mapping[K, V]]) -> None:
        self._fetch = fetch
        self._known: dict[K, V] = {}

    def __call__(self, keys: Iterable[K]) -> Mapping[K, V]:
        """A mapping that holds at least these keys."""
        if len(self._known) >= _LIMIT:
            self._known = {}
        known = self._known
        if missing := set(keys).difference(known):
            known.update(self._fetch(list(missing)))
        return known
