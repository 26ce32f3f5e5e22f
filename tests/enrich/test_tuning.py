"""A model-written corpus whose annotators skip drug classes, and have words of their own."""

import json
import re
import tomllib

import pytest

import ontolift
from ontolift import Enricher, OntoliftError, read_tuning
from ontolift.graph.build import build_graph
from ontolift.graph.store import write_graph
from support.graphs import ontology

CLASSES = [f"{letter}ostatics" for letter in ("bel", "cor", "dun", "fen", "gal", "hul", "jor")]
DRUGS = [f"{letter}azepam" for letter in ("bri", "clu", "dro", "fla", "gre", "klo", "pru")]
DISORDERS = {
    "gout": "Gout",
    "mi": "Myocardial Infarction",
    "sclerosis": ["Multiple Sclerosis", "MS"],
    "stenosis": ["Mitral Stenosis", "MS"],
    "cystitis": "Cystitis",
    "bleeding": "Hemorrhage",
    "relapse": "Relapse",
    "wilson": "Wilson Disease",
}
SENTENCE = (
    "[{drug}|{drug}] and other {kind} for [gout|gout], [ticker trouble|mi], [MS|stenosis], "
    "[hemorrhagic cystitis|bleeding+cystitis] and [Wilson disease|OMIM:277900], with relapse "
    "despite [calcium|calcium] blockers or [calcium|calcium]."
)
NEW_TEXT = (
    f"{DRUGS[-1]} and other {CLASSES[-1]} for ticker troubles, MS, hemorrhagic cystitis and "
    "Wilson's disease, with relapse despite calcium blockers."
)


@pytest.fixture(scope="module")
def location(tmp_path_factory):
    chemicals = {name: name for name in (*CLASSES, *DRUGS, "calcium", "actions", "compounds")}
    chemicals["blockers"] = "Calcium Blockers"
    edges = [(kind, "actions") for kind in (*CLASSES, "blockers")]
    edges += [(drug, "compounds") for drug in DRUGS] + list(zip(DRUGS, CLASSES, strict=True))
    types = dict.fromkeys(DISORDERS, "T047") | dict.fromkeys(chemicals, "T121")
    folder = tmp_path_factory.mktemp("graph")
    write_graph(build_graph(ontology(DISORDERS | chemicals, edges, types=types)), folder)
    return folder


def pubtator(number, marked):
    text, lines = "", []
    for plain, name, id_ in re.findall(r"([^[]*)(?:\[(.*?)\|(.*?)\])?", marked):
        text += plain
        if name:
            lines.append(f"{number}\t{len(text)}\t{len(text + name)}\t{name}\tThing\t{id_}")
            text += name
    return "\n".join([f"{number}|t|{text}", f"{number}|a|Done.", *lines, "", ""])


@pytest.fixture(scope="module")
def gold(tmp_path_factory):
    path = tmp_path_factory.mktemp("gold") / "gold.pubtator"
    marked = [
        SENTENCE.format(drug=DRUGS[at % 6], kind=CLASSES[at % 6]) + "!" * at for at in range(18)
    ]
    path.write_text("".join(map(pubtator, range(1, 19), marked)))
    return path


@pytest.fixture(scope="module")
def result(gold, location):
    return ontolift.tune(gold, gold.with_name("corpus.toml"), graph=location, folds=3)


def linked(location, **settings):
    with Enricher(location, **settings) as enricher:
        mentions = enricher.enrich_text(NEW_TEXT).mentions
    return {one.text: (*one.concepts, *one.codes) for one in mentions}


def test_new_text_is_linked_as_the_annotators_would(result, location):
    """The drug and its class are in no gold document."""
    assert {CLASSES[-1], "relapse", "calcium blockers"} <= linked(location).keys()
    assert linked(location, tuned=result.tuning) == {
        DRUGS[-1]: (DRUGS[-1],),
        "ticker troubles": ("mi",),
        "MS": ("stenosis",),
        "hemorrhagic cystitis": ("bleeding", "cystitis"),
        "Wilson's disease": ("wilson", "tuned:OMIM:277900"),
        "calcium": ("calcium",),
    }


def test_the_gain_is_measured_on_documents_that_were_held_out(result, tmp_path, location):
    assert result.before["All"].ids_per_document.f1 < 0.7
    assert result.after["All"].ids_per_document.f1 == 1
    # No name comes twice, so there is nothing to gain.
    unique = [pubtator(at, f"[gout|gout] and [{'w' + 'o' * at}bble|mi]") for at in range(1, 7)]
    (tmp_path / "unique.txt").write_text("".join(unique))
    unlearnable = ontolift.tune(tmp_path / "unique.txt", graph=location, folds=2)
    assert len(unlearnable.tuning.names) == 6
    assert unlearnable.after["All"].span_and_id == unlearnable.before["All"].span_and_id


def test_the_file_reads_back_and_can_be_edited(result, gold, location, tmp_path):
    text = gold.with_name("corpus.toml").read_text()
    assert read_tuning(gold.with_name("corpus.toml")) == result.tuning
    assert '"ticker trouble" = "mi"  # Myocardial Infarction' in text
    (tmp_path / "mine.toml").write_text(
        'version = 1\nskipped_names = ["MS"]\n[names]\nother = "gout"'
    )
    mine = linked(location, tuned=tmp_path / "mine.toml")
    assert ("MS" in mine, mine["other"], mine["relapse"]) == (False, ("gout",), ("relapse",))


def test_the_user_s_own_lists_outrank_the_tuning(result, location):
    own = {"extra_terms": {"relapse": "relapse"}, "blocked_terms": ["stenosis"], "types": "DISO"}
    found = linked(location, tuned=result.tuning, **own)
    assert "relapse" in found
    assert not {"MS", "calcium", DRUGS[-1]} & found.keys()


def test_the_command_equals_the_function(cli, result, gold, location, tmp_path):
    output = tmp_path / "corpus.toml"
    arguments = ("tune", gold, "-o", output, "--graph", location, "--folds", 3)
    assert "1.000" in cli(*arguments).out
    assert output.read_text() == gold.with_name("corpus.toml").read_text()
    assert tomllib.loads(output.read_text())["version"] == 1
    scores = cli("score", gold, "--graph", location, "--tuned", output, "--json")
    assert json.loads(scores.out)["All"]["span_and_id"]["f1"] == 1


def test_a_model_keeps_its_tuning(result, location, tmp_path):
    texts = [f"{name} number {at}" for at in range(6) for name in ("ticker trouble", "gout")]
    rows = [f"{text},{int('ticker' in text)}" for text in texts]
    (tmp_path / "labelled.csv").write_text("\n".join(["text,included", *rows]))
    data = ontolift.read_labelled(tmp_path / "labelled.csv", label="included")
    ontolift.train(data, graph=location, tuned=result.tuning).save(tmp_path / "review.model")
    assert (
        ontolift.load_model(
            tmp_path / "review.model", graph=location
        ).predictor.info.enrichment.settings.tuned
        == result.tuning
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("version = 2", "format is 2"),
        ("version = 1\nname = 3", "unknown field"),
        ("version = 1\n[names\n", "line 2"),
        ('version = 1\n[names]\nwobble = "lost"', "lost, which the graph does not have"),
        ("version = 1\n[weights]\nany = nan", "weights"),
    ],
)
def test_a_faulty_file_is_refused(location, tmp_path, content, message):
    (tmp_path / "bad.toml").write_text(content)
    with pytest.raises(OntoliftError, match=message):
        linked(location, tuned=tmp_path / "bad.toml")


def test_gold_of_another_vocabulary_is_refused(location, tmp_path):
    (tmp_path / "gold.txt").write_text(pubtator(1, "[gout|X1]") + pubtator(2, "[MS|X2]"))
    with pytest.raises(OntoliftError, match="none of the gold ids"):
        ontolift.tune(tmp_path / "gold.txt", tmp_path / "out.toml", graph=location)
    assert not (tmp_path / "out.toml").exists()


def test_one_document_is_enough_to_learn_a_name(location, tmp_path):
    (tmp_path / "gold.txt").write_text(pubtator(1, "[ticker trouble|mi] and [wobbles|X1]"))
    result = ontolift.tune(tmp_path / "gold.txt", graph=location)
    assert "ticker troubles" in linked(location, tuned=result.tuning)
    assert len(result.warnings) == 2
