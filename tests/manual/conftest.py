"""A folder with a small, model-written file under each name that the manual uses."""

import csv
import json
import shutil
from pathlib import Path

import pytest

import ontolift
from support.rrf import atom, relation, write_rrf

SAMPLES = Path(__file__).parents[1] / "released" / "inputs"
MORE_TERMS = [
    ("D19", "Atrial Fibrillation", "D6", "", "T047"),
    ("D20", "Bradycardia", "D6", "", "T047"),
    ("T7", "Acetaminophen", "T3", "", "T121"),
    ("T8", "Tylenol", "T7", "", "T121"),
]
TREATS = [("T4", "D3"), ("T1", "D6"), ("T2", "D19"), ("T7", "D18")]


def write_release(folder):
    with (SAMPLES / "terms.csv").open(encoding="utf-8") as file:
        terms = [*list(csv.reader(file))[1:], *MORE_TERMS]
    cui = {id_: f"C9{number:06}" for number, (id_, *_) in enumerate(terms)}
    atoms, relations = [atom(cui["T4"], "Aspirin", source="MED-RT", term_type="PT")], []
    rela = {"MSH": "", "SNOMEDCT_US": "isa", "RXNORM": "isa"}
    for id_, name, parent, synonym, _ in terms:
        other = {"source": "SNOMEDCT_US", "term_type": "PT"}
        if id_.startswith("T"):
            other = {"source": "RXNORM", "term_type": "IN"}
        atoms += [atom(cui[id_], name, code=id_, preferred=True), atom(cui[id_], name, **other)]
        atoms += [atom(cui[id_], synonym, code=id_, term_type="ET")] if synonym else []
        for source in ("MSH", other["source"]) if parent else ():
            relations.append(relation(cui[parent], "CHD", cui[id_], rela[source], source=source))
    for drug, disease in TREATS:
        relations.append(relation(cui[disease], "RO", cui[drug], "may_treat", source="MED-RT"))
    types = {cui[id_]: type_ for id_, *_, type_ in terms}
    write_rrf(folder, atoms=atoms, relations=relations, types=types)
    return cui


def write_gold(path):
    with path.open("w") as file:
        for number in range(1, 7):
            file.write(f"{number}|t|Aspirin in asthma\n{number}|a|A trial in {number} wards.\n")
            file.write(f"{number}\t0\t7\tAspirin\tChemical\tT4\n")
            file.write(f"{number}\t11\t17\tasthma\tDisease\tD13\n\n")


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    (folder / "exports").mkdir()
    for name, copies in {
        "terms.csv": ["terms.csv"],
        "notes.csv": ["abstracts.csv"],
        "new.ris": ["new.ris", "search.ris", "exports/embase.ris", "exports/pubmed.ris"],
        "screened.csv": ["screened.csv"],
        "sentences.csv": ["sentences.csv"],
    }.items():
        for copy in copies:
            shutil.copy(SAMPLES / name, folder / copy)
    cui = write_release(folder / "META")
    write_gold(folder / "gold.pubtator")
    (folder / "pairs.csv").write_text("term1,term2\nasthma,migraine\n")
    case = {"text": "MS and optic neuritis", "term": "MS", "candidates": [cui["D5"], cui["D8"]]}
    (folder / "cases.jsonl").write_text(json.dumps(case) + "\n")

    graph = folder / "umls"
    ontolift.load(folder / "META", graph)
    shutil.copytree(graph, folder / "home" / "graph")
    screened = ontolift.read_labelled(folder / "screened.csv", label="included")
    ontolift.train(screened, graph=graph).save(folder / "review.model")
    ontolift.relations.train(folder / "sentences.csv", graph=graph).save(folder / "relations.model")
    return folder


@pytest.fixture
def among_samples(samples, tmp_path, monkeypatch):
    shutil.copytree(samples, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ONTOLIFT_HOME", str(tmp_path / "home"))
