"""The paper's experiments, with the classifier that did best in each and the published figures."""

from collections.abc import Mapping
from typing import NamedTuple

from ontolift.classify.relations.pipeline import INFORMATIVE
from ontolift_loaders.sentences import LABELS, NONE, RELATIONS

MACRO = "macro F1"
ACCURACY = "accuracy"


class Task(NamedTuple):
    title: str
    classes: Mapping[str, str]
    """The class of each label. Sentences with other labels are left out."""
    classifier: str
    published: Mapping[str, float]
    """F1 by class, where the paper's text or tables give it."""
    is_pipeline: bool = False
    """Then task 1's classifier comes first."""

    @property
    def scored(self) -> list[str]:
        """The classes whose F1 counts: `NONE` only where it is a label like any other."""
        classes = list(dict.fromkeys(self.classes.values()))
        return classes if len(classes) == len(LABELS) else [c for c in classes if c != NONE]


def _by_relation(*figures: float) -> dict[str, float]:
    return dict(zip(RELATIONS, figures, strict=True)) | {MACRO: sum(figures) / len(figures)}


def _setting_1(relation: str, published: Mapping[str, float]) -> Task:
    classes = {relation: relation, "disease_only": NONE, "treatment_only": NONE}
    return Task(f"Task 2, setting 1: {relation}", classes, "svm", published)


_THREE = {relation: relation for relation in RELATIONS}
_FOUR = _THREE | {NONE: NONE}
_ALL_AS_FOUR = {label: _THREE.get(label, NONE) for label in LABELS}
_PRODUCTS = _by_relation(0.8940, 0.9072, 0.8064)
"""Table 5: the F1 of task 1 times that of task 2."""
_FLAT = _by_relation(0.93, 0.61, 0.63)
"""Section 4.4 gives these as whole points of difference from table 5."""

TASKS = {
    "informative": Task(
        "Task 1: informative or not",
        {label: NONE if label == NONE else INFORMATIVE for label in LABELS},
        "cnb",
        {INFORMATIVE: 0.9072, ACCURACY: 0.9036},
    ),
    "cure": _setting_1("cure", {"cure": 0.8710}),
    "prevent": _setting_1("prevent", {}),
    "side_effect": _setting_1("side_effect", {}),
    "three": Task(
        "Task 2, setting 2: three classes", _THREE, "nb", _by_relation(0.9855, 1, 0.8889)
    ),
    "pipeline": Task("Pipeline, all sentences", _ALL_AS_FOUR, "nb", _PRODUCTS, is_pipeline=True),
    "flat": Task("Four classes, all sentences", _ALL_AS_FOUR, "cnb", {}),
    "pipeline_subset": Task("Pipeline, relations and none", _FOUR, "nb", {}, is_pipeline=True),
    "flat_subset": Task("Four classes, relations and none", _FOUR, "cnb", _FLAT),
    "eight": Task("All eight labels", {label: label for label in LABELS}, "cnb", {}),
}
