"""A small ontology and model-written sentences."""

import csv
from itertools import cycle

import pytest

import ontolift as ol
from ontolift.classify.relations.sentences import Sentence
from ontolift.enrich import Enricher
from ontolift.graph.store import open_graph, write_graph
from ontolift.settings import Settings
from support.graphs import tables_from_edges, with_edges

DRUGS = "aspirin warfarin metformin ibuprofen clozapine propranolol heparin".split()
DISEASES = "stroke asthma migraine diabetes nausea bleeding".split()
FRAMES = {
    "cure": ["{T} is effective in the treatment of {D}.", "We treated {D} with {T}."],
    "prevent": ["{T} prevents {D} in adults.", "{T} for the prevention of {D}."],
    "side_effect": ["{T} caused {D} in some.", "{D} is an adverse effect of {T}."],
    "disease_only": ["{D} was common in ward {n}."],
    "treatment_only": ["{T} was stored in room {n}."],
    "none": ["Samples were taken on day {n}.", "The survey on {D} was in the room with {T}."],
}


@pytest.fixture(scope="session")
def tables():
    """Inderal is a brand of propranolol, which is listed for migraine. Heparin has no listing."""
    others = ["calcium", "sodium", "placebo", "nasal spray", "inderal", "propranolol glycol"]
    names = {name: name for name in [*DRUGS, *DISEASES, *others]}
    names |= {"brain": "brain disorder", "vascular": "cerebrovascular disorder"}
    names |= {"blockers": "beta blocker"}
    types = {name: "T047" if name in DISEASES else "T121" for name in names}
    types |= {"brain": "T047", "vascular": "T047"}
    edges = [("stroke", "vascular"), ("vascular", "brain"), ("migraine", "brain")]
    edges += [(drug, "propranolol") for drug in ("inderal", "propranolol glycol")]
    edges += [("propranolol", "blockers")]
    related = [
        ("inderal", "tradename_of", "propranolol"),
        ("propranolol", "may_treat", "migraine"),
        ("aspirin", "may_prevent", "vascular"),
        ("blockers", "may_treat", "asthma"),
    ]
    built = tables_from_edges(edges, names, types=types)
    return with_edges(built, {}, dict.fromkeys(related, ("TEST",)))


@pytest.fixture(scope="session")
def graph(tables, tmp_path_factory):
    folder = tmp_path_factory.mktemp("relations") / "graph"
    write_graph(tables, folder)
    return folder


@pytest.fixture(scope="session")
def enricher(graph):
    with open_graph(graph) as opened:
        yield Enricher(opened, Settings(depth=None))


@pytest.fixture(scope="session")
def sentence(enricher):
    return lambda text: Sentence.whole(enricher.enrich_text(text))


@pytest.fixture(scope="session")
def labelled():
    return [
        (frame.format(T=drug, D=disease, n=n).capitalize(), label)
        for label, frames in FRAMES.items()
        for frame in frames
        for n, drug, disease in zip(range(8), cycle(DRUGS), cycle(DISEASES))
    ]


@pytest.fixture(scope="session")
def table(labelled, tmp_path_factory):
    path = tmp_path_factory.mktemp("relations") / "labelled.csv"
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("sentence", "label"), *labelled])
    return path


@pytest.fixture(scope="session")
def model(graph, table, tmp_path_factory):
    path = tmp_path_factory.mktemp("relations") / "relations.model"
    ol.relations.train(table, graph=graph).save(path)
    return path
