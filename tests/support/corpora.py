"""A graph, a corpus in many files and a model, for tests of whole runs."""

from ontolift.graph.store import write_graph
from support.graphs import tables_from_edges
from support.studies import EDGES, KINDS, NAMES, study, write_table


def write_drug_graph(location, **other_names):
    write_graph(tables_from_edges(EDGES, NAMES | other_names), location, replace=True)
    return location


def write_corpus(folder, files):
    """1.csv, 2.csv and so on, with twelve labelled records each and none alike."""
    folder.mkdir()
    for file in range(files):
        rows = [
            study(kind, number, "é 語") | {"year": 2000 + file, "label": int(kind == "heart")}
            for number in range(4 * file, 4 * file + 4)
            for kind in KINDS
        ]
        write_table(folder / f"{file + 1}.csv", rows)
    return folder


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def records(numbers):
    """Three records for each number, with labels of two classes, of three, and several each."""
    return [
        study(kind, n, "Randomised." if kind == "heart" and n % 2 else "")
        | {"year": 2000 + n, "kind": kind, "label": "Included" if kind == "heart" else "Excluded"}
        | {"tags": {"heart": "pulse; pill", "germ": "pill", "mind": "sleep|pulse"}[kind]}
        for n in numbers
        for kind in KINDS
    ]
