"""The paper's experiments with their published figures, and the methods to try on them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from msgspec import Struct

from ontolift.classify.relations import phrases
from ontolift.classify.relations.classifiers import (
    CLASSIFIERS,
    INFORMATIVE,
    PaperClassifier,
    RelationPipeline,
    SentenceClassifier,
)
from ontolift.classify.relations.features import KINDS, PAPER, PHRASES
from ontolift_loaders.errors import OntoliftError, warn
from ontolift_loaders.sentences import LABELS, NONE, RELATIONS

MACRO = "macro F1"
ACCURACY = "accuracy"
LEAST_EXAMPLES = 3


class Experiment(NamedTuple):
    title: str
    classes: Mapping[str, str]
    """The class of each label. Sentences with other labels are left out."""
    classifier: str
    """The one that did best in the paper."""
    published: Mapping[str, float]
    """F1 by class, where the paper's text or tables give it."""
    is_pipeline: bool = False
    """Then task 1's classifier comes first."""

    @property
    def scored(self) -> list[str]:
        """The classes whose F1 counts: `NONE` only where it is a label like any other."""
        classes = list(dict.fromkeys(self.classes.values()))
        return classes if len(classes) == len(LABELS) else [c for c in classes if c != NONE]

    def sizes(self, labels: Sequence[str]) -> Counter[str]:
        return Counter(self.classes[label] for label in labels if label in self.classes)

    def is_possible(self, labels: Sequence[str]) -> bool:
        return sum(size >= LEAST_EXAMPLES for size in self.sizes(labels).values()) > 1


def _by_relation(*figures: float) -> dict[str, float]:
    return dict(zip(RELATIONS, figures, strict=True)) | {MACRO: sum(figures) / len(figures)}


def _setting_1(relation: str, published: Mapping[str, float]) -> Experiment:
    classes = {relation: relation, "disease_only": NONE, "treatment_only": NONE}
    return Experiment(f"Task 2, setting 1: {relation}", classes, "svm", published)


_THREE = {relation: relation for relation in RELATIONS}
_FOUR = _THREE | {NONE: NONE}
_ALL_AS_FOUR = {label: _THREE.get(label, NONE) for label in LABELS}
_PRODUCTS = _by_relation(0.8940, 0.9072, 0.8064)
"""Table 5: the F1 of task 1 times that of task 2."""
_FLAT = _by_relation(0.93, 0.61, 0.63)
"""Section 4.4 gives these as whole points of difference from table 5."""

TASKS = {
    "informative": Experiment(
        "Task 1: informative or not",
        {label: NONE if label == NONE else INFORMATIVE for label in LABELS},
        "cnb",
        {INFORMATIVE: 0.9072, ACCURACY: 0.9036},
    ),
    "cure": _setting_1("cure", {"cure": 0.8710}),
    "prevent": _setting_1("prevent", {}),
    "side_effect": _setting_1("side_effect", {}),
    "three": Experiment(
        "Task 2, setting 2: three classes", _THREE, "nb", _by_relation(0.9855, 1, 0.8889)
    ),
    "pipeline": Experiment(
        "Pipeline, all sentences", _ALL_AS_FOUR, "nb", _PRODUCTS, is_pipeline=True
    ),
    "flat": Experiment("Four classes, all sentences", _ALL_AS_FOUR, "cnb", {}),
    "pipeline_subset": Experiment(
        "Pipeline, relations and none", _FOUR, "nb", {}, is_pipeline=True
    ),
    "flat_subset": Experiment("Four classes, relations and none", _FOUR, "cnb", _FLAT),
    "eight": Experiment("All eight labels", {label: label for label in LABELS}, "cnb", {}),
}


BEST = "best"
"""Stands for the classifier that the paper found best for each task."""

COMBINATIONS = (
    *((kind,) for kind in ("vp", "np", "entities")),
    ("np", "vp", "entities"),
    ("concepts",),
    ("np", "vp", "entities", "concepts"),
    ("bow",),
    ("bow", "concepts"),
    ("bow", "np", "vp", "entities"),
    PAPER,
)
"""Those of the paper's figures 3 to 12."""


class SentenceMethod(Struct, frozen=True):
    """Without a classifier, the default."""

    classifier: str | None = None
    representation: tuple[str, ...] = ()

    def name(self, task: Experiment) -> str:
        if self.classifier is None:
            return "default"
        stages = [TASKS["informative"], task] if task.is_pipeline else [task]
        classifiers = dict.fromkeys(map(self._classifier_for, stages))
        return f"{' then '.join(classifiers)}, {'+'.join(self.representation)}"

    def estimator(self, task: Experiment) -> Any:
        if not task.is_pipeline:
            return self._stage(task)
        selector = self._stage(TASKS["informative"])
        return RelationPipeline(selector, self._stage(task), may_decline=self.classifier is None)

    def _stage(self, task: Experiment) -> Any:
        if self.classifier is None:
            return SentenceClassifier()
        classifier = self._classifier_for(task)
        return PaperClassifier(classifier=classifier, representation=self.representation)

    def _classifier_for(self, task: Experiment) -> str:
        return self.classifier if self.classifier in CLASSIFIERS else task.classifier


def grid() -> list[SentenceMethod]:
    return [
        SentenceMethod(classifier, kinds) for kinds in COMBINATIONS for classifier in CLASSIFIERS
    ]


def method_of(classifier: str | None, representation: str | Iterable[str] | None) -> SentenceMethod:
    """The default, unless either is named."""
    if not classifier and not representation:
        return SentenceMethod()
    name, *_ = among(classifier or BEST, [*CLASSIFIERS, BEST], "classifier")
    kinds = among(representation or (), KINDS, "representation")
    if not kinds and not phrases.has_tagger():
        warn(f"The paper's classifier goes without phrases. {phrases.INSTALL}")
        kinds = tuple(kind for kind in PAPER if kind not in PHRASES)
    return SentenceMethod(name, kinds or PAPER)


def among(given: str | Iterable[str], choices: Iterable[str], parameter: str) -> tuple[str, ...]:
    """The names in a list, or in a string with commas. Each must be one of `choices`."""
    typed = given if isinstance(given, str) else ",".join(given)
    names = tuple(dict.fromkeys(typed.lower().replace("-", "_").replace(",", " ").split()))
    if unknown := [name for name in names if name not in choices]:
        raise OntoliftError(
            f"{unknown[0]!r} is unknown. `{parameter}=` takes {', '.join(choices)}."
        )
    return names
