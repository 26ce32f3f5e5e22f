"""Writing files so that a failure leaves the previous content in place."""

import errno
import os
import secrets
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple, Self

from ontolift_loaders.errors import OntoliftError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class FileVersion(NamedTuple):
    """Enough to tell, without reading a file, that it has changed."""

    path: Path
    size: int
    modified: int

    @classmethod
    def of(cls, path: Path) -> Self:
        status = path.stat()
        return cls(path, status.st_size, status.st_mtime_ns)

    def absolute(self) -> Self:
        return self._replace(path=self.path.absolute())

    def is_current(self) -> bool:
        return self.path.is_file() and self == self.of(self.path)


@contextmanager
def needing_room(target: Path | str) -> Iterator[None]:
    """Name `target` when the disk fills up, which the system's own error does not."""
    try:
        yield
    except OSError as error:
        if error.errno not in _NO_ROOM:
            raise
        raise OntoliftError(
            f"Cannot write {target}: {os.strerror(error.errno).lower()}. "
            "Free some space, or write to another disk."
        ) from error


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path beside `target`, which becomes `target` only if the block succeeds."""
    if target.is_dir():
        raise OntoliftError(f"{target} is a folder. Name a file to write.")
    if target.exists() and not target.is_file():
        with needing_room(target):
            yield target  # A device or a pipe, such as /dev/null, must not be renamed over.
        return
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.{secrets.token_hex(4)}.partial")
    try:
        with needing_room(target):
            yield partial
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
        if target.exists():
            partial.chmod(target.stat().st_mode)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def opened_output(target: Path | None) -> Iterator[BinaryIO]:
    """A file that replaces `target` on success, or standard output for None."""
    if target is None:
        with needing_room("the output"):
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        return
    with replacing(target) as partial, partial.open("wb") as file:
        yield file


def refuse_overwriting_input(output: Path | None, inputs: Iterable[Path]) -> None:
    """Stop before a command replaces one of the files that it reads."""
    if output is None or not output.is_file():
        return
    for path in inputs:
        inside = path.is_dir() and output.resolve().is_relative_to(path.resolve())
        if inside or (path.is_file() and output.samefile(path)):
            raise OntoliftError(f"{output} is also an input. Write the output somewhere else.")
