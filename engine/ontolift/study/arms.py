"""The classifiers that a design compares."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from ontolift.classify.thesis import ThesisClassifier, Weighting
from ontolift.settings import Strategy, Wsd
from ontolift.study.design import All, Depth, Design, Size, Sweep, share

FACTORS = {
    "depth": "depth {}",
    "strategy": "{}",
    "sense": "{} sense",
    "graph": "graph {}",
    "weighting": "{}",
    "selection": "{}",
    "features": "{} features",
}
"""The fields of an arm that are compared, each with the wording of a level."""
CURVE_SIZES = ("10%", "25%", "50%")


class Arm(Struct, frozen=True, kw_only=True):
    """One classifier with all its settings. None marks a setting that it does not have."""

    classifier: Literal["fixed", "default", "thesis"] = "fixed"
    """`fixed` is the default classifier's starting settings, without its search for better ones."""
    depth: Depth | None = None
    strategy: Strategy | None = None
    sense: Wsd | None = None
    graph: str | None = None
    weighting: Weighting | None = None
    selection: str | None = None
    features: int | All | None = None
    size: Size | None = None
    """None is the whole training part of each fold."""

    @property
    def is_expansion(self) -> bool:
        return self.depth is not None

    @property
    def steps(self) -> int | None:
        """The depth as classifiers take it."""
        return self.depth if isinstance(self.depth, int) else None

    @property
    def words_alone(self) -> "Arm":
        """The same classifier without concepts, so that a difference is the expansion's."""
        classifier = "thesis" if self.classifier == "thesis" else "fixed"
        return replace(
            self, classifier=classifier, depth=None, strategy=None, sense=None, graph=None
        )


WORDS = Arm()


def levels(sweep: Sweep, design: Design) -> dict[str, list[Any]]:
    """The distinct levels of each of `FACTORS`."""
    found: dict[str, Iterable[Any]] = {
        "depth": sweep.depths,
        "sense": sweep.senses or [design.settings().wsd],
        "graph": design.graphs,
    }
    if sweep.uses_thesis:
        thesis = ThesisClassifier()
        found |= {
            "strategy": sweep.strategies or [thesis.strategy],
            "weighting": sweep.weightings or [thesis.weighting],
            "selection": sweep.selections or [thesis.selection],
            "features": sweep.features or [thesis.features],
        }
    return {factor: list(dict.fromkeys(given)) for factor, given in found.items()}


def sweep_arms(sweep: Sweep, design: Design) -> list[Arm]:
    """The sweep's arms on all training documents."""
    factors = levels(sweep, design)
    depths = sorted(factors.pop("depth"), key=depth_order)
    classifier: Any = "thesis" if sweep.uses_thesis else "fixed"
    return [
        Arm(classifier=classifier, depth=depth, **dict(zip(factors, others, strict=True)))
        for others in product(*factors.values())
        for depth in depths
    ]


def deepest_arm(design: Design) -> Arm:
    """The first of the deepest arms. It is known in advance, so no luck has picked it."""
    arms = (arm for sweep in design.sweeps for arm in sweep_arms(sweep, design))
    return max(arms, key=lambda arm: depth_order(arm.depth))


def all_arms(design: Design) -> list[Arm]:
    """Words alone, the default classifier and the sweeps, then those on fewer documents."""
    whole: list[Arm] = []
    smaller: list[Arm] = []
    for sweep in design.sweeps:
        arms = sweep_arms(sweep, design)
        sizes = [size for size in sweep.sizes if isinstance(size, int) or share(size) < 1]
        whole += arms
        smaller += [replace(arm, size=size) for size in sizes for arm in arms]
    if not any(sweep.sizes for sweep in design.sweeps):
        smaller = [replace(deepest_arm(design), size=size) for size in CURVE_SIZES]
    default = Arm(
        classifier="default", sense=design.settings().wsd, graph=next(iter(design.graphs))
    )
    pairs = ((arm.words_alone, arm) for arm in [default, *whole, *smaller])
    return list(dict.fromkeys(arm for pair in pairs for arm in pair))


def arm_names(arms: Sequence[Arm]) -> dict[Arm, str]:
    """A distinct name for each arm, from the factors that vary among its classifier's arms."""
    seen: dict[tuple[str, str], set[Any]] = {}
    for arm, factor in product(arms, FACTORS):
        seen.setdefault((arm.classifier, factor), {None}).add(getattr(arm, factor))

    def name(arm: Arm) -> str:
        if arm.classifier == "default":
            return "default classifier"
        parts = [f"depth {arm.depth}" if arm.is_expansion else "words alone"]
        for factor, wording in FACTORS.items():
            level = getattr(arm, factor)
            if factor != "depth" and level is not None and len(seen[arm.classifier, factor]) > 2:
                parts.append(wording.format(level))
        if arm.size:
            parts.append(f"trained on {arm.size}")
        return ("thesis: " if arm.classifier == "thesis" else "") + ", ".join(parts)

    return {arm: name(arm) for arm in arms}


def depth_order(depth: Depth | None) -> float:
    return depth if isinstance(depth, int) else float("inf")
