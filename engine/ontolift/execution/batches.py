"""Cutting a stream of documents into units of work."""

from collections.abc import Iterable, Iterator

from ontolift_loaders.documents.document import Document

_BATCH_CHARACTERS = 500_000
_BATCH_DOCUMENTS = 2_000


def batches(documents: Iterable[Document | str]) -> Iterator[list[Document]]:
    """Enough text to make array operations pay, and little enough to stay in the CPU's cache."""
    batch, characters = [], 0
    for number, given in enumerate(documents, start=1):
        document = Document(id=str(number), body=given) if isinstance(given, str) else given
        batch.append(document)
        characters += len(document.abstract) + len(document.body)
        if characters >= _BATCH_CHARACTERS or len(batch) >= _BATCH_DOCUMENTS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
