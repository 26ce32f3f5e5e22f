"""Accuracy of matching, tuning, abbreviations and sense choice, beside the thesis and two peers.

    python benchmarks/concepts.py GRAPH

GRAPH holds open-rrf. It needs mmlite and Gilda (`pip install ".[bench,embedding]"`).
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

import polars as pl
from ab3p import read_ab3p
from gilda import Grounder, Term, ner
from gilda.process import normalize
from msgspec.structs import replace
from peer import mmlite_annotate, mmlite_build_index, plain_rrf, run
from public_abstracts import DATA

import ontolift as ol
from ontolift.enrich import scoring
from ontolift.enrich.codes import resolve_codes
from ontolift.enrich.matching import misspellings
from ontolift.enrich.matching.abbreviations import find_definitions
from ontolift.text.word_lists import word_rarities
from ontolift_loaders.documents import read_annotated

CORPORA = {
    "BC5CDR": ("CDR_TrainingSet.PubTator.txt", "CDR_DevelopmentSet.PubTator.txt", ()),
    "NCBI Disease": ("NCBItrainset_corpus.txt", "NCBIdevelopset_corpus.txt", ()),
    "BioRED": (
        "BioRED_Train.PubTator.txt",
        "BioRED_Dev.PubTator.txt",
        ("DiseaseOrPhenotypicFeature", "ChemicalEntity"),
    ),
}
"""The training file, the development file, and the annotation types to use."""


def as_documents(graph, texts, findings):
    """From a peer's findings: (number of the text, start, end, concept)."""
    resolved = graph.resolve({id_ for *_, id_ in findings})
    concepts = graph.concepts(resolved.values())
    documents = [ol.EnrichedDocument.without_concepts(text) for text in texts]
    for number, start, end, found in findings:
        if id_ := resolved.get(found):
            mention = ol.Mention(start, end, "", "", (id_,), (id_,), False, concepts[id_].types)
            documents[number].mentions.append(mention)
    return documents


def mmlite_findings(index, texts):
    """All the concepts that it gives for each span: it chooses no sense."""
    with tempfile.TemporaryDirectory() as folder:
        given, found = Path(folder) / "texts", Path(folder) / "found"
        given.write_text("".join(f"{number}|{one.text}\n" for number, one in enumerate(texts)))
        run(mmlite_annotate(index, given, "--precision-filter"), stdout=found)
        entities = [one for line in found.read_text().splitlines() for one in json.loads(line)]
    return [
        (int(one["docid"]), one["start"], one["start"] + one["length"], item["conceptinfo"]["cui"])
        for one in entities
        for item in one["evlist"]
    ]


def gilda_grounder(graph):
    """With the graph's names, and without the sense models that it would download."""
    terms = [
        Term(key, name, source, id_, names[0], "synonym" if place else "name", source)
        for concepts in graph.scan(["id", "names", "sources"])
        for id_, names, sources in concepts.rows()
        for source in ["MESH" if "MSH" in sources else "OTHER"]
        for place, name in enumerate(names)
        if (key := normalize(name)).strip()
    ]
    grounder = Grounder(terms, namespace_priority=["MESH", "OTHER"])
    grounder.adeft_disambiguators, grounder.gilda_disambiguators = {}, {}
    return grounder


def gilda_findings(grounder, texts):
    """Its best concept for each span."""
    return [
        (number, found.start, found.end, found.matches[0].term.id)
        for number, one in enumerate(texts)
        for found in ner.annotate(one.text, grounder=grounder)
    ]


def matching(graph, index):
    grounder = gilda_grounder(graph)
    print("| Corpus | System | Span and id: P | R | F1 | Per abstract: P | R | F1 |")
    for name, (training, development, types) in CORPORA.items():
        texts, gold = zip(*read_annotated(DATA / "concepts" / development), strict=True)
        tuning = ol.tune(
            DATA / "concepts" / training, graph=graph, gold_types=types, folds=0
        ).tuning
        systems = {
            "default": list(ol.Enricher(graph).enrich(texts)),
            "tuned": list(ol.Enricher(graph, tuned=tuning).enrich(texts)),
            "tuned, without own codes": list(
                ol.Enricher(graph, tuned=replace(tuning, codes=())).enrich(texts)
            ),
            "thesis": list(ol.Enricher(graph, preset="thesis").enrich(texts)),
            "mmlite": as_documents(graph, texts, mmlite_findings(index, texts)),
            "Gilda": as_documents(graph, texts, gilda_findings(grounder, texts)),
        }
        for system, documents in systems.items():
            for kind, score in scoring.score_documents(documents, gold, graph, types).items():
                rows = (score.span_and_id, score.ids_per_document)
                figures = (f"{x:.3f}" for row in rows for x in (row.precision, row.recall, row.f1))
                print(f"| {name}, {kind} | {system} | {' | '.join(figures)} |", flush=True)
        ids = [
            id_
            for some in gold
            for one in some
            if not types or one.type in types
            for id_ in scoring.gold_ids(one)
        ]
        known = resolve_codes(graph, set(ids))
        lacking = sum(one not in known for one in ids) / len(ids)
        print(f"{name}: the graph lacks the id of {lacking:.1%} of the gold mentions")


def confidence(graph):
    """How often an abstract is annotated with a disease, by its first mention's confidence."""
    texts, gold = zip(*read_annotated(DATA / "concepts" / CORPORA["BC5CDR"][1]), strict=True)
    counts = Counter()
    for document, annotations in zip(
        ol.Enricher(graph, codes="MSH").enrich(texts), gold, strict=True
    ):
        codes = {f"MSH:{id_}" for one in annotations for id_ in scoring.gold_ids(one)}
        firsts = {mention.concepts: mention for mention in reversed(document.mentions)}
        for mention in firsts.values():
            if mention.codes and scoring.KIND_TYPES["Disease"].intersection(mention.types):
                band = max(least for least in (0, 0.7, 0.9) if mention.confidence >= least)
                counts[band, not codes.isdisjoint(mention.codes)] += 1
    for band in sorted({band for band, _ in counts}):
        total = counts[band, True] + counts[band, False]
        print(f"Confidence from {band}: {counts[band, True] / total:.3f} right of {total}")


def unlisted_drugs(graph):
    """How many one-word drugs would be read as another substance, if the graph lacked them."""
    matcher = ol.Enricher(graph).linker.matcher
    drugs = pl.concat(graph.scan(["name", "types"])).filter(pl.col("types").list.contains("T121"))
    words = sorted({name.lower() for name in drugs["name"] if name.isascii() and name.isalpha()})
    targets, taken = matcher.lexicon.targets, []
    rare = [
        word for word in words if word not in word_rarities() and len(word) <= misspellings.LONGEST
    ]
    for half in (rare[0::2], rare[1::2]):
        others = targets[~pl.Series(targets["word"]).cast(pl.String).is_in(half).to_numpy()]
        read_as = misspellings.corrections(half, others, misspellings.index_deletions(others))
        senses = matcher.dictionary.lookup([*half, *read_as.values()])
        taken += [
            (word, other)
            for word, other in read_as.items()
            if senses[other].ids and set(senses[other].ids).isdisjoint(senses[word].ids)
        ]
    print(f"Of {len(words):,} drugs, left out half at a time, these are read as others: {taken}")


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
    for wsd in ("first", "distance", "context", "embedding"):
        for path in sorted((DATA / "senses").glob("*.jsonl")):
            cases = list(ol.Enricher(graph, wsd=wsd).disambiguate(path))
            right = sum(case["sense"] == case["gold"] for case in cases)
            print(
                f"{path.stem}, {wsd}: accuracy {right / len(cases):.3f} of {len(cases)}", flush=True
            )


def main(location):
    with ol.open_graph(location) as graph, tempfile.TemporaryDirectory() as folder:
        index = Path(folder) / "index"
        run(mmlite_build_index(plain_rrf(DATA / "ontology/open-rrf", Path(folder)), index))
        matching(graph, index)
        confidence(graph)
        unlisted_drugs(graph)
        abbreviations()
        senses(graph)


if __name__ == "__main__":
    main(*sys.argv[1:])
