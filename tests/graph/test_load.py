import json
import shutil

import msgspec
import pytest
from filelock import FileLock

from ontolift import Enricher, OntoliftError, load, open_graph
from ontolift._support.derived import derived_folder
from support.rrf import atom, isa, write_rrf


def release(folder, name="Gout"):
    atoms = [atom("C1", name), atom("C2", "Arthritis"), atom("C3", "Diseases (MeSH Category)")]
    relations = [*isa("C1", "C2"), *isa("C2", "C3")]
    return write_rrf(folder, atoms=atoms, relations=relations, types={"C1": "T047"})


@pytest.fixture
def graph(tmp_path):
    load(release(tmp_path / "first"), tmp_path / "graph")
    return tmp_path / "graph"


def finds(graph, text):
    return [mention.concepts for mention in Enricher(graph).enrich_text(text).mentions]


def test_the_summary_says_what_happened(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("ONTOLIFT_HOME", str(tmp_path))
    printed = cli("load", release(tmp_path / "rrf")).out
    for part in (
        "MRCONSO.RRF 3",
        "2 concepts",
        "1 ISA edge",
        "MeSH scaffolding 1",
        "C2  Arthritis",
    ):
        assert part in printed
    assert open_graph().hypernyms(["C1"], None) == {"C1": {"C2": 1}}


def test_pruning_options(cli, tmp_path):
    (tmp_path / "ids.txt").write_text("# too broad\nC2\n")
    options = ["--no-prune", "--prune", tmp_path / "ids.txt", "--json"]
    result = cli("load", release(tmp_path / "rrf"), "--graph", tmp_path / "graph", *options)
    assert [one["id"] for one in json.loads(result.out)["summary"]["pruned"]] == ["C2"]


def test_the_command_and_the_function_load_alike(cli, tmp_path):
    folder, ids = release(tmp_path / "rrf"), tmp_path / "ids.txt"
    ids.write_text("C2\n")
    options = ["--hierarchy", "msh", "--relations", "none", "--term-types", "MH", "--prune", ids]
    printed = cli("load", folder, "--graph", tmp_path / "a", *options, "--json").out
    info = load(
        folder, tmp_path / "b", hierarchy="msh", relations="none", term_types="MH", prune=ids
    )
    assert json.loads(printed) == msgspec.to_builtins(info)
    assert (info.summary.hierarchy, info.summary.concepts) == (["MSH"], 1)


def test_the_graph_remembers_that_its_release_was_not_whole(tmp_path):
    folder = release(tmp_path / "rrf")
    (folder / "MRSTY.RRF").unlink()
    (folder / "MRFILES.RRF").write_text("MRREL.RRF|Related|CUI1|16|40|999|\n")
    no_types, cut_short = load(folder, tmp_path / "graph").warnings
    assert "no MRSTY.RRF" in no_types
    assert "MRFILES.RRF declares 40" in cut_short
    assert open_graph(tmp_path / "graph").info.warnings == [no_types, cut_short]


def test_a_graph_is_replaced_only_on_request(cli, graph, tmp_path):
    second, before = release(tmp_path / "second", "Podagra"), open_graph(graph)
    assert "--replace" in cli("load", second, "--graph", graph).err
    assert finds(open_graph(graph), "gout") == [("C1",)]

    assert cli("load", second, "--graph", graph, "--replace").code == 0
    assert not derived_folder(before.info.fingerprint).exists()
    assert finds(open_graph(graph), "gout or podagra") == [("C1",)]
    assert finds(open_graph(graph), "gout") == []
    assert finds(before, "gout") == [("C1",)], "a reader keeps the graph that it opened"
    assert len(list(graph.glob("generation-*"))) == 1


def test_a_malformed_file_leaves_the_previous_graph(cli, graph, tmp_path):
    broken = release(tmp_path / "broken", "Podagra")
    with (broken / "MRREL.RRF").open("a") as file:
        file.write("C1||CUI|PA")
    result = cli("load", broken, "--graph", graph, "--replace")
    assert result.code == 1
    assert "MRREL.RRF, line 5" in result.err
    assert finds(open_graph(graph), "gout") == [("C1",)]


def test_a_second_load_at_once_is_refused(graph, tmp_path):
    with FileLock(graph / "load.lock"), pytest.raises(OntoliftError, match="Another load"):
        load(release(tmp_path / "second"), graph, replace=True)


def test_other_people_s_files_are_left_alone(tmp_path):
    (tmp_path / "graph.json").write_text('{"nodes": []}')
    with pytest.raises(OntoliftError, match="not an Ontolift graph"):
        load(release(tmp_path / "rrf"), tmp_path, replace=True)
    assert (tmp_path / "graph.json").read_text() == '{"nodes": []}'


def test_a_copied_graph_opens(graph, tmp_path):
    shutil.copytree(graph, tmp_path / "copy", copy_function=shutil.copy)
    assert finds(open_graph(tmp_path / "copy"), "gout") == [("C1",)]


@pytest.mark.parametrize("damage", ["flip", "cut", "remove"])
def test_damage_to_any_file_is_refused_and_a_reload_mends_it(graph, tmp_path, damage):
    files = [path.relative_to(graph) for path in graph.glob("generation-*/*")]
    for number, name in enumerate([*files, *["graph.json"] * (damage != "remove")]):
        copy = shutil.copytree(graph, tmp_path / f"copy{number}")
        content = (copy / name).read_bytes()
        (copy / name).unlink()
        if damage != "remove":
            (copy / name).write_bytes(content[:-1] + bytes([content[-1] ^ 1]) * (damage == "flip"))
        with pytest.raises(OntoliftError, match=r"damaged.*replace=True"):
            open_graph(copy)
    load(tmp_path / "first", copy, replace=True)
    assert finds(open_graph(copy), "gout") == [("C1",)]


def test_a_later_format_is_refused(graph):
    (graph / "graph.json").write_text('{"format_version": 99}')
    with pytest.raises(OntoliftError, match="format 99"):
        open_graph(graph)


def test_a_real_release_loads_in_the_right_direction(data, tmp_path):
    info = load(data / "ontology/open-rrf", tmp_path)
    graph = open_graph(tmp_path)
    document = Enricher(graph).enrich_text("Aspirin after a heart attack")
    assert document.hypernyms["C0027051"]["C0018799"] == 2, "Heart Diseases"
    assert info.summary.concepts + info.summary.merged_ids + len(info.summary.pruned) == 407_041
