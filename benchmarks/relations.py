"""The default against words alone, and the findings that `relations predict` would write.

    ONTOLIFT_DATA=... python benchmarks/relations.py --graph OPEN_RRF [PART...]

The parts are targets, findings and cdr; all run if none is named.
"""

import argparse
import os
import re
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from ontolift.classify.evaluation.validation import take
from ontolift.classify.folds import make_folds
from ontolift.classify.relations.experiments import MACRO, TASKS, SentenceMethod
from ontolift.classify.relations.sentences import (
    Sentence,
    sentence_groups,
    split_sentences,
    without_repeats,
    wording,
)
from ontolift.classify.relations.tokens import DISEASE, TREATMENT
from ontolift.enrich import Enricher
from ontolift.graph.store import open_graph
from ontolift.relations.evaluation import cross_validate
from ontolift.relations.model import statements
from ontolift.settings import Settings
from ontolift_loaders.documents import read_documents
from ontolift_loaders.sentences import NONE, RELATIONS, plain_sentence, read_sentences

DATA = Path(os.environ["ONTOLIFT_DATA"])
CORPUS = DATA / "relations/sentences_with_roles_and_relations.txt"
CDR = DATA / "concepts/CDR_DevelopmentSet.PubTator.txt"
TARGETS = {"informative": 0.91, "three": 0.80, "pipeline": 0.70}


def trained(sentences, labels):
    return SentenceMethod().estimator(TASKS["pipeline"]).fit(sentences, labels)


def targets(enricher, documents, labels, seed):
    sentences = list(map(Sentence.whole, documents))
    for name, target in TARGETS.items():
        f1 = cross_validate(SentenceMethod(), TASKS[name], sentences, labels, seed=seed).f1
        own = f1.get(MACRO, f1.get(name))
        words = words_alone(TASKS[name], sentences, labels, seed)
        print(f"{name}: {own.mean:.4f} ±{own.sd:.3f}; words alone {words:.3f}; target {target}")


def words_alone(task, sentences, labels, seed):
    chosen = np.flatnonzero(np.isin(labels, list(task.classes)))
    sentences, labels = take(sentences, chosen), labels[chosen]
    texts = np.array([sentence.text for sentence in sentences])
    y = np.array([task.classes[label] for label in labels])
    peer = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC(class_weight="balanced"))
    scores = []
    for train, test in make_folds(labels, sentence_groups(sentences), repeats=3, seed=seed):
        predicted = peer.fit(texts[train], y[train]).predict(texts[test])
        scores.append(f1_score(y[test], predicted, labels=task.scored, average="macro"))
    return np.mean(scores)


def findings(enricher, documents, labels, seed):
    """The relations as written, and how often the names lie in the corpus's tags."""
    sentences, tags = list(map(Sentence.whole, documents)), tagged_names()
    scores, tally = [], Counter()
    for train, test in make_folds(labels, sentence_groups(sentences), repeats=3, seed=seed):
        model = trained(take(sentences, train), labels[train])
        found = {f.sentence.document: f for f in statements(model, take(sentences, test))}
        written = [found.get(documents[at].id) for at in test]
        predicted = [finding.relation if finding else NONE for finding in written]
        scores.append(f1_score(labels[test], predicted, labels=RELATIONS, average=None))
        for finding, label in zip(written, labels[test], strict=True):
            if finding and label in RELATIONS:
                count_names(finding, tags[wording(finding.sentence.text)], tally)
    print(f"as written: {np.mean(scores, axis=0).round(3)}, macro F1 {np.mean(scores):.3f}")
    for kind in (TREATMENT, DISEASE):
        named, right, first = (tally[kind, key] for key in ("named", "right", "first"))
        print(
            f"{kind.lower()}: named in {named / tally['all']:.3f}, of which in a tag "
            f"{right / named:.3f}; taking the sentence's first {first / named:.3f}"
        )


def count_names(finding, tags, tally):
    def is_tagged(entity):
        name = f" {wording(entity.text)} "
        return any(name in tag or tag in name for tag in tags[entity.kind])

    tally["all"] += 1
    for entity in filter(None, (finding.treatment, finding.disease)):
        first = next(token for token in finding.sentence.tokens if token.kind == entity.kind)
        tally[entity.kind, "named"] += 1
        tally[entity.kind, "right"] += is_tagged(entity)
        tally[entity.kind, "first"] += is_tagged(first)


def tagged_names():
    """The answers, which only this scoring reads."""
    return {
        wording(plain_sentence(line.rpartition("||")[0])): {
            kind: [f" {wording(name)} " for name in re.findall(f"<{tag}\\w*>(.*?)</{tag}", line)]
            for kind, tag in ((TREATMENT, "TREAT"), (DISEASE, "DIS"))
        }
        for line in CORPUS.read_text("latin-1").split("\n")
    }


def cdr(enricher, documents, labels, seed):
    """Side effects in whole abstracts of another corpus, against its chemical-induced diseases."""
    rows = (line.split("\t") for line in CDR.read_text("utf-8").splitlines())
    gold = {(row[0], row[2], row[3]) for row in rows if row[1:2] == ["CID"]}
    abstracts = list(enricher.enrich(read_documents([CDR])))
    concepts = enricher.graph.concepts(c for a in abstracts for c in a.hypernyms)

    def score(name, pairs):
        def mesh(entity):
            codes = concepts[entity.concept].codes if entity and entity.concept else ()
            return re.findall(r"\b[CD]\d{6}(?:\d{3})?\b", " ".join(codes))

        found = {(id_, *ids) for id_, *pair in pairs for ids in product(*map(mesh, pair))}
        hits = len(found & gold)
        print(f"{name}: precision {hits / len(found):.3f}, recall {hits / len(gold):.3f}")

    model = trained(list(map(Sentence.whole, documents)), labels)
    written = list(statements(model, [s for one in abstracts for s in split_sentences(one)]))
    for relation, name in (("side_effect", "side effects"), ("cure", "mistaken for cures")):
        stated = (f for f in written if f.relation == relation and not f.negated)
        score(name, ((f.sentence.document, f.treatment, f.disease) for f in stated))
    together = (
        (sentence.document, treatment, disease)
        for abstract in abstracts
        for sentence in split_sentences(abstract)
        for treatment, disease in product(sentence.tokens, repeat=2)
        if (treatment.kind, disease.kind) == (TREATMENT, DISEASE)
    )
    score("every pair in a sentence", together)


def main():
    parts = {part.__name__: part for part in (targets, findings, cdr)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--graph", required=True)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    texts, labels = zip(*without_repeats(read_sentences([CORPUS])), strict=True)
    with open_graph(arguments.graph) as graph:
        enricher = Enricher(graph, Settings(depth=None))
        documents = list(enricher.enrich(texts))
        for name in arguments.parts or parts:
            parts[name](enricher, documents, np.array(labels), arguments.seed)


if __name__ == "__main__":
    main()
