"""Records with their predictions, in rank order: on disk, as rows, and as files."""

import threading
import weakref
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import msgspec
import numpy as np

from ontolift._support.iterables import chunks
from ontolift.classify.labels import Classes
from ontolift.classify.model import Prediction
from ontolift.enriched import without_enrichment
from ontolift_loaders.documents import Document
from ontolift_loaders.documents.ris_writer import write_ris
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.io import TABLE_SUFFIXES, Target, check_output, without_clashes, write_table

SUFFIXES = (*TABLE_SUFFIXES, ".ris")
_LINES_AT_ONCE = 100


class _Row(msgspec.Struct, array_like=True, gc=False):
    id: str
    prediction: Prediction
    cells: list[Any]


_ENCODE = msgspec.json.Encoder().encode
_RANK = msgspec.json.Decoder(tuple[float, tuple[str, ...]]).decode
_ROW, _DOCUMENT = msgspec.json.Decoder(_Row).decode, msgspec.json.Decoder(Document).decode


def scored_lines(documents: Iterable[Document], predictions: Iterable[Prediction]) -> bytes:
    """What `RankedRecords` takes. Tabs part what it reads to rank, for a table, and for RIS."""
    parts: list[bytes] = []
    for one, scored in zip(map(without_enrichment, documents), predictions, strict=True):
        columns, bare = _input_columns(one), replace(one, row={})
        rank, row = (scored.strength, list(columns)), _Row(one.id, scored, list(columns.values()))
        parts += _ENCODE(rank), b"\t", _ENCODE(row), b"\t", _ENCODE(bare), b"\n"
    return b"".join(parts)


class RankedRecords:
    """Any number of scored records, from the strongest down, ties in their own order."""

    def __init__(self, lines: Iterable[bytes], classes: Classes) -> None:
        self._classes = classes
        each = [] if classes.task == "binary" else [f"score_{name}" for name in classes.names]
        self._own = ["id", "label", "score", "rank", "words", "concepts", "against", *each]
        self._file, self._lock = TemporaryFile(), threading.Lock()  # noqa: SIM115
        weakref.finalize(self, self._file.raw.close)
        strengths, self._bounds = array("d"), array("q", [0])
        self._names: dict[tuple[str, ...], list[str]] = {}
        """All the columns of each kind of record."""
        for some in chunks(lines, _LINES_AT_ONCE):
            for line in some:
                strength, given = _RANK(line[: line.index(b"\t")])
                if given not in self._names:
                    renamed = without_clashes(dict.fromkeys(given), self._own)
                    self._names[given] = [*self._own, *renamed]
                strengths.append(strength)
                self._bounds.append(self._bounds[-1] + len(line))
            self._keep(b"".join(some))
        self._order = np.argsort(-np.array(strengths), kind="stable")
        self.columns = dict.fromkeys(chain(self._own, *self._names.values()))

    def rows(self) -> Iterator[dict[str, Any]]:
        for rank, (head, body, _) in enumerate(self._ranked(), 1):
            row = _ROW(body)
            labels, score, _, each, reasons = row.prediction
            label = labels if self._classes.task == "multilabel" else labels[0]
            own = (row.id, label, _rounded(score), rank, *reasons, *map(_rounded, each))
            yield dict(zip(self._names[_RANK(head)[1]], (*own, *row.cells), strict=True))

    def write(self, target: Target, inputs: list[Path]) -> None:
        if check_output(target, SUFFIXES, inputs=inputs) == ".ris" and target:
            noted = (
                (_DOCUMENT(one), _note(_ROW(row).prediction)) for _, row, one in self._ranked()
            )
            write_ris(target, noted)
        else:
            write_table(target, self.rows(), self.columns, inputs=inputs)

    def _keep(self, lines: bytes) -> None:
        try:
            self._file.write(lines)
            self._file.flush()
        except OSError as error:
            raise OntoliftError(
                f"Ranking failed: {error.strerror}. It needs about twice the inputs' size free in "
                "TMPDIR."
            ) from error

    def _ranked(self) -> Iterator[tuple[bytes, ...]]:
        for at in self._order.data:
            with self._lock:
                self._file.raw.seek(self._bounds[at])
                line = self._file.raw.read(self._bounds[at + 1] - self._bounds[at])
            head, _, rest = line.partition(b"\t")
            yield head, *rest.partition(b"\t")[::2]


def _input_columns(document: Document) -> dict[str, Any]:
    if document.row:
        columns = dict(document.row)
    else:
        fields = {
            "title": document.title,
            "abstract": document.abstract,
            "text": document.body,
            "keywords": list(document.keywords),
            "year": document.year,
            "pmid": document.pmid,
            "doi": document.doi,
        }
        columns = {name: value for name, value in fields.items() if value} | {**document.extras}
    if str(columns.get("id")) == document.id:
        columns.pop("id", None)
    return columns


def _rounded(probability: float) -> float:
    return float(f"{probability:.6g}")


def _note(prediction: Prediction) -> str:
    label = f"label {', '.join(prediction.labels) or 'none'}, score {prediction.score:.3f}"
    return "; ".join(
        [f"Ontolift: {label}", *prediction.reasons.words, *prediction.reasons.concepts]
    )
