"""How good a set of predictions is."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec import Struct
from sklearn.metrics import average_precision_score, roc_auc_score

from ontolift.classify.arrays import Array
from ontolift.classify.labels import Task

NAMES = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "f_beta": "F-beta",
    "roc_auc": "ROC AUC",
    "average_precision": "Average precision",
    "wss_95": "WSS@95",
}
"""The keys of `measure`, with their names for people."""


class Counts(Struct, frozen=True):
    """One class's confusion counts."""

    tp: int
    fp: int
    fn: int
    tn: int

    @property
    def precision(self) -> float:
        return self.tp / (self.tp + self.fp) if self.tp else 0.0

    @property
    def recall(self) -> float:
        return self.tp / (self.tp + self.fn) if self.tp else 0.0

    def f(self, beta: float = 1.0) -> float:
        hits = (1 + beta**2) * self.tp
        return hits / (hits + beta**2 * self.fn + self.fp) if self.tp else 0.0


class Spread(Struct, frozen=True):
    """One measure over all folds."""

    mean: float
    sd: float
    worst: float
    best: float


def measure(
    task: Task, y: Array, predicted: Array, scores: Array, beta: float = 2.0
) -> dict[str, float]:
    """The measures in `NAMES`: of the positive class among two, else the mean over classes.

    `scores` has a column for each class, or is flat for two. Classes without a document in `y`
    are left out of the means. With several labels, accuracy asks for exactly the right set.
    """
    scores = scores.reshape(len(y), -1)
    truths = by_class(task, y, scores.shape[1])
    present = truths.any(axis=0)
    counts = [c for c in confusion(task, y, predicted, scores.shape[1]) if c.tp + c.fn]
    rankable = np.flatnonzero(present & ~truths.all(axis=0))
    rankings = [(truths[:, column], scores[:, column]) for column in rankable]
    return {
        "accuracy": float((y == predicted).reshape(len(y), -1).all(axis=1).mean()),
        "precision": _mean([c.precision for c in counts]),
        "recall": _mean([c.recall for c in counts]),
        "f1": _mean([c.f() for c in counts]),
        "f_beta": _mean([c.f(beta) for c in counts]),
        "roc_auc": _mean([roc_auc_score(*ranking) for ranking in rankings]),
        "average_precision": _mean([average_precision_score(*ranking) for ranking in rankings]),
        "wss_95": _mean([work_saved(*ranking) for ranking in rankings]),
    }


def work_saved(relevant: Array, scores: Array, recall: float = 0.95) -> float:
    """WSS: the share of records left unread on reaching `recall`, less what chance would leave.

    All records that tie with the last one needed count as read, so file order cannot help.
    """
    found = np.sort(scores[np.asarray(relevant, dtype=bool)])[::-1]
    needed = math.ceil(round(recall * len(found), 9))
    return float((scores < found[needed - 1]).mean() - (1 - recall))


def confusion(task: Task, y: Array, predicted: Array, classes: int) -> list[Counts]:
    """The counts of each class; of the positive class alone among two."""
    truths, guesses = by_class(task, y, classes), by_class(task, predicted, classes)
    cells = (truths & guesses, ~truths & guesses, truths & ~guesses, ~truths & ~guesses)
    return [Counts(*row) for row in np.stack([c.sum(axis=0) for c in cells], axis=1).tolist()]


def by_class(task: Task, y: Array, classes: int) -> Array:
    """Class numbers as a true-or-false column for each column of scores."""
    members: Array = y[:, None] == np.arange(classes) if task == "multiclass" else y > 0
    return members.reshape(len(y), -1)


def spread(folds: Sequence[Mapping[str, float]]) -> dict[str, Spread]:
    """Each measure over the folds in which it is defined."""
    spreads = {}
    for name in folds[0]:
        values = [fold[name] for fold in folds if not math.isnan(fold[name])] or [math.nan]
        sd = float(np.std(values, ddof=1)) if len(values) > 1 else math.nan
        spreads[name] = Spread(_mean(values), sd, min(values), max(values))
    return spreads


def _mean(values: Sequence[float]) -> float:
    return float(np.mean(values)) if values else math.nan
