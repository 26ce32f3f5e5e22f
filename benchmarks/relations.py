"""How right the findings of `relations predict` are, and the classifier of sentences.

    ONTOLIFT_DATA=... python benchmarks/relations.py --graph OPEN_RRF [OPTION...] [PART...]

tasks      The default classifier of sentences, and the paper's best, on three of its tasks.
biotext    The rows that a model of BioText alone writes, in cross-validation.
abstracts  A model of all training sets, on the development sets of BC5CDR and BioRED.
sample     100 of that model's findings in the screening abstracts, for reading.

All run if none is named. --model FILE keeps the model of all training sets between runs.
With --tuned, that model finds mentions as `tune` learns to from the training set of BC5CDR.
"""

import argparse
import os
import random
import re
import tempfile
import zlib
from collections import defaultdict
from functools import cached_property
from itertools import product
from operator import attrgetter
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

import ontolift as ol
from ontolift.classify.evaluation import cross_predict, take
from ontolift.classify.folds import make_folds
from ontolift.classify.relations.experiments import MACRO, TASKS, SentenceMethod, method_of
from ontolift.classify.relations.pair_classifier import PairClassifier
from ontolift.classify.relations.sentences import sentence_groups
from ontolift.enrich.codes import resolve_codes
from ontolift.relations.evaluation import cross_validate
from ontolift.relations.model import examples_of, labelled_sentences
from ontolift_loaders.relation_corpora import DISEASE, HARM, TREATMENT, USE, read_corpora
from ontolift_loaders.sentences import NONE, RELATIONS

DATA = Path(os.environ["ONTOLIFT_DATA"])
BIOTEXT = DATA / "relations/sentences_with_roles_and_relations.txt"
TRAINING = [
    *(DATA / "relations" / name for name in ("DRUG-AE.rel", "ADE-NEG.txt")),
    *(DATA / f"concepts/{name}.PubTator.txt" for name in ("CDR_TrainingSet", "BioRED_Train")),
]
CDR, BIORED = (DATA / f"concepts/{n}.PubTator.txt" for n in ("CDR_DevelopmentSet", "BioRED_Dev"))
THRESHOLDS = (0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)


class Benchmark:
    def __init__(self, graph, model_file, seed, is_tuned=False):
        self.graph, self.model_file, self.seed, self.is_tuned = graph, model_file, seed, is_tuned

    @cached_property
    def examples(self):
        return examples_of(read_corpora(BIOTEXT), ol.Settings(depth=None), self.graph, None)

    @cached_property
    def model(self):
        """No line of an abstract of either development set is learned from."""
        if not self.model_file.exists():
            held_out = {document.id for document in ol.read_documents([CDR, BIORED])}
            with tempfile.TemporaryDirectory() as folder:
                copies = [Path(folder, path.name) for path in TRAINING]
                for path, copy in zip(TRAINING, copies, strict=True):
                    lines = path.read_text("utf-8").splitlines(keepends=True)
                    kept = (line for line in lines if re.match(r"\d*", line)[0] not in held_out)
                    copy.write_text("".join(kept), "utf-8")
                cdr = Path(folder, "CDR_TrainingSet.PubTator.txt")
                tuned = ol.tune(cdr, graph=self.graph, folds=0).tuning if self.is_tuned else None
                ol.relations.train(
                    [BIOTEXT, *copies], graph=self.graph, tuned=tuned, output=self.model_file
                )
        return ol.relations.load_model(self.model_file, graph=self.graph)

    def tasks(self):
        sentences, labels = labelled_sentences(self.examples)
        peer = make_pipeline(TfidfVectorizer(sublinear_tf=True), LinearSVC(class_weight="balanced"))
        for name in ("informative", "three", "pipeline"):
            task = TASKS[name]
            for method in (SentenceMethod(), method_of("best", None)):
                f1 = cross_validate(method, task, sentences, labels, seed=self.seed).f1
                print(f"{name}, {method.name(task)}: {f1.get(MACRO, f1.get(name)).mean:.3f}")
            chosen = np.flatnonzero(np.isin(labels, list(task.classes)))
            X, own = take(sentences, chosen), np.array(labels)[chosen]
            y = np.array([task.classes[label] for label in own])
            folds = make_folds(own, sentence_groups(X), repeats=3, seed=self.seed)
            words = [
                f1_score(y[test], predicted, labels=task.scored, average="macro")
                for test, predicted in cross_predict(peer, [one.text for one in X], y, folds)
            ]
            print(f"{name}, words alone: {np.mean(words):.3f}")

    def biotext(self):
        """A sentence gets the relation of its row with the highest score."""
        sentences, labels = labelled_sentences(self.examples)
        labels, scores = np.array(labels), {0.3: [], PairClassifier.min_score: []}
        for train, test in make_folds(
            labels, sentence_groups(sentences), repeats=3, seed=self.seed
        ):
            fitted = PairClassifier().fit(take(self.examples, train))
            stated = fitted.statements([self.examples[at].document for at in test])
            best = [max(own, key=attrgetter("score"), default=None) for own in stated]
            for least, own in scores.items():
                written = [one.relation if one and one.score >= least else NONE for one in best]
                own.append(f1_score(labels[test], written, labels=RELATIONS, average=None))
        for least, own in scores.items():
            print(f"BioText from {least}: {np.mean(own, 0).round(3)}, macro F1 {np.mean(own):.3f}")

    def abstracts(self):
        gold = gold_pairs(CDR, HARM)
        for name, (harms, _) in self.scored_pairs(CDR).items():
            for least in THRESHOLDS:
                found = at_least(harms, least)
                hits = len(found & gold)
                print(
                    f"BC5CDR by {name}, from {least}: precision {hits / len(found):.3f}, "
                    f"recall {hits / len(gold):.3f}, F1 {2 * hits / (len(found) + len(gold)):.3f}"
                )
        scored = self.scored_pairs(BIORED)["our ids"]
        golds = [gold_pairs(BIORED, relation) for relation in (HARM, USE)]
        for least in THRESHOLDS:
            found = [at_least(pairs, least) for pairs in scored]
            right = [len(a & b) for a, b in zip(found, golds, strict=True)]
            turned = sum(len(a & b) for a, b in zip(found, golds[::-1], strict=True))
            print(
                f"BioRED from {least}: turned round {turned} of {turned + sum(right)}; found "
                f"{right[0]} of {len(golds[0])} harms and {right[1]} of {len(golds[1])} uses"
            )

    def scored_pairs(self, path):
        """For harms and for uses: the best score of each pair of MeSH ids in each abstract.

        MeSH has changed since the corpora were made. So the second way of scoring gives a name the
        id of the annotation at its very place, if MeSH has retired that id. The third gives it the
        ids of any annotation that ends where it does.
        """
        findings = [one for one in self.model.find(path, min_score=0, jobs=1) if not one.negated]
        ids = {id_ for one in findings for id_ in (one.treatment_id, one.disease_id) if id_}
        mesh = {
            id_: [code.removeprefix("MSH:") for code in concept.codes if code.startswith("MSH:")]
            for id_, concept in self.graph.concepts(ids).items()
        }
        for id_, code in self.model.training.enrichment.settings.tuned.codes:
            mesh[id_] = [code]
        names = [(text.document.id, name) for text in read_corpora(path) for name in text.names]
        used = {id_ for _, name in names for id_ in name.ids}
        live = {*resolve_codes(self.graph, used), "-1"}  # Which marks a name that has no id.
        retired = {(at, n.start, n.end): n.ids for at, n in names if live.isdisjoint(n.ids)}
        marked = {(at, name.end): name.ids for at, name in names}
        ways = {
            "our ids": lambda document, start, end: None,
            "our ids or retired ones": lambda *place: retired.get(place),
            "the corpus's ids": lambda document, start, end: marked.get((document, end)),
        }
        scored = {}
        for name, given in ways.items():
            harms, uses = scored[name] = defaultdict(float), defaultdict(float)
            for one in findings:
                best = harms if one.relation == "side_effect" else uses
                sides = (
                    (one.treatment_id, one.treatment_start, one.treatment_end),
                    (one.disease_id, one.disease_start, one.disease_end),
                )
                codes = (given(one.id, *span) or mesh.get(id_, ()) for id_, *span in sides)
                for key in product([one.id], *codes):
                    best[key] = max(best[key], one.score)
        return scored

    def sample(self):
        """The patterns were written after reading some of the abstracts with an even checksum."""
        reviews = [p for p in sorted(DATA.glob("screening/*.csv")) if "Nagtegaal" not in p.name]
        unread = [d for d in ol.read_documents(reviews) if zlib.crc32(d.title.encode()) % 2]
        draw = random.Random(self.seed)
        findings = list(self.model.find(draw.sample(unread, 1000), jobs=1))
        print(f"{len(findings):,} findings in 1,000 records")
        for number, one in enumerate(draw.sample(findings, 100), start=1):
            print(
                f"{number}. {one.treatment} [{one.treatment_text}] {one.relation} {one.disease} "
                f"[{one.disease_text}], {one.status}, {one.score:.2f}: {one.sentence}"
            )


def gold_pairs(path, relation):
    return {
        (text.document.id, *pair)
        for text in read_corpora(path)
        for ids in [{(n.kind, id_) for n in text.names for id_ in n.ids}]
        for pair, own in text.relations.items()
        if own == relation and {(TREATMENT, pair[0]), (DISEASE, pair[1])} <= ids
    }


def at_least(scores, least):
    return {key for key, score in scores.items() if score >= least}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--graph", required=True)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--tuned", action="store_true")
    arguments = parser.parse_args()
    with ol.open_graph(arguments.graph) as graph, tempfile.TemporaryDirectory() as folder:
        model_file = arguments.model or Path(folder, "model")
        benchmark = Benchmark(graph, model_file, arguments.seed, arguments.tuned)
        for part in arguments.parts or ("tasks", "biotext", "abstracts", "sample"):
            getattr(benchmark, part)()


if __name__ == "__main__":
    main()
