"""ROC and precision-recall curves."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve, roc_curve

from ontolift.classify.arrays import Array
from ontolift.classify.evaluation.metrics import by_class, spread
from ontolift.classify.evaluation.validation import Outcome
from ontolift_loaders.io.output import replacing

GRID = np.linspace(0, 1, 401)
BLUE, GREY = "#1f5fa8", "#777777"


def draw_curves(path: Path, outcomes: Sequence[Outcome]) -> None:
    """Thin lines for the folds and a thick one for their mean. Many classes are averaged."""
    folds = np.array([np.mean(found, axis=0) for o in outcomes if (found := _curves(o))])
    means = spread([outcome.measures() for outcome in outcomes])
    over = "" if outcomes[0].task == "binary" else ", mean of classes"
    share = np.mean([_truths(outcome).mean() for outcome in outcomes])

    figure = Figure(figsize=(10, 4.8), layout="constrained")
    roc, pr = figure.subplots(1, 2)
    roc.set(xlabel="False positive rate", ylabel="Recall")
    roc.set_title(f"ROC{over}: AUC {means['roc_auc'].mean:.3f}")
    pr.set(xlabel="Recall", ylabel="Precision")
    pr.set_title(f"Precision and recall{over}: AP {means['average_precision'].mean:.3f}")
    for which, (axes, chance) in enumerate([(roc, [0, 1]), (pr, [share, share])]):
        if len(folds) > 1:
            lines = axes.plot(GRID, folds[:, which].T, color=BLUE, alpha=0.25, linewidth=0.8)
            lines[0].set_label("Each fold")
        if len(folds):
            label = "Mean" if len(folds) > 1 else "Test set"
            axes.plot(GRID, folds[:, which].mean(axis=0), color=BLUE, linewidth=2.2, label=label)
        axes.plot([0, 1], chance, color=GREY, linestyle="--", linewidth=1, label="Chance")
        axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
        axes.grid(alpha=0.2)
    roc.legend(loc="lower right")
    with replacing(path) as partial:
        figure.savefig(partial, format=path.suffix[1:].lower(), dpi=150)


def _curves(outcome: Outcome) -> list[tuple[Array, Array]]:
    """Recall at each false positive rate of `GRID`, and precision at each recall, by class."""
    curves = []
    scores = outcome.scores.reshape(len(outcome.y), -1)
    for truth, score in zip(_truths(outcome).T, scores.T, strict=True):
        if truth.any() and not truth.all():
            false_rates, true_rates, _ = roc_curve(truth, score)
            precision, recall, _ = (part[-2::-1] for part in precision_recall_curve(truth, score))
            first_reaching = np.searchsorted(recall, np.maximum(GRID, 1e-9))
            curves.append((np.interp(GRID, false_rates, true_rates), precision[first_reaching]))
    return curves


def _truths(outcome: Outcome) -> Array:
    return by_class(outcome.task, outcome.y, outcome.scores.shape[-1])
