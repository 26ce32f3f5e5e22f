"""The findings of docs/benchmarks.md, from the studies that its commands write.

    python benchmarks/study_findings.py FOLDER [FIGURE]

FOLDER holds the study `ohsumed`, and a study for each review under `cohen`. OHSUMED gets the
study's own interval over folds. The reviews are separate samples, so they get a t interval over
their mean differences. The rows of each table share one risk of 5%.
"""

import sys
from pathlib import Path

import matplotlib
import numpy as np
import polars as pl
from scipy import stats

from ontolift.study import figures, read_design
from ontolift.study.arms import Arm, all_arms, arm_names
from ontolift.study.statistics import ALPHA, Difference, difference

DEPTHS = (0, 1, 2, 3, 4, 5, "all")
SELECTORS = ("chi2", "ngl", "ig", "gss", "rs", "dia", "df", "tf", "or", "mi")


def fixed(depth="all", **changes):
    return Arm(depth=depth, **{"sense": "context", "graph": "main"} | changes)


def thesis(depth=0, **changes):
    usual = {"strategy": "replace", "weighting": "lm", "selection": "cdr", "features": 3250}
    return fixed(depth, classifier="thesis", **usual | changes)


def selector(name):
    return thesis(weighting="tfidf", selection=name, features=1000).words_alone


def gain(arm):
    return arm, arm.words_alone


TABLES = {
    "Default classifier, less words alone": {f"Depth {d}": gain(fixed(d)) for d in DEPTHS},
    "Depth all, less words alone": {
        f"{size} of the training part": gain(fixed(size=size)) for size in ("10%", "25%", "50%")
    },
    "Less depth 0": {
        "Default classifier, depth all": (fixed(), fixed(0)),
        **{f"Thesis's classifier, depth {d}": (thesis(d), thesis()) for d in (1, 2, "all")},
    },
    "CDR, less": {name: (selector("cdr"), selector(name)) for name in SELECTORS},
    "LM, less tf-idf": {
        "Words alone": (thesis().words_alone, thesis(weighting="tfidf").words_alone),
        "With concepts": (thesis(), thesis(weighting="tfidf")),
    },
    "Replace, less": {
        "Add": (thesis(), thesis(strategy="add")),
        "Only": (thesis(), thesis(strategy="only")),
        "Words alone": gain(thesis()),
    },
    "Less the first sense": {
        f"{name}, {sense}": (arm(sense=sense), arm(sense="first"))
        for name, arm in (("Thesis's classifier", thesis), ("Default classifier", fixed))
        for sense in ("distance", "context")
    },
}


class Results:
    def __init__(self, folder):
        self.design = read_design(folder / "design.toml")
        self.names = arm_names(all_arms(self.design))
        self.rows = pl.read_csv(folder / "results.csv", infer_schema_length=None)

    def scores(self, arm, metric):
        return self.rows.filter(arm=self.names[arm])[metric].to_numpy()

    def differences(self, pair, metric):
        return self.scores(pair[0], metric) - self.scores(pair[1], metric)


def compared(studies, metric, pair, family):
    if len(studies) == 1:
        return difference(studies[0].differences(pair, metric), studies[0].design.folds, family)
    means = [np.nanmean(study.differences(pair, metric)) for study in studies]
    test = stats.ttest_1samp(means, 0)
    low, high = test.confidence_interval(1 - ALPHA / family)
    return Difference(np.mean(means), low, high, min(test.pvalue * family, 1))


def cell(found):
    mean = f"**{found.mean:+.3f}**" if found.is_gain or found.is_loss else f"{found.mean:+.3f}"
    return f"{mean} ({found.low:+.3f}, {found.high:+.3f})"


def print_table(title, columns, rows):
    print(f"\n| {title} | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 1)}")
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(cells)} |")


def draw(path, columns):
    rows = TABLES["Default classifier, less words alone"]
    with matplotlib.rc_context(figures.STYLE):
        figure = figures.new_figure(2.7)
        panels = figure.subplots(1, len(columns), sharey=True)
        for axes, (title, column) in zip(panels, columns.items(), strict=True):
            found = [compared(*column, pair, len(rows)) for pair in rows.values()]
            figures.forest(axes, list(rows), found)
            axes.set_title(title)
            axes.locator_params(axis="x", nbins=4)
        figure.supxlabel("Gain over words alone, with 95% intervals", fontsize=10)
        figure.savefig(path, dpi=100)


def main(folder, figure=None):
    ohsumed = [Results(Path(folder, "ohsumed"))]
    reviews = [Results(path.parent) for path in sorted(Path(folder).glob("cohen/*/report.html"))]
    columns = {
        "OHSUMED, macro F1": (ohsumed, "f1"),
        "OHSUMED, macro AUC": (ohsumed, "roc_auc"),
        f"{len(reviews)} reviews, AUC": (reviews, "roc_auc"),
        f"{len(reviews)} reviews, WSS@95": (reviews, "wss_95"),
    }
    levels = {
        "Default classifier, words alone": Arm(),
        "Default classifier, tuned by itself": fixed(None, classifier="default"),
        "Thesis's classifier, words alone": thesis().words_alone,
        "Thesis's classifier, replace, depth 0": thesis(),
    }
    means = {
        name: [
            f"{np.mean([np.nanmean(study.scores(arm, metric)) for study in studies]):.3f}"
            for studies, metric in columns.values()
        ]
        for name, arm in levels.items()
    }
    print_table("Mean score", columns, means)
    for title, pairs in TABLES.items():
        rows = {
            name: [cell(compared(*column, pair, len(pairs))) for column in columns.values()]
            for name, pair in pairs.items()
        }
        print_table(title, columns, rows)
    if figure:
        draw(figure, columns)


if __name__ == "__main__":
    main(*sys.argv[1:])
