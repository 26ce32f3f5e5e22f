import pytest

from ontolift import Enricher
from ontolift.enrich.matching.abbreviations import find_definitions


def pairs(text):
    return [(short, text[start:end]) for short, start, end in find_definitions(text)]


@pytest.mark.parametrize(
    ("text", "short", "long"),
    [
        ("We ran a heat stress test (HST) twice.", "HST", "heat stress test"),
        ("an acute and allergic alveolitis (AAA)", "AAA", "acute and allergic alveolitis"),
        ("the beta blockers (BBs; n = 4)", "BBs", "beta blockers"),
        ("given 2,4-dinitrophenol (DNP)", "DNP", "2,4-dinitrophenol"),
        ("low free triiodothyronine (T3)", "T3", "triiodothyronine"),
        ("In PD (Parkinson disease) it", "PD", "Parkinson disease"),
        ("a drug (sodium valproate, SV) was", "SV", "sodium valproate"),
        ("in myotonic dystrophy (DM) it", "DM", "myotonic dystrophy"),
        ("a test (by optical density [OD] alone)", "OD", "optical density"),
    ],
)
def test_a_definition_is_found(text, short, long):
    assert pairs(text) == [(short, long)]


@pytest.mark.parametrize(
    "text",
    [
        "in children (Lee et al., 2004)",
        "(MS) opens this text",
        "a significant difference (p < 0.05)",
        "It was mild. Sclerosis (MS) followed",
        "patients (a) with",
        ")(" * 50 + "[(",
    ],
)
def test_other_brackets_define_nothing(text):
    assert pairs(text) == []


def test_a_definition_holds_throughout_its_own_document_only(graph):
    texts = [
        "PD trial. Parkinson disease (PD) is common. PD patients, PDs, but not PDF.",
        "PD (Parkinson disease) and PD",
        "We used peritoneal dialysis (PD). PD worked.",
        "PD alone",
    ]
    meant = [
        [mention.concepts[0] for mention in document.mentions if mention.text.startswith("PD")]
        for document in Enricher(graph).enrich(texts)
    ]
    assert meant == [["parkinson"] * 4, ["parkinson"] * 2, ["dialysis"] * 2, []]


def test_an_unlisted_long_form_hides_the_listed_senses(found):
    assert found("By mass spectrometry (MS). MS was quick.") == []


def test_a_definition_settles_an_ambiguous_acronym(enrich):
    last = enrich("Mitral valve stenosis (MS) with optic neuritis and Parkinson disease: MS")
    assert last.mentions[-1].candidates == ("stenosis",)
