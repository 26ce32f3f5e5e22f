"""The enrichment that a record brings from the file, or the object, that it was read from."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from ontolift.enriched import EnrichedDocument, Provenance, is_enriched
from ontolift_loaders.documents import Document, read_documents
from ontolift_loaders.errors import OntoliftError


class RecordDecoder:
    """Records with the same provenance share one object, which has the term lists in full."""

    def __init__(self) -> None:
        self._last: tuple[Any, Provenance] | None = None
        self._whole: dict[Provenance, Provenance] = {}
        self._of_file: dict[str, Any] = {}

    def provenance(self, document: Document) -> Provenance | None:
        """None for a record that is not enriched, or does not say how."""
        if not is_enriched(document):
            return None
        stated = self._opening(document) if _is_parquet(document) else _stated(document)
        if not stated:
            return None
        if not self._last or self._last[0] != stated:
            with _reporting_damage(document):
                made = self._learned(stated)
                if made.terms and (opening := self._opening(document)):
                    self._learned(opening)
            self._last = stated, self._whole.get(made, made)
        return self._last[1]

    def enriched(self, document: Document) -> EnrichedDocument:
        made, record = self.provenance(document), document.row
        with _reporting_damage(document):
            if _is_parquet(document):
                from ontolift.formats.parquet import record_of

                record = record_of(record)
            return EnrichedDocument.from_record({**record, "id": document.id}, made)

    def _learned(self, stated: Any) -> Provenance:
        made = Provenance.from_record(stated)
        return (
            self._whole.get(made, made)
            if made.terms
            else self._whole.setdefault(made.abridged(), made)
        )

    def _opening(self, document: Document) -> Any:
        """The provenance that a file states once: in its metadata, or in its first line."""
        file = document.file
        if file and file not in self._of_file and Path(file).is_file():
            if _is_parquet(document):
                from ontolift.formats.parquet import stated_provenance

                self._of_file[file] = stated_provenance(Path(file))
            else:
                self._of_file[file] = _stated(next(read_documents(Path(file))))
        return self._of_file.get(file or "")


def _stated(document: Document) -> Any:
    stated = document.row.get("enrichment")
    return stated if isinstance(stated, dict) else None


def _is_parquet(document: Document) -> bool:
    return isinstance(document.row.get("hypernyms"), list)


@contextmanager
def _reporting_damage(document: Document) -> Iterator[None]:
    try:
        yield
    except (msgspec.MsgspecError, LookupError, TypeError, ValueError) as error:
        raise OntoliftError(
            f"Record {document.id} is not as `enrich` wrote it ({error}). Enrich again."
        ) from None
