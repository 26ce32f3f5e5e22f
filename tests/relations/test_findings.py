import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import asdict

from ontolift.classify.relations.sentences import split_sentences
from ontolift.classify.relations.statements import statements_in
from ontolift.relations import Finding
from ontolift_loaders.documents import Document
from ontolift_loaders.sentences import RELATIONS

CHANCES = {"cure": 0.95, "prevent": 0.5, "side_effect": 0.2}


@pytest.mark.parametrize(
    "sentences",
    [
        ["Aspirin vs. placebo (e.g. for H. pylori) was tried.", "It helped."],
        ["We gave 5 mg. b.i.d. for a week.", "p53 rose."],
        ["A line that is\nwrapped goes on.", "So does this\r\none."],
        ["(1) Aspirin helped.", "It was cheap.", "(2) Warfarin did not."],
        ["Sézary’s 😀 sign was seen.", "RESULTS: Stroke fell by 2.5%."],
    ],
)
def test_splitting(enricher, sentences):
    document = enricher.enrich_text("  ".join(sentences))
    assert [sentence.text for sentence in split_sentences(document)] == sentences


def test_sections_end_sentences_and_keywords_are_none(enricher):
    record = Document(
        id="1", title="Aspirin for stroke", abstract="It helped.; It hurt.", keywords=("Asthma",)
    )
    found = list(split_sentences(next(enricher.enrich([record]))))
    assert [sentence.text for sentence in found] == ["Aspirin for stroke", "It helped.", "It hurt."]
    assert [len(sentence.mentions) for sentence in found] == [2, 0, 0]


PIECES = ["Aspirin", "stroke", "nephritis", "not", "caused", "İ", "😀", "ß", "(a)", *' .;,()"\n\r']


@given(st.lists(st.sampled_from(PIECES), max_size=40), st.sampled_from(RELATIONS))
def test_offsets_index_the_document_and_no_word_is_lost(enricher, pieces, relation):
    document = enricher.enrich_text(" ".join(pieces))
    sentences = list(split_sentences(document))
    kept = "".join(sentence.text for sentence in sentences)
    assert list(filter(str.isalnum, kept)) == list(filter(str.isalnum, document.text))
    for sentence in sentences:
        assert document.text[sentence.start : sentence.end] == sentence.text
        for row in map(asdict, map(Finding.of, statements_in(sentence, relation, CHANCES))):
            for role in ("treatment", "disease"):
                if row[role]:
                    written = document.text[row[f"{role}_start"] : row[f"{role}_end"]]
                    assert written.lower() == row[role]


@pytest.mark.parametrize(
    ("text", "predicted", "expected"),
    [
        ("In patients with diabetes, aspirin prevented stroke.", "prevent", "aspirin stroke"),
        ("Bleeding was caused by warfarin given for stroke.", "side_effect", "warfarin bleeding"),
        ("Asthma patients on clozapine developed nausea.", "side_effect", "clozapine nausea"),
        ("Aspirin was better than oral warfarin for migraine.", "cure", "aspirin migraine"),
        ("Serum calcium fell in diabetes treated with metformin.", "cure", "metformin diabetes"),
        ("Aspirin for clozapine-induced migraine.", "cure", "aspirin migraine"),
        ("Heparin sodium nasal spray for migraine.", "cure", "heparin migraine"),
        ("Placebo or aspirin for migraine.", "cure", "aspirin migraine"),
        ("Calcium antagonists for migraine.", "cure", "calcium antagonists migraine"),
        ("Splenectomy cured the anemia.", "cure", "splenectomy anemia"),
        ("Aspirin (ASP) for migraine.", "cure", "aspirin migraine"),
        ("Aspirin 75 mg or heparin for stroke.", "cure", "aspirin stroke, heparin stroke"),
        ("Aspirin caused asthma and nausea.", "side_effect", "aspirin asthma, aspirin nausea"),
    ],
)
def test_the_pair_is_the_one_that_the_sentence_relates(sentence, text, predicted, expected):
    found = list(statements_in(sentence(text), predicted, CHANCES))
    assert ", ".join(f"{f.treatment.name} {f.disease.name}" for f in found) == expected
    assert {finding.relation for finding in found} == {predicted}


@pytest.mark.parametrize(
    ("text", "predicted", "known", "expected"),
    [
        ("Aspirin induced asthma.", "cure", RELATIONS, "side_effect"),
        ("Aspirin induced asthma.", "cure", ["cure", "none"], "cure"),
        ("Aspirin reduces the risk of stroke.", "side_effect", RELATIONS, "prevent"),
        ("Aspirin for migraine.", "prevent", RELATIONS, "prevent"),
        ("Nausea after oral metformin.", "cure", RELATIONS, "side_effect"),
        ("Heparin-induced bleeding.", "none", RELATIONS, "side_effect"),
    ],
)
def test_outright_wording_overrules(sentence, text, predicted, known, expected):
    (found,) = statements_in(sentence(text), predicted, {r: CHANCES.get(r) for r in known})
    assert (found.relation, found.score) == (expected, CHANCES[expected])


@pytest.mark.parametrize(
    ("text", "relation", "negated"),
    [
        ("Aspirin did not prevent stroke.", "prevent", True),
        ("Stroke wasn't prevented by aspirin.", "prevent", True),
        ("Aspirin was not associated with a lower risk of stroke.", "prevent", True),
        ("Aspirin failed to relieve migraine.", "cure", True),
        ("Aspirin does not treat migraine.", "cure", True),
        ("Aspirin is ineffective for migraine.", "cure", True),
        (
            "There is no good evidence that oral aspirin in adults causes asthma.",
            "side_effect",
            True,
        ),
        ("No bleeding was seen with warfarin.", "side_effect", True),
        ("Aspirin prevented stroke.", "prevent", False),
        ("Aspirin not only prevented stroke, it was cheap.", "prevent", False),
        ("Aspirin relieved migraine with no side effects.", "cure", False),
        ("Aspirin relieved migraine in those who did not respond to rest.", "cure", False),
        ("Aspirin relieved migraine, but rest did not improve it.", "cure", False),
    ],
)
def test_negation(sentence, text, relation, negated):
    (finding,) = statements_in(sentence(text), relation, CHANCES)
    assert (finding.relation, finding.negated) == (relation, negated)
