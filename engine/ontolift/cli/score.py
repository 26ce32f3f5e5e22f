"""`ontolift score`: how well matching and sense choice agree with a gold file."""

from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

import ontolift as ol
from ontolift.cli.console import out, print_json
from ontolift.cli.enriching import Enriching, PresetOption, enriches
from ontolift.cli.options import JsonOption, listed

if TYPE_CHECKING:
    from ontolift.enrich.scoring import Score

app = typer.Typer()


@app.command()
@enriches
def score(
    gold: Annotated[list[Path], typer.Argument(metavar="GOLD...", help="PubTator files.")],
    enriching: Enriching,
    gold_types: Annotated[
        list[str] | None,
        typer.Option(metavar="LIST", help="Score only annotations of these types."),
    ] = None,
    preset: PresetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Score the concepts found against gold annotations, and list the commonest errors."""
    scores = ol.score(
        gold, graph=enriching.graph, gold_types=listed(gold_types), preset=preset, **enriching.given
    )
    if as_json:
        print_json(scores)
        return
    for kind, result in scores.items():
        out.print(_agreement_table(kind, result), _mistakes_table(result), "")


def _agreement_table(kind: str, result: "Score") -> Table:
    table = Table(kind, box=None)
    for column in ("F1", "Precision", "Recall", "Correct", "Found", "Gold"):
        table.add_column(column, justify="right")
    rows = {"Span and id": result.span_and_id, "Ids per document": result.ids_per_document}
    for name, row in rows.items():
        shares = (f"{share:.3f}" for share in (row.f1, row.precision, row.recall))
        table.add_row(name, *shares, *(f"{n:,}" for n in (row.correct, row.found, row.gold)))
    return table


def _mistakes_table(result: "Score") -> Table:
    table = Table("Most often missed", "Most often spurious", box=None)
    for pair in zip_longest(result.missed, result.spurious):
        table.add_row(*(f"{m.count:>3} {m.text} ({m.id})" if m else "" for m in pair))
    return table
