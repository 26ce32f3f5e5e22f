"""The enricher as Python programs use it, and each command beside its twin."""

import json
import pickle
import subprocess
import sys

import msgspec
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone

import ontolift as ol
from ontolift.enrich import EnrichTransformer, transformer
from ontolift.graph.store import write_graph
from support.graphs import tables_from_edges
from support.medicine import medicine

TEXTS = ["Aspirin after a heart attack", "MS with arrhythmia and gout", "Nothing here"]


def concepts(document):
    return [id_ for mention in document.mentions for id_ in mention.concepts]


def test_keywords_settings_and_presets_agree(graph):
    settings = ol.Settings(depth=None, types=("DISO",))
    assert ol.Enricher(graph, depth="all", types=["DISO"]).settings == settings
    assert ol.Enricher(graph, settings, depth=1).settings == ol.Settings(depth=1, types="DISO")
    assert ol.Enricher(graph, preset="thesis", depth=1).settings.wsd == "distance"


@pytest.mark.parametrize("blocked", ["gout", ["gout"], {"gout"}, pd.Series(["gout"])])
def test_a_lone_string_is_one_term(graph, blocked):
    assert concepts(ol.Enricher(graph, blocked_terms=blocked).enrich_text("gout")) == []
    assert ol.Settings(blocked_terms=blocked).blocked_terms == ("gout",)


def test_term_lists_come_from_files_and_dicts(graph, tmp_path):
    (tmp_path / "terms.csv").write_text("term,concept\nsore toe,gout\n")
    (tmp_path / "blocked").write_text("aspirin\n")
    enricher = ol.Enricher(
        graph, extra_terms=str(tmp_path / "terms.csv"), blocked_terms=tmp_path / "blocked"
    )
    assert concepts(enricher.enrich_text("Aspirin for a sore toe")) == ["gout"]
    assert enricher.settings == ol.Settings(
        extra_terms={"sore toe": "gout"}, blocked_terms="aspirin"
    )
    with pytest.raises(ol.OntoliftError, match="also an input"):
        ol.enrich_corpus(TEXTS, tmp_path / "blocked", graph=graph, preset=enricher.settings)


@pytest.mark.parametrize(
    "wrong",
    [
        {"depth": -1},
        {"depth": "deep"},
        {"depth": 1.5},
        {"depth": True},
        {"wsd": "best"},
        {"types": [47]},
        {"extra_terms": ["ab", "cd"]},
        {"extra_terms": 3},
        {"min_confidence": 2},
    ],
)
def test_a_wrong_setting_is_named(wrong):
    with pytest.raises(ol.OntoliftError, match=f"`{next(iter(wrong))}=`"):
        ol.Settings(**wrong)


@pytest.mark.parametrize("hold", [pd.DataFrame, pl.DataFrame, list])
def test_frames_and_dicts_are_read_by_their_columns(graph, hold):
    rows = [{"id": "a", "title": "Gout", "label": 1}, {"id": "b", "title": None, "label": 0}]
    first, second = ol.Enricher(graph).enrich(hold(rows))
    assert (first.id, concepts(first), first.extras) == ("a", ["gout"], {"label": 1})
    assert (second.id, second.text) == ("b", "")


def test_results_become_frames(graph):
    enricher = ol.Enricher(graph)
    rows = [{"text": text, "label": number, "tokens": "mine"} for number, text in enumerate(TEXTS)]
    documents = enricher.enrich(rows).to_polars()
    assert documents["label"].to_list() == [0, 1, 2]
    assert documents["input_tokens"].to_list() == ["mine"] * 3
    assert documents["tokens"].to_list() == [one.tokens for one in enricher.enrich(rows)]
    mentions = enricher.enrich(rows).to_pandas(per="mention")
    assert list(zip(mentions["id"], mentions["text"], strict=True)) == [
        (one.id, mention.text) for one in enricher.enrich(rows) for mention in one.mentions
    ]
    assert list(mentions)[1:] == list(ol.Mention.__struct_fields__)
    assert mentions["uncertain"].dtype == bool
    assert enricher.enrich([]).to_polars(per="mention").is_empty()


def test_editing_a_result_changes_no_other(graph):
    enricher = ol.Enricher(graph)
    source = ol.Document(id="1", body="MS, arrhythmia and MS", extras={"authors": ["A"]})
    edited, other = enricher.enrich([source, source])
    expected = other.to_json()
    for hypernyms in edited.hypernyms.values():
        hypernyms.clear()
    edited.extras["authors"].clear()
    edited.mentions[0].scores.clear()
    assert edited.mentions[-1].scores
    assert other.to_json() == next(enricher.enrich([source])).to_json() == expected


def test_a_pickled_enricher_works_only_on_its_own_graph(tmp_path):
    write_graph(medicine(), tmp_path)
    with ol.Enricher(tmp_path, depth=1, explain=True) as enricher:
        pickled = pickle.dumps(enricher)
        assert list(pickle.loads(pickled).enrich(TEXTS)) == list(enricher.enrich(TEXTS))
    write_graph(tables_from_edges([("a", "b")]), tmp_path, replace=True)
    with pytest.raises(ol.OntoliftError, match="another graph"):
        pickle.loads(pickled)


@pytest.mark.slow
def test_a_plain_script_can_use_several_cores(graph, tmp_path):
    (tmp_path / "script.py").write_text(f"""
import ontolift as ol
print("once")
enricher = ol.Enricher({graph.location!r})
texts = {TEXTS!r} * 1500
assert list(enricher.enrich(texts, jobs=2)) == list(enricher.enrich(texts))
""")
    done = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "once\n", "")


def test_clones_of_a_transformer_share_an_enricher_until_the_graph_changes(tmp_path, monkeypatch):
    made = []
    monkeypatch.setattr(transformer, "Enricher", lambda *a: made.append(a) or ol.Enricher(*a))
    write_graph(medicine(), tmp_path)
    step = EnrichTransformer(tmp_path, depth="all", types=["DISO"])
    assert step.transform(TEXTS) == clone(step).transform(TEXTS)
    assert len(made) == 1
    assert step.get_params().keys() == {"graph", *ol.Settings.__struct_fields__}
    write_graph(tables_from_edges([("a", "b")]), tmp_path, replace=True)
    assert not step.set_params(types=()).transform(TEXTS)[0].mentions


@pytest.mark.parametrize("suffix", ["jsonl", "parquet", "pubtator", "html"])
def test_enrich_has_two_twins(cli, graph, tmp_path, suffix):
    source = tmp_path / "notes.csv"
    source.write_text("\n".join(["text", *TEXTS]))
    outputs = [tmp_path / f"{name}.{suffix}" for name in ("command", "call", "steps")]
    cli("enrich", source, "-o", outputs[0], "--graph", graph.location, "--depth", 3, "--explain")
    summary = ol.enrich_corpus(source, outputs[1], graph=graph, depth=3, explain=True)
    documents = ol.Enricher(graph, depth=3, explain=True).enrich(ol.read_documents(source))
    ol.write_enriched(documents, outputs[2], graph=graph)
    assert len({output.read_bytes() for output in outputs}) == 1
    assert (summary.documents, summary.without_concepts, summary.mentions) == (3, 1, 5)


def test_a_summary_carries_the_warnings(graph, tmp_path):
    (tmp_path / "empty.jsonl").touch()
    summary = ol.enrich_corpus(tmp_path / "empty.jsonl", tmp_path / "out.parquet", graph=graph)
    assert any("holds no records" in warning for warning in summary.warnings)
    assert list(ol.read_enriched(tmp_path / "out.parquet")) == []


def test_a_stream_that_was_begun_goes_on_where_it_is(graph, tmp_path):
    (tmp_path / "notes.csv").write_text("\n".join(["text", *TEXTS]))
    stream = ol.read_documents(tmp_path / "notes.csv")
    next(stream)
    assert ol.enrich_corpus(stream, tmp_path / "out.jsonl", graph=graph).documents == 2


def test_disambiguate_has_a_twin(cli, graph, tmp_path):
    case = {"text": TEXTS[1], "term": "MS", "candidates": ["sclerosis", "stenosis"], "mine": 1}
    (tmp_path / "cases.jsonl").write_text(json.dumps(case))
    printed = cli("disambiguate", tmp_path / "cases.jsonl", "--graph", graph.location, "--explain")
    [answer] = ol.Enricher(graph, explain=True).disambiguate([case])
    assert json.loads(printed.out) == json.loads(json.dumps(answer))
    assert (answer["sense"], answer["mine"]) == ("stenosis", 1)


def test_score_has_a_twin(cli, graph, tmp_path):
    gold = tmp_path / "gold.pubtator"
    gold.write_text("1|t|Gout\n1|a|Fever\n1\t0\t4\tGout\tDisease\tgout\n")
    scores = ol.Enricher(graph).score(gold, "Disease")
    assert (scores["Disease"].span_and_id.recall, scores["Disease"].span_and_id.precision) == (
        1,
        0.5,
    )
    printed = cli("score", gold, "--graph", graph.location, "--json").out
    assert json.loads(printed) == msgspec.to_builtins(scores)
