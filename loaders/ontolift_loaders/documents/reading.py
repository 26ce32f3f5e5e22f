"""Documents from files, or from the texts, dicts and data frames that a program holds."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import chain, count, groupby, islice
from os import PathLike
from pathlib import Path
from typing import Any, Self

from ontolift_loaders.documents.columns import Columns, RowReader
from ontolift_loaders.documents.document import SECTIONS, Deletion, Document
from ontolift_loaders.documents.formats import pubtator
from ontolift_loaders.documents.formats.detect import documents_in
from ontolift_loaders.documents.screening import covidence_list, on_covidence_list
from ontolift_loaders.errors import InputError, OntoliftError, warn
from ontolift_loaders.io import Paths, as_paths, held_records, input_files, open_input
from ontolift_loaders.phrasing import counted

Readable = Any
"""Paths, `Inputs`, a data frame, or one or many documents, texts or dicts."""

USUAL_COLUMNS = Columns()
ATTACHMENT = re.compile(r"\.(pdf|docx?|pptx?|png|jpe?g|gif|tiff?|svg|mp4|md5|dtd)", re.IGNORECASE)
FILE_NAME = re.compile(
    r"[^\n]{1,250}(\.(csv|tsv|txt|xlsx?|ods|ris|nbib|ovd|n?xml|jsonl?|parquet|pubtator|gz)|[/\\])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Inputs:
    """These inputs, read this way. It can be pickled unless it holds a generator."""

    paths: list[Path]
    columns: Columns = USUAL_COLUMNS
    sections: tuple[str, ...] = SECTIONS
    encoding: str | None = None
    held: Any = field(default=None, compare=False, repr=False)
    """Records that are in memory, in place of `paths`."""
    _said: set[str] = field(default_factory=set, compare=False, repr=False)

    @classmethod
    def of(
        cls,
        given: Readable,
        columns: Columns | Mapping[str, str] | None = None,
        *,
        sections: str | Iterable[str] | None = None,
        encoding: str | None = None,
    ) -> Self:
        """Strings are paths if they exist or end like a file's name, and otherwise texts."""
        if isinstance(given, Documents):
            given = replace(given.inputs, held=given) if given.started else given.inputs
        if not isinstance(given, cls):
            paths = _paths_in(given)
            given = cls(as_paths(given)) if paths else cls([], held=given)
        try:
            "a".encode(encoding or "utf-8")
        except LookupError:
            mend = "Try utf-8, cp1251, mac-roman or gb18030."
            raise OntoliftError(f"`encoding={encoding}` is unknown. {mend}") from None
        if isinstance(columns, Mapping):
            columns = Columns(**columns)
        inputs: Self = replace(
            given,
            columns=columns or given.columns,
            sections=given.sections if sections is None else _sections(sections),
            encoding=encoding or given.encoding,
        )
        return inputs

    def __iter__(self) -> Iterator[Document]:
        return self.read()

    def files(self) -> list[Path]:
        return document_files(self.paths)

    def read(self, paths: Paths | None = None) -> "Documents":
        """The documents of the inputs, or of other `paths` read in the same way."""
        return Documents(self if paths is None else replace(self, paths=as_paths(paths), held=None))

    def records(self) -> Iterator[Document | Deletion]:
        """The documents, with PubMed's notices of deletion in their places among them."""
        reader = RowReader(self.columns, self._said)
        records: Iterator[Document | Deletion]
        if self.held is None:
            records = _file_records(self.files(), reader, self.encoding)
        else:
            records = _held_documents(self.held, reader)
        if self.sections == SECTIONS:
            return records
        return (r.keeping(self.sections) if isinstance(r, Document) else r for r in records)


class Documents(Iterator[Document]):
    """A stream of documents that knows its `inputs`, which workers can read for themselves."""

    def __init__(self, inputs: Inputs) -> None:
        self.inputs, self.started = inputs, False

    def __next__(self) -> Document:
        if not self.started:
            self.started, self._records = True, _without_deletions(self.inputs.records())
        return next(self._records)


def read_documents(
    paths: Readable,
    columns: Columns | None = None,
    *,
    sections: str | Iterable[str] | None = None,
    encoding: str | None = None,
) -> Documents:
    """Stream the records of files and folders in order, or those of a data frame or of dicts.

    `columns` names a table's columns where their names are unusual, and `sections` keeps only
    some of title, abstract, body and keywords. A record that cannot be read raises an error.
    """
    given = Path(paths) if isinstance(paths, str) else paths
    if isinstance(given, Mapping) and all(isinstance(key, PathLike) for key in given):
        given = list(given)
    if isinstance(given, Sequence | Set | Iterator) and not isinstance(given, Documents):
        items = (Path(item) if isinstance(item, str) else item for item in given)
        first = list(islice(items, 1))
        is_stream = isinstance(given, Iterator) and first and not isinstance(first[0], PathLike)
        given = chain(first, items) if is_stream else [*first, *items]
    return Inputs.of(given, columns, sections=sections, encoding=encoding).read()


def as_documents(
    given: Readable, columns: Columns | None = None, *, files: bool = True
) -> Iterator[Document]:
    """The documents in anything `Readable`. With `files=False`, every string is a text."""
    if files or isinstance(given, Inputs | Documents):
        return Inputs.of(given, columns).read()
    return _held_documents(given, RowReader(columns or USUAL_COLUMNS, set()))


def read_annotated(
    paths: Paths, *, encoding: str | None = None
) -> Iterator[tuple[Document, list[pubtator.Annotation]]]:
    """Stream the documents of PubTator files, each with its gold annotations."""
    for path in document_files(paths):
        with open_input(path, encoding) as source:
            yield from pubtator.read_pubtator(source)


def document_files(paths: Paths) -> list[Path]:
    """The files behind `paths`, in reading order. Each can be read without the others."""
    return [
        file
        for path in as_paths(paths)
        for file in (_files_in(path) if path.is_dir() else input_files(path))
    ]


def _files_in(folder: Path) -> list[Path]:
    found = input_files(folder)
    files = [path for path in found if not ATTACHMENT.fullmatch(path.suffix)]
    if not files:
        raise InputError(folder, "this folder holds no exports, tables or text files.")
    if others := [path for path in found if ATTACHMENT.fullmatch(path.suffix)]:
        warn(f"{folder}: left out {counted(len(others), 'attachment')}, such as {others[0].name}")
    return files


def _file_records(
    files: list[Path], reader: RowReader, encoding: str | None
) -> Iterator[Document | Deletion]:
    for path in files:
        with open_input(path, encoding) as source:
            record, file, listed = None, str(path), covidence_list(path.name)
            for record in documents_in(source, reader):
                if listed and isinstance(record, Document):
                    record = on_covidence_list(record, listed)
                record.file = file
                yield record
            if record is None:
                warn(f"{path} holds no records.")


def _without_deletions(records: Iterable[Document | Deletion]) -> Iterator[Document]:
    for record in records:
        if isinstance(record, Document):
            yield record
        else:
            warn(
                f"{record.file} withdraws {counted(len(record.pmids), 'PubMed record')}. "
                "`ontolift convert` applies revisions and deletions: run it on the files first."
            )


def _sections(given: str | Iterable[str]) -> tuple[str, ...]:
    wanted = set(given.lower().replace(",", " ").split() if isinstance(given, str) else given)
    if wanted != {"all"} and not (wanted and wanted <= set(SECTIONS)):
        raise OntoliftError(f"For `sections=`, choose from {', '.join(SECTIONS)}.")
    return tuple(name for name in SECTIONS if wanted & {name, "all"})


def _paths_in(given: Readable) -> bool:
    if given is None:
        raise OntoliftError("There is nothing to read. Give files, texts, dicts or a data frame.")
    if isinstance(given, str) and len(given.split()) == 1 and not _is_path(given):
        raise OntoliftError(f"There is no file {given!r}. To give it as a text, put it in a list.")
    if isinstance(given, list | tuple):
        return bool(given) and all(map(_is_path, given))
    return _is_path(given)


def _is_path(given: object) -> bool:
    if isinstance(given, str):
        return bool(FILE_NAME.fullmatch(given)) or os.path.exists(given)  # noqa: PTH110
    return isinstance(given, PathLike)


def _held_documents(held: Any, reader: RowReader) -> Iterator[Document]:
    ids = map(str, count(1))
    for are_rows, items in groupby(held_records(held), lambda item: isinstance(item, dict)):
        if not are_rows:
            for item in items:
                yield from _documents_of(item, next(ids), reader.columns)
            continue
        survey = reader.survey(items)
        if problem := survey.layout.problem():
            raise OntoliftError(f"In these records, {problem}")
        yield from reader.documents(survey, "The records", ids.__next__)


def _documents_of(item: Any, number: str, columns: Columns) -> Iterable[Document]:
    if isinstance(item, Document):
        return [item]
    if isinstance(item, str | None):
        return [Document(id=number, body=str(item or ""))]
    if hasattr(item, "to_document"):
        return [item.to_document()]
    if isinstance(item, PathLike):
        return read_documents(item, columns)
    kind = type(item).__name__
    raise OntoliftError(f"Record {number} is of type {kind}, not a text, dict or Document.")
