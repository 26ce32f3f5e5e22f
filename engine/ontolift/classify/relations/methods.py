"""Ways to do a task: the default, or one of the paper's classifiers on a representation."""

from typing import Any

from msgspec import Struct

from ontolift.classify.relations.default import SentenceClassifier
from ontolift.classify.relations.paper import CLASSIFIERS, PaperClassifier
from ontolift.classify.relations.pipeline import RelationPipeline
from ontolift.classify.relations.representations import PAPER
from ontolift.classify.relations.tasks import TASKS, Task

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


class Method(Struct, frozen=True):
    """Without a classifier, the default."""

    classifier: str | None = None
    representation: tuple[str, ...] = ()

    def name(self, task: Task) -> str:
        if self.classifier is None:
            return "default"
        stages = [TASKS["informative"], task] if task.is_pipeline else [task]
        classifiers = dict.fromkeys(map(self._classifier_for, stages))
        return f"{' then '.join(classifiers)}, {'+'.join(self.representation)}"

    def estimator(self, task: Task) -> Any:
        if not task.is_pipeline:
            return self._stage(task)
        selector = self._stage(TASKS["informative"])
        return RelationPipeline(selector, self._stage(task), may_decline=self.classifier is None)

    def _stage(self, task: Task) -> Any:
        if self.classifier is None:
            return SentenceClassifier()
        classifier = self._classifier_for(task)
        return PaperClassifier(classifier=classifier, representation=self.representation)

    def _classifier_for(self, task: Task) -> str:
        return self.classifier if self.classifier in CLASSIFIERS else task.classifier


def grid() -> list[Method]:
    return [Method(classifier, kinds) for kinds in COMBINATIONS for classifier in CLASSIFIERS]
