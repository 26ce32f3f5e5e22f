import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import f1_score
from sklearn.naive_bayes import ComplementNB
from sklearn.pipeline import make_pipeline

import ontolift as ol
from ontolift.classify.folds import make_folds
from ontolift.classify.relations import classifiers, features, phrases
from ontolift.classify.relations.classifiers import CLASSIFIERS, PaperClassifier
from ontolift.classify.relations.experiments import MACRO, TASKS, SentenceMethod
from ontolift.classify.relations.features import bag_of_words, concepts
from ontolift.relations.evaluation import cross_validate
from ontolift_loaders.sentences import RELATIONS


@pytest.fixture(scope="module")
def corpus(labelled, sentence):
    return [sentence(text) for text, _ in labelled], np.array([label for _, label in labelled])


def test_bag_of_words_and_its_filters(sentence):
    text = "However, the flu (H1N1) ---- spread; spread [fast]."
    assert bag_of_words(sentence(text)) == ["h1n1", "spread", "spread", "fast"]
    training = [sentence("Twice twice thrice."), sentence("Rare rare spread spread spread.")]
    fitted = PaperClassifier(representation=["bow"]).fit(training, ["cure", "none"])
    assert fitted.transform(training).toarray().tolist() == [[0], [3]]
    assert list(fitted.counters_["bow"].get_feature_names_out()) == ["spread"]


def test_phrases_are_lemmatised(sentence):
    own = sentence("The new inhibitors have reversed the toxic effects of two drugs.")
    assert phrases.noun_phrases(own) == ["inhibitor", "toxic effect", "drug"]
    assert phrases.verb_phrases(own) == ["reverse"]


def test_concepts_hypernyms_negation_and_masking(sentence):
    own = sentence("Aspirin caused no stroke.")
    assert concepts(own) == ["aspirin", "T121", "stroke", "T047"]
    assert set(features.hypernyms(own)) - set(concepts(own)) == {"vascular", "brain"}
    assert features.negation(own) == ["DISEASE"]
    assert "TREATMENT caus" in features.between(own)
    assert features.masked(own) == features.masked(sentence("Heparin caused no asthma."))


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_each_of_the_six_learns_but_the_majority(corpus, classifier):
    result = cross_validate(
        SentenceMethod(classifier, ("bow",)), TASKS["three"], *corpus, repeats=1
    )
    assert (result.accuracy.mean > 0.6) == (classifier != "majority")


def test_figures_agree_with_scikit_learn(corpus):
    sentences, labels = corpus
    task = TASKS["flat"]
    X, y = np.array(sentences), np.array([task.classes[label] for label in labels])
    peer = make_pipeline(CountVectorizer(analyzer=concepts), ComplementNB())
    scores = []
    for train, test in make_folds(labels, repeats=2):
        predicted = peer.fit(X[train], y[train]).predict(X[test])
        scores.append(f1_score(y[test], predicted, labels=RELATIONS, average="macro"))
    result = cross_validate(
        SentenceMethod("cnb", ("concepts",)), task, sentences, labels, repeats=2
    )
    assert 0 < result.f1[MACRO].mean == pytest.approx(np.mean(scores))


def test_duplicates_stay_in_one_fold(sentence):
    """Only a twin in the training folds could tell these labels."""
    texts = [f"Code word{n}." for n in range(60)]
    labels = ["cure", "prevent"] * 30
    twins = [sentence(text) for text in texts * 2 + [text.upper() for text in texts] * 2]
    result = cross_validate(
        SentenceMethod("nb", ("bow",)), TASKS["three"], twins, labels * 4, repeats=1
    )
    assert result.accuracy.mean < 0.6


def test_the_pipeline_is_run_and_only_the_default_may_decline(corpus, sentence):
    unseen = ["Samples were taken.", "Asthma was common in ward B.", "Heparin prevents asthma."]
    unseen = list(map(sentence, unseen))
    paper = SentenceMethod("nb", ("bow", "concepts")).estimator(TASKS["pipeline"]).fit(*corpus)
    first, forced, last = paper.predict(unseen)
    assert (first, forced in RELATIONS, last) == ("none", True, "prevent")
    own = SentenceMethod().estimator(TASKS["pipeline"]).fit(*corpus)
    assert own.predict(unseen).tolist() == ["none", "none", "prevent"]


def test_a_class_that_cannot_be_learned_is_not_given_to_everything(sentence):
    alike = [sentence(f"Sample {n} was taken.") for n in range(100)]
    fitted = classifiers.SentenceClassifier().fit(alike, np.array(["cure"] * 3 + ["none"] * 97))
    assert set(fitted.predict(alike)) == {"none"}


@pytest.mark.parametrize("many", [1, classifiers.MANY])
def test_the_default_learns_a_signal_and_nothing_from_noise(corpus, monkeypatch, many):
    monkeypatch.setattr(classifiers, "MANY", many)
    sentences, labels = corpus
    shuffled = np.random.default_rng(0).permutation(labels)
    real, noise = (
        cross_validate(
            SentenceMethod(), TASKS["three"], sentences, y, folds=3, repeats=1
        ).accuracy.mean
        for y in (labels, shuffled)
    )
    assert real > 0.95
    assert noise < 0.55


def test_accuracy_floor_on_biotext(data, open_graph_folder):
    corpus = data / "relations/sentences_with_roles_and_relations.txt"
    report = ol.relations.evaluate(corpus, graph=open_graph_folder, task="three", repeats=1)
    assert report.tasks["three"].results["default"].f1[MACRO].mean > 0.78
