"""`ontolift disambiguate`: pick among given candidates."""

from collections import Counter
from itertools import islice
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from ontolift.cli.console import counting, err
from ontolift.cli.enriching import Enriching, enriches
from ontolift_loaders.io.output import opened_output, refuse_overwriting_input

app = typer.Typer()

_BATCH = 300


@app.command()
@enriches
def disambiguate(
    cases: Annotated[
        Path, typer.Argument(help="JSON Lines with text, candidates, and term or start and end.")
    ],
    enriching: Enriching,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A .jsonl file.", show_default="standard output"),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add the concepts and paths behind each sense.")
    ] = False,
) -> None:
    """Add a "sense" and the candidates' "scores" to mentions of your own."""
    from ontolift.enrich import Enricher
    from ontolift.enrich.disambiguation import answers
    from ontolift.graph.store import open_graph
    from ontolift_loaders.cases import read_cases

    refuse_overwriting_input(output, [cases, *enriching.files])
    tally = Counter[str]()
    with open_graph(enriching.graph) as graph, opened_output(output) as file:
        enricher = Enricher(graph, enriching.settings(), explain=explain)
        remaining = counting(read_cases(cases), "Deciding")
        while batch := list(islice(remaining, _BATCH)):
            given = answers(enricher.linker, [case for case, _ in batch])
            for (_, record), answer in zip(batch, given, strict=True):
                file.write(msgspec.json.encode(record | answer) + b"\n")
                tally.update(cases=1, unknown=int("unknown_candidates" in answer))
    err.print(f"Decided {tally['cases']:,} cases.")
    if tally["unknown"]:
        err.print(
            f"{tally['unknown']:,} have candidates that the graph lacks: see unknown_candidates."
        )
