"""A trained classifier with all that it takes to use it on new records."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import msgspec
import numpy as np
from scipy import sparse

from ontolift.classify.arrays import Array, decide
from ontolift.classify.blend import Blend
from ontolift.classify.calibration import Calibration, recall_thresholds, relevant_scores
from ontolift.classify.default import LiftClassifier
from ontolift.classify.evaluation.validation import held_out_scores
from ontolift.classify.features import LiftFeatures
from ontolift.classify.labels import Classes
from ontolift.classify.model_file import read_model_file, write_model_file
from ontolift.classify.phrases import StatisticalPhrases
from ontolift.classify.reasons import Explainer, Reasons, concept_ids, spellings
from ontolift.classify.search import Hyperparameters
from ontolift.classify.selection import FeatureSelector
from ontolift.classify.terms import CONCEPT, ThesisTerms
from ontolift.classify.thesis import ThesisClassifier
from ontolift.classify.weighting import LanguageModel, LatentFactors
from ontolift.enriched import EnrichedDocument, Provenance
from ontolift_loaders.documents import SECTIONS

KIND = "ontolift train"
TRUSTED = (
    *(Blend, Hyperparameters, LiftClassifier, LiftFeatures),
    *(FeatureSelector, LanguageModel, LatentFactors, StatisticalPhrases),
    *(ThesisClassifier, ThesisTerms),
)


class Header(msgspec.Struct, frozen=True, kw_only=True):
    """The part of a model file that is plain JSON."""

    classes: Classes
    sections: tuple[str, ...]
    """The sections to read."""
    usual_sections: tuple[str, ...]
    """Those that most training documents had."""
    enrichment: Provenance | None
    """How new documents must be enriched, or None for a model of words alone."""
    recall: float | None
    """The recall to aim at, unless another is asked for."""
    relevant_scores: list[list[float]]
    """For each yes-or-no score, its held-out values on the documents that have the label."""
    names: dict[str, str]
    """The word for each stem and the name for each concept's term."""


class Prediction(NamedTuple):
    labels: list[str]
    score: float
    """The probability of the positive class among two, else of the likeliest class."""
    strength: float
    """What to rank by. It rises with `score`, but does not saturate."""
    probabilities: list[float]
    """Of each class, where there are more than two or several labels."""
    reasons: Reasons


@dataclass
class Model:
    header: Header
    classifier: LiftClassifier | ThesisClassifier
    calibration: Calibration

    @classmethod
    def of(
        cls,
        classifier: LiftClassifier | ThesisClassifier,
        documents: Sequence[EnrichedDocument],
        y: Array,
        classes: Classes,
        *,
        concept_names: Callable[[Iterable[str]], Mapping[str, str]] | None = None,
        sections: Sequence[str] = SECTIONS,
        recall: float | None = None,
    ) -> Self:
        """Calibrate a classifier that was fitted on these documents."""
        scores = held_out_scores(classifier, documents, y)
        ids = concept_ids(classifier.get_feature_names_out())
        names = {m.concepts[0]: m.name for d in documents for m in d.mentions if m.concepts}
        names |= concept_names(ids) if concept_names and ids else {}
        having = {name: sum(name in d.sections for d in documents) for name in sections}
        header = Header(
            classes=classes,
            # Where training saw no keywords, new records' would only distort their scores.
            sections=tuple(name for name in sections if name != "keywords" or having[name]),
            usual_sections=tuple(name for name in sections if having[name] > len(documents) / 2),
            enrichment=_needed_enrichment(classifier, documents[0].enrichment),
            recall=recall,
            relevant_scores=[column.tolist() for column in relevant_scores(scores, y)],
            names=spellings(documents)
            | {CONCEPT + id: names[id] for id in sorted(ids & names.keys())},
        )
        return cls(header, classifier, Calibration().fit(scores, y))

    def save(self, path: Path) -> None:
        write_model_file(path, KIND, self.header, [self.classifier, self.calibration])

    @classmethod
    def load(cls, path: Path) -> Self:
        header, estimators = read_model_file(path, KIND, Header, TRUSTED)
        return cls(header, *estimators)

    def thresholds(self, recall: float | None = None) -> Array:
        """The decision scores above which a label is given."""
        recall = recall or self.header.recall
        if recall is None:
            return np.zeros(1)
        return recall_thresholds([np.array(s) for s in self.header.relevant_scores], recall)

    def predict(
        self, documents: Sequence[EnrichedDocument], thresholds: Array | None = None
    ) -> list[Prediction]:
        """One batch of documents, which must be enriched as `header.enrichment` says."""
        task, names = self.header.classes.task, self.header.classes.names
        X = self.classifier.transform(documents)
        scores = self.classifier.svm_.decision_function(X)
        margins = scores - (self.thresholds() if thresholds is None else thresholds)
        decided = decide(margins, task == "multilabel")
        chances = self.calibration.transform(scores).reshape(len(documents), -1)
        if sparse.issparse(X) and self.classifier.svm_.kernel == "linear":
            reasons = list(self._explainer.explain(X, chances.argmax(axis=1)))
        else:
            reasons = [Reasons([], [], [])] * len(documents)
        return [
            Prediction(
                labels=[names[n] for n in (np.flatnonzero(own) if own.ndim else [own])],
                score=float(row.max()),
                strength=float(score if task == "binary" else row.max()),
                probabilities=[] if task == "binary" else row.tolist(),
                reasons=why,
            )
            for own, score, row, why in zip(decided, scores, chances, reasons, strict=True)
        ]

    @cached_property
    def _explainer(self) -> Explainer:
        terms = self.classifier.get_feature_names_out().tolist()
        return Explainer(terms, self.classifier.svm_.coef_, self.header.names)


def _needed_enrichment(
    classifier: LiftClassifier | ThesisClassifier, trained_on: Provenance | None
) -> Provenance | None:
    """That of the training documents, but no deeper than the classifier looks."""
    if isinstance(classifier, LiftClassifier):
        uses_concepts, depth = (
            classifier.hyperparameters_.concept_weight > 0,
            classifier.hyperparameters_.depth,
        )
    else:
        uses_concepts, depth = classifier.strategy is not None, classifier.depth
    if trained_on is None or not uses_concepts:
        return None
    return Provenance(trained_on.graph, msgspec.structs.replace(trained_on.settings, depth=depth))
