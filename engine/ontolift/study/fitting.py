"""Fitting arms on folds. This is what runs in the worker processes."""

import dataclasses
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from msgspec import Struct
from sklearn.metrics import roc_curve
from sklearn.pipeline import Pipeline
from threadpoolctl import ThreadpoolController

from ontolift.classify.arrays import Array, Matrix, decide
from ontolift.classify.counting import TermCounter
from ontolift.classify.default import FOR_TOPICS, FOR_YES_OR_NO, LiftClassifier
from ontolift.classify.evaluation.metrics import by_class
from ontolift.classify.evaluation.validation import Outcome, validate
from ontolift.classify.features import BlockCounts
from ontolift.classify.folds import Fold
from ontolift.classify.search import Recipe, Trials
from ontolift.classify.svm import scores_of_all_classes
from ontolift.classify.thesis import ThesisClassifier
from ontolift.enriched import EnrichedDocument
from ontolift.settings import Strategy
from ontolift.study.arms import Arm
from ontolift.study.design import Size, share
from ontolift.study.hypernyms import held_out_effects
from ontolift_loaders.errors import OntoliftError

FALSE_POSITIVE_RATES = np.linspace(0, 1, 101)


class Fit(Struct, frozen=True):
    """How one arm did on one fold."""

    trained: int
    tested: int
    measures: dict[str, float]
    roc: list[float]
    """Recall at each of `FALSE_POSITIVE_RATES`; empty if the fold has one class only."""
    effects: dict[str, float] = {}
    """What each hypernym did for the test documents, where that was asked for."""


class Task(NamedTuple):
    arm: Arm
    number: int
    """Of the fold, over all repeats."""
    explain: bool = False


class Job(NamedTuple):
    """Tasks that share a fold, a training size and their terms."""

    enriched: Path
    y: Array
    fold: Fold
    tasks: list[Task]


def run_job(job: Job) -> list[tuple[Task, Fit]]:
    # One thread gives the same sums on any number of cores.
    with _threads().limit(limits=1):
        return list(_fits(job))


def read_enriched(path: Path) -> list[EnrichedDocument]:
    return list(_block_counts(path).documents)


def forget_documents() -> None:
    _block_counts.cache_clear()
    _thesis_counts.cache_clear()


def shrunk(fold: Fold, y: Array, size: Size | None, seed: tuple[int, int]) -> Fold:
    """The fold with a stratified sample of its training part. Larger samples hold smaller ones."""
    if size is None:
        return fold
    available = len(fold.train)
    wanted = size if isinstance(size, int) else round(share(size) * available)
    if wanted > available:
        raise OntoliftError(
            f"A fold has only {available:,} documents to train on, not {wanted:,}. "
            "Give a smaller size, or a share such as 50%."
        )
    shuffled = np.random.default_rng(seed).permutation(fold.train)
    rarest = y if y.ndim == 1 else (y / np.maximum(y.sum(axis=0), 1)).argmax(axis=1)
    strata, progress = rarest[shuffled], np.empty(available)
    for stratum in np.unique(strata):
        members = strata == stratum
        progress[members] = np.arange(members.sum()) / members.sum()
    one_of_each = int((progress == 0).sum())
    chosen = shuffled[progress.argsort(kind="stable")[: max(wanted, one_of_each)]]
    return Fold(np.sort(chosen), fold.test)


def recipe_of(arm: Arm, y: Array) -> Recipe:
    start = FOR_TOPICS if y.ndim == 1 and y.max() > 1 else FOR_YES_OR_NO
    if arm.is_expansion:
        return dataclasses.replace(start, depth=arm.steps)
    return dataclasses.replace(start, concept_weight=0.0)


def _fits(job: Job) -> Iterator[tuple[Task, Fit]]:
    counts, y, fold = _block_counts(job.enriched), job.y, job.fold
    trials = Trials(counts, y, [fold])
    for task in job.tasks:
        arm = task.arm
        if arm.classifier == "default":
            outcome = validate(LiftClassifier(), counts.documents, y, fold)
        else:
            is_fixed = arm.classifier == "fixed"
            scores = trials.scores(recipe_of(arm, y)) if is_fixed else _thesis_scores(arm, job)
            outcome = Outcome(y[fold.test], decide(scores, multilabel=y.ndim == 2), scores)
        effects = held_out_effects(recipe_of(arm, y), counts, y, fold) if task.explain else {}
        yield task, Fit(len(fold.train), len(fold.test), outcome.measures(), _roc(outcome), effects)


def _thesis_scores(arm: Arm, job: Job) -> Array:
    """Counting once leaks nothing: a term can be selected only if the training part has it."""
    assert arm.weighting is not None
    assert arm.selection is not None
    features = arm.features if isinstance(arm.features, int) else None
    thesis = ThesisClassifier(weighting=arm.weighting, selection=arm.selection, features=features)
    X, (train, test) = _thesis_counts(job.enriched, arm.strategy, arm.steps), job.fold
    steps = Pipeline(thesis.count_steps())
    svm = thesis.svm().fit(steps.fit_transform(X[train], job.y[train]), job.y[train])
    return scores_of_all_classes(svm, steps.transform(X[test]), job.y)


@lru_cache(maxsize=1)
def _threads() -> ThreadpoolController:
    """Finding the libraries takes longer than a small fit."""
    return ThreadpoolController()


@lru_cache(maxsize=1)
def _block_counts(path: Path) -> BlockCounts:
    """The file is named after its content, so a worker may keep it from job to job."""
    return BlockCounts(msgspec.msgpack.decode(path.read_bytes(), type=list[EnrichedDocument]))


@lru_cache(maxsize=1)
def _thesis_counts(path: Path, strategy: Strategy | None, depth: int | None) -> Matrix:
    terms, counter = ThesisClassifier(strategy=strategy, depth=depth).terms(), TermCounter()
    counts = counter.fit_transform(terms.transform(_block_counts(path).documents))
    # Ties in selection go to the earlier column, whose place must not depend on test documents.
    return counts[:, counter.get_feature_names_out().argsort()].sorted_indices()


def _roc(outcome: Outcome) -> list[float]:
    scores = outcome.scores.reshape(len(outcome.y), -1)
    truths = by_class(outcome.task, outcome.y, scores.shape[1])
    curves = [
        np.interp(FALSE_POSITIVE_RATES, *roc_curve(truth, score)[:2])
        for truth, score in zip(truths.T, scores.T, strict=True)
        if truth.any() and not truth.all()
    ]
    return list(map(float, np.mean(curves, axis=0))) if curves else []
