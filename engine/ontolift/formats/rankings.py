"""Records with their predictions, in rank order: on disk, as rows, and as files."""

import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from ontolift.classify.labels import Classes
from ontolift.classify.model import Prediction
from ontolift.enriched import without_enrichment
from ontolift_loaders.documents import Document
from ontolift_loaders.documents.ris_writer import write_ris
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.io import TABLE_SUFFIXES, Target, check_output, without_clashes, write_table

SUFFIXES = (*TABLE_SUFFIXES, ".ris")

_decode = msgspec.json.Decoder(tuple[Document, Prediction]).decode


def scored_lines(documents: Iterable[Document], predictions: Iterable[Prediction]) -> bytes:
    """What `RankedRecords` takes."""
    return msgspec.json.Encoder().encode_lines(
        zip(map(without_enrichment, documents), predictions, strict=True)
    )


class RankedRecords:
    """Any number of scored records, from the strongest down, ties in their own order."""

    def __init__(self, lines: Iterable[bytes], classes: Classes) -> None:
        self._classes = classes
        each = [] if classes.task == "binary" else [f"score_{name}" for name in classes.names]
        self._own = ["id", "label", "score", "rank", "words", "concepts", "against", *each]
        self.columns = dict.fromkeys(self._own)
        # An empty name gives a database on disk that vanishes with its connection.
        self._database = sqlite3.connect("", check_same_thread=False)
        weakref.finalize(self, self._database.close)
        try:
            self._database.execute("CREATE TABLE records (strength REAL, line BLOB)")
            self._database.executemany("INSERT INTO records VALUES (?, ?)", map(self._noted, lines))
            self._database.execute("CREATE INDEX ranks ON records (strength DESC)")
        except sqlite3.OperationalError as error:
            raise OntoliftError(
                f"Ranking failed: {error}. It needs about twice the inputs' size free in TMPDIR."
            ) from error

    def rows(self) -> Iterator[dict[str, Any]]:
        for rank, (document, prediction) in enumerate(self._records(), 1):
            labels = prediction.labels
            label = labels if self._classes.task == "multilabel" else labels[0]
            score, *each = (
                float(f"{p:.6g}") for p in (prediction.score, *prediction.probabilities)
            )
            values = (document.id, label, score, rank, *prediction.reasons, *each)
            yield dict(zip(self._own, values, strict=True)) | self._input_columns(document)

    def write(self, target: Target, inputs: list[Path]) -> None:
        if check_output(target, SUFFIXES, inputs=inputs) == ".ris" and target:
            write_ris(target, ((document, _note(p)) for document, p in self._records()))
        else:
            write_table(target, self.rows(), self.columns, inputs=inputs)

    def _noted(self, line: bytes) -> tuple[float, bytes]:
        document, prediction = _decode(line)
        self.columns.update(dict.fromkeys(self._input_columns(document)))
        return prediction.strength, line

    def _records(self) -> Iterator[tuple[Document, Prediction]]:
        lines = self._database.execute("SELECT line FROM records ORDER BY strength DESC, rowid")
        return (_decode(line) for (line,) in lines)

    def _input_columns(self, document: Document) -> dict[str, Any]:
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
        return without_clashes(columns, self._own)


def _note(prediction: Prediction) -> str:
    label = f"label {', '.join(prediction.labels) or 'none'}, score {prediction.score:.3f}"
    return "; ".join(
        [f"Ontolift: {label}", *prediction.reasons.words, *prediction.reasons.concepts]
    )
