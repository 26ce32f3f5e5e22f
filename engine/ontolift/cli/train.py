"""`ontolift train`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import ontolift as ol
from ontolift.cli.console import counting, err
from ontolift.cli.enriching import Enriching, enriches
from ontolift.cli.inputs import Inputs, reads_documents
from ontolift.cli.labelling import Labelling, reads_labels
from ontolift.cli.method import JobsOption, RecallOption, chooses_method
from ontolift.cli.options import output_option

app = typer.Typer()


@app.command()
@reads_documents
@reads_labels
@chooses_method
@enriches
def train(
    inputs: Inputs,
    output: Annotated[Path, output_option("The file to write.", metavar="MODEL")],
    labelling: Labelling,
    method: dict[str, Any],
    enriching: Enriching,
    recall: RecallOption = None,
    arff: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the features for Weka.")
    ] = None,
    svmlight: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the features as SVMlight.")
    ] = None,
    jobs: JobsOption = None,
) -> None:
    """Train a classifier on labelled records, and say whether the ontology helped."""
    model = ol.train(
        labelling.read(inputs),
        graph=enriching.graph,
        recall=recall,
        output=output,
        arff=arff,
        svmlight=svmlight,
        jobs=jobs,
        progress=counting,
        **method,
        **enriching.given,
    )
    print(model.report)
    err.print(f"Wrote {output}.")
