"""`ontolift predict`."""

from pathlib import Path
from typing import Annotated

import typer

import ontolift as ol
from ontolift.cli.console import counting, err
from ontolift.cli.inputs import Inputs, reads_documents
from ontolift.cli.method import RecallOption
from ontolift.cli.options import GraphOption, output_option
from ontolift.cli.scaling import Scaling, scales

app = typer.Typer()


@app.command()
@reads_documents
@scales
def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file from `train`.")],
    inputs: Inputs,
    scaling: Scaling,
    output: Annotated[
        Path | None,
        output_option("A .csv, .tsv, .xlsx, .jsonl or .ris file.", "CSV on standard output"),
    ] = None,
    recall: RecallOption = None,
    graph: GraphOption = None,
) -> None:
    """Rank records by a model's score, with the words and concepts behind each."""
    ranking = ol.load_model(model, graph).rank(
        inputs,
        recall=recall,
        output=output,
        jobs=scaling.jobs,
        scheduler=scaling.scheduler,
        resume=scaling.resume,
        progress=counting,
    )
    if output is None:
        ranking.write()
    err.print(ranking.summary)
