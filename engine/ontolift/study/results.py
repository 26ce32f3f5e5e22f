"""A finished study, and the comparisons that it allows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ontolift.classify.arrays import Array
from ontolift.classify.evaluation.metrics import NAMES
from ontolift.study.arms import Arm, arm_names, levels, sweep_arms
from ontolift.study.design import Design
from ontolift.study.drift import Drift
from ontolift.study.fitting import Fit
from ontolift.study.hypernyms import Effect, Growth
from ontolift.study.record import Record
from ontolift.study.statistics import Difference, difference


class Contrast(NamedTuple):
    """One level of a factor against the first, averaged over the sweep's other factors."""

    sweep: int
    factor: str
    level: Any
    reference: Any
    difference: Difference


@dataclass(frozen=True)
class Study:
    design: Design
    """With the metric, the folds and the graphs as they were used."""
    record: Record
    fits: dict[Arm, list[Fit]]
    growth: dict[tuple[str, str], list[Growth]]
    """By graph and sense method."""
    effects: list[Effect]
    """From the most helpful hypernym to the most harmful."""
    drift: list[Drift]

    @cached_property
    def names(self) -> dict[Arm, str]:
        return arm_names(list(self.fits))

    @property
    def metric_name(self) -> str:
        name = (NAMES | {"f_beta": "F2"})[self.design.metric]
        name = name.lower() if name[1].islower() else name
        is_macro = self.record.task != "binary" and self.design.metric != "accuracy"
        return f"macro {name}" if is_macro else name

    @property
    def whole(self) -> list[Arm]:
        """The arms that learn from all training documents."""
        return [arm for arm in self.fits if arm.size is None]

    def scores(self, arm: Arm) -> Array:
        return np.array([fit.measures[self.design.metric] for fit in self.fits[arm]])

    def mean(self, arm: Arm) -> float:
        return float(np.nanmean(self.scores(arm)))

    def trained(self, arm: Arm) -> int:
        return round(float(np.mean([fit.trained for fit in self.fits[arm]])))

    def strongest_effects(self, most: int = 12) -> tuple[list[Effect], list[Effect]]:
        """The hypernyms that helped most, and those that hurt most."""
        helped = [row for row in self.effects if row.effect > 0]
        return helped[:most], [row for row in self.effects if row.effect < 0][-most:]

    def compare(self, these: Sequence[Arm], those: Sequence[Arm], family: int = 1) -> Difference:
        """The mean score of `these` less that of `those`, fold by fold."""
        one, other = (np.mean([self.scores(arm) for arm in arms], 0) for arms in (these, those))
        return difference(one - other, self.design.folds, family)

    @cached_property
    def gains(self) -> dict[Arm, Difference]:
        """Over words alone. The arms on fewer documents are a family of their own."""
        compared = [arm for arm in self.fits if arm != arm.words_alone]
        whole = sum(arm.size is None for arm in compared)
        return {
            arm: self.compare(
                [arm], [arm.words_alone], len(compared) - whole if arm.size else whole
            )
            for arm in compared
        }

    @cached_property
    def contrasts(self) -> list[Contrast]:
        """All of them are one family."""
        sides = list(self._contrasted())
        return [Contrast(*what, self.compare(a, b, len(sides))) for what, a, b in sides]

    def _contrasted(self) -> Iterator[tuple[tuple[int, str, Any, Any], list[Arm], list[Arm]]]:
        for number, sweep in enumerate(self.design.sweeps, start=1):
            arms = sweep_arms(sweep, self.design)
            for factor, (reference, *others) in levels(sweep, self.design).items():
                those = [arm for arm in arms if getattr(arm, factor) == reference]
                for level in others:
                    these = [arm for arm in arms if getattr(arm, factor) == level]
                    yield (number, factor, level, reference), these, those
