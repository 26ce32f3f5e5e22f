"""`ontolift train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ontolift.cli.console import err
from ontolift.cli.enriching import Enriching, enriches
from ontolift.cli.inputs import Inputs, reads_documents
from ontolift.cli.labelling import Labelling, reads_labels
from ontolift.cli.method import Method, RecallOption, chooses_method
from ontolift_loaders.io.output import refuse_overwriting_input

if TYPE_CHECKING:
    from ontolift.classify.arrays import Array
    from ontolift.classify.labels import Classes

app = typer.Typer()


@app.command()
@reads_documents
@reads_labels
@chooses_method
@enriches
def train(
    inputs: Inputs,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL", help="The file to write.")
    ],
    labelling: Labelling,
    method: Method,
    enriching: Enriching,
    recall: RecallOption = None,
    arff: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the features for Weka.")
    ] = None,
    svmlight: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the features as SVMlight.")
    ] = None,
) -> None:
    """Train a classifier on labelled records, and say whether the ontology helped."""
    from ontolift.classify.model import Model
    from ontolift.formats import features as export

    targets = [
        path for path in (output, arff, svmlight, svmlight and export.legend_of(svmlight)) if path
    ]
    if len({path.resolve() for path in targets}) < len(targets):
        raise typer.BadParameter("the model and the features each need a file of their own.")
    for path in targets:
        refuse_overwriting_input(path, [*inputs.paths, *labelling.files, *enriching.files])
    estimator = method.estimator()
    corpus, classes = labelling.training_corpus(inputs)
    with method.lifter(enriching, corpus.documents[0]) as lifter, err.status("Training"):
        documents = lifter.lift(corpus.documents)
        estimator.fit(documents, corpus.y)
        classifier = getattr(estimator, "best_estimator_", estimator)
        model = Model.of(
            classifier,
            documents,
            corpus.y,
            classes,
            concept_names=lifter.concept_names,
            sections=inputs.sections,
            recall=recall,
        )
    model.thresholds()  # Refuses a recall that these classes cannot have.
    model.save(output)
    if arff or svmlight:
        X, terms = classifier.transform(documents), classifier.get_feature_names_out().tolist()
        if arff:
            export.write_arff(arff, X, corpus.y, terms, [d.id for d in documents], classes)
        if svmlight:
            export.write_svmlight(svmlight, X, corpus.y, terms, classes)
    print("\n".join(_report(estimator, classifier, corpus.y, classes)))
    err.print(f"Wrote {output}.")


def _report(estimator: Any, classifier: Any, y: "Array", classes: "Classes") -> list[str]:
    from ontolift.classify.default import LiftClassifier

    if classes.task == "binary":
        lines = [f'Trained on {len(y):,} records, {y.sum():,} of them "{classes.names[1]}".']
    else:
        kind = "labels" if classes.task == "multilabel" else "classes"
        lines = [f"Trained on {len(y):,} records with {len(classes.names)} {kind}."]
    if estimator is not classifier:
        best = ", ".join(
            f"{name} {'all' if v is None else v}" for name, v in estimator.best_params_.items()
        )
        lines.append(f"The grid search chose {best}, with an F1 of {estimator.best_score_:.3f}.")
    if isinstance(classifier, LiftClassifier):
        lines += [f"Chose {classifier.hyperparameters_}.", *_gain(classifier, y)]
    return lines


def _gain(classifier: Any, y: "Array") -> list[str]:
    from ontolift.classify.arrays import decide
    from ontolift.classify.evaluation.metrics import NAMES
    from ontolift.classify.evaluation.validation import Outcome
    from ontolift.classify.search import significantly_better

    pair = (classifier.held_out_, classifier.held_out_words_alone_)
    chosen, words = (Outcome(y, decide(scores, y.ndim == 2), scores).measures() for scores in pair)
    is_binary = pair[0].ndim == 1
    shown = ("wss_95", "roc_auc", "f1") if is_binary else ("f1", "accuracy", "average_precision")
    lines = [f"{'Inner validation':<20}{'Chosen':>8}{'Words alone':>14}{'Gain':>9}"]
    for key in shown:
        name = "Macro F1" if key == "f1" and not is_binary else NAMES[key]
        gain = chosen[key] - words[key]
        lines.append(f"{name:<20}{chosen[key]:>8.3f}{words[key]:>14.3f}{gain:>+9.3f}")
    if classifier.hyperparameters_.concept_weight:
        clear = significantly_better(pair[0], pair[1], y)
        lines.append("The ontology helps here." if clear else "The difference could be chance.")
    return lines
