"""`ontolift evaluate`."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich import box
from rich.table import Table

from ontolift.cli.console import counting, out, print_json
from ontolift.cli.enriching import Enriching, enriches
from ontolift.cli.inputs import Inputs, reads_documents
from ontolift.cli.labelling import Labelling, reads_labels
from ontolift.cli.method import Method, RecallOption, chooses_method
from ontolift.cli.options import JsonOption
from ontolift_loaders.io.output import refuse_overwriting_input, replacing

if TYPE_CHECKING:
    from ontolift.classify.evaluation.report import Report

app = typer.Typer()

PICTURES = (".png", ".svg", ".pdf")


@app.command()
@reads_documents
@reads_labels
@chooses_method
@enriches
def evaluate(
    inputs: Inputs,
    labelling: Labelling,
    method: Method,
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
    as_json: JsonOption = False,
) -> None:
    """Measure a classifier by cross-validation, or on separate or later records."""
    import numpy as np

    from ontolift.classify.corpus import in_years, without_copies
    from ontolift.classify.evaluation.report import summarise
    from ontolift.classify.evaluation.validation import validate
    from ontolift.classify.folds import DocumentFolds, Fold
    from ontolift.classify.labels import require_enough

    if test and test_from_year:
        raise typer.BadParameter("give --test or --test-from-year, not both.")
    if plot and plot.suffix.lower() not in PICTURES:
        raise typer.BadParameter(f"end the name in {', '.join(PICTURES)}.", param_hint="--plot")
    refuse_overwriting_input(
        plot, [*inputs.paths, *(test or []), *labelling.files, *enriching.files]
    )
    estimator = method.estimator()

    corpus, classes = labelling.training_corpus(inputs)
    tested = None
    if test:
        tested = labelling.test_corpus(inputs, test, classes)
    elif test_from_year:
        tested = in_years(corpus, test_from_year, None)
        corpus = in_years(corpus, None, test_from_year - 1)
    records, y = corpus
    if tested:
        corpus = without_copies(corpus, tested)
        require_enough(classes, corpus.y)
        records, y = corpus.documents + tested.documents, np.concatenate([corpus.y, tested.y])
    with method.lifter(enriching, records[0]) as lifter:
        documents = lifter.lift(records)

    if tested:
        splits = [Fold(*np.split(np.arange(len(y)), [len(corpus.y)]))]
    else:
        # A fold without a relevant record could not be measured.
        folds = min(folds, *classes.counts(y).values()) if classes.task == "binary" else folds
        splits = DocumentFolds(folds, repeats, seed).split(documents, y)
    outcomes = [
        validate(estimator, documents, y, fold, recall)
        for fold in counting(splits, "Validating", len(splits))
    ]
    report = summarise(outcomes, classes, beta, records=len(y))
    if plot:
        from ontolift.classify.evaluation.curves import curves_figure

        with replacing(plot) as partial:
            curves_figure(outcomes).savefig(partial, format=plot.suffix[1:].lower())
    if as_json:
        print_json(report)
    else:
        _print_tables(report)


def _print_tables(report: "Report") -> None:
    from ontolift.classify.evaluation.metrics import NAMES

    def table(first: str, *numbers: str) -> Table:
        made = Table(box=box.SIMPLE_HEAD, pad_edge=False)
        made.add_column(first, overflow="fold")
        for name in numbers:
            made.add_column(name, justify="right", no_wrap=True)
        return made

    def figure(value: float) -> str:
        return "-" if math.isnan(value) else f"{value:.3f}"

    folds = len(report.folds)
    where = f"over {folds} folds" if folds > 1 else "on the test set"
    subject = f'For "{report.classes[1]}"' if report.task == "binary" else "Mean of classes (macro)"
    out.print(f"{subject}, {where}: {report.records:,} records, {report.tested:,} predictions.")
    measures = table("", "Mean", "SD", "Worst fold") if folds > 1 else table("", "Value")
    for key, name in (NAMES | {"f_beta": f"F{report.beta:g}"}).items():
        found = report.metrics[key]
        values = (found.mean, found.sd, found.worst) if folds > 1 else (found.mean,)
        measures.add_row(name, *map(figure, values))
    confusion = table("Class", "TP", "FP", "FN", "TN", "Precision", "Recall", "F1")
    for name, c in report.confusion.items():
        counts = (f"{count:,}" for count in (c.tp, c.fp, c.fn, c.tn))
        confusion.add_row(name, *counts, *map(figure, (c.precision, c.recall, c.f())))
    out.print(measures, confusion)
