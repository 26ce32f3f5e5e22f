import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from ontolift.enrich.transformer import EnrichTransformer

TEXT = "Off-label p53 after a heart attack"
PARENTS = {"heart-disease": 1, "ischemia": 1, "necrosis": 1}


@pytest.mark.parametrize(
    ("depth", "hypernyms"),
    [(0, {}), (1, PARENTS), (2, PARENTS | {"disease": 2}), (None, PARENTS | {"disease": 2})],
)
def test_each_ancestor_stands_once_at_its_least_depth(enrich, depth, hypernyms):
    assert enrich(TEXT, depth=depth).hypernyms == {"mi": hypernyms}


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"strategy": "add"}, "off label p53 after a heart attack"),
        ({"strategy": "replace"}, "off label p53 after a"),
        ({"strategy": "only"}, ""),
        ({"strategy": "replace", "match": "exact"}, "offlabel p after a"),
    ],
)
def test_strategies(enrich, settings, words):
    assert enrich(TEXT, depth=1, **settings).tokens == [*words.split(), "mi", *PARENTS]


def test_a_word_that_a_line_break_cut_is_one_token(enrich):
    assert enrich("an obser-\nvation").tokens == ["an", "observation"]


def test_senses_that_share_an_ancestor_add_it_once(enrich):
    tokens = enrich("MS", wsd="all").tokens
    assert tokens == ["sclerosis", "stenosis", "nervous", "disease", "heart-disease"]


def test_a_grid_search_finds_that_hypernyms_help(graph):
    texts = ["arrhythmia", "optic neuritis", "mitral valve stenosis", "Parkinson disease"]
    pipeline = make_pipeline(
        EnrichTransformer(graph.location),
        CountVectorizer(analyzer=lambda document: document.tokens),
        MultinomialNB(),
    )
    search = GridSearchCV(pipeline, {"enrichtransformer__depth": [0, 1]}, cv=2)
    search.fit(texts, [0, 1, 0, 1])
    assert list(search.cv_results_["mean_test_score"]) == [0.5, 1]
