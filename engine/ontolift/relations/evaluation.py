"""Repeated cross-validation of a method on a task."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from ontolift.classify.arrays import Array
from ontolift.classify.evaluation.metrics import Spread, confusion, spread
from ontolift.classify.evaluation.validation import take
from ontolift.classify.folds import make_folds
from ontolift.classify.relations.methods import Method
from ontolift.classify.relations.sentences import Sentence, fold_groups
from ontolift.classify.relations.tasks import ACCURACY, MACRO, Task

LEAST_EXAMPLES = 3
ENOUGH = f"Two of a task's classes need {LEAST_EXAMPLES} different sentences each, or more."


class Result(Struct, frozen=True):
    f1: dict[str, Spread]
    """By class, and for several their mean; over the folds that have the class."""
    recall: dict[str, Spread]
    accuracy: Spread

    @property
    def figures(self) -> dict[str, Spread]:
        return self.f1 | {ACCURACY: self.accuracy}


def class_sizes(task: Task, labels: Sequence[str]) -> Counter[str]:
    return Counter(task.classes[label] for label in labels if label in task.classes)


def is_possible(task: Task, labels: Sequence[str]) -> bool:
    return sum(size >= LEAST_EXAMPLES for size in class_sizes(task, labels).values()) > 1


def cross_validate(
    method: Method,
    task: Task,
    sentences: Sequence[Sentence],
    labels: Sequence[str],
    *,
    folds: int = 5,
    repeats: int = 3,
    seed: int = 0,
) -> Result:
    """Folds are stratified by label and keep duplicates together. All fitting is inside them."""
    chosen = np.flatnonzero(np.isin(labels, list(task.classes)))
    X, own = take(sentences, chosen), np.asarray(labels)[chosen]
    y = np.array([task.classes[label] for label in own])
    scored = [name for name in task.scored if name in y]
    measures = []
    for train, test in make_folds(own, fold_groups(X), folds=folds, repeats=repeats, seed=seed):
        fitted = method.estimator(task).fit(take(X, train), (own if task.is_pipeline else y)[train])
        predicted, _ = fitted.predict_scored(take(X, test))
        measures.append(_measure(y[test], predicted, scored))
    f1, recall, accuracy = map(spread, zip(*measures, strict=True))
    return Result(f1, recall, accuracy[ACCURACY])


def _measure(y: Array, predicted: Array, scored: Sequence[str]) -> list[dict[str, float]]:
    f1, recall = dict.fromkeys(scored, math.nan), dict.fromkeys(scored, math.nan)
    present = [name for name in scored if name in y]
    for name in present:
        (counts,) = confusion("binary", y == name, predicted == name, 1)
        f1[name], recall[name] = counts.f(), counts.recall
    if len(scored) > 1:
        f1[MACRO] = float(np.mean([f1[name] for name in present])) if present else math.nan
    return [f1, recall, {ACCURACY: float(np.mean(y == predicted))}]
