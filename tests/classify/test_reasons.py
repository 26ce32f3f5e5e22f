"""Reasons, from weights that are set by hand."""

import re

import numpy as np
import pytest

from ontolift import Document
from ontolift.classify import Explainer, LiftFeatures, ThesisClassifier
from ontolift.classify.reasons import FAINTEST, _strongest
from ontolift.enriched import EnrichedDocument, Mention

HYPERNYMS = {
    "oxy": {"acid": 1, "blocker": 1, "organic": 2},
    "tolt": {"blocker": 1},
    "acid": {"organic": 1},
    "xero": {},
}
PHRASES = {
    "Oxybutynin": "oxy",
    "tolterodine": "tolt",
    "mandelic acid": "acid",
    "dry mouth": "xero",
}
NAMES = {"blocker": "Muscarinic Antagonists", "acid": "Acids, Carbocyclic", "oxy": "oxybutynin"}


def enriched(**sections):
    document = EnrichedDocument.without_concepts(Document(id="1", **sections))
    for found in re.finditer("|".join(PHRASES), document.text):
        ids = (PHRASES[found[0]],)
        document.mentions.append(Mention(*found.span(), found[0], found[0], ids, ids, False, ()))
    document.hypernyms = {m.concepts[0]: HYPERNYMS[m.concepts[0]] for m in document.mentions}
    return document


def reasons(weights, **sections):
    document = enriched(**sections)
    features = LiftFeatures().fit([document, document])
    terms = [term.rpartition(":")[2] for term in features.get_feature_names_out()]
    explainer = Explainer(features, np.array([weights.get(term, 0.0) for term in terms]), NAMES)
    empty, found, again = explainer.explain([enriched(), document, document])
    assert (empty, again) == (([], [], []), found)
    return found


def test_words_are_quoted_whole_and_strongest_first():
    found = reasons(
        {
            "doubl": 9,
            "middl": 8,
            "mouth": 3,
            "random": 1,
            "assign": 1,
            "rat": -1,
            "the": 9,
            "12": 9,
        },
        abstract="The 12 were randomly assigned (double-blind). Rats had a dry mouth; randomly.",
        keywords=("Humans", "*Middle Aged", "Acids, Carbocyclic"),
    )
    assert found == (
        ["double-blind", "Middle Aged", "dry mouth", "randomly assigned"],
        [],
        ["Rats"],
    )


def test_no_phrase_runs_over_punctuation_or_from_one_heading_into_the_next():
    weights = {"safe": 4, "cheap": 3, "human": 2, "carbocycl": 1}
    found = reasons(weights, title="Safe. Cheap", keywords=("Humans", "Acids, Carbocyclic"))
    assert found.words == ["Safe", "Cheap", "Humans", "Acids, Carbocyclic"]


def test_a_chain_folds_into_its_strongest_link():
    text = "Oxybutynin, a mandelic acid, and tolterodine gave a dry mouth"
    weights = {"blocker": 4, "acid": 1, "organic": 1, "oxy": 1, "xero": -1}
    found = reasons(weights, abstract=text)
    assert found.concepts == ["Oxybutynin / tolterodine → Muscarinic Antagonists"]
    assert found.against == ["dry mouth"]


def test_a_hypernym_that_adds_nothing_is_not_named_and_one_without_a_name_gives_its_id():
    assert reasons({"oxy": 1, "acid": 1, "organic": 1}, title="Oxybutynin").concepts == [
        "oxybutynin"
    ]
    assert reasons({"organic": 1}, title="Oxybutynin").concepts == ["Oxybutynin → organic"]


def test_text_without_spaces_keeps_its_other_words_in_place():
    assert reasons({"safe": 1, "血压": 2}, abstract="高血压 İ is safe").words == ["血压", "safe"]


@pytest.mark.parametrize("stem", [True, False])
def test_the_thesis_joins_hyphens_and_reasons_restore_them(stem):
    X = [enriched(title=title) for title in ("Off-label uses", "Licensed uses")] * 3
    fitted = ThesisClassifier(strategy=None, stem=stem).fit(X, np.array([1, 0] * 3))
    [found] = Explainer(fitted, fitted.svm_.coef_, {}).explain(X[:1])
    assert found.words[0].startswith("Off-label")


@pytest.mark.parametrize("seed", range(5))
def test_the_strongest_of_each_row_are_those_that_a_sort_gives(seed):
    chance = np.random.default_rng(seed)
    rows, kinds = np.sort(chance.integers(20, size=150)), chance.integers(3, size=150)
    strengths = 3.0 ** chance.integers(5, size=150)
    expected = []
    for row in np.unique(rows):
        firsts = {(-strengths[at], kinds[at]): at for at in np.flatnonzero(rows == row)[::-1]}
        least = FAINTEST * strengths[rows == row].max()
        expected += [firsts[key] for key in sorted(firsts)[:4] if -key[0] >= least]
    assert _strongest(rows, strengths, kinds, 4).tolist() == expected


def test_ties_go_by_the_text_whatever_else_is_explained():
    one, other = enriched(body="tolterodine, dry mouth"), enriched(body="dry mouth, tolterodine")
    for document in (one, other):
        document.hypernyms = {"tolt": {"blocker": 1}, "xero": {"blocker": 1}}
    features = LiftFeatures().fit([one, other])
    explainer = Explainer(features, features.get_feature_names_out() == "concept:blocker", NAMES)
    assert [found.concepts for found in explainer.explain([one, other])] == [
        ["tolterodine / dry mouth → Muscarinic Antagonists"],
        ["dry mouth / tolterodine → Muscarinic Antagonists"],
    ]
