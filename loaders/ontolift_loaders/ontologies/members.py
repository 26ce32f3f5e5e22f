"""The files that a path holds, whether it is a file, a folder or a release zip."""

import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from io import BufferedIOBase
from pathlib import Path
from typing import IO, cast

from ontolift_loaders.errors import InputError
from ontolift_loaders.io import DAMAGE, SYSTEM_FILES, Source, input_files, open_input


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
    def source(self) -> Iterator[Source]:
        try:
            raw = self.open_raw()
        except RuntimeError as error:  # Encrypted, or compressed by a method unknown to Python.
            raise InputError(self.path, f"{error}. Unpack the zip first.") from error
        with raw, open_input(self.path, stream=raw) as source:
            yield source

    @contextmanager
    def open(self) -> Iterator[BufferedIOBase]:
        """The bytes, with gzip undone."""
        with self.source() as source:
            yield cast(BufferedIOBase, source.rewound())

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
    for file in input_files(path):
        member = Member.on_disk(file)
        if _is_zip(file):
            yield from _unzip(member, archives)
        else:
            yield member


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
        if entry.is_dir() or path.name.startswith(SYSTEM_FILES):
            continue
        inner = Member(path, partial(archive.open, entry))
        if path.suffix == ".nlm" and not nested:  # The full UMLS release is zips in a zip.
            yield from _unzip(inner, archives, nested=True)
        else:
            yield inner
