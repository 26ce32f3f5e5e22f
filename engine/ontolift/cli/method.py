"""The options that choose a classifier.

A command with a parameter `method: Method` gets them all from `@chooses_method`.
"""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ontolift.cli.enriching import Enriching
from ontolift.cli.options import listed, number_or_all, option_group
from ontolift.settings import Settings
from ontolift.workflows.enrichment import Lifter

if TYPE_CHECKING:
    from ontolift_loaders.documents import Document

log = logging.getLogger(__name__)

Preset = Literal["default", "words", "baseline", "thesis"]

PANEL = "The classifier (a list such as 0.4,0.6,1 is searched by cross-validation)"
THESIS_MATCHING = Settings(match="exact", wsd="first")


@dataclass(frozen=True)
class Method:
    preset: Preset
    grid: dict[str, list[Any]]
    """The values that the user gave for the classifier's parameters."""

    def estimator(self) -> Any:
        from ontolift.classify.evaluation.validation import grid_search

        classifier = self._classifier()
        if unknown := self.grid.keys() - classifier.get_params().keys():
            others = "thesis or baseline" if self.preset in ("default", "words") else "default"
            option = f"--{min(unknown).replace('_', '-')}"
            raise typer.BadParameter(f"this is for --preset {others}.", param_hint=option)
        if self.preset == "baseline" and "selection" in self.grid and "features" not in self.grid:
            problem = "the baseline keeps every term. Say how many to keep with --features."
            raise typer.BadParameter(problem, param_hint="--selection")
        classifier.set_params(**{name: values[0] for name, values in self.grid.items()})
        searched = {name: values for name, values in self.grid.items() if len(values) > 1}
        return grid_search(classifier, searched) if searched else classifier

    def lifter(self, enriching: Enriching, first: "Document") -> Lifter:
        """Records that `enrich` wrote are used as they are, unless an option asks for more."""
        from ontolift.classify.reuse import provenance_of, serves

        tried = {name: [value] for name, value in self._classifier().get_params().items()}
        tried |= self.grid
        if not any(tried.get("strategy") or tried["concept_weight"]):
            return Lifter(None, None)
        is_open = tried["depth"] == ["auto"]
        depth = None if is_open or None in tried["depth"] else max(tried["depth"])
        if brought := provenance_of(first):
            depth = brought.settings.depth if is_open else depth
            settings = enriching.settings(brought.settings, depth=depth)
            if serves(brought.settings, settings):
                if is_open and depth is not None:
                    log.info(
                        "The records are enriched to depth %d; `--depth all` may do better.", depth
                    )
                return Lifter(enriching.graph, settings, brought.graph)
            return Lifter(enriching.graph, settings)
        defaults = THESIS_MATCHING if "strategy" in tried else None
        return Lifter(enriching.graph, enriching.settings(defaults, depth=depth))

    def _classifier(self) -> Any:
        from ontolift.classify.presets import PRESETS

        return PRESETS[self.preset]()


def _option(metavar: str, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, rich_help_panel=PANEL)


def _flag(names: str, help: str) -> Any:
    return typer.Option(names, help=help, show_default=False, rich_help_panel=PANEL)


def _number(low: float, high: float = math.inf, kind: type = float) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        if not (low <= (value := kind(text)) <= high and math.isfinite(value)):
            raise ValueError(
                f"give {low:g} or more" if high == math.inf else f"give {low} to {high}"
            )
        return value

    return parse


def _one_of(names: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if text.lower() not in names.split():
            raise ValueError(f"choose from {', '.join(names.split())}")
        return text.lower()

    return parse


STRATEGIES = "add replace only"
SELECTIONS = "df tf dia ig mi chi2 ngl rs or gss cdr"
WEIGHTINGS = "tfidf lm lm-original lsi"
KERNELS = "linear quadratic rbf"


def _method(
    preset: Annotated[
        Preset,
        typer.Option(
            help="words is the default without concepts; baseline and thesis are Dünser's (2012).",
            rich_help_panel=PANEL,
        ),
    ] = "default",
    depth: Annotated[str | None, _option("N|all", "How many hypernym steps to use.")] = None,
    c: Annotated[str | None, _option("NUMBER", "The SVM's penalty.", "--c", "-C")] = None,
    concept_weight: Annotated[
        str | None, _option("NUMBER", "Default preset: concepts' weight, where words have 1.")
    ] = None,
    strategy: Annotated[str | None, _option("NAME", f"Thesis: {STRATEGIES}.")] = None,
    selection: Annotated[str | None, _option("NAME", f"Thesis: {SELECTIONS}.")] = None,
    features: Annotated[str | None, _option("N|all", "Thesis: how many terms to keep.")] = None,
    min_df: Annotated[str | None, _option("SHARE", "Thesis: drop rarer terms.")] = None,
    max_df: Annotated[str | None, _option("SHARE", "Thesis: drop commoner terms.")] = None,
    weighting: Annotated[str | None, _option("NAME", f"Thesis: {WEIGHTINGS}.")] = None,
    factors: Annotated[str | None, _option("N", "Thesis: how many factors LSI keeps.")] = None,
    kernel: Annotated[str | None, _option("NAME", f"Thesis: {KERNELS}.")] = None,
    phrases: Annotated[bool | None, _flag("--phrases", "Thesis: add statistical phrases.")] = None,
    stem: Annotated[bool | None, _flag("--stem/--no-stem", "Thesis: Snowball stemming.")] = None,
    drop_stop_words: Annotated[
        bool | None, _flag("--drop-stop-words/--keep-stop-words", "Thesis: the SMART list.")
    ] = None,
) -> Method:
    count = _number(1, kind=int)
    lists: dict[str, tuple[str | None, Callable[[str], Any]]] = {
        "depth": (depth, lambda text: number_or_all(text, "--depth")),
        "C": (c, _number(1e-6)),
        "concept_weight": (concept_weight, _number(0)),
        "strategy": (strategy, _one_of(STRATEGIES)),
        "selection": (selection, _one_of(SELECTIONS)),
        "features": (features, lambda text: None if text.lower() == "all" else count(text)),
        "min_df": (min_df, _number(0, 1)),
        "max_df": (max_df, _number(0, 1)),
        "weighting": (weighting, _one_of(WEIGHTINGS)),
        "factors": (factors, count),
        "kernel": (kernel, _one_of(KERNELS)),
    }
    flags = {"phrases": phrases, "stem": stem, "drop_stop_words": drop_stop_words}
    grid = {name: [value] for name, value in flags.items() if value is not None}
    for name, (text, parse) in lists.items():
        try:
            if values := [parse(part) for part in listed([text or ""])]:
                grid[name] = values
        except ValueError as error:
            option = f"--{name.lower().replace('_', '-')}"
            raise typer.BadParameter(f"{error}.", param_hint=option) from None
    return Method(preset, grid)


def _recall(value: float | None) -> float | None:
    if value is not None and not 0 < value < 1:
        raise typer.BadParameter("give a share between 0 and 1, such as 0.95.")
    return value


RecallOption = Annotated[
    float | None,
    typer.Option(
        metavar="SHARE",
        callback=_recall,
        help="Set the threshold, from held-out predictions, to find this share of the relevant.",
    ),
]
chooses_method = option_group("method", _method)
