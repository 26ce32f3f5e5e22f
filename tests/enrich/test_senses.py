import json
import os
from itertools import pairwise

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontolift import Enricher, OntoliftError, Settings, open_graph
from ontolift.enrich.disambiguation import answers
from ontolift.graph.store import write_graph
from ontolift_loaders.lists import Case
from support.graphs import tables_from_edges
from support.medicine import EDGES

NEIGHBOURS = ["alder", "birch", "cedar", "larch", "maple", "rowan", "spruce", "willow"]


def figure_3_6():
    """Two senses and four vicinity concepts, at mean distances of 5.75 and 3.75."""
    chains = [
        ["sense1", "a", "b", "root"],
        ["sense2", "c", "root"],
        ["alder", "c"],
        ["birch", "d", "c"],
        ["cedar", "e", "f", "root"],
        ["larch", "g", "h", "f"],
    ]
    edges = [edge for chain in chains for edge in pairwise(chain)]
    edges.remove(("h", "f"))
    edges.append(("h", "root"))
    names = {"sense1": "polyseme", "sense2": "polyseme"} | {name: name for name in NEIGHBOURS[:4]}
    return edges, names


@pytest.mark.parametrize("store", ["embedded", pytest.param("neo4j", marks=pytest.mark.neo4j)])
def test_figure_3_6_of_the_thesis(request, tmp_path, store):
    location = request.getfixturevalue("empty_neo4j") if store == "neo4j" else tmp_path
    write_graph(tables_from_edges(*figure_3_6()), location)
    with open_graph(location) as graph:
        enricher = Enricher(graph, Settings(match="exact", wsd="distance"))
        mention = enricher.enrich_text("alder birch polyseme cedar larch").mentions[2]
    assert mention.scores == {"sense1": 5.75, "sense2": 3.75}
    assert mention.concepts == ("sense2",)


NODES = ["sense1", "sense2", *NEIGHBOURS, "x", "y"]


@given(
    edges=st.lists(st.tuples(st.sampled_from(NODES), st.sampled_from(NODES)), max_size=16),
    words=st.lists(st.sampled_from(NEIGHBOURS), max_size=12),
    position=st.integers(0, 12),
    bound=st.integers(1, 5),
)
@pytest.mark.slow
def test_distance_agrees_with_networkx(tmp_path_factory, edges, words, position, bound):
    names = {"sense1": "polyseme", "sense2": "polyseme"} | {name: name for name in NEIGHBOURS}
    folder = tmp_path_factory.mktemp("graph")
    write_graph(tables_from_edges(edges, names), folder)
    left, right = words[:position], words[position:]
    enricher = Enricher(open_graph(folder), Settings(wsd="distance", max_distance=bound))
    mention = enricher.enrich_text(" ".join([*left, "polyseme", *right])).mentions[len(left)]

    vicinity = left[::-1][: max(3, 6 - len(right))] + right[: max(3, 6 - len(left))]
    oracle = nx.Graph(edges)
    oracle.add_nodes_from(NODES)

    def total(sense):
        lengths = nx.single_source_shortest_path_length(oracle, sense, cutoff=bound)
        return sum(lengths.get(word, bound + 1) for word in vicinity)

    assert mention.concepts == (min(["sense1", "sense2"], key=total),)
    for sense in mention.scores or ():
        assert mention.scores[sense] == pytest.approx(total(sense) / len(vicinity), abs=1e-4)


def test_first_and_all(found):
    assert found("MS", wsd="first") == [("MS", "sclerosis")]
    assert found("MS", wsd="all") == [("MS", "sclerosis", "stenosis")]


@pytest.mark.parametrize(
    ("text", "sense"),
    [
        ("MS with angina pectoris and arrhythmia", "stenosis"),
        ("MS with optic neuritis", "sclerosis"),
        ("MS narrows the valve", "stenosis"),
        ("MS strips myelin from the spinal cord", "sclerosis"),
    ],
)
def test_context_uses_concepts_names_and_definitions(enrich, text, sense):
    mention = enrich(text).mentions[0]
    assert mention.concepts == (sense,)
    assert mention.scores[sense] > 0.5
    assert sum(mention.scores.values()) == pytest.approx(1, abs=1e-3)


def test_the_encoder_knows_what_the_graph_does_not(enrich):
    text = "The cardiologist heard a murmur and diagnosed MS."
    try:
        mention = enrich(text, wsd="embedding").mentions[0]
    except OntoliftError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    assert mention.concepts == ("stenosis",)
    assert mention.scores != enrich(text).mentions[0].scores


def test_context_gives_a_name_one_sense_a_document(found):
    text = (
        "Optic neuritis and MS. " + "So. " * 50 + "MS, arrhythmia, angina pectoris, heart attack."
    )
    first, last = (concept for name, concept in found(text) if name == "MS")
    assert first == last
    assert found(text[:22])[1] != found(text[-50:])[0]


def test_an_acronym_that_a_long_text_does_not_support_is_dropped(found):
    unrelated = "aspirin, atropine, arginine, sodium, IL-2, vitamin A, HIV, lung, breast and"
    assert ("CK", "chikungunya") in found("raised CK")
    assert ("CK", "chikungunya") not in found(f"{unrelated} CK")
    assert ("MS", "stenosis") in found(f"{unrelated} MS with arrhythmia")


@pytest.mark.parametrize("wsd", ["distance", "context"])
def test_evidence_is_real_shortest_paths(graph, wsd):
    enricher = Enricher(graph, Settings(wsd=wsd), explain=True)
    mention = enricher.enrich_text("MS with angina pectoris and arrhythmia").mentions[0]
    assert [item.concept for item in mention.evidence] == ["arrhythmia", "angina"]
    for item in mention.evidence:
        assert list(item.path) in nx.all_shortest_paths(nx.Graph(EDGES), "stenosis", item.concept)


def test_disambiguate_answers_in_the_ids_that_it_was_given(cli, graph, tmp_path):
    text = "XQZ with angina pectoris. XQZ again."
    cases = [
        {"term": "XQZ", "start": 26, "end": 29, "candidates": ["neuritis", "retired-mi"]},
        {"term": "XQZ", "candidates": ["lost", "gout"], "note": "kept"},
        {"start": 0, "end": 3, "candidates": ["lost"]},
    ]
    path = tmp_path / "cases.jsonl"
    path.write_text("".join(json.dumps(case | {"text": text}) + "\n" for case in cases))
    result = cli("disambiguate", path, "--graph", graph.location)
    first, second, third = map(json.loads, result.out.splitlines())
    assert first["sense"] == max(first["scores"], key=first["scores"].get) == "retired-mi"
    assert (second["sense"], second["note"]) == ("gout", "kept")
    assert (third["sense"], third["unknown_candidates"]) == (None, ["lost"])
    assert "2 have candidates that the graph lacks" in result.err


@pytest.mark.parametrize(
    ("settings", "sense"),
    [
        ({}, "angina"),
        ({"types": "CHEM"}, "aspirin"),
        ({"blocked_terms": ["angina"]}, "aspirin"),
        ({"blocked_terms": ["XQZ"]}, None),
        ({"types": "ANAT"}, None),
    ],
)
def test_disambiguate_honours_the_filters(graph, settings, sense):
    case = Case("XQZ with myocardial ischemia", 0, 3, ("angina", "aspirin"))
    (answer,) = answers(Enricher(graph, **settings).linker, [case])
    assert answer["sense"] == sense


@pytest.mark.parametrize(
    "line",
    [
        '{"text": "a b", "term": "b", "start": 0, "end": 1, "candidates": ["gout"]}',
        '{"text": "a b", "term": "c", "candidates": ["gout"]}',
        '{"text": "a b", "term": "b"}',
        "[1",
    ],
)
def test_a_faulty_case_is_refused_with_its_line(cli, graph, tmp_path, line):
    (tmp_path / "cases.jsonl").write_text(f"\n{line}\n")
    output = tmp_path / "out.jsonl"
    result = cli("disambiguate", tmp_path / "cases.jsonl", "-o", output, "--graph", graph.location)
    assert result.code == 1
    assert "cases.jsonl, line 2" in result.err
    assert not output.exists()
