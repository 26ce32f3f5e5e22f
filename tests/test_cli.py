import json
import os
import subprocess
import sys

import ontolift

HEAVY = {"numpy", "scipy", "sklearn", "polars", "numba", "lxml", "neo4j", "matplotlib"}


def test_help_imports_no_scientific_library():
    command = [sys.executable, "-X", "importtime", "-m", "ontolift", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & HEAVY


def test_output_is_utf_8_under_any_locale(tmp_path):
    (tmp_path / "terms.csv").write_text("id,term,parent\nX:1,β-thalassemia,\n", encoding="utf-8")
    ontolift.load(tmp_path / "terms.csv", tmp_path / "graph")
    command = [sys.executable, "-m", "ontolift", "concept", "X:1", "--json", "--graph", "graph"]
    locale = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output(command, cwd=tmp_path, env=locale)
    assert json.loads(printed.decode("utf-8"))["name"] == "β-thalassemia"


def test_tab_completion_lists_the_library_and_each_name_exists():
    assert {"Enricher", "train", "read_enriched", "relations"} <= set(dir(ontolift))
    for package in (ontolift, ontolift.analysis, ontolift.classify, ontolift.graph):
        assert all(getattr(package, name) is not None for name in dir(package))
