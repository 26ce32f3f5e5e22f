import re
from collections import Counter

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from ontolift.classify.relations.features import KINDS
from ontolift.classify.relations.sentences import without_repeats
from ontolift_loaders.errors import InputError
from ontolift_loaders.relation_corpora import HARM, of_sentence, read_corpora
from ontolift_loaders.sentences import LabelledSentence, plain_sentence, read_sentences

TOKENS = "Aspirin ( 75 mg ) , unlike warfarin , did n't prevent stroke in 5 % of Ann 's cases ."
PRINTED = "Aspirin (75 mg), unlike warfarin, didn't prevent stroke in 5% of Ann's cases."
TAGS = ["<DIS>", "</DIS>", "<TREAT_PREV>", "</TREATONLY>", "< /DIS_SIDE_EFF_NO >", "<TO_SEE>"]


def read(tmp_path, content, name="sentences.csv", **options):
    (tmp_path / name).write_bytes(content.encode("latin-1"))
    return list(read_sentences([tmp_path / name], **options))


@given(st.lists(st.tuples(st.integers(0, 20), st.sampled_from(TAGS)), max_size=6))
def test_tags_leave_no_trace_wherever_they_stood(insertions):
    tokens = TOKENS.split()
    for at, tag in insertions:
        tokens.insert(at, tag)
    assert plain_sentence(f" {' '.join(tokens)} ") == PRINTED


@pytest.mark.parametrize("kind", KINDS)
def test_no_term_depends_on_case_or_spacing(sentence, kind):
    printed = PRINTED.replace("didn't", "did not")
    tokenised = TOKENS.replace("n't", "not").replace(" ", "  ").lower()
    terms = KINDS[kind](sentence(printed))
    assert terms
    assert KINDS[kind](sentence(tokenised)) == terms


def test_biotext_lines(tmp_path, caplog):
    caplog.set_level("INFO")
    lines = (
        " <TREAT> Aspirin </TREAT> for <DIS> Sézary syndrome </DIS> . ||TREAT_FOR_DIS\r\n\r\n"
        "<TO_SEE> Unsure .||TO_SEE\r\n"
        "The `` early '' group ( p & # 60 ; 0.05 ) .||NONE\r\n"
    )
    assert read(tmp_path, lines, "corpus.txt") == [
        ("Aspirin for Sézary syndrome.", "cure", ("Aspirin",), ("Sézary syndrome",)),
        ('The "early" group (p < 0.05).', "none", (), ()),
    ]
    assert "left out 1 unresolved" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        "sentence,label\nIt hurt.,side_effect\n",
        "My sentences\n\nRelation;Id;Text\nSide Effect;7;It hurt.\n;;\n",
        "TEXT\tCLASS\nIt hurt.\tSIDE_EFF\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content) == [LabelledSentence("It hurt.", "side_effect")]


def test_workbook_with_named_columns(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "own.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["label", "verdict", "claim"])
        sheet.write_row(1, 0, ["x", "Cure", "It helped."])
    found = read_sentences([tmp_path / "own.xlsx"], text_column="claim", label_column="verdict")
    assert list(found) == [LabelledSentence("It helped.", "cure")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("sentence,label\nA.,cure\nB.,cured\n", "line 3: 'cured' is not a label. Use one of cure"),
        ("sentence,label\nA.,\n", "line 2: no label"),
        ("sentence,label\n ,cure\n", "line 2: the sentence is empty"),
        ("claim,verdict\nA.,cure\n", "Its columns are claim, verdict"),
        ("A .||NONE\nB .||NONE\nC .\n", "line 3: expected a sentence, then ||"),
        ("", "give the BioText corpus"),
    ],
)
def test_faults_are_placed(tmp_path, content, message):
    with pytest.raises(InputError, match=re.escape(message)):
        read(tmp_path, content)


def test_repeats_go_and_disagreements_stay():
    rows = [("It helped.", "cure"), ("it  helped", "cure"), ("It helped.", "none")]
    texts = [of_sentence(LabelledSentence(*row)) for row in rows]
    assert without_repeats(texts) == [texts[0], texts[2]]


def corpus(tmp_path, content):
    (tmp_path / "corpus.txt").write_text(content)
    return read_corpora(tmp_path / "corpus.txt")


def test_a_table_may_name_its_pairs(tmp_path):
    (text,) = corpus(tmp_path, "sentence,label,drug,disease\nA for b and c.,cure,a,B\n")
    assert [(name.start, name.kind) for name in text.names] == [(0, "TREATMENT"), (6, "DISEASE")]
    assert (text.relations, text.others) == ({("a", "B"): {"cure"}}, {"none"})


def test_the_ade_corpus_says_only_what_is_a_harm(tmp_path):
    line = "123|Rash and itch on gold.|{}|90|94|gold|107|111\r\n"
    harms, other = corpus(tmp_path, line.format("Rash") + line.format("itch") + "45 NEG It rained.")
    assert harms.relations == {("gold", "Rash"): HARM, ("gold", "itch"): HARM}
    assert [harms.document.text[n.start : n.end] for n in harms.names] == ["gold", "Rash", "itch"]
    assert harms.others == other.others == {"none", "cure", "prevent"}
    assert (harms.document.pmid, other.document.text) == ("123", "It rained.")
    with pytest.raises(InputError, match="line 2: expected a line of DRUG-AE"):
        corpus(tmp_path, "45 NEG It rained.\nIt stopped.\n")


def test_a_pubtator_file_says_as_much_as_its_kinds_of_relation(tmp_path):
    marked = "7|t|Gold rash\n7|a|\n7\t0\t4\tGold\tChemical\tG\n7\t5\t9\trash\tDisease\tR|S\n"
    (harms,) = corpus(tmp_path, f"{marked}7\tCID\tG\tR\n")
    assert (harms.relations["G", "R"], harms.others) == (HARM, {"none", "cure", "prevent"})
    assert harms.names[1].ids == ("R", "S")
    both = "7\tNegative_Correlation\tR\tG\tNo\n7\tPositive_Correlation\tG\tS\tNovel\n"
    (text,) = corpus(tmp_path, marked + both)
    assert (text.relations["G", "R"], text.others) == ({"cure", "prevent"}, {"none"})
    with pytest.raises(InputError, match="no relation to learn from"):
        corpus(tmp_path, marked)


def test_the_real_corpus_keeps_no_tag_or_trace(data):
    found = list(read_sentences([data / "relations/sentences_with_roles_and_relations.txt"]))
    sizes = Counter(one.label for one in found)
    assert (len(found), sizes["cure"], sizes["prevent"], sizes["side_effect"]) == (
        3580,
        830,
        63,
        30,
    )
    trace = re.compile(r"<\W*(DIS|TREAT|TO_SEE)|\|\||\s\s|^\s|\s$| [,;)]")
    assert not [text for text, *_ in found if trace.search(text)]
