"""Accuracy of matching, abbreviations and sense choice, beside the thesis's method and mmlite.

    python benchmarks/concepts.py GRAPH

GRAPH holds open-rrf. It needs mmlite on the PATH (`pip install ".[bench,embedding]"`).
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from ab3p import read_ab3p
from peer import mmlite_annotate, mmlite_build_index, plain_rrf, run

from ontolift.enrich import Enricher, scoring
from ontolift.enrich.disambiguation import answers
from ontolift.enrich.matching.abbreviations import find_definitions
from ontolift.enriched import EnrichedDocument, Mention
from ontolift.graph.store import open_graph
from ontolift.settings import Settings
from ontolift_loaders.documents import read_annotated
from ontolift_loaders.lists import read_cases

DATA = Path(os.environ["ONTOLIFT_DATA"])
CORPORA = {
    "BC5CDR development": DATA / "concepts/CDR_DevelopmentSet.PubTator.txt",
    "NCBI Disease development": DATA / "concepts/NCBIdevelopset_corpus.txt",
}


def mmlite_documents(graph, index, corpus):
    """mmlite's findings, with all the concepts that it gives for each: it chooses no sense."""
    with tempfile.TemporaryDirectory() as folder:
        texts, found = Path(folder) / "texts", Path(folder) / "found"
        texts.write_text("".join(f"{n}|{d.text}\n" for n, (d, _) in enumerate(corpus)))
        run(mmlite_annotate(index, texts, "--precision-filter"), stdout=found)
        entities = [
            entity for line in found.read_text().splitlines() for entity in json.loads(line)
        ]
    cuis = {item["conceptinfo"]["cui"] for entity in entities for item in entity["evlist"]}
    resolved = graph.resolve(cuis)
    concepts = graph.concepts(resolved.values())
    documents = [
        EnrichedDocument(id=d.id, text=d.text, mentions=[], hypernyms={}, tokens=[])
        for d, _ in corpus
    ]
    for entity in entities:
        start, end = entity["start"], entity["start"] + entity["length"]
        for item in entity["evlist"]:
            if id_ := resolved.get(item["conceptinfo"]["cui"]):
                mention = Mention(start, end, "", "", (id_,), (id_,), False, concepts[id_].types)
                documents[int(entity["docid"])].mentions.append(mention)
    return documents


def matching(graph, index):
    print("| Corpus | System | Span and id: P | R | F1 | Per abstract: P | R | F1 |")
    for name, path in CORPORA.items():
        corpus = list(read_annotated(path))
        texts = [document for document, _ in corpus]
        systems = {
            "default": list(Enricher(graph, Settings(depth=0)).enrich(texts)),
            "thesis": list(Enricher(graph, preset="thesis").enrich(texts)),
            "mmlite": mmlite_documents(graph, index, corpus),
        }
        for system, documents in systems.items():
            scores = scoring.score_documents(documents, [gold for _, gold in corpus], graph)
            for kind, score in scores.items():
                rows = (score.span_and_id, score.ids_per_document)
                figures = (f"{x:.3f}" for row in rows for x in (row.precision, row.recall, row.f1))
                print(f"| {name}, {kind} | {system} | {' | '.join(figures)} |")


def ceiling(graph):
    """The share of gold mentions whose id the graph has at all."""
    codes = {code for rows in graph.scan(["codes"]) for code in rows["codes"].explode()}
    for name, path in CORPORA.items():
        gold = [annotations for _, annotations in read_annotated(path)]
        for kind in scoring.KIND_TYPES:
            links = scoring.gold_links(
                [a for a in some if scoring.GOLD_KINDS[a.type.lower()] == kind] for some in gold
            )
            if links:
                known = sum(f"MSH:{link.id}" in codes for link in links) / len(links)
                print(
                    f"{name}, {kind}: {known:.1%} of gold mentions have an id that is in the graph"
                )


def abbreviations():
    records = list(read_ab3p())
    halves = {"all": records, "odd PMIDs, held out": [one for one in records if one[0] % 2]}
    for name, some in halves.items():
        gold = {(pmid, *pair) for pmid, _, pairs in some for pair in pairs}
        found = {
            (pmid, short, text[start:end])
            for pmid, text, _ in some
            for short, start, end in find_definitions(text)
        }
        print(f"Ab3P, {name} ({len(some)} abstracts): {scoring.Agreement.between(found, gold)}")


def senses(graph):
    for path in sorted((DATA / "senses").glob("*.jsonl")):
        cases, records = zip(*read_cases(path), strict=True)
        for wsd in ("first", "distance", "context", "embedding"):
            given = answers(Enricher(graph, Settings(wsd=wsd)).linker, cases)
            right = sum(a["sense"] == r["gold"] for a, r in zip(given, records, strict=True))
            print(f"{path.stem}, {wsd}: accuracy {right / len(cases):.3f} of {len(cases)}")


def main(location):
    with open_graph(location) as graph, tempfile.TemporaryDirectory() as folder:
        index = Path(folder) / "index"
        run(mmlite_build_index(plain_rrf(DATA / "ontology/open-rrf", Path(folder)), index))
        matching(graph, index)
        ceiling(graph)
        abbreviations()
        senses(graph)


if __name__ == "__main__":
    main(*sys.argv[1:])
