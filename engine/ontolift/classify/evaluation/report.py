"""What `evaluate` says."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from ontolift.classify.evaluation.metrics import Counts, Spread, confusion, spread
from ontolift.classify.evaluation.validation import Outcome
from ontolift.classify.labels import Classes, Task


class Report(Struct, frozen=True, kw_only=True):
    task: Task
    classes: tuple[str, ...]
    records: int
    tested: int
    """Predictions made: a record counts once in each repeat."""
    beta: float
    metrics: dict[str, Spread]
    confusion: dict[str, Counts]
    """Summed over the folds."""
    folds: list[dict[str, float]]


def summarise(outcomes: Sequence[Outcome], classes: Classes, beta: float, records: int) -> Report:
    folds = [outcome.measures(beta) for outcome in outcomes]
    y = np.concatenate([outcome.y for outcome in outcomes])
    predicted = np.concatenate([outcome.predicted for outcome in outcomes])
    counted = classes.names[1:] if classes.task == "binary" else classes.names
    counts = confusion(classes.task, y, predicted, len(counted))
    return Report(
        task=classes.task,
        classes=classes.names,
        records=records,
        tested=len(y),
        beta=beta,
        metrics=spread(folds),
        confusion=dict(zip(counted, counts, strict=True)),
        folds=folds,
    )
