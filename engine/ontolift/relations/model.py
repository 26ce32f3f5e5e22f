"""Training a model, keeping it in a file, and finding relations with it."""

import hashlib
import pickle
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from ontolift.analysis import find_concept
from ontolift.classify.model_file import read_model_file, write_model_file
from ontolift.classify.relations.classifiers import (
    PaperClassifier,
    RelationPipeline,
    SentenceClassifier,
)
from ontolift.classify.relations.experiments import (
    LEAST_EXAMPLES,
    TASKS,
    SentenceMethod,
    method_of,
)
from ontolift.classify.relations.sentences import Sentence, split_sentences, without_repeats
from ontolift.classify.relations.statements import Statement, statements_in
from ontolift.enriched import EnrichedDocument, Provenance
from ontolift.execution import Progress, run_into
from ontolift.graph import GraphLike
from ontolift.relations.findings import SUFFIXES, Finding, Findings
from ontolift.settings import Settings
from ontolift.workflows.enrichment import OnDemandEnricher, ensure_enriched
from ontolift_loaders.documents import Document, Inputs, Readable
from ontolift_loaders.errors import OntoliftError, collecting_warnings, warn
from ontolift_loaders.io import Paths, Target, as_paths, check_output
from ontolift_loaders.sentences import NONE, RELATIONS, read_sentences

KIND = "ontolift relations train"
TREES = ("tree", "adaboost")
SURE = 0.6
"""A finding needs this score if only one of its treatment and its disease has a known name."""


class Training(Struct, frozen=True):
    """What a model learned from, and how."""

    enrichment: Provenance
    method: SentenceMethod
    labels: dict[str, int]
    """How many sentences had each."""


@dataclass(frozen=True)
class RelationModel:
    """What `train` and `load_model` give."""

    training: Training
    classifier: RelationPipeline = field(repr=False)
    graph: GraphLike = None
    files: Sequence[Path] = ()
    """What it was made from, which no output may replace."""
    warnings: Sequence[str] = ()

    def find(
        self,
        documents: Readable,
        *,
        about: str | Iterable[str] = (),
        output: Target = None,
        jobs: int | None = None,
        progress: Progress | None = None,
    ) -> Findings:
        """The relations that files, texts or a data frame state, in the order of the text.

        `about` keeps those on some concepts or their descendants. With `output` they are also
        written there, and a run that was interrupted goes on where it stopped.
        """
        inputs = Inputs.of(documents)
        files = [*self.files, *inputs.paths]
        check_output(output, SUFFIXES, inputs=files)
        with (
            collecting_warnings() as warnings,
            OnDemandEnricher(self.graph, self.training.enrichment) as enricher,
        ):
            terms = [about] if isinstance(about, str) else about
            wanted = {find_concept(enricher.graph, term).id for term in terms}
            job = _Finder(self.classifier, enricher, wanted)
            key = (
                self.training,
                sorted(wanted),
                hashlib.sha256(pickle.dumps(self.classifier)).digest(),
            )
            with run_into(
                output, job, inputs, key=key, jobs=jobs, progress=progress, rows=False
            ) as lines:
                findings = Findings(lines, files, warnings)
                if output is not None:
                    findings.write(output)
        return findings

    def save(self, path: str | PathLike[str]) -> None:
        write_model_file(path, KIND, self.training, self.classifier, inputs=self.files)


@dataclass(frozen=True)
class _Finder:
    """The job that turns a batch of documents into lines of findings."""

    classifier: RelationPipeline
    enricher: OnDemandEnricher
    wanted: set[str]

    def __call__(self, documents: list[Document]) -> tuple[bytes, Counter[str]]:
        enriched = self.enricher.enrich(documents)
        sentences = [sentence for document in enriched for sentence in split_sentences(document)]
        stated = statements(self.classifier, sentences)
        found = [Finding.of(one) for one in stated if not self.wanted or one.is_about(self.wanted)]
        return msgspec.json.Encoder().encode_lines(found), Counter(one.relation for one in found)


def statements(pipeline: RelationPipeline, sentences: Sequence[Sentence]) -> Iterator[Statement]:
    if not (sentences := [sentence for sentence in sentences if sentence.groups]):
        return
    predicted, chances = pipeline.predict(sentences), pipeline.identifier_.chances(sentences)
    for at, sentence in enumerate(sentences):
        own = {str(relation): float(column[at]) for relation, column in chances.items()}
        for one in statements_in(sentence, str(predicted[at]), own):
            named = (one.treatment, one.disease)
            if all(named) or (any(named) and one.score >= SURE and pipeline.knows_none):
                yield one


def train(
    labelled: Paths,
    *,
    graph: GraphLike = None,
    classifier: str | None = None,
    representation: str | Iterable[str] | None = None,
    text_column: str | None = None,
    label: str | None = None,
    encoding: str | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> RelationModel:
    """Learn from the BioText corpus, or from tables of sentences and their labels.

    `classifier` and `representation` choose one of the paper's methods in place of the default.
    `settings` are those of enrichment.
    """
    with collecting_warnings() as warnings:
        method, task = method_of(classifier, representation), TASKS["pipeline"]
        if method.classifier in TREES:
            raise OntoliftError(
                f"A {method.classifier} model can be evaluated but not saved, because "
                "scikit-learn's trees cannot be read back safely. Choose another classifier."
            )
        chosen = Settings(depth=None).but(**settings)
        documents, labels = enriched_sentences(
            labelled, chosen, graph, progress, text_column, label, encoding
        )
        if not task.is_possible(labels):
            raise OntoliftError(
                f"Training needs {LEAST_EXAMPLES} different sentences or more for each of two of "
                f"{', '.join(RELATIONS)} and {NONE}. Add labelled sentences."
            )
        fitted = method.estimator(task).fit(list(map(Sentence.whole, documents)), np.array(labels))
        if not fitted.knows_none:
            warn(
                "The model has learned no sentence without a relation, so it will report every "
                "one that names a treatment and a disease. Add sentences with the label none."
            )
    assert documents[0].enrichment
    training = Training(documents[0].enrichment, method, dict(Counter(labels).most_common()))
    return RelationModel(training, fitted, graph, [*as_paths(labelled), *chosen.files], warnings)


def load_model(path: str | PathLike[str], *, graph: GraphLike = None) -> RelationModel:
    """A saved model. It works only with the graph that it was trained on."""
    parts = (RelationPipeline, SentenceClassifier, PaperClassifier)
    return RelationModel(*read_model_file(path, KIND, Training, parts), graph, [Path(path)])


def enriched_sentences(
    paths: Paths,
    settings: Settings,
    graph: GraphLike,
    progress: Progress | None,
    text_column: str | None,
    label: str | None,
    encoding: str | None,
) -> tuple[list[EnrichedDocument], list[str]]:
    """Each different sentence once, and its label."""
    read = read_sentences(
        as_paths(paths), text_column=text_column, label_column=label, encoding=encoding
    )
    labelled = without_repeats(read)
    documents = [Document(id=str(n), body=one.text) for n, one in enumerate(labelled, 1)]
    enriched = ensure_enriched(documents, settings, graph=graph, progress=progress)
    return enriched, [one.label for one in labelled]
