"""Records with their predictions, written in rank order."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from ontolift.classify.labels import Classes
from ontolift.classify.model import Prediction
from ontolift.classify.ranking import ranked
from ontolift.classify.reuse import is_enriched
from ontolift_loaders.documents import Document
from ontolift_loaders.documents.ris_writer import write_ris
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.io.output import opened_output
from ontolift_loaders.io.write_table import write_csv, write_xlsx

SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".ris")

Scored = Iterable[tuple[Document, Prediction]]


def check_suffix(path: Path | None) -> str:
    suffix = path.suffix.lower() if path and path.suffix else ".csv"
    if suffix not in SUFFIXES:
        raise OntoliftError(f"{path}: cannot write {suffix}. Choose from {', '.join(SUFFIXES)}.")
    return suffix


def write_results(path: Path | None, scored: Scored, classes: Classes) -> None:
    """The suffix picks the format; without a path, CSV goes to standard output."""
    suffix = check_suffix(path)
    if path and suffix == ".ris":
        with ranked((p.strength, _with_note(document, p)) for document, p in scored) as records:
            write_ris(path, ((msgspec.convert(fields, Document), note) for fields, note in records))
        return
    columns = dict.fromkeys(_own_columns(classes))

    def rows() -> Iterator[tuple[float, dict[str, Any]]]:
        for document, prediction in scored:
            row = _row(document, prediction, classes)
            columns.update(dict.fromkeys(row))
            yield prediction.strength, row

    with ranked(rows()) as records, opened_output(path) as file:
        numbered = (row | {"rank": rank} for rank, row in enumerate(records, 1))
        if suffix == ".jsonl":
            file.writelines(msgspec.json.encode(row) + b"\n" for row in numbered)
        elif suffix == ".xlsx":
            write_xlsx(file, list(columns), numbered)
        else:
            write_csv(file, list(columns), numbered, "\t" if suffix == ".tsv" else ",")


def _own_columns(classes: Classes) -> list[str]:
    each = [] if classes.task == "binary" else [f"score_{name}" for name in classes.names]
    return ["id", "label", "score", "rank", "words", "concepts", "against", *each]


def _row(document: Document, prediction: Prediction, classes: Classes) -> dict[str, Any]:
    label = prediction.labels if classes.task == "multilabel" else prediction.labels[0]
    score, *each = (float(f"{p:.6g}") for p in (prediction.score, *prediction.probabilities))
    values = (document.id, label, score, None, *prediction.reasons, *each)
    row: dict[str, Any] = dict(zip(_own_columns(classes), values, strict=True))
    original = _original_columns(document)
    for name, value in original.items():
        if name == "id" and str(value) == document.id:
            continue
        free = name
        while free in row or (free != name and free in original):
            free = f"input_{free}"
        row[free] = value
    return row


def _original_columns(document: Document) -> dict[str, Any]:
    if document.row and not is_enriched(document):
        return dict(document.row)
    fields = {
        "title": document.title,
        "abstract": document.abstract,
        "text": document.body,
        "keywords": list(document.keywords),
        "year": document.year,
        "pmid": document.pmid,
        "doi": document.doi,
    }
    return {name: value for name, value in fields.items() if value} | dict(document.extras)


def _with_note(document: Document, prediction: Prediction) -> tuple[Document, str]:
    note = f"Ontolift: label {', '.join(prediction.labels) or 'none'}, score {prediction.score:.3f}"
    if reasons := prediction.reasons.words + prediction.reasons.concepts:
        note += f"; {'; '.join(reasons)}"
    return replace(document, row={}), note
