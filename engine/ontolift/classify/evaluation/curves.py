"""A figure of ROC and precision-recall curves."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from ontolift.classify.evaluation.metrics import Outcome, spread

GRID = np.linspace(0, 1, 401)
BLUE, GREY = "#1f5fa8", "#777777"


def curves_figure(outcomes: Sequence[Outcome]) -> Figure:
    """Thin lines for the folds and a thick one for their mean. Many classes are averaged."""
    folds = np.array([(roc, o.precisions(GRID)) for o in outcomes if len(roc := o.roc(GRID))])
    means = spread([outcome.measures() for outcome in outcomes])
    over = "" if outcomes[0].task == "binary" else ", mean of classes"
    share = np.mean([outcome.truths.mean() for outcome in outcomes])

    figure = Figure(figsize=(10, 4.8), dpi=150, layout="constrained")
    left, right = figure.subplots(1, 2)
    left.set(xlabel="False positive rate", ylabel="Recall")
    left.set_title(f"ROC{over}: AUC {means['roc_auc'].mean:.3f}")
    right.set(xlabel="Recall", ylabel="Precision")
    right.set_title(f"Precision and recall{over}: AP {means['average_precision'].mean:.3f}")
    for which, (axes, chance) in enumerate([(left, [0, 1]), (right, [share, share])]):
        if len(folds) > 1:
            lines = axes.plot(GRID, folds[:, which].T, color=BLUE, alpha=0.25, linewidth=0.8)
            lines[0].set_label("Each fold")
        if len(folds):
            label = "Mean" if len(folds) > 1 else "Test set"
            axes.plot(GRID, folds[:, which].mean(axis=0), color=BLUE, linewidth=2.2, label=label)
        axes.plot([0, 1], chance, color=GREY, linestyle="--", linewidth=1, label="Chance")
        axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
        axes.grid(alpha=0.2)
    left.legend(loc="lower right")
    return figure
