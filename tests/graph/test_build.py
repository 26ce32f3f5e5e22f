import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ontolift import OntoliftError
from ontolift.graph.build import build_graph
from ontolift.graph.pruning import THESIS_TABLE
from ontolift_loaders.ontologies import read_ontologies
from support.graphs import ontology
from support.rrf import atom, isa, same_as, write_rrf


def edges_of(tables):
    ids = tables.concepts["id"]
    return {(ids[child], ids[parent]) for child, parent in tables.isa["child", "parent"].rows()}


def built(folder, atoms, relations=(), **options):
    write_rrf(folder, atoms=atoms, relations=relations)
    return build_graph(read_ontologies([folder]), **options)


IDS = st.sampled_from("abcdefghij")
PAIRS = st.tuples(IDS, IDS)


@given(named=st.sets(IDS, min_size=1), edges=st.lists(PAIRS), links=st.lists(PAIRS, max_size=4))
def test_merging_cycles_and_descendants_agree_with_networkx(named, edges, links):
    tables = build_graph(ontology({id_: id_ * 3 for id_ in sorted(named)}, edges, links))

    linked = nx.Graph(links)
    linked.add_nodes_from(named)
    twins = nx.connected_components(linked.subgraph(named))
    stands_for = {member: min(group) for group in twins for member in group}
    for chain in nx.connected_components(linked.subgraph(linked.nodes - named)):
        successors = {stands_for[id_] for id_ in nx.node_boundary(linked, chain)}
        if len(successors) == 1:
            stands_for |= dict.fromkeys(chain, successors.pop())
    oracle = nx.DiGraph(
        (stands_for[child], stands_for[parent])
        for child, parent in edges
        if {child, parent} <= stands_for.keys() and stands_for[child] != stands_for[parent]
    )
    oracle.add_nodes_from(stands_for.values())

    assert tables.concepts["id"].to_list() == sorted(oracle)
    assert edges_of(tables) == set(oracle.edges)
    for concept in tables.concepts.iter_rows(named=True):
        members = sorted(member for member in stands_for if stands_for[member] == concept["id"])
        assert sorted([concept["id"], *concept["merged_ids"]]) == members
        assert concept["name"] == concept["id"] * 3
        assert sorted(concept["names"]) == [member * 3 for member in members if member in named]
        assert concept["descendants"] == len(nx.ancestors(oracle, concept["id"]))
    cycles = [sorted(group) for group in nx.strongly_connected_components(oracle) if len(group) > 1]
    assert sorted(tables.info.summary.largest_cycles) == sorted(cycles)


def test_the_smallest_id_with_a_live_name_stands_for_its_group(tmp_path):
    atoms = [atom("C1", "Retired", suppress="O"), atom("C2", "Gout"), atom("C3", "Podagra")]
    tables = built(tmp_path, atoms, [*same_as("C1", "C3"), *same_as("C3", "C2")])
    assert tables.concepts["id", "names", "merged_ids"].rows() == [
        ("C2", ["Gout", "Podagra"], ["C1", "C3"])
    ]


def test_an_edge_keeps_all_its_sources_and_a_self_loop_is_dropped(tmp_path):
    relations = [
        *isa("C1", "C2"),
        *isa("C1", "C2", source="NCI"),
        *isa("C1", "C1"),
        *isa("C1", "C9"),
    ]
    tables = built(tmp_path, [atom("C1", "Gout"), atom("C2", "Arthritis")], relations)
    assert tables.isa.rows() == [(0, 1, ["MSH", "NCI"])]
    assert (tables.info.summary.self_loops, tables.info.summary.dangling_edges) == (1, 1)


@pytest.mark.parametrize(("merge", "ids"), [(False, "C1 C2 C3 C4 C5"), (True, "C1 C3 C4 C5")])
def test_merging_on_a_source_concept_is_an_option(tmp_path, merge, ids):
    atoms = [
        atom("C1", "One", source_concept="7"),
        atom("C2", "Two", source_concept="7"),
        atom("C3", "Another source", source="NCI", source_concept="7"),
        atom("C4", "No source concept"),
        atom("C5", "None either"),
    ]
    tables = built(tmp_path, atoms, merge_source_concepts=merge)
    assert tables.concepts["id"].to_list() == ids.split()


@pytest.mark.parametrize(
    "hub",
    [
        atom("C1274012", "Ambiguous concept"),
        atom("C9", "Some vocabulary", source="SRC", term_type="RHT"),
        atom("C9", "Diseases (MeSH Category)"),
        atom("C9", "Qualifier value", source="SNOMEDCT_US", code="362981000"),
    ],
)
def test_pruning_a_hub_joins_nothing(tmp_path, hub):
    id_ = hub.partition("|")[0]
    atoms = [hub, atom("C1", "Gout"), atom("C2", "Fever"), atom("C3", "Above")]
    relations = [*isa("C1", id_), *isa("C2", id_), *isa(id_, "C3")]
    tables = built(tmp_path, atoms, relations)
    assert (tables.concepts["id"].to_list(), edges_of(tables)) == (["C1", "C2", "C3"], set())
    assert [(one.id, one.children) for one in tables.info.summary.pruned] == [(id_, 2)]

    unpruned = built(tmp_path, atoms, relations, prune_functional=False)
    assert (unpruned.info.summary.hubs[0].id, len(unpruned.isa)) == (id_, 3)


def test_the_thesis_lists_fourteen_concepts(data):
    thesis = (data.parent / "papers/duenser-2012.txt").read_text()
    table = thesis.rpartition("Table C.1")[2].partition("Bibliography")[0]
    assert sorted(word for word in table.split() if word[1:].isdigit() and word[0] == "C") == list(
        THESIS_TABLE
    )


def test_a_user_prunes_by_any_id_of_a_concept():
    tables = ontology({"a": "One", "b": "Two"}, [("a", "b")], [("b", "old")])
    assert build_graph(tables, prune=["old"]).concepts["id"].to_list() == ["a"]
    with pytest.raises(OntoliftError, match="Cannot prune typo"):
        build_graph(tables, prune=["typo"])


def test_the_fingerprint_follows_the_content_and_not_the_order():
    def fingerprint(names, edges):
        return build_graph(ontology(names, edges)).info.fingerprint

    names, edges = {"a": "One", "b": "Two", "c": "Three"}, [("a", "b"), ("a", "c")]
    assert fingerprint(names, edges) == fingerprint(dict(reversed(names.items())), edges[::-1] * 2)
    assert fingerprint(names, edges) != fingerprint(names, edges[:1])
    assert fingerprint(names, edges) != fingerprint(names | {"a": "Uno"}, edges)
