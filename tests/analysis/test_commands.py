import json
import math
from itertools import pairwise

import msgspec
import networkx as nx
import pytest

from ontolift import OntoliftError, analysis
from ontolift.graph.store import write_graph
from support.cardiology import MARKUP, obscured
from support.graphs import tables_from_edges


def ids(items):
    return [item["id"] for item in items]


def test_concept_shows_its_facts_and_trees(run):
    lines = [" ".join(line.split()) for line in run("concept", "heart", "attack").out.splitlines()]
    assert lines[:3] == [
        "Myocardial infarction D4",
        "Definition Death of heart muscle.",
        "Types Disease or Syndrome (T047)",
    ]
    assert lines[lines.index("Parents (2)") :] == [
        "Parents (2)",
        "├── Heart disease D1 [TEST]",
        "│ └── Disease D0 [TEST]",
        "└── Myocardial ischemia D3 [TEST]",
        "├── Heart disease D1 [TEST] (again)",
        "└── Vascular disease D2 [TEST]",
        "",
        "Children (1)",
        "└── Acute myocardial infarction D5 [TEST]",
    ]


def test_a_hub_shows_its_broadest_children_and_counts_the_rest(run, answer):
    found = answer("concept", "D0", "--limit", 2)
    assert (ids(found["children"]), found["more_children"]) == (["D1", "D2"], 1)
    assert "and 1 more" in run("concept", "D0", "--limit", 2).out


def test_a_tree_ends_at_a_cycle(answer):
    [one] = answer("concept", "X3", "--up", "all")["parents"]
    [two] = one["parents"]
    [again] = two["parents"]
    assert (again["id"], again["repeated"], "parents" in again) == ("X1", True, False)


def test_names_stay_text_in_the_terminal(run):
    assert MARKUP in run("concept", "X3").out


def test_a_miss_fails_with_suggestions(run):
    result = run("concept", "atenalol")
    assert (result.code, result.out) == (1, "")
    assert "R2  Atenolol" in result.err


def test_path_gives_the_direction_of_each_step(answer):
    def way(*options):
        found = answer("path", "heart disease", "vascular disease", *options)
        return [(step["id"], step["direction"]) for step in found["path"]]

    assert way() == way("--via-ancestor") == [("D1", None), ("D0", "up"), ("D2", "down")]
    assert way("--max-distance", 1) == way("--via-ancestor", "--max-distance", 1) == []


def test_path_to_itself_and_to_another_root(run, answer):
    assert answer("path", "D4", "MI")["distance"] == 0
    assert answer("path", "D4", "R2")["distance"] is None
    assert "No path" in run("path", "D4", "R2", "--via-ancestor").out


def test_stats(run, answer):
    found = answer("stats")
    hubs, cycles = found["shape"].pop("hubs"), found["shape"].pop("largest_cycles")
    assert hubs == found["summary"]["hubs"]
    assert list(map(ids, cycles)) == [["D6", "D7"], ["X1", "X2"]]
    assert found["shape"] == {
        "concepts": 20,
        "edges": 20,
        "cycles": 2,
        "concepts_by_depth": {"1": 5, "2": 5, "3": 8, "4": 2},
        "isolated": 1,
        "leaves": 7,
        "several_parents": 3,
        "largest_roots": [
            {"id": "D0", "name": "Disease", "descendants": 11},
            {"id": "R0", "name": "Drug", "descendants": 3},
            {"id": "X1", "name": "Loop one", "descendants": 2},
            {"id": "X2", "name": "Loop two", "descendants": 2},
        ],
    }
    assert found["ambiguity"] == {"names": 1, "most_shared": {"cold": ["L1", "L2"]}}
    text = " ".join(run("stats").out.split())
    assert "Heart failure; Weak heart" in text
    assert "thesis table C.1: Ambiguous concept" in text
    assert "1 links same_as TEST" in text


def test_each_command_has_a_twin_for_a_location_or_an_open_graph(
    answer, run, graph, folder, tmp_path
):
    for place in (graph, folder, str(folder)):
        found = analysis.describe_concept(place, "MI", up="all", limit=1)
        assert found.to_dict() == answer("concept", "MI", "--up", "all", "--limit", 1)
    for command, found in {
        "path MI D8": analysis.find_path(folder, "MI", "D8"),
        "similarity MI D8": analysis.compare_concepts(folder, "MI", "D8"),
        "stats": analysis.graph_stats(folder),
    }.items():
        assert json.loads(msgspec.json.encode(found)) == answer(*command.split())
    run("export", "heart attack", "-o", tmp_path / "a.graphml")
    analysis.export_neighbourhood(folder, "heart attack", tmp_path / "b.graphml")
    assert (tmp_path / "a.graphml").read_bytes() == (tmp_path / "b.graphml").read_bytes()
    with pytest.raises(OntoliftError, match="whole number"):
        analysis.describe_concept(graph, "MI", up=-1)


def test_a_chain_of_3000_is_shown_whole(cli, tmp_path):
    chain = [f"N{number}" for number in range(3000)]
    write_graph(tables_from_edges(pairwise(chain)), tmp_path)
    command = ["concept", "N0", "--up", "all", "--graph", tmp_path]
    lines = cli(*command).out.splitlines()
    assert lines[-3].split() == ["2999:", "name", "of", "N2999", "N2999", "[TEST]"]
    assert max(map(len, lines)) < 130

    found, reached = json.loads(cli(*command, "--json").out), []
    while len(found["parents"]) == 1:
        [found] = found["parents"]
        reached.append(found["id"])
    assert reached + ids(found["parents"]) == chain[1:]
    assert [entry["via"] for entry in found["parents"][1:]] == chain[100:-1]


class TestOneSourcesHierarchy:
    """Among other edges, the source TEST has just those of the usual graph."""

    @pytest.fixture
    def within(self, cli, tmp_path):
        write_graph(obscured(), tmp_path / "graph")
        return lambda *given: cli(*given, "--hierarchy", "test", "--graph", tmp_path / "graph")

    def test_trees_paths_and_exports_are_that_sources(self, within, run, answer, tmp_path):
        concept = ["concept", "D1", "--up", "all", "--down", "all"]
        found, usual = json.loads(within(*concept, "--json").out), answer(*concept)
        for field in ("descendants", "parents", "children"):
            assert found[field] == usual[field]
        assert within("path", "D7", "L1") == run("path", "D7", "L1")
        for name, command in (("a.graphml", within), ("b.graphml", run)):
            command("export", "D4", "D8", "--up", "all", "-o", tmp_path / name)
        a, b = (nx.read_graphml(tmp_path / name) for name in ("a.graphml", "b.graphml"))
        assert nx.utils.graphs_equal(a, b)

    def test_depths_and_information_are_that_sources(self, within, answer):
        # As on paper in test_similarity.py, but of 19 concepts: the orphan is in no hierarchy.
        found = json.loads(within("similarity", "D4", "D8", "--json").out)
        assert [found[name] for name in ("wu_palmer", "resnik")] == pytest.approx(
            [4 / 7, 1 - math.log(5, 19)]
        )
        shape = json.loads(within("stats", "--json").out)["shape"]
        without_orphan = {"concepts": 19, "isolated": 0}
        without_orphan["concepts_by_depth"] = {"1": 4, "2": 5, "3": 8, "4": 2}
        assert shape == answer("stats")["shape"] | without_orphan

    def test_a_concept_outside_it_is_not_scored(self, within, tmp_path):
        for command in ("path", "similarity"):
            assert "no place in the hierarchy of TEST" in within(command, "X0", "D4").err
        (tmp_path / "pairs.csv").write_text("X0,D4\nD0,D4\n")
        rows = json.loads(within("similarity", "--pairs", tmp_path / "pairs.csv", "--json").out)
        assert [(row["distance"], bool(row["problem"])) for row in rows] == [
            (None, True),
            (2, False),
        ]
