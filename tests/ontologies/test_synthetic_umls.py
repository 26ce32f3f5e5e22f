import runpy
from collections import Counter
from pathlib import Path

import polars as pl

from ontolift.graph.build import build_graph
from ontolift_loaders.ontologies import read_ontologies
from support.ontology_tables import edges
from support.rrf import atom, isa, write_rrf

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "synthetic_umls.py"

TERM_TYPES = {("NCI", "PT"): 900, ("NCI", "OP"): 50, ("MSH", "MH"): 302, ("MSHFRE", "MH"): 300}
RELATIONS = {
    ("NCI", "PAR", "inverse_isa"): 2000,
    ("NCI", "CHD", "isa"): 2000,
    ("NCI", "RO", "has_target"): 70,
    ("NCI", "RO", "is_target"): 70,
    ("MSH", "PAR", ""): 401,
    ("MSH", "CHD", ""): 401,
}


def write_statistics(folder):
    meanings = {"OP": "Obsolete preferred name"}
    tables = {
        "term_types": [
            {"SAB": source, "TTY": type_, "meaning": meanings.get(type_, "A name"), "atoms": atoms}
            for (source, type_), atoms in TERM_TYPES.items()
        ],
        "relations": [
            {"SAB": source, "REL": rel, "RELA": rela, "rows": rows}
            for (source, rel, rela), rows in RELATIONS.items()
        ],
        "semantic_types": [
            {"SAB": "NCI", "TUI": "T191", "concepts": 600},
            {"SAB": "MSH", "TUI": "T047", "concepts": 302},
        ],
    }
    for name, rows in tables.items():
        pl.DataFrame(rows).write_csv(folder / f"{name}.tsv", separator="\t")


def test_the_generator_is_seeded_follows_the_tables_and_embeds_the_real_release(tmp_path):
    atoms = [atom("C3000001", "Heart attack"), atom("C2", "Heart disease")]
    real = write_rrf(tmp_path / "real", atoms=atoms, relations=isa("C3000001", "C2"), compress=True)
    write_statistics(tmp_path)
    write_release = runpy.run_path(SCRIPT)["write_release"]
    for name in "ab":
        write_release(tmp_path / name, real, tmp_path)
    for file in (tmp_path / "a").iterdir():
        assert file.read_bytes() == (tmp_path / "b" / file.name).read_bytes(), file.name

    def counts(table, *columns):
        rows = [line.split("|") for line in (tmp_path / "a" / table).read_text().splitlines()]
        return Counter(tuple(row[column] for column in columns) for row in rows)

    assert counts("MRCONSO.RRF", 11, 12) == TERM_TYPES
    assert counts("MRREL.RRF", 10, 3, 7) == RELATIONS
    links = counts("MRREL.RRF", 0, 4)
    assert links == {(second, first): rows for (first, second), rows in links.items()}

    tables = read_ontologies([tmp_path / "a"])
    matchable = tables.names.filter(~pl.col("name").str.contains("qx"))
    assert matchable["name"].to_list() == ["Heart attack", "Heart disease"]
    assert ("C3000001", "C2") in edges(tables)
    summary = build_graph(tables).info.summary
    assert (summary.concepts, summary.dangling_edges) == (902, 0)
