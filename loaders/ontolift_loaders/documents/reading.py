"""From paths to documents."""

import logging
import re
from collections.abc import Iterable, Iterator
from os import PathLike
from pathlib import Path

from ontolift_loaders.documents.columns import Columns
from ontolift_loaders.documents.document import Document
from ontolift_loaders.documents.formats import pubtator
from ontolift_loaders.documents.formats.detect import documents_in
from ontolift_loaders.errors import InputError
from ontolift_loaders.io.source import opened

log = logging.getLogger(__name__)

Paths = str | PathLike[str] | Iterable[str | PathLike[str]]

USUAL_COLUMNS = Columns()
ATTACHMENT = re.compile(r"\.(pdf|docx?|pptx?|png|jpe?g|gif|tiff?|svg|mp4|md5|dtd)", re.IGNORECASE)
SYSTEM_FILES = (".", "~$", "__MACOSX", "Thumbs.db", "desktop.ini")


def read_documents(
    paths: Paths, columns: Columns = USUAL_COLUMNS, *, encoding: str | None = None
) -> Iterator[Document]:
    """Stream the records of files and folders, in order. One that cannot be read raises."""
    for path in document_files(paths):
        with opened(path, encoding) as source:
            documents = iter(documents_in(source, columns))
            if first := next(documents, None):
                yield first
                yield from documents
            else:
                log.warning("%s holds no records.", path)


def read_annotated(
    paths: Paths, *, encoding: str | None = None
) -> Iterator[tuple[Document, list[pubtator.Annotation]]]:
    """Stream the documents of PubTator files, each with its gold annotations."""
    for path in document_files(paths):
        with opened(path, encoding) as source:
            yield from pubtator.read_pubtator(source)


def document_files(paths: Paths) -> list[Path]:
    """The files behind `paths`, in reading order. Each can be read without the others."""
    files = []
    for path in map(Path, [paths] if isinstance(paths, str | PathLike) else paths):
        if not path.exists():
            raise InputError(path, "there is no such file or folder. Check the path.")
        files += _files_in(path) if path.is_dir() else [path]
    return files


def _files_in(folder: Path) -> list[Path]:
    found = [
        path
        for path in sorted(folder.rglob("*"), key=_natural_order)
        if not any(part.startswith(SYSTEM_FILES) for part in path.relative_to(folder).parts)
        and path.is_file()
    ]
    files = [path for path in found if not ATTACHMENT.fullmatch(path.suffix)]
    if not files:
        raise InputError(folder, "this folder holds no exports, tables or text files.")
    if others := [path for path in found if ATTACHMENT.fullmatch(path.suffix)]:
        log.warning(
            "%s: left out %d attachment(s), such as %s", folder, len(others), others[0].name
        )
    return files


def _natural_order(path: Path) -> list[str]:
    """Puts export2 before export10."""
    return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), part) + part for part in path.parts]
