"""The classifier of pairs, and what is made of its findings. The texts are model-written."""

import csv
import io
from itertools import cycle, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

import ontolift as ol
from ontolift.classify.relations import pair_classifier, vetoes
from ontolift.classify.relations.guessing import NameGuesser
from ontolift.classify.relations.pairs import pairs_in
from ontolift.classify.relations.softmax import PartialSoftmax
from ontolift.execution import runner
from ontolift.graph.store import write_graph
from ontolift.relations.indications import Indications
from ontolift_loaders.relation_corpora import MarkedName
from support.neo4j import empty

PIECES = "aspirin heparin stroke nausea -induced not but and ( ) ; . caused vaccine İ 😀".split()
RECORDS = [
    ("a", 2001, "First trial", "Inderal is effective in the treatment of asthma."),
    ("b", 2009, "Second trial", "We treated asthma with propranolol. Propranolol caused nausea."),
    ("c", 2009, "SECOND TRIAL.", "We treated asthma with propranolol."),
    ("d", 2005, "Third trial", "Inderal is effective in the treatment of migraine."),
    ("e", None, "", "Aspirin prevents stroke in adults. We treated diabetes with aspirin."),
    ("f", 2012, "A failure", "Aspirin does not prevent nausea in adults."),
    ("g", 2012, "A case", "We treated asthma with heparin."),
]


@pytest.fixture
def records(tmp_path):
    with (tmp_path / "records.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "year", "title", "abstract"), *RECORDS])
    return tmp_path / "records.csv"


@pytest.fixture(scope="module")
def find(model, graph):
    return ol.relations.load_model(model, graph=graph).find


def triples(findings):
    return [(one.treatment, one.relation, one.disease) for one in findings]


def test_with_known_classes_it_is_logistic_regression():
    random = np.random.default_rng(0)
    X = random.normal(size=(400, 5))
    y = (X[:, :3] + random.gumbel(size=(400, 3))).argmax(axis=1)
    own = PartialSoftmax(np.eye(3), C=0.3).fit(X, np.eye(3, dtype=bool)[y])
    peer = LogisticRegression(C=0.3).fit(X, y)
    assert own.predict_proba(X) == pytest.approx(peer.predict_proba(X), abs=0.02)


def test_probabilities_are_recovered_where_most_examples_say_only_harm_or_not():
    random = np.random.default_rng(0)
    X = random.normal(size=(4000, 3))
    truth = np.exp(2 * X) / np.exp(2 * X).sum(axis=1, keepdims=True)
    possible = np.eye(3, dtype=bool)[(2 * X + random.gumbel(size=X.shape)).argmax(axis=1)]
    possible[500:, :2] = ~possible[500:, 2:]
    found = PartialSoftmax(np.eye(3)).fit(X, possible).predict_proba(X)
    assert abs(found - truth).mean() < 0.02


def test_one_sentence_holds_a_use_and_a_harm(find):
    text = "We treated migraine with aspirin, but warfarin caused bleeding in some."
    assert triples(find(text)) == [
        ("aspirin", "cure", "migraine"),
        ("warfarin", "side_effect", "bleeding"),
    ]


def test_a_finding_has_both_sides_and_its_score_sorts_it(find):
    assert not find("Aspirin is effective. Asthma was treated.", min_score=0)
    texts = ["Aspirin caused asthma in some.", "The survey on asthma was in the room with aspirin."]
    stated, unrelated = find(texts, min_score=0)
    assert stated.score > 0.8
    assert unrelated.score < 0.2
    assert list(find(texts)) == [stated]
    with pytest.raises(ol.OntoliftError, match="from 0 to 1"):
        find(texts, min_score=50)


@given(st.lists(st.sampled_from(PIECES), max_size=30), st.booleans())
def test_any_text_gives_findings_whose_offsets_and_scores_hold(find, pieces, has_title):
    text = " ".join(pieces)
    record = {"title": "A study", "abstract": text} if has_title else {"text": f"A study\n\n{text}"}
    for one in find([record], min_score=0):
        assert 0 <= one.score <= 1
        assert one.treatment_text in one.sentence
        assert f"A study\n\n{text.strip()}".count(one.sentence) >= 1
        start, end = (at - one.sentence_start for at in (one.disease_start, one.disease_end))
        assert one.sentence[start:end] == one.disease_text


def test_an_endless_sentence_is_left_out_with_a_warning(find):
    findings = find(["aspirin caused nausea then " * 5_000, "Aspirin caused nausea in some."])
    assert len(findings) == 1
    assert "left out a sentence of more than 500 words" in findings.warnings[0]


def test_accuracy_floor_on_the_training_abstracts_of_bc5cdr(data, open_graph_folder, tmp_path):
    abstracts = (data / "concepts/CDR_TrainingSet.PubTator.txt").read_text().strip().split("\n\n")
    seen, unseen = tmp_path / "seen.txt", tmp_path / "unseen.txt"
    seen.write_text("\n\n".join(abstracts[0::3] + abstracts[1::3]))
    unseen.write_text("\n\n".join(abstracts[2::3]))
    findings = ol.relations.train(seen, graph=open_graph_folder).find(unseen, min_score=0.3)
    rows = (line.split("\t") for line in unseen.read_text().splitlines())
    gold = {(row[0], f"MSH:{row[2]}", f"MSH:{row[3]}") for row in rows if row[1:2] == ["CID"]}
    with ol.open_graph(open_graph_folder) as graph:
        found = {
            (one.id, *codes)
            for one in findings
            if len(both := graph.concepts([one.treatment_id or "", one.disease_id or ""])) == 2
            for codes in product(both[one.treatment_id].codes, both[one.disease_id].codes)
            if all(code.startswith("MSH:") for code in codes)
        }
    assert 2 * len(found & gold) / (len(found) + len(gold)) > 0.4


def test_each_corpus_teaches_what_it_can(graph, labelled, tmp_path, monkeypatch):
    """The table has no side effect, and each of the others has them in one wording of its own."""
    with (tmp_path / "uses.csv").open("w", newline="") as file:
        rows = [row for row in labelled if row[1] != "side_effect"]
        csv.writer(file).writerows([("sentence", "label"), *rows])
    ade, pubtator = [], []
    pairs = product(["aspirin", "heparin", "clozapine", "warfarin"], ["nausea", "stroke", "asthma"])
    for id_, (drug, harm) in enumerate(pairs, start=10_000):
        ade.append(f"{id_}|Blame {drug} over {harm}.|{harm}|0|1|{drug}|0|1\n")
        title = f"{drug} spells {harm}."
        pubtator.append(
            f"{id_}|t|{title}\n{id_}|a|We treated diabetes with {drug}. It rained. It stopped.\n"
            f"{id_}\t0\t{len(drug)}\t{drug}\tChemical\tT\n"
            f"{id_}\t{title.index(harm)}\t{len(title) - 1}\t{harm}\tDisease\tD\n{id_}\tCID\tT\tD\n"
        )
    (tmp_path / "ade.rel").write_text("".join(ade))
    (tmp_path / "cdr.txt").write_text("\n".join(pubtator))
    texts = [
        "Blame metformin over bleeding.",
        {"title": "Metformin spells bleeding.", "abstract": "It rained. It poured. It stopped."},
        "We treated migraine with metformin.",
    ]

    def found(*names):
        ol.relations.train([tmp_path / name for name in names], graph=graph).save(tmp_path / "m")
        model = ol.relations.load_model(tmp_path / "m", graph=graph)
        return [one.relation for text in texts for one in model.find([text])]

    dealt, make_folds = [], pair_classifier.make_folds
    monkeypatch.setattr(pair_classifier, "LEAST_ABSTRACTS", 10)
    monkeypatch.setattr(
        pair_classifier, "make_folds", lambda y, by, **k: dealt.append(by) or make_folds(y, by, **k)
    )
    assert "side_effect" not in found("uses.csv")
    assert found("uses.csv", "ade.rel", "cdr.txt") == ["side_effect", "side_effect", "cure"]
    assert list(dealt[-1]).count("10000") == 2  # One publication in two corpora is one group.
    with pytest.raises(ol.OntoliftError, match="Leave out the ADE"):
        ol.relations.evaluate(tmp_path / "ade.rel", graph=graph)


def test_abstracts_teach_only_names_that_the_graph_lacks(graph, table, tmp_path):
    marked = [
        ("wheezes", "asthma"),
        ("nausea", "stroke"),
        ("spells", "stroke"),
        ("CVAS", "stroke"),
    ] * 2
    marked += [("luminal", "nausea")]
    abstracts = [
        f"{id_}|t|{name} spells trouble {id_}\n{id_}\t0\t{len(name)}\t{name}\tDisease\t{concept}\n"
        f"{id_}\tCID\taspirin\t{concept}\n"
        for id_, (name, concept) in enumerate(marked)
    ]
    (tmp_path / "cdr.txt").write_text("\n".join(abstracts))
    model = ol.relations.train([table, tmp_path / "cdr.txt"], graph=graph)
    assert model.training.enrichment.settings.tuned.names == (("wheezes", "asthma"),)
    model.save(tmp_path / "m")
    found = ol.relations.load_model(tmp_path / "m", graph=graph).find("Aspirin caused wheezes.")
    assert triples(found) == [("aspirin", "side_effect", "asthma")]


def test_a_side_effect_is_given_to_the_drug_of_a_sentence_nearby(
    graph, table, tmp_path, monkeypatch
):
    def abstract(drug, treated, harm, between=""):
        return (
            f"We treated {treated} with {drug}. {between}The commonest adverse event was {harm}. "
            "It rained. It poured."
        )

    lines, drugs = [], ["aspirin", "heparin", "clozapine", "warfarin"]
    cases = product(drugs, ["asthma", "stroke", "diabetes"], ["nausea", "bleeding"])
    for id_, names in enumerate(cases):
        text = f"A trial. {abstract(*names)}"
        lines += [f"{id_}|t|A trial.", f"{id_}|a|{abstract(*names)}"]
        for name, kind in zip(names, ["Chemical", "Disease", "Disease"], strict=True):
            at = text.index(name)
            lines.append(f"{id_}\t{at}\t{at + len(name)}\t{name}\t{kind}\t{name}")
        lines += [f"{id_}\tCID\t{names[0]}\t{names[2]}", ""]
    (tmp_path / "cdr.txt").write_text("\n".join(lines))
    monkeypatch.setattr(pair_classifier, "LEAST_ABSTRACTS", 10)
    find = ol.relations.train([table, tmp_path / "cdr.txt"], graph=graph).find

    text = abstract("metformin", "migraine", "nausea")
    use, harm = find([text, "It rained."])
    assert triples([use, harm]) == [
        ("metformin", "cure", "migraine"),
        ("metformin", "side_effect", "nausea"),
    ]
    assert harm.sentence == text.removesuffix(" It rained. It poured.")
    assert text[harm.treatment_start : harm.treatment_end] == "metformin"
    assert [one.status for one in find(text.replace("was", "was not"))] == ["studied", "denied"]
    assert triples(find(abstract("metformin", "migraine", "heat-induced nausea"))) == triples([use])
    measured = "We treated migraine with metformin. Side effects and nausea were assessed. No. Yes."
    assert "side_effect" not in {one.relation for one in find(measured, min_score=0)}
    far = abstract("metformin", "migraine", "nausea", "It snowed. It thawed. ")
    assert triples(find(far, min_score=0)) == triples([use])


def test_abstracts_teach_what_a_disease_means_as_a_side_effect(graph, table, tmp_path):
    """The second is a broader concept, and the third is marked too seldom."""
    marked = [("nausea", "migraine"), ("stroke", "vascular")] * 3 + [("asthma", "diabetes")] * 2
    abstracts = [
        f"{id_}|t|{name} on day {id_}\n{id_}\t0\t{len(name)}\t{name}\tDisease\t{concept}\n"
        f"{id_}\tCID\taspirin\t{concept}\n"
        for id_, (name, concept) in enumerate(marked)
    ]
    (tmp_path / "cdr.txt").write_text("\n".join(abstracts))
    ol.relations.train([table, tmp_path / "cdr.txt"], graph=graph, output=tmp_path / "m")
    find = ol.relations.load_model(tmp_path / "m", graph=graph).find
    texts = [f"Aspirin caused {name} in some." for name in ("nausea", "stroke", "asthma")]
    texts.append("We treated nausea with aspirin.")
    assert [one.disease_id for one in find(texts)] == ["migraine", "stroke", "asthma", "nausea"]
    assert [one.disease_text for one in find(texts, about="brain disorder")] == ["nausea", "stroke"]
    assert len(find(texts, about="nausea")) == 2


def test_a_name_that_the_graph_lacks_is_guessed(sentence):
    names = [
        f"{a}{b}{c}" for a, b, c in product(["zo", "ka", "mu"], ["rib", "tal", "fen"], "aeiou")
    ]
    known = cycle(["asthma", "nausea", "stroke"])
    texts = [sentence(f"Yesterday we treated {next(known)} with {name}.") for name in names]
    marked = [[MarkedName(33, 39, "TREATMENT", ())]] * len(texts)
    texts += [sentence(f"{next(known)} was {name}.") for name in names]
    marked += [[]] * len(names)
    unseen = ["We treated migraine with blorpex.", "Migraine was common."]
    both = [*unseen, "Aspirin was sold."]
    guesser = NameGuesser().fit(texts, marked)
    guessed, two_sided = guesser.transform([list(map(sentence, one)) for one in (unseen, both)])
    assert not any(one.guessed for one in two_sided)
    assert [one.guessed and one.guessed.text for one in guessed] == ["blorpex", None]


@pytest.mark.parametrize(
    ("drug", "disease", "expected"),
    [
        ("propranolol", "migraine", "listed"),
        ("inderal", "migraine", "listed"),
        ("aspirin", "stroke", "listed"),
        ("aspirin", "brain", "not listed"),
        ("propranolol", "asthma", "not listed"),
        ("propranolol glycol", "migraine", "unknown"),
        ("heparin", "stroke", "unknown"),
    ],
)
def test_indications_pass_from_ingredients_and_broader_diseases_only(
    enricher, drug, disease, expected
):
    assert Indications(enricher.graph, {drug}, {disease}).of(drug, disease) == expected


def test_pairs_are_gathered_under_their_ingredient(find, records):
    first, *others = find(records).pairs()
    assert triples([first]) == [("propranolol", "cure", "asthma")]
    assert (first.documents, first.findings, first.works, first.studied) == (2, 3, 1, 2)
    assert (first.first_year, first.last_year, first.titles[0]) == (2001, 2009, "First trial")
    assert first.evidence == [RECORDS[0][3], RECORDS[2][3]]
    assert triples(others[-1:]) == [("aspirin", "prevent", "nausea")]
    assert {one.treatment for one in find(records, about="beta blockers")} == {
        "inderal",
        "propranolol",
    }


def test_leads_by_the_command_its_twin_and_the_digest(
    cli, find, model, graph, records, tmp_path, open_page
):
    predict = ("relations", "predict", model, records, "--graph", graph)
    result = cli(*predict, "--unlisted")
    rows = [
        (r["treatment"], r["relation"], r["disease"])
        for r in csv.DictReader(io.StringIO(result.out))
    ]
    assert rows == [("propranolol", "cure", "asthma"), ("aspirin", "cure", "diabetes")]
    assert rows == triples(find(records).leads())
    assert "no regulatory status" in result.err
    assert find(records, unlisted=True).to_pandas()["documents"].tolist() == [2, 1]

    cli(*predict, "-o", tmp_path / "digest.html")
    leads = open_page(tmp_path / "digest.html").locator("#leads")
    assert leads.locator(".name").all_text_contents() == ["propranolol", "aspirin"]
    assert "no regulatory status" in leads.inner_text()
    assert "2 documents, 2001–2009" in leads.inner_text()


@pytest.mark.slow
def test_several_processes_find_the_same(find, records, monkeypatch):
    alone = list(find(records, jobs=1))
    monkeypatch.setattr(runner, "_BATCH_DOCUMENTS", 2)
    assert list(find(records, jobs=2)) == alone


@pytest.mark.neo4j
def test_findings_beside_a_corpus_in_neo4j(
    cli, tables, model, find, records, neo4j_address, neo4j_connection
):
    def stored():
        rows = neo4j_connection.read(
            "MATCH (document:Document)-[:STATES]->(finding:Finding)-[:TREATMENT]->(treatment), "
            "(finding)-[:DISEASE]->(disease:Concept) "
            "RETURN document.id, treatment.id, finding.relation, disease.id, finding.indication"
        )
        return sorted(map(tuple, rows), key=str)

    def rows(findings):
        columns = ("id", "treatment_id", "relation", "disease_id", "indication")
        return sorted((tuple(getattr(f, name) for name in columns) for f in findings), key=str)

    empty(neo4j_connection)
    write_graph(tables, neo4j_address)
    there = ("--graph", neo4j_address)
    predict = ("relations", "predict", model, records, *there, "--corpus", "mine")
    assert "There is no corpus 'mine'" in cli(*predict).err
    assert cli("enrich", records, *there, "--corpus", "mine").code == 0
    assert cli(*predict, "--about", "aspirin").code == 0
    assert stored() == rows(find(records, about="aspirin"))
    assert cli(*predict).code == 0
    assert stored() == rows(find(records))

    write_graph(tables, neo4j_address, replace=True)
    assert stored() == rows(find(records))
    assert cli("corpus", "remove", "mine", *there).code == 0
    assert not neo4j_connection.read("MATCH (n:Finding|OntoliftDocument) RETURN n")


@pytest.mark.parametrize(
    ("text", "blamed"),
    [
        (
            "Aspirin caused nausea while warfarin caused bleeding.",
            "aspirin nausea warfarin bleeding",
        ),
        ("Nausea was more common with aspirin than in those on warfarin.", "aspirin nausea"),
        ("Compared with warfarin, aspirin caused more nausea.", "aspirin nausea"),
        ("Aspirin had fewer side effects than warfarin, with less nausea.", "warfarin nausea"),
        ("The rate of stroke (2%; 5%) was lower with aspirin than with warfarin.", ""),
        ("On aspirin she developed nausea and reduced appetite.", "aspirin nausea"),
        ("Nausea (P less than 0.05) was more common with aspirin.", "aspirin nausea"),
        ("The nausea resolved after stopping aspirin.", "aspirin nausea"),
        ("Despite heparin she had a stroke while taking aspirin.", "heparin stroke aspirin stroke"),
    ],
)
def test_one_arms_event_is_not_given_to_the_other(sentence, text, blamed):
    kept = [p for p in pairs_in(sentence(text)) if vetoes.may_be_harm(p.treatment, p.disease)]
    assert " ".join(name for pair in kept for name in pair.identity) == blamed


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Aspirin in the treatment of migraine.", True),
        ("Aspirin-induced migraine.", False),
        ("Migraine and aspirin.", False),
    ],
)
def test_what_an_abstract_treats_is_not_its_side_effect(sentence, title, expected):
    texts = [title, "Migraine occurred after two hours in some on aspirin."]
    places = [pair.disease for text in texts for pair in pairs_in(sentence(text))]
    assert vetoes.is_the_complaint(places) is expected


def test_the_reason_for_stopping_a_drug_is_not_its_use(find):
    text = "We treated asthma with aspirin, and stopped the treatment because of nausea."
    uses = [one for one in find(text, min_score=0) if one.relation != "side_effect"]
    assert triples(uses) == [("aspirin", "cure", "asthma")]


def test_a_model_keeps_its_tuning(graph, table, tmp_path):
    tuned = tmp_path / "tuned.toml"
    tuned.write_text('version = 1\n[senses]\nnausea = "migraine"\n')
    ol.relations.train(table, graph=graph, tuned=tuned, output=tmp_path / "m")
    tuned.unlink()
    found = ol.relations.load_model(tmp_path / "m", graph=graph).find("Aspirin caused nausea.")
    assert triples(found) == [("aspirin", "side_effect", "migraine")]


def test_a_disease_in_which_another_is_treated_is_not_the_use(find):
    assert triples(find("We treated nausea in migraine with aspirin.", min_score=0)) == [
        ("aspirin", "cure", "nausea")
    ]
