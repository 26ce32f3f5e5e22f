"""`ontolift disambiguate`: pick among given candidates."""

from pathlib import Path
from typing import Annotated

import typer

import ontolift as ol
from ontolift.cli.console import counting, err
from ontolift.cli.enriching import Enriching, ExplainOption, enriches
from ontolift.cli.options import output_option
from ontolift_loaders.phrasing import counted

app = typer.Typer()


@app.command()
@enriches
def disambiguate(
    cases: Annotated[
        Path, typer.Argument(help="JSON Lines with text, candidates, and term or start and end.")
    ],
    enriching: Enriching,
    output: Annotated[Path | None, output_option("A .jsonl file.", "standard output")] = None,
    explain: ExplainOption = False,
) -> None:
    """Add a "sense" and the candidates' "scores" to mentions of your own."""
    done = ol.disambiguate(
        cases, output, graph=enriching.graph, explain=explain, progress=counting, **enriching.given
    )
    err.print(f"Decided {counted(done.cases, 'case')}.")
    if unknown := done.with_unknown_candidates:
        err.print(f"{unknown:,} have candidates that the graph lacks: see unknown_candidates.")
