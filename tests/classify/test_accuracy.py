"""Floors on public data, a little under what was measured, so that a real loss fails the gate."""

import pytest

import ontolift as ol


def test_hypernyms_lift_disease_topics(data, open_graph_folder):
    labelled = ol.read_labelled(data / "topics/ohsumed_single23_training.csv")
    training, test = (labelled.taking(range(start, len(labelled), 3)) for start in (0, 1))
    lifted, words = (
        ol.evaluate(training, test=test, graph=open_graph_folder, preset=preset, jobs=1).metrics
        for preset in ("default", "words")
    )
    assert lifted["accuracy"].mean > 0.72
    assert lifted["f1"].mean > 0.65
    assert lifted["f1"].mean > words["f1"].mean + 0.10


@pytest.mark.parametrize(("review", "floor"), [("NSAIDS", 0.94), ("Estrogens", 0.88)])
def test_a_review_is_ranked_well_and_keeps_its_recall(data, open_graph_folder, review, floor):
    metrics = ol.evaluate(
        data / f"screening/{review}.csv",
        label="label_included",
        graph=open_graph_folder,
        folds=2,
        recall=0.9,
        jobs=1,
    ).metrics
    assert metrics["roc_auc"].mean > floor
    assert metrics["recall"].mean > 0.85
