"""Any exports in, one file of normalised records out."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ontolift._support.iterables import Progress, tracked
from ontolift.enriched import is_enriched, without_enrichment
from ontolift_loaders.documents import Document, Inputs, Readable
from ontolift_loaders.documents.citation import citation
from ontolift_loaders.documents.columns import as_text
from ontolift_loaders.documents.duplicates import Conflict, Deduplicated, deduplicate, fullest_first
from ontolift_loaders.documents.revisions import current_documents
from ontolift_loaders.documents.ris_writer import tag_columns, write_ris
from ontolift_loaders.errors import OntoliftError, collecting_warnings, warn
from ontolift_loaders.io import Target, check_output, open_output, without_clashes, write_table
from ontolift_loaders.phrasing import counted, first_few

JSON_LINES = (".jsonl", ".ndjson", ".json")
TABLES = (".csv", ".tsv", ".xlsx")
OWN_COLUMNS = ("id", "title", "abstract", "keywords", "year", "pmid", "doi", "text")

Row = dict[str, Any]


class Merge(NamedTuple):
    """A record that was merged into another."""

    kept: Document
    merged: Document
    matched_by: str
    """PMID, DOI, citation, title or text."""


class Doubt(NamedTuple):
    """Two records that are alike, and were both kept."""

    first: Document
    second: Document
    reason: str


@dataclass(frozen=True)
class Conversion:
    """What `convert` wrote and, with `dedupe=True`, what it merged and what it left in doubt."""

    records: int
    without_text: int
    """How many of the records have neither an abstract nor a body."""
    merges: list[Merge] = field(repr=False)
    doubtful: list[Doubt] = field(repr=False)
    conflicts: list[Conflict] = field(repr=False)
    warnings: list[str]


def convert(
    documents: Readable,
    output: Target,
    *,
    dedupe: bool = False,
    report: Target = None,
    review: Target = None,
    progress: Progress | None = None,
) -> Conversion:
    """Write records as JSON Lines, RIS, CSV, TSV or XLSX, by the suffix of `output`.

    An `output` of None is standard output. `dedupe` merges the records of each publication, among
    at most 1,000,000. `report` is then a file for the records that were merged away, and `review`
    one for the doubtful pairs, which stay apart.
    """
    inputs = Inputs.of(documents)
    suffix = check_output(output, (*JSON_LINES, ".ris", *TABLES), inputs=inputs.paths)
    _check_accounts(inputs, dedupe, output, report=report, review=review)
    merges, doubtful, conflicts, tally = [], [], [], Counter[str]()
    with collecting_warnings() as warnings:
        records: Iterable[Document] = current_documents(inputs)
        records = _noting_losses(tracked(progress, records, "Read"))
        if dedupe:
            found = deduplicate(records)
            records, conflicts = found.documents, found.conflicts
            merges, doubtful = _merges(found), _doubts(found)
            _warn_of_decisions(conflicts)
        records = _tallied(records, tally)
        if output is not None and suffix == ".ris":
            write_ris(output, ((document, "") for document in records))
        else:
            _write_rows(output, (_row(document, suffix in TABLES) for document in records))
        if report:
            _write_rows(report, map(_merge_row, merges))
        if review:
            _write_rows(review, map(_doubt_row, doubtful))
    return Conversion(tally["all"], tally["bare"], merges, doubtful, conflicts, warnings)


def _check_accounts(inputs: Inputs, dedupe: bool, output: Target, **accounts: Target) -> None:
    taken = {Path(output).resolve()} if output else set()
    for name, target in accounts.items():
        if target is None:
            continue
        if not dedupe:
            raise OntoliftError(f"`{name}=` lists duplicates. Add `dedupe=True`.")
        if Path(target).resolve() in taken:
            raise OntoliftError(f"{target} is also the output. Write the {name} somewhere else.")
        taken.add(Path(target).resolve())
        check_output(target, JSON_LINES + TABLES, inputs=inputs.paths)


def _noting_losses(documents: Iterable[Document]) -> Iterator[Document]:
    """Tables and RIS are converted whole. Of the other formats, the user is told what is not."""
    partly_read, enriched = {}, {}
    for document in documents:
        if document.extras and document.file and not (document.row or document.ris):
            partly_read[Path(document.file).name] = True
        elif is_enriched(document):
            enriched[Path(document.file).name] = True
        yield without_enrichment(document)
    if partly_read:
        warn(
            f"Of {first_few(list(partly_read), 3)}, the text, keywords, citation, notes and labels "
            "are converted, but not affiliations, grants or references."
        )
    if enriched:
        warn(
            f"Of {first_few(list(enriched), 3)}, the records are converted without their concepts."
        )


def _tallied(documents: Iterable[Document], tally: Counter[str]) -> Iterator[Document]:
    for document in documents:
        tally["all"] += 1
        tally["bare"] += not (document.abstract or document.body)
        yield document


def _merges(found: Deduplicated) -> list[Merge]:
    rules = {id(found.records[at]): pair.reason for pair in found.matches[::-1] for at in pair[:2]}
    merges = []
    for group in found.groups:
        kept, *others = fullest_first(found.records[position] for position in group)
        merges += [Merge(kept, other, rules[id(other)]) for other in others]
    return merges


def _doubts(found: Deduplicated) -> list[Doubt]:
    """As the records stand in the output, so that their ids can be found there."""
    kept = {
        at: document
        for group, document in zip(found.groups, found.documents, strict=True)
        for at in group
    }
    return [Doubt(kept[first], kept[second], reason) for first, second, reason in found.doubtful]


def _warn_of_decisions(conflicts: list[Conflict]) -> None:
    if named := [
        f"{conflict.id} ({conflict})" for conflict in conflicts if conflict.is_of_decisions
    ]:
        warn(
            f"Duplicates disagree on {counted(len(named), 'decision')}: "
            f"{first_few(named, 5, '; ')}. The column merge_conflicts names each."
        )


def _write_rows(target: Target, rows: Iterable[Row]) -> None:
    if target is not None and Path(target).suffix.lower() in TABLES:
        write_table(target, rows, inputs=())
    else:
        with open_output(target, JSON_LINES, inputs=()) as file:
            file.writelines(msgspec.json.encode(row) + b"\n" for row in rows)


def _row(document: Document, for_table: bool = False) -> Row:
    """A record in the columns that every reader of documents takes back."""
    row: Row = {name: getattr(document, name) for name in OWN_COLUMNS[:-1]}
    if for_table and len(document.keywords) == 1 and "," in document.keywords[0]:
        row["keywords"] = document.keywords[0] + ";"  # Or its commas would part it.
    if document.separator != "\n\n":  # Offsets into the text must survive the round trip.
        row["text"] = replace(document, keywords=()).text
    elif document.body:
        row["text"] = document.body
    others = {
        column: value
        for column, value in (tag_columns(document) | dict(document.extras)).items()
        if column not in ("pmid", "doi") or as_text(value) not in ("", row[column])
    }
    return row | without_clashes(others, OWN_COLUMNS)


def _merge_row(merge: Merge) -> Row:
    return {
        "kept_id": merge.kept.id,
        "kept_file": merge.kept.file,
        "merged_id": merge.merged.id,
        "merged_file": merge.merged.file,
        "matched_by": merge.matched_by,
        "merged_record": _row(merge.merged),
    }


def _doubt_row(doubt: Doubt) -> Row:
    """The two records side by side, field by field."""
    sides = [
        citation(document) | _row(document) | {"file": document.file} for document in doubt[:2]
    ]
    fields = ("id", "title", "authors", "year", "journal", "volume", "pages", "pmid", "doi", "file")
    return {"reason": doubt.reason} | {
        f"{name}_{number}": side.get(name)
        for name in fields
        for number, side in enumerate(sides, 1)
    }
