import pytest

from ontolift.graph.store import write_graph
from support.corpora import records
from support.graphs import tables_from_edges
from support.studies import EDGES, NAMES, write_table


@pytest.fixture(scope="session")
def drug_graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classify") / "graph"
    write_graph(tables_from_edges(EDGES, NAMES), folder)
    return folder


@pytest.fixture
def run(cli, drug_graph, tmp_path, monkeypatch):
    """Runs a command that must succeed, in a folder with old.csv and new.csv."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ONTOLIFT_GRAPH", str(drug_graph))
    write_table(tmp_path / "old.csv", records(range(20)))
    write_table(tmp_path / "new.csv", records(range(20, 30)))

    def succeed(line):
        result = cli(*line.split())
        assert result.code == 0, result.err
        return result

    return succeed
