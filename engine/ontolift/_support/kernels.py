"""Compiling loops with numba. Importing this module loads it."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile on first use, and keep the result for later runs if any folder can hold it."""
    try:
        return cast(F, njit(cache=True)(function))
    except RuntimeError:  # A read-only install, and no home.
        return cast(F, njit(function))
