"""Sense cases for development, derived by rule from texts that the benchmark's cases do not use.

    python benchmarks/sense_cases.py GRAPH FOLDER

The weights of `--wsd context` were set on these. No gold annotation is read.
"""

import json
import os
import random
import re
import sys
from collections import defaultdict
from pathlib import Path

from ab3p import read_ab3p

from ontolift.enrich import Enricher
from ontolift.enrich.matching.abbreviations import find_definitions
from ontolift.graph.store import open_graph
from ontolift.settings import Settings
from ontolift_loaders.documents import read_documents

CONCEPTS = Path(os.environ["ONTOLIFT_DATA"]) / "concepts"
CASES_A_SENSE = 4


def texts():
    files = [CONCEPTS / "CDR_TrainingSet.PubTator.txt", CONCEPTS / "NCBItrainset_corpus.txt"]
    yield from (document.text for document in read_documents(files))
    yield from (text for _, text, _ in read_ab3p())


def case(text, name, term, candidates, gold):
    text = re.sub(rf"(?i)\b{re.escape(name)}\b", term, text)
    start = text.find(term)
    place = {"start": start, "end": start + len(term)}
    return {"term": term, **place, "candidates": sorted(candidates), "gold": gold, "text": text}


def abbreviation_cases(corpus, enricher):
    """An ambiguous abbreviation whose definition is removed, and tells the answer."""
    for text in corpus:
        for short, start, end in find_definitions(text):
            long = text[start:end]
            senses = enricher.linker.matcher.dictionary.lookup([short, long])
            meant = set(senses[long].ids) & set(senses[short].ids)
            if len(meant) == 1 and len(senses[short].ids) > 1 and f" ({short})" in text:
                bare = text.replace(f" ({short})", "")
                yield case(bare, long, short, senses[short].ids, meant.pop())


def pseudoword_cases(corpus, enricher):
    """Two concepts of one semantic type, or of any two, share an invented name."""
    uses, types = defaultdict(dict), {}
    for document in enricher.enrich(corpus):
        for mention in document.mentions:
            if len(mention.candidates) == 1 and re.fullmatch(r"[a-z][a-z -]+", mention.text):
                uses[mention.concepts[0]].setdefault(document.text, mention.text)
                types[mention.concepts[0]] = mention.types
    common = sorted(concept for concept in uses if len(uses[concept]) >= CASES_A_SENSE)
    chance = random.Random(0)
    chance.shuffle(common)
    for order in (common, sorted(common, key=types.get)):
        for pair in zip(order[::2], order[1::2], strict=False):
            for gold in pair:
                for text, name in chance.sample(sorted(uses[gold].items()), 2):
                    yield case(text, name, "XQZ", pair, gold)


def main(location, folder):
    corpus = list(texts())
    with open_graph(location) as graph:
        enricher = Enricher(graph, Settings(wsd="first", depth=0))
        for name, cases in (
            ("abbreviations", abbreviation_cases),
            ("pseudowords", pseudoword_cases),
        ):
            lines = (json.dumps(one) + "\n" for one in cases(corpus, enricher))
            (Path(folder) / f"{name}.jsonl").write_text("".join(lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
