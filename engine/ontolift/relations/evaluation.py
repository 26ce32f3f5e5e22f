"""Cross-validation on the paper's tasks, beside its published figures."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict

from ontolift._support.iterables import Progress, tracked
from ontolift._support.tabular import Tabular
from ontolift.classify import make_folds
from ontolift.classify.arrays import Array
from ontolift.classify.evaluation import Counts, Spread, cross_predict, spread, take
from ontolift.classify.relations import experiments
from ontolift.classify.relations.experiments import (
    ACCURACY,
    LEAST_EXAMPLES,
    MACRO,
    TASKS,
    Experiment,
    SentenceMethod,
    method_of,
)
from ontolift.classify.relations.sentences import Sentence, sentence_groups
from ontolift.graph import GraphLike
from ontolift.relations.model import examples_of, labelled_sentences
from ontolift.settings import Settings
from ontolift_loaders.errors import OntoliftError, collecting_warnings, warn
from ontolift_loaders.io import Paths, Target, as_paths, write_table
from ontolift_loaders.relation_corpora import read_corpora


class MethodScores(Struct, frozen=True):
    f1: dict[str, Spread]
    """By class, and for several their mean; over the folds that have the class."""
    recall: dict[str, Spread]
    accuracy: Spread

    @property
    def figures(self) -> dict[str, Spread]:
        return self.f1 | {ACCURACY: self.accuracy}


class TaskScores(Struct, frozen=True):
    title: str
    sentences: dict[str, int]
    """How many are in each class."""
    results: dict[str, MethodScores]
    published: Mapping[str, float]


@dataclass(frozen=True)
class RelationsReport(Tabular):
    """What `evaluate` gives."""

    tasks: dict[str, TaskScores]
    files: Paths
    warnings: Sequence[str]

    def rows(self) -> list[dict[str, Any]]:
        """One for each task, method and figure. A figure that is named after a class is its F1."""
        return [
            {"task": name, "method": method, "figure": figure}
            | asdict(measured)
            | {"published": task.published.get(figure)}
            for name, task in self.tasks.items()
            for method, scores in task.results.items()
            for figure, measured in scores.figures.items()
        ]

    def _table(self) -> tuple[list[dict[str, Any]], None]:
        return self.rows(), None

    def write(self, output: Target) -> None:
        write_table(output, self.rows(), inputs=self.files)


def evaluate(
    labelled: Paths,
    *,
    graph: GraphLike = None,
    task: str | Iterable[str] | None = None,
    classifier: str | None = None,
    representation: str | Iterable[str] | None = None,
    grid: bool = False,
    folds: int = 5,
    repeats: int = 3,
    seed: int = 0,
    text_column: str | None = None,
    label: str | None = None,
    encoding: str | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> RelationsReport:
    """Cross-validate sentence classifiers on each `task` of the paper that the labels allow.

    They are the default and the paper's best, unless one is named; `grid` is all of the paper's.
    """
    names = experiments.among(task or TASKS, TASKS, "task")
    if folds < 2 or repeats < 1:
        raise OntoliftError("Give 2 `folds=` or more, and 1 of `repeats=` or more.")
    with collecting_warnings() as warnings:
        if classifier or representation:
            if grid:
                raise OntoliftError("`grid=True` tries all of the paper's methods. Name no other.")
            methods = [method_of(classifier, representation)]
        else:
            methods = experiments.grid() if grid else [SentenceMethod(), method_of("best", None)]
        chosen = Settings(depth=None).but(**settings)
        texts = read_corpora(labelled, encoding, text_column=text_column, label_column=label)
        sentences, labels = labelled_sentences(examples_of(texts, chosen, graph, progress))
        if lacking := [name for name in names if not TASKS[name].is_possible(labels)]:
            problem = (
                f"Too few sentences for {', '.join(lacking)}. Two of a task's classes need "
                f"{LEAST_EXAMPLES} different sentences each, or more."
            )
            if len(lacking) == len(names):
                raise OntoliftError(problem)
            warn(problem)
        tasks = {}
        for name, own in ((name, TASKS[name]) for name in names if name not in lacking):
            results = {
                method.name(own): cross_validate(
                    method, own, sentences, labels, folds=folds, repeats=repeats, seed=seed
                )
                for method in tracked(progress, methods, own.title)
            }
            tasks[name] = TaskScores(own.title, own.sizes(labels), results, own.published)
    return RelationsReport(tasks, as_paths(labelled), warnings)


def cross_validate(
    method: SentenceMethod,
    task: Experiment,
    sentences: Sequence[Sentence],
    labels: Sequence[str],
    *,
    folds: int = 5,
    repeats: int = 3,
    seed: int = 0,
) -> MethodScores:
    """Folds are stratified by label and keep duplicates together. All fitting is inside them."""
    chosen = np.flatnonzero(np.isin(labels, list(task.classes)))
    X, own = take(sentences, chosen), np.asarray(labels)[chosen]
    y = np.array([task.classes[label] for label in own])
    scored = [name for name in task.scored if name in y]
    dealt = make_folds(own, sentence_groups(X), folds=folds, repeats=repeats, seed=seed)
    predictions = cross_predict(method.estimator(task), X, own if task.is_pipeline else y, dealt)
    measures = [_measure(y[test], predicted, scored) for test, predicted in predictions]
    f1, recall, accuracy = map(spread, zip(*measures, strict=True))
    return MethodScores(f1, recall, accuracy[ACCURACY])


def _measure(y: Array, predicted: Array, scored: Sequence[str]) -> list[dict[str, float]]:
    f1, recall = dict.fromkeys(scored, math.nan), dict.fromkeys(scored, math.nan)
    present = [name for name in scored if name in y]
    for name in present:
        counts = Counts.of(y == name, predicted == name)
        f1[name], recall[name] = counts.f(), counts.recall
    if len(scored) > 1:
        f1[MACRO] = float(np.mean([f1[name] for name in present])) if present else math.nan
    return [f1, recall, {ACCURACY: float(np.mean(y == predicted))}]
