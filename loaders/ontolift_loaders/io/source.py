"""An input file as bytes, text or lines, whether or not it is compressed."""

import gzip
import io
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property, partial
from itertools import filterfalse
from os import PathLike
from pathlib import Path
from typing import IO, cast

from ontolift_loaders.errors import InputError, OntoliftError

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]

MAX_RECORD = 50_000_000
"""The most characters in one record, in any format."""
BLOCK = 1 << 16
HEAD = 1 << 18
ZIP = b"PK\x03\x04"

XML_ENCODING = re.compile(rb"""<\?xml[^>]*encoding=["'](?!utf|us-|iso-8859-1\b)([\w-]+)""", re.I)
ENCODING_MEND = "Save it as UTF-8, or name its encoding with `encoding=`."
SYSTEM_FILES = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")
DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile)
"""What reading a cut or corrupted archive raises."""

_in_use: list[tuple[Path, bool]] = []


class Source:
    """One open file. Each of `rewound`, `text` and `lines` starts again from its beginning."""

    def __init__(self, path: Path, stream: IO[bytes], encoding: str | None) -> None:
        self.path, self._stream = path, stream
        declared = XML_ENCODING.match(self.rewound().read(200))
        self._named_encoding = encoding or (declared and declared[1].decode())
        self.name = Path(path.stem if path.suffix.lower() == ".gz" else path.name)
        self.stem, self.suffix = self.name.stem, self.name.suffix.lower()

    def decoded_as(self, encoding: str) -> "Source":
        return Source(self.path, self._stream, encoding)

    def error(self, problem: str, place: str | None = None) -> InputError:
        return InputError(self.path, problem, place)

    def too_long(self, place: str | None = None) -> InputError:
        limit = f"{MAX_RECORD:,} characters"
        return self.error(f"a record is longer than the limit of {limit}. Split it.", place)

    def id_at(self, number: int) -> str:
        """The id of a record that has none."""
        return f"{self.stem}:{number}"

    def starts_with(self, *signatures: bytes) -> bool:
        return self.rewound().read(8).startswith(signatures)

    @property
    def is_workbook(self) -> bool:
        return self.starts_with(ZIP, b"\xd0\xcf\x11\xe0")

    def rewound(self) -> IO[bytes]:
        self._stream.seek(0)
        return self._stream

    @cached_property
    def encoding(self) -> str:
        if self._named_encoding or not self._sample:
            return self._named_encoding or "utf-8"
        import chardet

        found = chardet.detect(self._sample, encoding_era=chardet.EncodingEra.MODERN_WEB)
        return found["encoding"] or "utf-8"

    @cached_property
    def _sample(self) -> bytes:
        """The first block that is more than ASCII."""
        stream = self.rewound()
        blocks = iter(lambda: stream.read(BLOCK) + stream.readline(BLOCK), b"")
        return next(filterfalse(bytes.isascii, blocks), b"")

    @property
    def _is_guessed_code_page(self) -> bool:
        return not (self._named_encoding or self.encoding.lower().startswith("utf"))

    @cached_property
    def _doubt(self) -> str | None:
        """On mostly English text, a guess of any code page but Windows-1252 is too often wrong."""
        if not self._is_guessed_code_page:
            return None
        if len({self._sample.decode(name, "replace") for name in (self.encoding, "cp1252")}) > 1:
            return f"this is not UTF-8, and may be {self.encoding}."
        if any(map(_is_utf8, filterfalse(bytes.isascii, self.rewound()))):
            return "this line is not UTF-8, though others are."
        return None

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """The text after any byte order mark, with its line ends as they are."""
        if self._doubt:
            raise self.error(f"{self._doubt} {ENCODING_MEND}", self._first_fault("utf-8"))
        encoding = "cp1252" if self._is_guessed_code_page else self.encoding
        try:
            text = io.TextIOWrapper(self.rewound(), encoding, newline="")
        except LookupError:
            raise self.error(f"the encoding {encoding} is unknown. {ENCODING_MEND}") from None
        try:
            if text.read(1) != "\ufeff":
                text.seek(0)
            yield text
        except UnicodeError:
            problem = f"the text is not valid {encoding}. {ENCODING_MEND}"
            raise self.error(problem, self._first_fault(encoding)) from None
        finally:
            if not self._stream.closed:
                text.detach()

    def _first_fault(self, encoding: str) -> str | None:
        lines = io.TextIOWrapper(self.rewound(), encoding, errors="replace")
        try:
            damaged = (number for number, line in enumerate(lines, 1) if "\ufffd" in line)
            return f"line {next(damaged, 1)}"
        except UnicodeError:
            return None
        finally:
            lines.detach()

    @cached_property
    def head(self) -> str:
        """Enough of the text to recognise its format."""
        with self.text() as text:
            return text.read(HEAD)

    def whole_text(self) -> str:
        with self.text() as text:
            content = text.read(MAX_RECORD + 1)
        if len(content) > MAX_RECORD:
            raise self.too_long()
        return content

    def lines(self) -> Iterator[tuple[int, str]]:
        """Each line, with its number and its line end."""
        with self.text() as text:
            for number, line in enumerate(iter(partial(text.readline, MAX_RECORD + 1), ""), 1):
                if len(line) > MAX_RECORD:
                    raise self.too_long(f"line {number}")
                yield number, line


def _is_utf8(line: bytes) -> bool:
    return line.decode(errors="ignore").encode() == line


@contextmanager
def open_input(
    path: str | PathLike[str], encoding: str | None = None, *, stream: IO[bytes] | None = None
) -> Iterator[Source]:
    """A file or pipe, with gzip undone. For a member of a zip, give its open `stream`."""
    path = Path(path)
    with ExitStack() as stack:
        if stream is None:
            if not path.exists():
                raise _missing(path)
            stack.enter_context(in_use(path, writing=False))
            stream = stack.enter_context(path.open("rb"))
        try:
            if not stream.seekable():
                pipe, stream = stream, stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(pipe, stream)
                stream.seek(0)
            compressed = stream.read(2) == b"\x1f\x8b"
            stream.seek(0)
            if compressed:
                stream = cast(IO[bytes], stack.enter_context(gzip.open(stream)))
            yield Source(path, stream, encoding)
        except DAMAGE as error:
            problem = "the compressed file is cut short or damaged. Download or copy it again."
            raise InputError(path, problem) from error


@contextmanager
def in_use(path: Path, *, writing: bool) -> Iterator[None]:
    """Refuse to read and write one file at once, as when a writer is handed a lazy reader."""
    resolved = path.resolve()
    if (resolved, not writing) in _in_use and path.is_file():
        raise also_an_input(path)
    _in_use.append((resolved, writing))
    try:
        yield
    finally:
        _in_use.remove((resolved, writing))


def also_an_input(path: Path) -> OntoliftError:
    return OntoliftError(f"{path} is also an input. Write the output somewhere else.")


def as_paths(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | PathLike) else list(map(Path, paths))


def input_files(paths: Paths) -> list[Path]:
    """The files behind `paths`: a folder's at any depth, in natural order, but no hidden one."""
    files: list[Path] = []
    for path in as_paths(paths):
        if not path.exists():
            raise _missing(path)
        files += _walk(path, set()) if path.is_dir() else [path]
    return files


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    visited.add(folder.resolve())
    for path in sorted(folder.iterdir(), key=_natural_order):
        if path.name.startswith(SYSTEM_FILES):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in visited:
            yield from _walk(path, visited)


def _natural_order(path: Path) -> str:
    """Puts export2 before export10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name) + path.name


def _missing(path: Path) -> InputError:
    return InputError(path, "there is no such file or folder. Check the path.")
