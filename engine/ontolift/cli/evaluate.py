"""`ontolift evaluate`."""

import math
from pathlib import Path
from typing import Annotated, Any

import typer

import ontolift as ol
from ontolift.cli.console import counting, figures_table, out, print_json
from ontolift.cli.enriching import Enriching, enriches
from ontolift.cli.inputs import Inputs, reads_documents
from ontolift.cli.labelling import Labelling, reads_labels
from ontolift.cli.method import JobsOption, RecallOption, chooses_method
from ontolift.cli.options import JsonOption

app = typer.Typer()


@app.command()
@reads_documents
@reads_labels
@chooses_method
@enriches
def evaluate(
    inputs: Inputs,
    labelling: Labelling,
    method: dict[str, Any],
    enriching: Enriching,
    test: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Train on INPUT and test on this, without folds."),
    ] = None,
    test_from_year: Annotated[
        int | None,
        typer.Option(metavar="YEAR", help="Train on earlier records and test on the later ones."),
    ] = None,
    folds: Annotated[int, typer.Option(min=2, help="Folds of the cross-validation.")] = 5,
    repeats: Annotated[int, typer.Option(min=1, help="How often to shuffle them anew.")] = 1,
    seed: Annotated[int, typer.Option(min=0, help="The seed of the shuffle.")] = 0,
    beta: Annotated[float, typer.Option(min=0, help="Recall's weight in F-beta.")] = 2.0,
    recall: RecallOption = None,
    plot: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Draw ROC and precision-recall curves: PNG, SVG or PDF."),
    ] = None,
    jobs: JobsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure a classifier by cross-validation, or on separate or later records."""
    report = ol.evaluate(
        labelling.read(inputs),
        graph=enriching.graph,
        test=test or None,
        test_from_year=test_from_year,
        folds=folds,
        repeats=repeats,
        seed=seed,
        beta=beta,
        recall=recall,
        plot=plot,
        jobs=jobs,
        progress=counting,
        **method,
        **enriching.given,
    )
    if as_json:
        print_json(report.to_dict())
    else:
        _print_tables(report)


def _print_tables(report: "ol.Evaluation") -> None:
    folds = len(report.folds)
    where = f"over {folds} folds" if folds > 1 else "on the test set"
    subject = f'For "{report.classes[1]}"' if report.task == "binary" else "Mean of classes (macro)"
    out.print(f"{subject}, {where}: {report.records:,} records, {report.tested:,} predictions.")
    measures = figures_table("", *(("Mean", "SD", "Worst fold") if folds > 1 else ("Value",)))
    for key, name in report.metric_names.items():
        found = report.metrics[key]
        values = (found.mean, found.sd, found.worst) if folds > 1 else (found.mean,)
        measures.add_row(name, *map(_figure, values))
    confusion = figures_table("Class", "TP", "FP", "FN", "TN", "Precision", "Recall", "F1")
    for name, c in report.confusion.items():
        counts = (f"{count:,}" for count in (c.tp, c.fp, c.fn, c.tn))
        confusion.add_row(name, *counts, *map(_figure, (c.precision, c.recall, c.f())))
    out.print(measures, confusion)


def _figure(value: float) -> str:
    return "-" if math.isnan(value) else f"{value:.3f}"
