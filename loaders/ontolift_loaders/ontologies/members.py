"""The files that a path holds, whether it is a file, a folder or a release zip."""

import gzip
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from io import BufferedIOBase
from pathlib import Path
from typing import IO, cast

from ontolift_loaders.errors import InputError
from ontolift_loaders.io.source import Source

DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile)
"""What reading a cut or corrupted archive raises."""


@dataclass(frozen=True, slots=True)
class Member:
    """A file on disk or inside a zip."""

    path: Path
    """A zip counts as a folder here: release.zip/META/MRREL.RRF."""
    open_raw: Callable[[], IO[bytes]]

    @classmethod
    def on_disk(cls, path: Path) -> "Member":
        return cls(path, lambda: path.open("rb"))

    @contextmanager
    def open(self) -> Iterator[BufferedIOBase]:
        """The content, with gzip undone."""
        with ExitStack() as stack:
            try:
                raw = stack.enter_context(self.open_raw())
            except RuntimeError as error:  # Encrypted, or compressed by a method unknown to Python.
                raise InputError(self.path, f"{error}. Unpack the zip first.") from error
            compressed = raw.read(2) == b"\x1f\x8b"
            raw.seek(0)
            stream = stack.enter_context(gzip.open(raw)) if compressed else raw
            try:
                yield cast(BufferedIOBase, stream)
            except DAMAGE as error:
                raise damaged(self.path, error) from error

    @contextmanager
    def source(self) -> Iterator[Source]:
        """The content as text, in whatever encoding it was saved."""
        with self.open() as stream:
            yield Source(self.path, cast(IO[bytes], stream), None)

    def head(self) -> str:
        """Enough of the ASCII content, also of a UTF-16 file, to recognise its format."""
        with self.open() as stream:
            return stream.read(2**17).decode("ascii", "ignore").replace("\0", "").lstrip()

    def first_line(self) -> str:
        return self.head().partition("\n")[0].rstrip()


def damaged(path: Path, error: Exception, place: str | None = None) -> InputError:
    problem = f"the file is cut short or damaged ({error}). Download or copy it again."
    return InputError(path, problem, place)


def list_members(path: Path, archives: ExitStack) -> Iterator[Member]:
    """Every file in `path`, at any depth. They can be opened until `archives` closes."""
    if not path.exists():
        raise InputError(path, "no such file or folder.")
    for file in _walk(path, set()):
        member = Member.on_disk(file)
        if _is_zip(file):
            yield from _unzip(member, archives)
        else:
            yield member


def _walk(path: Path, visited: set[Path]) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir() and path.resolve() not in visited:
        visited.add(path.resolve())
        for child in sorted(path.iterdir()):
            if not _is_hidden(child):
                yield from _walk(child, visited)


def _is_hidden(path: Path) -> bool:
    return path.name.startswith(".")


def _is_zip(file: Path) -> bool:
    with file.open("rb") as stream:
        if stream.read(4) != b"PK\x03\x04":
            return False
    if not zipfile.is_zipfile(file):
        return True  # Opening it reports the damage.
    with zipfile.ZipFile(file) as archive:
        return not {"[Content_Types].xml", "mimetype"} & set(archive.namelist())  # A workbook.


def _unzip(member: Member, archives: ExitStack, nested: bool = False) -> Iterator[Member]:
    try:
        archive = archives.enter_context(zipfile.ZipFile(archives.enter_context(member.open())))
    except DAMAGE as error:
        raise damaged(member.path, error) from error
    for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
        path = member.path / entry.filename.replace("\\", "/").lstrip("/")
        if entry.is_dir() or _is_hidden(path):
            continue
        inner = Member(path, partial(archive.open, entry))
        if path.suffix == ".nlm" and not nested:  # The full UMLS release is zips in a zip.
            yield from _unzip(inner, archives, nested=True)
        else:
            yield inner
