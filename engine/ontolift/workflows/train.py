"""Training a model on labelled records."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ontolift._support.iterables import Progress, tracked
from ontolift.classify.arrays import Array, decide
from ontolift.classify.default import LiftClassifier, significantly_better
from ontolift.classify.evaluation import NAMES, Outcome
from ontolift.classify.model import Predictor
from ontolift.classify.presets import Method
from ontolift.classify.recall import check_recall
from ontolift.formats.matrices import legend_of, write_arff, write_svmlight
from ontolift.formats.rankings import SUFFIXES
from ontolift.graph.store import GraphLike
from ontolift.workflows.labelled import LabelledData, as_labelled, files_of, labelling_among
from ontolift.workflows.on_demand import OnDemandEnricher, needs_of
from ontolift.workflows.predict import Model
from ontolift_loaders.documents import Document, Readable
from ontolift_loaders.errors import OntoliftError, collecting_warnings, warn
from ontolift_loaders.io import MODEL, Target, check_output

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class TrainingReport:
    """What `train` learned from, chose and gained. Print it to read it."""

    learned_from: str
    choices: list[str]
    scores: dict[str, tuple[float, float]]
    """Each measure in the inner validation: of what was chosen, and of words alone."""
    ontology_helps: bool | None
    """Whether the gain is beyond chance; None if no concepts were used or compared."""

    def __str__(self) -> str:
        lines = [self.learned_from, *self.choices]
        if self.scores:
            lines.append(f"{'Inner validation':<20}{'Chosen':>8}{'Words alone':>14}{'Gain':>9}")
        for name, (chosen, words) in self.scores.items():
            lines.append(f"{name:<20}{chosen:>8.3f}{words:>14.3f}{chosen - words:>+9.3f}")
        if self.ontology_helps is not None:
            verdicts = ("The difference could be chance.", "The ontology helps here.")
            lines.append(verdicts[self.ontology_helps])
        if self.scores:
            lines.append("These folds also chose the settings; `evaluate` tests on others.")
        return "\n".join(lines)


def train(
    data: LabelledData | Readable,
    *,
    label: str | None = None,
    graph: GraphLike = None,
    preset: str = "default",
    recall: float | None = None,
    output: Target = None,
    arff: Target = None,
    svmlight: Target = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Model:
    """Train a classifier. The model's `report` says whether the ontology helped.

    `data` is from `read_labelled`, or is anything that it reads: then give its `label`, `relevant`,
    `positive`, `min_year` or `max_year` here. `preset` is default, words, thesis or baseline. Other
    `options` are fields of `Settings` and the classifier's parameters, such as `depth=2`; a list,
    as in `C=[0.4, 1]`, is searched by cross-validation. `recall` is kept in the model, for `rank`.
    `output` saves the model, and `arff` and `svmlight` write the training records' features for
    other tools.
    """
    labelling, options = labelling_among(label=label, **options)
    method = Method.of(preset, options)
    files = [*files_of(data, labelling), *method.files]
    _check_outputs(output, arff, svmlight, files)
    data = as_labelled(data, labelling, progress)
    check_recall(recall, data.classes.task)
    method.require_within_limits(len(data))
    estimator = method.estimator()
    with collecting_warnings() as warnings, enricher_for(method, data.documents, graph) as enricher:
        documents = enricher.enrich(data.documents, jobs=jobs, progress=progress)
        for _ in tracked(progress, iter([estimator]), "Training"):
            estimator.fit(documents, data.y)
        classifier = getattr(estimator, "best_estimator_", estimator)
        predictor = Predictor.of(
            classifier,
            documents,
            data.y,
            data.classes,
            concept_names=enricher.concept_names,
            sections=data.sections,
            recall=recall,
            screened=data.screened,
        )
        if output:
            predictor.save(output, files)
        if arff or svmlight:
            X, terms = classifier.transform(documents), classifier.get_feature_names_out().tolist()
            if arff:
                write_arff(Path(arff), X, data.y, terms, [d.id for d in documents], data.classes)
            if svmlight:
                write_svmlight(Path(svmlight), X, data.y, terms, data.classes)
            warn(
                "The features were chosen and weighted with all of these labels in view, so "
                "cross-validation on the exported file is too optimistic."
            )
    report = _report(estimator, classifier, data)
    return Model(predictor, graph, report, (*data.warnings, *warnings), files)


def enricher_for(method: Method, documents: list[Document], graph: GraphLike) -> OnDemandEnricher:
    """Records that `enrich` wrote are used as they are, unless an option asks for more."""
    if not method.uses_concepts:
        return OnDemandEnricher(graph, None)
    needs: Any = needs_of(documents, method.preset.settings, **method.enrichment)
    depth = getattr(needs, "settings", needs).depth
    if "depth" not in method.enrichment and depth is not None:
        log.info("The records are enriched to depth %d; `depth=all` may do better.", depth)
    return OnDemandEnricher(graph, needs)


def _check_outputs(model: Target, arff: Target, svmlight: Target, inputs: list[Path]) -> None:
    check_output(model, MODEL, inputs=inputs)
    exports = [Path(p) for p in (arff, svmlight, svmlight and legend_of(Path(svmlight))) if p]
    for path in exports:  # These formats have no one suffix, but must not pass for an input.
        suffix = path.suffix.lower()
        check_output(
            path, [".txt" if suffix in ("", ".toml", *SUFFIXES) else suffix], inputs=inputs
        )
    targets = [*exports, *([Path(model)] if model else [])]
    if len({path.resolve() for path in targets}) < len(targets):
        raise OntoliftError("The model and the features each need a file of their own.")


def _report(estimator: Any, classifier: Any, data: LabelledData) -> TrainingReport:
    y, classes = data.y, data.classes
    if classes.task == "binary":
        learned_from = f'Trained on {len(y):,} records, {y.sum():,} of them "{classes.names[1]}".'
    else:
        kind = "labels" if classes.task == "multilabel" else "classes"
        learned_from = f"Trained on {len(y):,} records with {len(classes.names)} {kind}."
    choices = []
    if estimator is not classifier:
        values = estimator.best_params_.items()
        best = ", ".join(f"{name} {'all' if value is None else value}" for name, value in values)
        choices.append(f"The grid search chose {best}, with an F1 of {estimator.best_score_:.3f}.")
    if not isinstance(classifier, LiftClassifier):
        return TrainingReport(learned_from, choices, {}, None)
    choices.append(f"Chose {classifier.hyperparameters_}.")
    pair = classifier.held_out_, classifier.held_out_words_alone_
    helps = significantly_better(*pair, y) if classifier.hyperparameters_.concept_weight else None
    return TrainingReport(learned_from, choices, _compared(pair, y), helps)


def _compared(pair: tuple[Array, Array], y: Array) -> dict[str, tuple[float, float]]:
    chosen, words = (Outcome(y, decide(scores, y.ndim == 2), scores).measures() for scores in pair)
    if pair[0].ndim == 1:
        shown = {key: NAMES[key] for key in ("wss_95", "roc_auc", "f1")}
    else:
        shown = {"f1": "Macro F1"} | {key: NAMES[key] for key in ("accuracy", "average_precision")}
    return {name: (chosen[key], words[key]) for key, name in shown.items()}
