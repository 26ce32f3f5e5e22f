"""A finished study: the comparisons that it allows, its verdict and its tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from msgspec.structs import asdict

from ontolift.classify.arrays import Array
from ontolift.classify.evaluation import NAMES
from ontolift.study.arms import Arm, arm_names, levels, sweep_arms
from ontolift.study.concepts import Drift, Effect, Growth
from ontolift.study.design import Design
from ontolift.study.fitting import FoldResult
from ontolift.study.folder import RunRecord
from ontolift.study.statistics import Difference, decimals, difference

if TYPE_CHECKING:
    import polars as pl

Row = dict[str, Any]
MOST_NAMED = 7


class Contrast(NamedTuple):
    """One level of a factor against the first, averaged over the sweep's other factors."""

    sweep: int
    factor: str
    level: Any
    reference: Any
    difference: Difference


@dataclass(frozen=True)
class Study:
    """What `run` found. `verdict` and `tables` put it into words and rows."""

    design: Design
    """With the metric, the folds and the graphs as they were used."""
    record: RunRecord
    fits: dict[Arm, list[FoldResult]]
    growth: dict[tuple[str, str], list[Growth]]
    """By graph and sense method."""
    effects: list[Effect]
    """From the most helpful hypernym to the most harmful."""
    drift: list[Drift]
    warnings: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<Study: {verdict(self)}>"

    def to_polars(self, table: str = "summary") -> "pl.DataFrame":
        """One of `tables`. A column of both numbers and words, such as the depth, is text."""
        import polars as pl

        return pl.DataFrame(tables(self)[table], infer_schema_length=None)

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


def verdict(study: Study) -> str:
    """The answer in one sentence, which claims no more than the intervals do."""
    arms = _candidates(study)
    if any(study.gains[arm].is_gain for arm in arms):
        return _helps(study, leader(study))
    metric, kind = study.metric_name, _kind(study)
    if worse := [arm for arm in arms if study.gains[arm].is_loss]:
        return (
            f"Expansion shows no gain here and can hurt: {metric} is lower than for words alone "
            f"with {_listed(study, worse)}."
        )
    gains = [study.gains[arm] for arm in arms]
    if all(gain.high - gain.low > 1 for gain in gains):
        return f"No {kind} is distinguishable from words alone: the data are too few to tell."
    low, high = max(min(g.low for g in gains), -1), min(max(g.high for g in gains), 1)
    return (
        f"No {kind} is distinguishable from words alone: the change in {metric} may be anywhere "
        f"from {decimals(low, '+')} to {decimals(high, '+')}."
    )


def leader(study: Study) -> Arm:
    """The highest score among the arms that beat words alone or, if none does, among all."""
    return max(_candidates(study), key=lambda arm: (study.gains[arm].is_gain, study.mean(arm)))


def _helps(study: Study, best: Arm) -> str:
    """The best of several means is partly luck, so this quotes its interval and its rivals.

    The intervals hold all together, and therefore also for whichever arm came first.
    """
    gain, arms = study.gains[best], _candidates(study)
    claim = (
        f"Expansion helps: {_listed(study, [best])} raises {study.metric_name} by "
        f"{decimals(gain.low)} to {decimals(gain.high)} over the "
        f"{study.mean(best.words_alone):.3f} of words alone"
    )
    plain = max((arm for arm in study.whole if arm == arm.words_alone), key=study.mean)
    if study.mean(plain) > study.mean(best):
        return f"{claim}, but words alone reach {study.mean(plain):.3f} with another classifier."
    others = [arm for arm in arms if arm != best]
    if tied := [arm for arm in others if not study.compare([best], [arm], len(arms)).is_gain]:
        return f"{claim}, though {_listed(study, tied)} may be as good."
    return f"{claim}, and beats every other {_kind(study)} tried." if others else f"{claim}."


def _candidates(study: Study) -> list[Arm]:
    return [arm for arm in study.whole if arm.is_expansion]


def _kind(study: Study) -> str:
    only_depths = all(study.names[arm] == f"depth {arm.depth}" for arm in _candidates(study))
    return "depth" if only_depths else "setting"


def _listed(study: Study, arms: Sequence[Arm]) -> str:
    if _kind(study) != "depth":
        return f"“{study.names[arms[0]]}”" if len(arms) == 1 else f"{len(arms)} of the settings"
    if len(arms) > MOST_NAMED:
        return f"{len(arms)} of the depths"
    *first, last = (str(arm.depth) for arm in arms)
    if first:
        return f"depths {', '.join(first)} and {last}"
    return "full depth" if last == "all" else f"depth {last}"


def tables(study: Study) -> dict[str, list[Row]]:
    """The rows of each CSV file but `folds`, ready for a data frame."""
    metric = {"metric": study.design.metric}
    return {
        "results": list(_results(study)),
        "summary": [
            _arm(study, arm) | metric | {"mean": study.mean(arm)} | _gain(study, arm)
            for arm in study.fits
        ],
        "contrasts": [
            contrast._asdict() | metric | _interval("difference", contrast.difference)
            for contrast in study.contrasts
        ],
        "concepts_added": [
            {"graph": graph, "sense": sense} | row._asdict()
            for (graph, sense), rows in study.growth.items()
            for row in rows
        ],
        "hypernyms": [row._asdict() for row in study.effects],
        "drift": [row._asdict() for row in study.drift],
    }


def _results(study: Study) -> Iterator[Row]:
    for arm, fits in study.fits.items():
        for number, fit in enumerate(fits):
            sizes = {"trained": fit.trained, "tested": fit.tested}
            yield _arm(study, arm) | place_of(study, number) | sizes | fit.measures


def _arm(study: Study, arm: Arm) -> Row:
    return {"arm": study.names[arm]} | asdict(arm)


def place_of(study: Study, number: int) -> Row:
    repeat, fold = divmod(number, study.design.folds)
    return {"repeat": repeat + 1, "fold": fold + 1}


def _gain(study: Study, arm: Arm) -> Row:
    gain = study.gains.get(arm)
    return {"against": gain and study.names[arm.words_alone]} | _interval("gain", gain)


def _interval(name: str, found: Difference | None) -> Row:
    return dict(zip((name, "low", "high", "p"), found or [None] * 4, strict=True))
