"""Writing files so that a failure, or a slip in a name, leaves what was there in place."""

import errno
import os
import secrets
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import BinaryIO, NamedTuple, Self

from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.io.source import Paths, also_an_input, as_paths, in_use

Target = str | PathLike[str] | None
"""A file to write, or None for standard output."""

MODEL = (".model",)
"""The `suffixes` of a model, which may have any name but that of another kind of file."""

_KINDS = {
    ".model": "a model",
    ".xlsx": "a workbook",
    ".parquet": "a Parquet file",
    **dict.fromkeys((".gz", ".npz", ".pdf", ".png"), "a binary file"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "JSON"),
    **dict.fromkeys((".csv", ".tsv", ".txt", ".ris", ".nbib", ".html", ".xml", ".obo"), "text"),
}
_GENERATION = "generation-" + "[0-9a-f]" * 16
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


def check_output(target: Target, suffixes: Sequence[str], *, inputs: Paths) -> str:
    """Refuse an output that would do harm, and return which of `suffixes` is its format.

    Standard output and a name with no suffix get the first. `inputs` are the files and folders
    being read, models too. The openers below call this; call it before a long run as well.
    """
    if target is None:
        return suffixes[0]
    path = Path(target)
    if path.is_dir():
        raise OntoliftError(f"{path} is a folder. Name a file to write.")
    if path.is_file() or not path.exists():  # Not a device, which is written in place.
        folder = next(filter(Path.exists, path.resolve().parents))
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise OntoliftError(
                f"Cannot write {path}: {folder} is no folder that you may write in."
            )
    if _belongs_to_graph(path.resolve()):
        raise OntoliftError(f"{path} is a file of a graph. Write the output somewhere else.")
    if path.is_file() and any(_holds(given, path) for given in as_paths(inputs)):
        raise also_an_input(path)
    named = path.suffix.lower()
    if named and named not in suffixes and (suffixes != MODEL or named in _KINDS):
        raise OntoliftError(f"{path}: cannot write {named}. Name a {' or '.join(suffixes)} file.")
    suffix = named if named in suffixes else suffixes[0]
    if path.is_file() and path.stat().st_size:
        found, wanted = _kind_of(path), _KINDS.get(suffix, "text")
        # Where the name says which text it is, the first character does not overrule it.
        if found != wanted and not (named == suffix and {found, wanted} == {"JSON", "text"}):
            raise OntoliftError(
                f"{path} holds {found}, and the output is {wanted}. "
                "Write it somewhere else, or delete that file first."
            )
    return suffix


def _holds(given: Path, file: Path) -> bool:
    if given.is_dir():
        return file.resolve().is_relative_to(given.resolve())
    return given.is_file() and file.samefile(given)


def _belongs_to_graph(path: Path) -> bool:
    if path.name in ("graph.json", "load.lock"):
        return any(path.parent.glob(_GENERATION))
    return any(folder.match(_GENERATION) for folder in path.parents)


def _kind_of(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(512)
    if start.startswith(b"PK\x03\x04"):  # A zip begins with the name of its first member.
        if start[30:].startswith(b"model.json"):
            return "a model"
        return "a workbook" if path.suffix.lower() == ".xlsx" else "a binary file"
    if start.startswith(b"PAR1"):
        return "a Parquet file"
    is_utf16 = start.startswith((b"\xff\xfe", b"\xfe\xff"))
    if start.startswith(b"%PDF-") or (b"\0" in start and not is_utf16):
        return "a binary file"
    return "JSON" if start.lstrip().startswith((b"{", b"[")) else "text"


@contextmanager
def output_path(
    target: str | PathLike[str], suffixes: Sequence[str], *, inputs: Paths
) -> Iterator[Path]:
    """`replacing` behind `check_output`, for a library that wants a path to write to."""
    check_output(target, suffixes, inputs=inputs)
    with in_use(Path(target), writing=True), replacing(Path(target)) as partial:
        yield partial


@contextmanager
def open_output(target: Target, suffixes: Sequence[str], *, inputs: Paths) -> Iterator[BinaryIO]:
    """Standard output, or a file that passes `check_output` and replaces `target` on success."""
    if target is None:
        if not hasattr(sys.stdout, "buffer"):
            raise OntoliftError("Standard output takes no bytes in a notebook. Give `output=`.")
        with needing_room("the output"):
            sys.stdout.flush()
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
    else:
        with output_path(target, suffixes, inputs=inputs) as partial, partial.open("wb") as file:
            yield file
