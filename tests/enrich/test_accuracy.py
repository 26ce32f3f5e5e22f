"""Floors a little below what benchmarks/concepts.py measures."""

import pytest

from ontolift import Enricher, tune


@pytest.fixture(scope="module")
def enricher(open_graph_folder):
    with Enricher(open_graph_folder, depth=0) as opened:
        yield opened


@pytest.mark.parametrize(
    ("corpus", "floors"),
    [
        ("CDR_DevelopmentSet.PubTator.txt", {"Disease": 0.78, "Chemical": 0.75}),
        ("NCBIdevelopset_corpus.txt", {"Disease": 0.69}),
    ],
)
def test_concepts(enricher, data, corpus, floors):
    scores = enricher.score(data / "concepts" / corpus)
    for kind, floor in floors.items():
        assert scores[kind].ids_per_document.f1 > floor


def test_tuning(enricher, data):
    tuning = tune(
        data / "concepts/CDR_TrainingSet.PubTator.txt", graph=enricher.graph, folds=0
    ).tuning
    scores = Enricher(enricher.graph, tuned=tuning).score(
        data / "concepts/CDR_DevelopmentSet.PubTator.txt"
    )
    assert scores["Disease"].ids_per_document.f1 > 0.83
    assert scores["Chemical"].ids_per_document.f1 > 0.88


def test_senses_of_abbreviations_that_the_weights_never_saw(enricher, data):
    cases = list(enricher.disambiguate(data / "senses" / "abbreviations.jsonl"))
    assert sum(case["sense"] == case["gold"] for case in cases) / len(cases) > 0.85
