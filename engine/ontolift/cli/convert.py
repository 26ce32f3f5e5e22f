"""`ontolift convert`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import ontolift as ol
from ontolift.cli.console import counting, err
from ontolift.cli.groups import Reading
from ontolift.cli.options import option_in, output_option, with_groups

if TYPE_CHECKING:
    from ontolift.workflows.convert import Conversion

app = typer.Typer()
option = option_in("Duplicates")

SHOWN = 10


@app.command()
@with_groups
def convert(
    inputs: Reading,
    output: Annotated[
        Path | None, output_option("A .jsonl, .ris, .csv, .tsv or .xlsx file.", "standard output")
    ] = None,
    dedupe: Annotated[
        bool, option("Merge the records of each publication, among at most 1,000,000.", "--dedupe")
    ] = False,
    report: Annotated[
        Path | None, option("A .jsonl file or a table of the records merged away.", metavar="FILE")
    ] = None,
    review: Annotated[
        Path | None, option("A table of the doubtful pairs, which stay apart.", metavar="FILE")
    ] = None,
) -> None:
    """Turn reference exports, tables and text into one file of normalised records."""
    done = ol.convert(
        inputs, output, dedupe=dedupe, report=report, review=review, progress=counting
    )
    if dedupe:
        _print_duplicates(done, report, review)
    err.print(
        f"Records written: {done.records:,} ({done.without_text:,} with no abstract or text)."
    )


def _print_duplicates(done: "Conversion", report: Path | None, review: Path | None) -> None:
    rules = Counter(merge.matched_by for merge in done.merges)
    by = ", ".join(f"{count:,} by {rule}" for rule, count in rules.most_common())
    err.print(f"Duplicates merged: {len(done.merges):,}" + (f" ({by})." if by else "."))
    merges = [
        f"{_name(merged)} into {_name(kept)}, by {rule}" for kept, merged, rule in done.merges
    ]
    _print_some(merges, report, "--report")
    if done.doubtful:
        err.print(f"Doubtful pairs kept apart: {len(done.doubtful):,}.")
        doubts = [f"{_name(a)} and {_name(b)}: {reason}" for a, b, reason in done.doubtful]
        _print_some(doubts, review, "--review")


def _print_some(lines: list[str], file: Path | None, flag: str) -> None:
    for line in lines[:SHOWN]:
        err.print(f"  {line}")
    if len(lines) > SHOWN:
        rest = f"all are in {file}" if file else f"{flag} FILE.csv lists them all"
        err.print(f"  and {len(lines) - SHOWN:,} more; {rest}.")


def _name(document: "ol.Document") -> str:
    return f"{document.id} ({Path(document.file).name})"
