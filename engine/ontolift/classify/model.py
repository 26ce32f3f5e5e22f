"""A fitted classifier with its probabilities, thresholds and reasons: what a model file holds."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from scipy import sparse

from ontolift.classify.arrays import UNLABELLED, Array, decide
from ontolift.classify.atoms import CONCEPT
from ontolift.classify.blend import Blend
from ontolift.classify.calibration import Calibration
from ontolift.classify.default import Hyperparameters, LiftClassifier
from ontolift.classify.evidence import Habits, NamedClasses
from ontolift.classify.features import LiftFeatures
from ontolift.classify.labels import Classes
from ontolift.classify.model_file import read_model_file, write_model_file
from ontolift.classify.named import ConceptClassifier
from ontolift.classify.phrases import StatisticalPhrases
from ontolift.classify.reasons import Explainer, Reasons, concept_ids
from ontolift.classify.recall import RelevantScores, Screened, is_validated
from ontolift.classify.selection import FeatureSelector
from ontolift.classify.terms import ThesisTerms, as_enriched
from ontolift.classify.thesis import ThesisClassifier
from ontolift.classify.weighting import LanguageModel, LatentFactors
from ontolift.enriched import EnrichedDocument, Provenance
from ontolift_loaders.documents import SECTIONS
from ontolift_loaders.errors import OntoliftError, warn

KIND = "ontolift train"
PARTS = (
    *(Blend, Hyperparameters, LiftClassifier, LiftFeatures),
    *(FeatureSelector, LanguageModel, LatentFactors, StatisticalPhrases),
    *(ThesisClassifier, ThesisTerms),
    *(ConceptClassifier, Habits, NamedClasses),
)
Fitted = LiftClassifier | ConceptClassifier | ThesisClassifier


class ModelInfo(Struct, frozen=True, kw_only=True):
    """The header of a model file."""

    classes: Classes
    sections: tuple[str, ...]
    """The sections to read."""
    usual_sections: tuple[str, ...]
    """Those that most training documents had."""
    enrichment: Provenance | None
    """How new documents must be enriched, or None for a model of words alone."""
    recall: float | None
    """The recall to aim at, unless another is asked for."""
    relevant_scores: RelevantScores | list[list[float]]
    """Format 1 has only the list that is their `whole`."""
    screened: Screened = "sample"
    names: dict[str, str]
    """The name of each concept that is a feature."""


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
class Predictor:
    """It takes documents that are enriched as `info.enrichment` says."""

    info: ModelInfo
    classifier: Fitted
    calibration: Calibration

    @classmethod
    def of(
        cls,
        classifier: Fitted,
        documents: Sequence[EnrichedDocument],
        y: Array,
        classes: Classes,
        *,
        concept_names: Callable[[Iterable[str]], Mapping[str, str]],
        sections: Sequence[str] = SECTIONS,
        recall: float | None = None,
        screened: Screened = "sample",
    ) -> Self:
        """Calibrate a classifier that was fitted on these documents."""
        if is_validated(classifier):
            relevant, scores = RelevantScores.of(classifier, documents, y)
            calibration = Calibration().fit(scores, y[y != UNLABELLED] if y.ndim == 1 else y)
        else:
            relevant, calibration = RelevantScores([]), Calibration.of_logits(len(classes.names))
        ids = concept_ids(classifier.get_feature_names_out())
        names = {m.concepts[0]: m.name for d in documents for m in d.mentions if m.concepts}
        names |= concept_names(ids) if ids else {}
        having = {name: sum(name in d.sections for d in documents) for name in sections}
        info = ModelInfo(
            # Labels that were counted as "all others" may be free text, such as a reviewer's notes.
            classes=replace(classes, spellings={}),
            # Where training saw no keywords, new records' would only distort their scores.
            sections=tuple(name for name in sections if name != "keywords" or having[name]),
            usual_sections=tuple(name for name in sections if having[name] > len(documents) / 2),
            enrichment=_needed_enrichment(classifier, documents[0].enrichment),
            recall=recall,
            relevant_scores=relevant,
            screened=screened,
            names={CONCEPT + id: names[id] for id in sorted(ids & names.keys())},
        )
        return cls(info, classifier, calibration)

    def save(self, path: str | PathLike[str], inputs: Iterable[Path] = ()) -> None:
        write_model_file(path, KIND, self.info, [self.classifier, self.calibration], inputs=inputs)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        info, estimators = read_model_file(path, KIND, ModelInfo, PARTS)
        return cls(info, *estimators)

    def with_policy(self, policy: Callable[..., Any] | str) -> Self:
        """With the function that a model file only names."""
        if not (made := self.info.enrichment):
            return self  # Training found that words alone do best.
        if not (trained := made.settings.policy):
            raise OntoliftError("This model was trained without a policy. Leave `policy=` out.")
        settings = made.settings.but(policy=policy)
        if settings.policy and settings.policy.digest != trained.digest:
            warn(
                f"This policy's code differs from that of {trained.name}, which the model was "
                "trained with. Unless it gives the same hypernyms, train again."
            )
        info = replace(self.info, enrichment=replace(made, settings=settings))
        return type(self)(info, self.classifier, self.calibration)

    @property
    def relevant(self) -> RelevantScores:
        kept = self.info.relevant_scores
        return RelevantScores(kept) if isinstance(kept, list) else kept

    def probabilities(self, documents: Sequence[EnrichedDocument]) -> Array:
        """A column for each class."""
        chances = self.calibration.transform(self.classifier.decision_function(documents))
        return np.column_stack([1 - chances, chances]) if chances.ndim == 1 else chances

    def predict(
        self, documents: Sequence[EnrichedDocument], recall: float | None
    ) -> list[Prediction]:
        task, documents = self.info.classes.task, as_enriched(documents)
        X = self.classifier.transform(documents)
        scores = self.classifier.svm_.decision_function(X)
        margins = self.relevant.margins(scores, documents, recall)
        decided = self.info.classes.decode(decide(margins, task == "multilabel"))
        chances = self.calibration.transform(scores).reshape(len(documents), -1)
        if sparse.issparse(X) and self.classifier.svm_.kernel == "linear":
            reasons = self._explainer.explain(documents, chances.argmax(axis=1), X)
        else:
            reasons = [Reasons([], [], [])] * len(documents)
        best = chances.max(axis=1).tolist()
        strengths = scores.tolist() if task == "binary" else best
        each = chances[:, : 0 if task == "binary" else None].tolist()
        return list(map(Prediction, map(list, decided), best, strengths, each, reasons))

    @cached_property
    def _explainer(self) -> Explainer:
        names = {term.removeprefix(CONCEPT): name for term, name in self.info.names.items()}
        return Explainer(self.classifier, self.classifier.svm_.coef_, names)


def _needed_enrichment(classifier: Fitted, trained_on: Provenance | None) -> Provenance | None:
    """That of the training documents, but no deeper than the classifier looks."""
    own: dict[str, float | None]
    if isinstance(classifier, ConceptClassifier):
        uses_concepts, own = True, {}
    elif isinstance(classifier, LiftClassifier):
        chosen = classifier.hyperparameters_
        uses_concepts, own = (
            chosen.concept_weight > 0,
            {"depth": chosen.depth, "decay": chosen.decay},
        )
    else:
        uses_concepts, own = classifier.strategy is not None, {"depth": classifier.depth}
    if trained_on is None or not uses_concepts:
        return None
    return replace(trained_on, settings=trained_on.settings.but(**own))
