"""A trained pipeline, and its file."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from msgspec import Struct

from ontolift.classify.model import TRUSTED
from ontolift.classify.model_file import load_model, save_model
from ontolift.classify.relations.default import SentenceClassifier
from ontolift.classify.relations.findings import Finding, findings_in
from ontolift.classify.relations.methods import Method
from ontolift.classify.relations.paper import PaperClassifier
from ontolift.classify.relations.pipeline import RelationPipeline
from ontolift.classify.relations.sentences import Sentence, split_sentences
from ontolift.classify.relations.tasks import TASKS
from ontolift.enriched import EnrichedDocument, Provenance
from ontolift.relations.evaluation import LEAST_EXAMPLES, is_possible
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.sentences import NONE, RELATIONS

KIND = "ontolift relations train"
TREES = ("tree", "adaboost")
SURE = 0.6
"""A finding needs this score if only one of its treatment and its disease has a known name."""


class Header(Struct, frozen=True):
    enrichment: Provenance
    method: Method
    labels: dict[str, int]
    """How many training sentences had each."""


@dataclass(frozen=True)
class RelationModel:
    header: Header
    pipeline: RelationPipeline

    @classmethod
    def train(
        cls, sentences: Sequence[EnrichedDocument], labels: Sequence[str], method: Method
    ) -> Self:
        """Each of `sentences` is one sentence, enriched with all its hypernyms."""
        task = TASKS["pipeline"]
        if method.classifier in TREES:
            raise OntoliftError(
                f"A {method.classifier} model can be evaluated but not saved, because "
                "scikit-learn's trees cannot be read back safely. Choose another classifier."
            )
        if not is_possible(task, labels):
            raise OntoliftError(
                f"Training needs {LEAST_EXAMPLES} different sentences or more for each of two of "
                f"{', '.join(RELATIONS)} and {NONE}. Add labelled sentences."
            )
        if (enrichment := sentences[0].enrichment) is None:
            raise OntoliftError("The sentences do not say how they were enriched. Enrich them.")
        pipeline = method.estimator(task).fit(
            list(map(Sentence.whole, sentences)), np.array(labels)
        )
        return cls(Header(enrichment, method, dict(Counter(labels))), pipeline)

    def find(self, documents: Iterable[EnrichedDocument]) -> Iterator[Finding]:
        """Findings in the order of the text, for documents enriched as `header` says."""
        sentences = [sentence for document in documents for sentence in split_sentences(document)]
        return self.find_in_sentences(sentences)

    def find_in_sentences(self, sentences: Sequence[Sentence]) -> Iterator[Finding]:
        relations, scores = self.pipeline.predict_scored(sentences)
        for sentence, relation, score in zip(sentences, relations, scores, strict=True):
            is_sure = score >= SURE and self.pipeline.knows_none
            for finding in findings_in(sentence, str(relation), float(score), self.header.labels):
                named = (finding.treatment, finding.disease)
                if all(named) or (is_sure and any(named)):
                    yield finding

    def save(self, path: Path) -> None:
        save_model(path, KIND, self.header, self.pipeline)

    @classmethod
    def load(cls, path: Path) -> Self:
        trusted = (RelationPipeline, SentenceClassifier, PaperClassifier, *TRUSTED)
        return cls(*load_model(path, KIND, Header, trusted))
