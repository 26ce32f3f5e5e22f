"""Loops over arrays that numba compiles, once a process has enough work to pay for loading it.

Until then the same source runs as Python, so a kernel must mean the same to both: hashes are
`np.uint64` throughout, and small integers become `np.int64` before they are summed.
`NUMBA_DISABLE_JIT=1` keeps it that way, for a debugger.
"""

import threading
import zlib
from collections.abc import Callable, Iterator
from functools import cache, wraps
from typing import Any, TypeVar, cast

import numpy as np

from ontolift._support.imports import hiding

F = TypeVar("F", bound=Callable[..., Any])

_helpers: dict[Callable[..., Any], bool] = {}
"""With whether each makes arrays."""
_ready: dict[Callable[..., Any], object] = {}
_lock = threading.Lock()
_patience = 40_000
"""How many more items Python may loop over. It takes about half as long as loading numba."""


def kernel(function: F) -> F:
    """The length of its first argument is the measure of a call's work."""

    @wraps(function)
    def call(*arguments: Any) -> Any:
        global _patience
        _patience -= len(arguments[0])
        if _patience < 0:
            return compiled(function)(*arguments)
        with np.errstate(over="ignore"):
            return function(*arguments)

    return cast(F, call)


def helper(function: F) -> F:
    """A plain function that kernels may call. It makes no array, and so counts no references."""
    _helpers[function] = False
    return function


def allocating_helper(function: F) -> F:
    _helpers[function] = True
    return function


def compile_from_now_on() -> None:
    """For a process that knows that there is much to do."""
    global _patience
    _patience = -1


def compiled(function: F) -> F:
    """Compile on first use, and keep the result for later runs if any folder can hold it."""
    if function not in _ready:
        with _lock:
            _ready[function] = _ready.get(function) or _compiled(function)
    return cast(F, _ready[function])


def _compiled(function: Callable[..., Any]) -> object:
    with hiding("scipy.linalg.cython_blas"):  # Asking for it is a fifth of numba's start.
        import numba.np.arraymath  # noqa: F401
        from numba import njit

    # numba notices edits to the kernel's own file only.
    function.__qualname__ += f"_{zlib.crc32(repr(list(_built_in(function))).encode()):x}"
    try:
        return njit(cache=True, nogil=True)(function)
    except RuntimeError:  # A read-only install, and no home.
        return njit(nogil=True)(function)


def _built_in(function: Callable[..., Any]) -> Iterator[object]:
    """The numbers and helpers that compiling a function copies into it."""
    for value in map(function.__globals__.get, function.__code__.co_names):
        if isinstance(value, int | float | np.generic | tuple):
            yield value
        elif callable(value) and value in _helpers:
            yield from (_registered(value), *_built_in(value))


@cache
def _registered(function: Callable[..., Any]) -> object:
    from numba.extending import register_jitable

    register_jitable(_nrt=_helpers[function], forceinline=True)(function)
    return (
        function.__code__.co_code,
        function.__code__.co_names,
        function.__code__.co_consts,
        _helpers[function],
    )
