import signal

import pytest

from ontolift import Enricher, load, open_graph
from ontolift.graph.protocol import GraphError
from support.corpora import names_in
from support.processes import ending
from support.rrf import atom, isa, write_rrf

OLD, NEW = [("gout", {"C2": 1})], [("podagra", {"C3": 1})]
WRITING = ("open", "*/generation-*/parents.npy")


@pytest.fixture
def releases(tmp_path, monkeypatch):
    monkeypatch.setenv("ONTOLIFT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("ONTOLIFT_GRAPH", str(tmp_path / "graph"))
    return [
        write_rrf(
            tmp_path / name,
            atoms=[atom("C1", name), atom(parent, "Arthritis")],
            relations=isa("C1", parent),
        )
        for name, parent in (("Gout", "C2"), ("Podagra", "C3"))
    ]


def answers():
    """The names come from the cache and the hypernyms from the graph, so a mixture would show."""
    document = Enricher(open_graph()).enrich_text("gout or podagra")
    return [(one.text, document.hypernyms[one.concepts[0]]) for one in document.mentions]


def leftovers(graph):
    used = (graph / "graph.json").read_text()
    return [n for n in names_in(graph) if n not in ("graph.json", "load.lock") and n not in used]


@pytest.mark.parametrize(
    ("point", "survivor"),
    [
        (("open", "*/lexicons/*seals.json*"), OLD),
        (WRITING, OLD),
        (("os.rename", "*/.graph.json.*"), OLD),
        (("os.remove", "*.npy"), NEW),
    ],
    ids=["indexing", "writing", "committing", "clearing"],
)
def test_kill_9_leaves_a_whole_graph_and_a_rerun_succeeds(
    processes, releases, tmp_path, point, survivor
):
    old, new = releases
    load(old)
    code, _ = processes.run("load", new, "--replace", send=signal.SIGKILL, at=point)
    assert code == -signal.SIGKILL
    assert answers() == survivor

    load(new, replace=True)
    assert answers() == NEW
    assert not leftovers(tmp_path / "graph")


def test_a_first_load_under_way_or_killed_is_no_graph(processes, releases, cli, tmp_path):
    first = processes.pause("load", releases[0], at=WRITING)
    assert "Another load is writing" in cli("load", releases[1]).err
    first.kill()
    first.wait()
    with pytest.raises(GraphError, match="There is no graph"):
        open_graph()

    assert cli("load", releases[1]).code == 0
    assert answers() == NEW
    assert not leftovers(tmp_path / "graph")


def test_a_slower_load_does_not_replace_one_that_ended_meanwhile(processes, releases):
    slower = processes.pause("load", releases[0], at=("open", "*/MRREL.RRF"))
    load(releases[1])
    code, messages = ending(slower)
    assert (code, answers()) == (1, NEW)
    assert "already holds a graph" in messages


def test_ctrl_c_leaves_nothing_behind(processes, releases, tmp_path):
    load(releases[0])
    code, messages = processes.run("load", releases[1], "--replace", send=signal.SIGINT, at=WRITING)
    assert (code, answers()) == (130, OLD)
    assert "Traceback" not in messages
    assert not leftovers(tmp_path / "graph")


def test_a_damaged_cache_is_built_again(releases, tmp_path):
    load(releases[0])
    cached = [*tmp_path.glob("cache/lexicons/*/*/*.npy"), *tmp_path.glob("cache/**/seals.json")]
    assert len(cached) > 1
    for path in (cached[0], cached[-1]):
        path.write_bytes(b"\xff" * path.stat().st_size)
        assert answers() == OLD
