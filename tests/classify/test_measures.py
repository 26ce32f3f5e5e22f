import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import astuple, replace
from scipy import special
from sklearn import metrics

from ontolift.classify.arrays import decide
from ontolift.classify.calibration import Calibration
from ontolift.classify.evaluation.metrics import Counts, Outcome, spread, work_saved
from ontolift.classify.folds import fold_groups, make_folds
from support.studies import enriched_study, plain

seeds = st.integers(0, 10_000)


@pytest.mark.parametrize("task", ["binary", "multiclass", "multilabel"])
@pytest.mark.parametrize("seed", range(3))
def test_measures_agree_with_scikit_learn(task, seed):
    random = np.random.default_rng(seed)
    y = random.integers(
        0, 3 if task == "multiclass" else 2, (60, 3) if task == "multilabel" else 60
    )
    truth = np.eye(3)[y] if task == "multiclass" else y
    scores = random.normal(truth - 0.5)
    predicted = decide(scores, task == "multilabel")
    average = "binary" if task == "binary" else "macro"
    precision, recall, f1, _ = metrics.precision_recall_fscore_support(
        y, predicted, average=average
    )
    found = Outcome(y, predicted, scores).measures(beta=3)
    del found["wss_95"]
    assert found == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(y, predicted),
            "precision": precision,
            "recall": recall,
            "f1": f1,
            "f_beta": metrics.fbeta_score(y, predicted, beta=3, average=average),
            "roc_auc": metrics.roc_auc_score(truth, scores),
            "average_precision": metrics.average_precision_score(truth, scores),
        }
    )


def test_the_counts_of_the_thesis_table_4_5_give_its_figures():
    y, predicted = (
        np.repeat([1, 1, 0, 0], [70, 9, 22, 399]),
        np.repeat([1, 0, 1, 0], [70, 9, 22, 399]),
    )
    counts = Counts.of(y == 1, predicted == 1)
    assert astuple(counts) == (70, 22, 9, 399)
    figures = (counts.precision, counts.recall, counts.f())
    assert figures == pytest.approx((0.7609, 0.8861, 0.8187), abs=5e-5)


def test_work_saved_stops_at_the_nineteenth_of_twenty():
    relevant = np.zeros(100, dtype=bool)
    relevant[[*range(18), 29, 99]] = True
    assert work_saved(relevant, -np.arange(100.0)) == pytest.approx(0.70 - 0.05)
    assert work_saved(relevant, np.zeros(100)) == pytest.approx(-0.05)


def test_the_spread_skips_folds_where_a_measure_is_undefined():
    found = spread([{"f1": 0.2}, {"f1": float("nan")}, {"f1": 0.6}])["f1"]
    assert astuple(found) == pytest.approx((0.4, 0.08**0.5, 0.2, 0.6))


@given(seeds, st.integers(2, 6), st.booleans())
def test_folds_part_the_documents_and_keep_groups_whole(seed, count, multilabel):
    random = np.random.default_rng(seed)
    y, groups = random.integers(0, 2, (40, 3) if multilabel else 40), random.integers(0, 25, 40)
    folds = make_folds(y, groups, folds=count, seed=seed)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(40))
    for train, test in folds:
        assert len(train) + len(test) == 40
        assert set(groups[train]).isdisjoint(groups[test])


@given(seeds)
def test_folds_share_out_a_rare_class(seed):
    y = np.repeat([0, 1], [97, 5])
    assert [y[test].sum() for _, test in make_folds(y, repeats=2, seed=seed)] == [1] * 10


def test_a_reprint_shares_its_group_whatever_its_id():
    first, other = enriched_study("heart", 1), enriched_study("heart", 2)
    reprint = replace(enriched_study("heart", 1, "Reprinted."), id="x")
    groups = fold_groups([first, other, reprint, plain("It helps."), plain("it  HELPS.")])
    assert groups.tolist() == [0, 1, 0, 2, 2]


def test_calibration_recovers_the_true_probabilities():
    random = np.random.default_rng(0)
    scores = random.normal(size=20_000)
    truth = special.expit(2 * scores - 3)
    y = (random.random(len(truth)) < truth).astype(int)
    assert Calibration().fit_transform(scores, y) == pytest.approx(truth, abs=0.03)
    scores = random.normal(size=(20_000, 3))
    y = (3 * scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    truth = special.softmax(3 * scores, axis=1)
    assert Calibration().fit_transform(scores, y) == pytest.approx(truth, abs=0.03)


def test_calibration_never_reverses_the_ranking():
    chances = Calibration().fit_transform(np.arange(10.0), np.repeat([1, 0], 5))
    assert (np.diff(chances) > 0).all()
