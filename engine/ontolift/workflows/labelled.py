"""From the records that were read to the ones that are learned from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

from ontolift.classify.arrays import Array
from ontolift.classify.corpus import in_years, labelled_corpus
from ontolift.classify.labels import (
    Classes,
    column_labels,
    find_classes,
    read_ids,
    relevance_labels,
    require_enough,
)
from ontolift_loaders.documents import SECTIONS, Columns, Document, read_documents
from ontolift_loaders.errors import collecting_warnings


@dataclass(frozen=True)
class LabelledData:
    """Labelled records, with duplicates merged."""

    documents: list[Document]
    y: Array
    classes: Classes
    sections: tuple[str, ...] = SECTIONS
    files: tuple[Path, ...] = ()
    warnings: tuple[str, ...] = ()

    def taking(self, positions: Iterable[int]) -> Self:
        chosen = list(positions)
        return replace(self, documents=[self.documents[at] for at in chosen], y=self.y[chosen])


def read_labelled(
    *inputs: Any,
    label: str | None = None,
    relevant: str | PathLike[str] | None = None,
    positive: str | None = None,
    min_year: int | None = None,
    max_year: int | None = None,
    columns: Columns = Columns(),  # noqa: B008
    sections: tuple[str, ...] = SECTIONS,
    encoding: str | None = None,
    progress: Any = None,
) -> LabelledData:
    """The records that have a label, with duplicates merged."""
    with collecting_warnings() as warnings:
        documents = [
            d.keeping(sections) for d in read_documents(inputs, columns, encoding=encoding)
        ]
        if relevant:
            labels = relevance_labels(documents, read_ids(Path(relevant)))
        else:
            labels = column_labels(documents, label or "label")
        classes = find_classes([found for found in labels if found is not None], positive)
        corpus = labelled_corpus(documents, labels, classes)
        if min_year or max_year:
            corpus = in_years(corpus, min_year, max_year)
        require_enough(classes, corpus.y)
    return LabelledData(*corpus, classes, sections, tuple(map(Path, inputs)), tuple(warnings))
