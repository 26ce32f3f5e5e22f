"""The errors that users can mend, and the warnings that results carry.

A message names a parameter as Python has it, in backticks: `replace=True`, `encoding=`. The
command line shows those as --replace and --encoding.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from os import PathLike

_collectors = ContextVar[tuple[list[str], ...]]("collectors", default=())


class OntoliftError(Exception):
    """The root of all Ontolift errors. Its message says what went wrong and what to do."""


class InputError(OntoliftError):
    """A file that cannot be read, with the place ("line 12", "record 3") where one is known."""

    def __init__(self, file: str | PathLike[str], problem: str, place: str | None = None) -> None:
        super().__init__(file, problem, place)
        self.file, self.problem, self.place = file, problem, place

    def __str__(self) -> str:
        where = f"{self.file}, {self.place}" if self.place else self.file
        return f"{where}: {self.problem}"


def warn(message: str) -> None:
    """Log a warning, and give it to the results that are being made."""
    logging.getLogger("ontolift").warning("%s", message)
    for warnings in _collectors.get():
        warnings.append(message)


@contextmanager
def collecting_warnings() -> Iterator[list[str]]:
    """Yield a list that receives each warning of this block, however logging is set up."""
    warnings: list[str] = []
    token = _collectors.set((*_collectors.get(), warnings))
    try:
        yield warnings
    finally:
        _collectors.reset(token)
