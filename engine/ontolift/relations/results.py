"""Findings as rows of a table."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from ontolift.classify.relations.findings import Finding
from ontolift.classify.relations.sentences import Sentence
from ontolift.classify.relations.tokens import Token
from ontolift.relations.digest import write_digest
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.io.output import opened_output
from ontolift_loaders.io.write_table import write_csv, write_xlsx

SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl", ".html")
_ENTITY = ("", "_id", "_text", "_start", "_end")
COLUMNS = (
    *("id", "relation", "score", "negated"),
    *(role + part for role in ("treatment", "disease") for part in _ENTITY),
    *("sentence", "sentence_start", "sentence_end"),
)


def format_of(path: Path | None) -> str:
    suffix = path.suffix.lower() if path and path.suffix else ".csv"
    if suffix not in SUFFIXES:
        raise OntoliftError(f"{path}: cannot write {suffix}. Choose from {', '.join(SUFFIXES)}.")
    return suffix


def write_findings(path: Path | None, findings: Iterable[Finding]) -> None:
    """The suffix picks the format; without a path, CSV goes to standard output."""
    suffix = format_of(path)
    with opened_output(path) as file:
        if suffix == ".html":
            write_digest(file, findings)
        elif suffix == ".jsonl":
            file.writelines(msgspec.json.encode(as_row(finding)) + b"\n" for finding in findings)
        elif suffix == ".xlsx":
            write_xlsx(file, COLUMNS, map(as_row, findings))
        else:
            write_csv(file, COLUMNS, map(as_row, findings), "\t" if suffix == ".tsv" else ",")


def as_row(finding: Finding) -> dict[str, Any]:
    sentence = finding.sentence
    values = (
        *(sentence.document, finding.relation, round(finding.score, 4), finding.negated),
        *_cells(finding.treatment, sentence),
        *_cells(finding.disease, sentence),
        *(sentence.text, sentence.start, sentence.end),
    )
    return dict(zip(COLUMNS, values, strict=True))


def _cells(entity: Token | None, sentence: Sentence) -> tuple[Any, ...]:
    if entity is None:
        return (None,) * len(_ENTITY)
    written = sentence.text[entity.start - sentence.start : entity.end - sentence.start]
    return entity.name, entity.concept, written, entity.start, entity.end
