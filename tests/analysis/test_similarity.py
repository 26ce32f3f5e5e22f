import csv
import io
import math
import random
from itertools import product

import networkx as nx
import openpyxl
import pandas as pd
import polars as pl
import pytest

from ontolift.analysis import TermError, ancestor_path, compare_pairs, graph_stats, similarities
from ontolift.analysis.similarity import MEASURES
from ontolift.graph.store import open_graph, write_graph
from support.graphs import tables_from_edges


def test_figures_worked_out_on_paper(answer):
    # Infarction -> ischemia -> vascular disease <- hypertension. Vascular disease has depth 2 and
    # 4 of the 20 concepts below it, infarction has 1, and the deepest concept has depth 4.
    found = answer("similarity", "heart attack", "hypertension")
    assert [found[measure] for measure in MEASURES] == pytest.approx(
        [1 / 4, 4 / 7, 0.6931, 0.4628, 0.5233], abs=1e-4
    )
    [lowest] = found["lowest_common_ancestors"]
    assert (lowest["id"], lowest["steps_from_a"], lowest["steps_from_b"]) == ("D2", 2, 1)


def test_concepts_under_different_roots_score_zero(run, answer):
    found = answer("similarity", "atenolol", "hypertension")
    assert found["distance"] is None
    assert [found[measure] for measure in MEASURES] == [0] * 5
    assert "no ancestor in common" in run("similarity", "atenolol", "hypertension").out


def test_an_unknown_id_is_an_error(graph):
    with pytest.raises(TermError, match="find_concept"):
        list(similarities(graph, [("D4", "hypertension")]))


@pytest.mark.parametrize("seed", range(6))
def test_agrees_with_networkx(seed, tmp_path):
    chance = random.Random(seed)
    pairs = [sorted(chance.sample("ABCDEFGHIJKL", 2)) for _ in range(16)]
    has_cycles = seed % 2
    up = nx.DiGraph(pair[::-1] if has_cycles and chance.random() < 0.4 else pair for pair in pairs)
    write_graph(tables_from_edges(up.edges), tmp_path)
    graph = open_graph(tmp_path)

    steps = dict(nx.all_pairs_shortest_path_length(up))
    roots = set().union(*nx.attracting_components(up))
    depth = {c: 1 + min(steps[c][root] for root in roots & set(steps[c])) for c in up}
    information = {c: 1 - math.log(len(nx.ancestors(up, c)) + 1, len(up)) for c in up}
    by_depth = graph_stats(graph).shape.concepts_by_depth
    assert sorted(depth.values()) == [d for d, count in by_depth.items() for _ in range(count)]

    for found in similarities(graph, product(up, up)):
        a, b = found.a.id, found.b.id
        through = {c: steps[a][c] + steps[b][c] for c in steps[a] if c in steps[b]}
        lowest = {ancestor.id for ancestor in found.lowest_common_ancestors}
        assert lowest == {
            c for c in through if not any(c in steps[d] and d not in steps[c] for d in through)
        }
        if not has_cycles:
            assert nx.lowest_common_ancestor(up.reverse(), a, b) in (lowest or {None})
        if not through:
            assert found.distance is None
            continue
        distance, shared = min(through.values()), max(information[c] for c in through)
        own = information[a] + information[b]
        assert [getattr(found, measure) for measure in MEASURES] == pytest.approx(
            [
                1 / (1 + distance),
                max(2 * depth[c] / (2 * depth[c] + through[c]) for c in through),
                max(0, -math.log((distance + 1) / (2 * max(depth.values())))),
                shared,
                2 * shared / own if own else 1,
            ]
        )
        if a == min(up):
            assert len(ancestor_path(graph, a, b)) == distance + 1


@pytest.mark.parametrize(
    "content",
    [
        b"heart attack,hypertension\nR2,R3\n",
        b'"heart attack", "hypertension"\r\n\r\n,\r\nR2,R3',
        "heart attack\thypertension\nR2\tR3\n".encode("utf-16"),
        b"\xef\xbb\xbfTerm 1;Term 2\nheart attack;hypertension\nR2;R3\n",
        b"My pairs\n\nMean,TERM1,TERM2,CUI1,CUI2\n1,x,y,D4,D8\n2,x,y,R2,R3\n",
    ],
)
@pytest.mark.parametrize("name", ["pairs.csv", "pairs.txt"])
def test_reads_pairs_as_people_save_them(answer, tmp_path, content, name):
    (tmp_path / name).write_bytes(content)
    rows = answer("similarity", "--pairs", tmp_path / name)
    assert [(row["a_id"], row["b_id"], row["distance"]) for row in rows] == [
        ("D4", "D8", 3),
        ("R2", "R3", 2),
    ]


def test_every_row_and_column_of_a_file_stays(run, tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text("term1,term2,path\ncold,D4,mine\n=A1,D4,\nD4,,\nD4,MI,too\n")
    result = run("similarity", "--pairs", path)
    rows = list(csv.DictReader(io.StringIO(result.out)))
    assert [row["input_path"] for row in rows] == ["mine", "", "", "too"]
    assert [row["lin"] for row in rows] == ["", "", "", "1.0"]
    assert rows[0]["problem"] == "'cold' could be L1 or L2."
    assert rows[1]["term1"] == "'=A1"
    assert "Scored 1 of 4 pairs" in result.err


def test_reads_and_writes_workbooks(run, tmp_path):
    book = openpyxl.Workbook()
    for row in (["CUI1", "CUI2"], ["R2", "R3"]):
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    run("similarity", "--pairs", tmp_path / "in.xlsx", "-o", tmp_path / "out.xlsx")
    header, row = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert row[header.index("distance")] == 2


def test_bad_files_and_arguments_are_refused(run, tmp_path):
    path = tmp_path / "pairs.csv"
    path.write_text("D4,D8\nD4,D8,D1\n")
    assert "line 2: expected two terms" in run("similarity", "--pairs", path).err
    assert "also an input" in run("similarity", "--pairs", path, "-o", path).err
    path.write_text("term1,term2,rating\n")
    assert "no pairs" in run("similarity", "--pairs", path).err
    assert "either two concepts" in run("similarity", "D4").err


def test_an_output_is_in_the_format_of_its_name_and_never_part_of_the_graph(run, folder, tmp_path):
    (tmp_path / "pairs.csv").write_text("D4,D8\n")
    command = ["similarity", "--pairs", tmp_path / "pairs.csv", "-o"]
    assert "is a file of a graph" in run(*command, folder / "graph.json").err
    result = run(*command, tmp_path / "out.parquet")
    assert "cannot write .parquet" in result.err
    assert not list(tmp_path.glob("out.*"))
    assert run(*command, tmp_path / "out.json").code == 0
    assert pl.read_json(tmp_path / "out.json")["distance"].to_list() == [3]


@pytest.mark.parametrize(
    "hold",
    [
        list,
        iter,
        lambda rows: pd.DataFrame(rows),
        lambda rows: pl.DataFrame(rows, ["CUI1", "CUI2"], orient="row"),
    ],
)
def test_pairs_can_be_held_in_memory(graph, hold):
    scored = compare_pairs(graph, hold([("heart attack", "D8"), ("R2", None)]))
    assert scored.to_polars()["distance", "problem"].rows() == [
        (3, None),
        (None, "'' names no concept."),
    ]


def test_a_file_has_a_twin(answer, folder, tmp_path):
    (tmp_path / "pairs.csv").write_text("D4,D8\ncold,R2\n")
    rows = compare_pairs(folder, tmp_path / "pairs.csv").rows
    assert rows == answer("similarity", "--pairs", tmp_path / "pairs.csv")
