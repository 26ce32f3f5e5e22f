"""The default classifier beside words alone and the thesis's two presets.

    ONTOLIFT_DATA=... python benchmarks/classification.py --graph OPEN_RRF [PART...]

The parts are topics, few, screening, keywords, recall and speed; all run if none is named.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.feature_selection import VarianceThreshold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

import ontolift
from ontolift.classify import DocumentFolds, Fold, LiftClassifier
from ontolift.classify.evaluation import fit_fold, take, validate
from ontolift.classify.labels import find_classes
from ontolift.classify.presets import PRESETS
from ontolift.classify.recall import RelevantScores, shape
from ontolift.workflows.label_sources import column_labels
from ontolift.workflows.on_demand import ensure_enriched
from ontolift_loaders.documents import read_documents

DATA = Path(os.environ["ONTOLIFT_DATA"])
TRAINING, TEST = (DATA / f"topics/ohsumed_single23_{part}.csv" for part in ("training", "test"))
REVIEWS = sorted(set(DATA.glob("screening/*.csv")) - {DATA / "screening/Nagtegaal_2019.csv"})
METHODS = ("words alone", "baseline", "thesis", "default")
DRAWS = 5

PLAIN_TRAINING = """
import csv, sys, time
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC
rows = list(csv.DictReader(open(sys.argv[1], encoding="utf-8")))
start = time.perf_counter()
vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words="english")
X = vectorizer.fit_transform(row["title"] + " " + row["abstract"] for row in rows)
LinearSVC(class_weight="balanced").fit(X, [row["label"] for row in rows])
print(time.perf_counter() - start)
"""


def words_alone(records, y):
    """Plain scikit-learn, on row numbers; for screening it is close to ASReview's default."""
    options, C = ({"ngram_range": (1, 2)}, 0.11) if y.max() == 1 else ({"stop_words": "english"}, 1)
    counts = CountVectorizer(**options).fit_transform(record.text for record in records)
    return make_pipeline(
        FunctionTransformer(lambda rows: counts[rows]),
        VarianceThreshold(),  # Drops the words that only test records have.
        TfidfTransformer(sublinear_tf=True),
        LinearSVC(C=C, class_weight="balanced"),
    )


def enriched(records, method, graph):
    needs = None if method == "baseline" else PRESETS[method].settings
    return ensure_enriched(records, needs, graph=graph, jobs=1)


def labelled(paths, column, sections):
    """Every record, duplicates too, as in the published figures. They share a fold."""
    records = list(read_documents(paths, sections=sections))
    labels = column_labels(records, column)
    return records, find_classes(labels).encode(labels)


def compare(options, records, y, folds, measures):
    """For each measure, each method's mean over the same folds."""
    means = []
    for method in options.methods:
        if method == "words alone":
            estimator, X = words_alone(records, y), range(len(y))
        else:
            estimator, X = PRESETS[method].classifier(), enriched(records, method, options.graph)
        results = [validate(estimator, X, y, fold).measures() for fold in folds]
        means.append([np.mean([result[name] for result in results]) for name in measures])
    return np.array(means).T


def ohsumed(options, choose_training):
    records, y = labelled([TRAINING, TEST], "label", ("title", "abstract"))
    size = sum(1 for _ in read_documents(TRAINING))
    folds = [Fold(train, np.arange(size, len(y))) for train in choose_training(y[:size])]
    return compare(options, records, y, folds, ("accuracy", "f1"))


def topics(options):
    accuracy, f1 = ohsumed(options, lambda y: [np.arange(len(y))])
    return {"OHSUMED, accuracy": accuracy, "OHSUMED, macro F1": f1}


def few(options):
    def ten_of_each(y):
        for random in map(np.random.default_rng, range(DRAWS)):
            yield np.concatenate([random.permutation(np.flatnonzero(y == c))[:10] for c in set(y)])

    return {"OHSUMED, 10 abstracts a class, macro F1": ohsumed(options, ten_of_each)[1]}


def review(options, path, sections):
    records, y = labelled([path], "label_included", sections)
    folds = DocumentFolds(folds=2, repeats=5).split(records, y)
    return compare(options, records, y, folds, ("wss_95",))[0]


def reviews(options, sections):
    work = (delayed(review)(options, path, sections) for path in REVIEWS)
    figures = Parallel(options.jobs)(work)
    rows = {path.stem: row for path, row in zip(REVIEWS, figures, strict=True)}
    return rows | {f"Mean WSS@95, {', '.join(sections)}": np.mean(figures, axis=0)}


def promises(options, path):
    """The share of a review's unseen half that thresholds from its other half find."""
    data = ontolift.read_labelled(path, label="label_included", sections="title abstract")
    whole, y = enriched(data.documents, "default", options.graph), data.y
    titles = [d.cut_to(d.to_document().keeping(["title"])) for d in whole]
    rows = []
    for fold in DocumentFolds(folds=2, repeats=2).split(data.documents, y):
        fitted = fit_fold(LiftClassifier(), whole, y, fold)
        relevant, _ = RelevantScores.of(fitted, take(whole, fold.train), y[fold.train])
        uncut = RelevantScores(relevant.whole)
        trials = [(uncut, whole, None), (relevant, whole, None), (relevant, whole, 0.95)]
        row = []
        for known, X, recall in [*trials, (uncut, titles, 0.95), (relevant, titles, 0.95)]:
            tested = take(X, fold.test)
            passed = known.margins(fitted.decision_function(tested), tested, recall) > 0
            shapes = Counter(map(shape, tested))
            expected = known.expected(recall, shapes)[0]
            found = passed[y[fold.test] == 1].mean()
            row.append([expected.recall, found, passed.mean()])
        rows.append(row)
    return np.mean(rows, axis=0)


def recall(options):
    paths = [*DATA.glob("screening/*.csv"), *DATA.glob("reviews/*.csv")]
    figures = np.array(Parallel(options.jobs)(delayed(promises)(options, p) for p in paths))
    names = ("Best F1", "Default", "0.95", "0.95, titles, abstracts' threshold", "0.95, titles")
    print("\n| Threshold | Expected | Found | Found in the worst review | Records passed |")
    for name, own in zip(names, figures.transpose(1, 2, 0), strict=True):
        row = (own[0].mean(), own[1].mean(), own[1].min(), own[2].mean())
        print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in row)} |")
    return {}


def speed(options):
    """The best of three whole processes each, after one that fills the graph's caches."""

    def timed(*arguments):
        start = time.perf_counter()
        done = subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
        return time.perf_counter() - start, done.stdout

    with tempfile.TemporaryDirectory() as folder:
        train = ("-m", "ontolift", "train", TRAINING, "--graph", options.graph, "-o", f"{folder}/m")
        ours = min([timed(*train)[0] for _ in range(4)][1:])
    process, fit = min(timed("-c", PLAIN_TRAINING, TRAINING) for _ in range(3))
    print(f"\n`train` on OHSUMED: {ours:.1f} s")
    print(f"Plain TF-IDF and SVM, whole process: {process:.2f} s, ratio {ours / process:.1f}")
    print(f"Plain TF-IDF and SVM, the fit alone: {float(fit):.2f} s, ratio {ours / float(fit):.1f}")
    return {}


PARTS = {
    "topics": topics,
    "few": few,
    "screening": lambda options: reviews(options, ("title", "abstract")),
    "keywords": lambda options: reviews(options, ("title", "abstract", "keywords")),
    "recall": recall,
    "speed": speed,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--graph", required=True, help="a graph loaded from open-rrf")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"there is no part {min(unknown)}")
    print(f"| | {' | '.join(options.methods)} |\n|---|{'---|' * len(options.methods)}")
    for part in options.parts or PARTS:
        for name, figures in PARTS[part](options).items():
            print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} |", flush=True)


if __name__ == "__main__":
    main()
