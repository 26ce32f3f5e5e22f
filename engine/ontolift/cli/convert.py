"""`ontolift convert`: any exports in, one file of normalised records out."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from ontolift.cli.console import counting, err
from ontolift.cli.inputs import Inputs, reads_documents
from ontolift_loaders.documents import Document, document_files
from ontolift_loaders.documents.merging import Merge, deduplicated
from ontolift_loaders.documents.normalised import json_line
from ontolift_loaders.documents.ris_writer import write_ris
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.io.output import refuse_overwriting_input, replacing

app = typer.Typer()

MERGES_SHOWN = 10


@app.command()
@reads_documents
def convert(
    inputs: Inputs,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="A .jsonl or .ris file.", show_default="standard output"
        ),
    ] = None,
    dedupe: Annotated[
        bool, typer.Option("--dedupe", help="Merge duplicates by PMID, DOI and title.")
    ] = False,
    report: Annotated[
        Path | None,
        typer.Option(help="With --dedupe, a .jsonl file for every record that was merged away."),
    ] = None,
) -> None:
    """Turn reference exports, tables and text into normalised records."""
    _check_outputs(inputs, output, report, dedupe)
    documents: Iterable[Document]
    documents, merges = _deduplicated(inputs) if dedupe else (counting(inputs.read(), "Read"), [])
    tally = Counter[str]()
    _write(_tallied(documents, tally), output)
    if report:
        with replacing(report) as partial:
            partial.write_bytes(msgspec.json.Encoder().encode_lines(merges))
    if dedupe:
        _print_merges(merges, report)
    err.print(f"Records written: {tally['all']:,} ({tally['bare']:,} with no abstract or text).")


def _check_outputs(inputs: Inputs, output: Path | None, report: Path | None, dedupe: bool) -> None:
    if report and not dedupe:
        raise OntoliftError("--report lists what --dedupe merged. Add --dedupe.")
    if report and output and report.resolve() == output.resolve():
        raise OntoliftError(f"{report} is also the output. Write the report somewhere else.")
    for path, suffixes in ((output, (".jsonl", ".ris")), (report, (".jsonl",))):
        refuse_overwriting_input(path, inputs.paths)
        if path and path.suffix.lower() not in (*suffixes, ".ndjson", ".json", ""):
            raise OntoliftError(f"{path}: name a {' or '.join(suffixes)} file.")


def _deduplicated(inputs: Inputs) -> tuple[list[Document], list[Merge]]:
    files = document_files(inputs.paths)
    found = ((str(file), document) for file in files for document in inputs.read([file]))
    return deduplicated(list(counting(found, "Read")))


def _tallied(documents: Iterable[Document], tally: Counter[str]) -> Iterator[Document]:
    for document in documents:
        tally["all"] += 1
        tally["bare"] += not (document.abstract or document.body)
        yield document


def _write(documents: Iterable[Document], output: Path | None) -> None:
    if output is None:
        sys.stdout.buffer.writelines(map(json_line, documents))
        sys.stdout.buffer.flush()
    elif output.suffix.lower() == ".ris":
        write_ris(output, ((document, "") for document in documents))
    else:
        with replacing(output) as partial, partial.open("wb") as file:
            file.writelines(map(json_line, documents))


def _print_merges(merges: list[Merge], report: Path | None) -> None:
    reasons = Counter(merge.matched_by for merge in merges)
    by = ", ".join(f"{count:,} by {reason}" for reason, count in reasons.most_common())
    err.print(f"Duplicates merged: {len(merges):,}" + (f" ({by})." if by else "."))
    for merge in merges[:MERGES_SHOWN]:
        err.print(
            f"  {merge.merged_id} ({Path(merge.merged_file).name}) into "
            f"{merge.kept_id} ({Path(merge.kept_file).name}), by {merge.matched_by}"
        )
    if len(merges) > MERGES_SHOWN:
        rest = f"all are in {report}" if report else "--report FILE.jsonl lists them all"
        err.print(f"  and {len(merges) - MERGES_SHOWN:,} more; {rest}.")
