"""`ontolift tune`: learn a corpus's habits from its annotations."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Table

import ontolift as ol
from ontolift.cli.console import counting, figures_table, labelled, out, print_json
from ontolift.cli.enriching import Enriching, enriches
from ontolift.cli.options import JsonOption, listed, output_option

if TYPE_CHECKING:
    from ontolift.workflows.tune import TuningResult

app = typer.Typer()


@app.command()
@enriches
def tune(
    gold: Annotated[list[Path], typer.Argument(metavar="GOLD...", help="PubTator files.")],
    output: Annotated[Path, output_option("A .toml file, for --tuned.")],
    enriching: Enriching,
    gold_types: Annotated[
        list[str] | None,
        typer.Option(metavar="LIST", help="Learn only from annotations of these types."),
    ] = None,
    folds: Annotated[int, typer.Option(help="For measuring the gain; 0 skips that.")] = 5,
    as_json: JsonOption = False,
) -> None:
    """Learn the names, senses and omissions of annotated documents, and measure the gain."""
    result = ol.tune(
        gold,
        output,
        graph=enriching.graph,
        gold_types=listed(gold_types),
        folds=folds,
        progress=counting,
        **enriching.given,
    )
    if as_json:
        print_json({"documents": result.documents, "before": result.before, "after": result.after})
        return
    tuning = result.tuning
    counts = {
        "Documents": result.documents,
        "Names added": len(dict(tuning.names)),
        "Senses replaced": len(tuning.senses),
        "Own codes": len(tuning.codes),
        "Names skipped": len(tuning.skipped_names),
        "Concepts skipped": len(tuning.skipped_concepts),
    }
    out.print(labelled({label: f"{count:,}" for label, count in counts.items()}))
    if result.after:
        out.print(_gain_table(result))
    out.print(f"Give --tuned {output} wherever text is enriched.", soft_wrap=True)


def _gain_table(result: "TuningResult") -> Table:
    table = figures_table("F1, cross-validated", "Untuned", "Tuned", "Gain")
    for kind, after in result.after.items():
        before = result.before[kind]
        for measure, old, new in (
            ("ids per document", before.ids_per_document.f1, after.ids_per_document.f1),
            ("span and id", before.span_and_id.f1, after.span_and_id.f1),
        ):
            table.add_row(f"{kind}, {measure}", f"{old:.3f}", f"{new:.3f}", f"{new - old:+.3f}")
    return table
