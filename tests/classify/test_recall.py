"""Thresholds keep what they promise, and promise only what the labels can show."""

import random
from pathlib import Path

import numpy as np
import pytest
from scipy import special

import ontolift as ol
from ontolift.classify.recall import RelevantScores, threshold_for
from support.corpora import records
from support.studies import FILLER

RELEASED = Path(__file__).parents[1] / "released" / "written"


def search(seed, size, every=4, cues=6):
    """Relevant records use some words more often: a little in titles, and more in abstracts."""
    draw = random.Random(seed)

    def words(count, leaning):
        return " ".join(
            draw.choices(FILLER, k=count - leaning) + draw.choices(FILLER[:12], k=leaning)
        )

    return [
        {
            "id": f"{seed}-{n}",
            "title": words(8, int(n % every == 0)),
            "abstract": words(30, cues * (n % every == 0)),
            "truth": int(n % every == 0),
        }
        for n in range(size)
    ]


def found(ranking):
    return np.mean([row["label"] == "1" for row in ranking if row["truth"]])


@pytest.fixture(scope="module")
def model():
    return ol.train(search(0, 600, cues=12), label="truth", preset="words")


@pytest.mark.parametrize("held_out", [5, 19, 100])
def test_the_threshold_keeps_its_promise_on_average(held_out):
    samples = np.random.default_rng(0).normal(size=(1000, held_out))
    recalls = special.ndtr([-threshold_for(sample, 0.95) for sample in samples])
    assert 0.945 < recalls.mean() < 0.965


def test_the_expected_recall_is_unbiased_and_its_range_holds():
    samples = [RelevantScores([[*row]]) for row in np.random.default_rng(0).normal(size=(400, 24))]
    true = special.ndtr([-sample.thresholds(0.8)[0] for sample in samples])
    recall, low, high = np.array([sample.expected(0.8, {})[0] for sample in samples]).T
    assert recall.mean() == pytest.approx(true.mean(), abs=0.01)
    assert 0.88 < np.mean((low < true) & (true < high)) < 0.97


@pytest.mark.parametrize("preset", ["words", "baseline"])
def test_the_recall_holds_for_records_without_an_abstract(preset, tmp_path):
    ol.train(search(0, 600, cues=12), label="truth", preset=preset, output=tmp_path / "m")
    new = [
        row | {"abstract": ""} if n % 8 < 4 else row
        for n, row in enumerate(search(1, 1600, cues=12))
    ]
    ranking = ol.load_model(tmp_path / "m").rank(new, recall=0.9)
    bare = [row for row in ranking if not row["abstract"]]
    assert found(bare) > 0.82
    assert np.mean([row["score"] > ranking.threshold for row in bare if row["truth"]]) < 0.7
    assert ranking.expected_recall["1"].recall == pytest.approx(0.9, abs=0.02)
    assert "For 800 records with less text" in ranking.summary


def test_a_record_without_text_passes_when_a_recall_is_asked_for(model):
    assert model.rank([{"title": ""}], recall=0.9).labels["1"] == 1


def test_a_rare_class_gets_a_threshold_that_finds_most_of_it():
    old, new = search(2, 600, every=25, cues=3), search(3, 2500, every=25, cues=3)
    trained = ol.train(old, label="truth", preset="words")
    at_best_f1 = trained.predictor.classifier.predict(ol.read_documents(new[::25])).mean()
    ranking = trained.rank(new)
    assert at_best_f1 < 0.5 < 0.7 < found(ranking)
    estimate = ranking.expected_recall["1"]
    assert estimate.low < found(ranking) < estimate.high
    report = ol.evaluate(old, label="truth", test=new, preset="words")
    assert report.metrics["recall"].mean == found(ranking)


def test_predict_always_says_what_recall_to_expect(run):
    for options in ("", "--preset thesis", "--label tags"):
        run(f"train old.csv -o m {options}")
        assert "Expected recall: " in run("predict m new.csv").err


def screened(ranking, positions):
    chosen = set(positions)
    return [row | {"mine": row["truth"] if n in chosen else ""} for n, row in enumerate(ranking)]


def test_no_recall_is_promised_for_labels_from_the_top_of_a_ranking():
    ranking = ol.train(search(2, 200, cues=3), label="truth", preset="words").rank(
        search(4, 400, cues=3)
    )
    top = screened(ranking, range(200))
    bare = [{name: row[name] for name in ("title", "abstract", "mine")} for row in top]
    passed = [row for row in top if row["label"] == "1"][:60]
    for rows in (top, sorted(top, key=lambda row: row["title"]), bare, passed):
        trained = ol.train(rows, label="mine", preset="words", recall=0.95)
        again = trained.rank(search(5, 20))
        assert again.expected_recall == {}
        assert "Expected recall" not in again.summary
        for result in (trained, again):
            assert any("No recall can be promised" in warning for warning in result.warnings)

    sample = screened(ranking, random.Random(0).sample(range(400), 150))
    by_label = sorted(bare, key=lambda row: str(row["mine"]), reverse=True)
    for rows in (sample, by_label):
        assert ol.read_labelled(rows, label="mine").screened == "sample"
    whole = ol.train(list(ranking), label="truth", preset="words")
    assert "only if the training file held the whole" in whole.rank(search(5, 20)).summary


def test_no_recall_is_promised_where_training_saw_no_such_records():
    titles = [row | {"abstract": ""} for row in records(range(9))]
    ranking = ol.train(titles, preset="words").rank(records([30]))
    assert (ranking.expected_recall, "had none" in ranking.warnings[0]) == ({}, True)
    released = ol.load_model(RELEASED / "words.model")
    assert released.rank(records([30])).expected_recall
    assert "Train it again" in released.rank(titles).warnings[-1]
