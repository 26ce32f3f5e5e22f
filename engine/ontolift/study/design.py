"""What a study varies and how it validates, as it is written in a TOML file."""

import math
import re
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

from ontolift.classify.evaluation import NAMES
from ontolift.classify.selection import FUNCTIONS
from ontolift.classify.thesis import Weighting
from ontolift.graph import GraphLike
from ontolift.settings import Settings, Strategy, Wsd
from ontolift_loaders.errors import InputError, OntoliftError
from ontolift_loaders.io import open_input

All = Literal["all"]
Depth = Annotated[int, Meta(ge=0)] | All
Size = int | str
"""A number of training documents, or a share of them such as "25%"."""

Levels = str | int | float | Iterable[str | int | float]
"""As a list, or as they are typed: "0-5,all"."""

FACTOR_LEVELS = {
    "depths": "steps, ranges such as 0-5, and all",
    "senses": ", ".join(get_args(Wsd)),
    "sizes": "numbers of documents, or shares such as 25%",
    "strategies": ", ".join(get_args(Strategy)),
    "weightings": ", ".join(get_args(Weighting)),
    "selections": ", ".join(FUNCTIONS),
    "features": "numbers of terms, and all",
}
MOST_FOLDS = 1000
MOST_ARMS = 5000


class DesignError(OntoliftError, ValueError):
    """A design that cannot be run. As a ValueError, msgspec adds its place in the file."""


class Sweep(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Every combination of these levels. The first level of each factor is its reference.

    The last four factors belong to the thesis's classifier, so naming one switches to that.
    """

    depths: tuple[Depth, ...] = (0, 1, 2, 3, 4, 5, "all")
    senses: tuple[Wsd, ...] = ()
    sizes: tuple[Size, ...] = ()
    strategies: tuple[Strategy, ...] = ()
    weightings: tuple[Weighting, ...] = ()
    selections: tuple[str, ...] = ()
    features: tuple[Annotated[int, Meta(ge=1)] | All, ...] = ()

    def __post_init__(self) -> None:
        if not self.depths:
            raise DesignError("Give at least one depth")
        for name in self.selections:
            if name not in FUNCTIONS:
                raise DesignError(
                    f'"{name}" is no selection function. Choose from {", ".join(FUNCTIONS)}'
                )
        for size in self.sizes:
            if not (size >= 2 if isinstance(size, int) else 0 < share(size) <= 1):
                raise DesignError(f'"{size}" is no training size. Give one such as 200 or 25%')

    @property
    def uses_thesis(self) -> bool:
        return bool(self.strategies or self.weightings or self.selections or self.features)


class Design(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A whole study, except for its documents."""

    format: Literal[1] = 1
    metric: str = "auto"
    """The key of `metrics.NAMES` that the verdict rests on."""
    folds: int = 5
    repeats: int = 2
    seed: int = 0
    graphs: dict[str, str] = {}
    """Folders or addresses by name. Several make the graph a factor; none means the default."""
    enrichment: dict[str, Any] = {}
    """Fields of `Settings` that all arms share."""
    sweeps: tuple[Sweep, ...] = msgspec.field(default=(Sweep(),), name="sweep")

    def __post_init__(self) -> None:
        if self.metric not in ("auto", *NAMES):
            raise DesignError(f'"{self.metric}" is no metric. Choose from {", ".join(NAMES)}')
        if self.folds < 3 or self.repeats < 1 or self.folds * self.repeats > MOST_FOLDS:
            raise DesignError(f"Give 3 folds or more, and {MOST_FOLDS} at most over all repeats")
        if self.seed < 0:
            raise DesignError("The seed must be 0 or more")
        if not self.sweeps:
            raise DesignError("Give at least one sweep")
        if swept := {"depth", "strategy"} & self.enrichment.keys():
            raise DesignError(f"The {min(swept)} belongs in a sweep, not in the enrichment")
        self.settings()
        arms = max(len(self.graphs), 1) * sum(
            math.prod(len(levels) or 1 for levels in asdict(sweep).values())
            for sweep in self.sweeps
        )
        if arms > MOST_ARMS:
            raise DesignError(f"That makes {arms:,} arms. Split it into sweeps of fewer factors")

    def but(
        self,
        *,
        graph: GraphLike = None,
        graphs: Mapping[str, GraphLike] | Levels | None = None,
        **options: Any,
    ) -> Self:
        """This design with other graphs, fields, levels for all its sweeps, or enrichment settings.

        An option that is None changes nothing.
        """
        given = {name: value for name, value in options.items() if value is not None}
        levels = {name: _levels(name, given.pop(name)) for name in FACTOR_LEVELS if name in given}
        own: dict[str, Any] = {
            name: given.pop(name) for name in ("folds", "repeats", "seed") if name in given
        }
        metric = re.sub("[-@]", "_", given.pop("metric", self.metric).lower())
        named = _named(graphs or ()) or self.graphs
        if graph is not None:
            if graphs or len(named) > 1:
                raise DesignError("To compare several graphs, name them all in `graphs=`.")
            named = {next(iter(named), "main"): _location(graph)}
        settings = Settings(**given)
        own |= {
            "metric": metric,
            "graphs": named,
            "enrichment": self.enrichment | {name: getattr(settings, name) for name in given},
            "sweeps": tuple(replace(sweep, **levels) for sweep in self.sweeps),
        }
        return type(self)(**asdict(self) | own)

    def settings(self) -> Settings:
        """One enrichment to the roots holds every depth."""
        return replace(msgspec.convert(self.enrichment, Settings), depth=None)

    def to_toml(self) -> bytes:
        """With every default spelled out, so that a later default cannot change a repeat."""
        settings = {k: v for k, v in asdict(self.settings()).items() if v is not None}
        del settings["strategy"]
        return msgspec.toml.encode(replace(self, enrichment=settings))


def read_design(path: str | PathLike[str]) -> Design:
    with open_input(Path(path)) as source:
        text = "".join(line for _, line in source.lines())
    try:
        return msgspec.toml.decode(text, type=Design)
    except (msgspec.MsgspecError, OntoliftError) as error:
        raise InputError(path, f"{error}. The keys of a design are in docs/study.md.") from None


def share(size: str) -> float:
    """0.25 for "25%", and NaN for what is no percentage."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?%", size)
    return float(found[1]) / 100 if found else math.nan


def _parts(given: Levels) -> list[str]:
    listed = [given] if isinstance(given, str) or not isinstance(given, Iterable) else given
    return [part.strip() for item in listed for part in str(item).split(",") if part.strip()]


def _levels(factor: str, given: Levels) -> Any:
    levels: list[int | str] = []
    for text in (parts := _parts(given)):
        if span := re.fullmatch(r"(\d{1,2}) ?(?:-|–|\.\.) ?(\d{1,2})", text):
            levels += range(int(span[1]), int(span[2]) + 1) or [text]
        elif re.fullmatch(r"0?\.\d+|1\.0+", text):
            levels.append(f"{float(text) * 100:g}%")
        else:
            levels.append(int(text) if text.isdecimal() else text.lower())
    try:
        return getattr(msgspec.convert({factor: levels}, Sweep), factor)
    except msgspec.ValidationError:
        raise DesignError(
            f"`{factor}={','.join(parts)}` is not understood. Give {FACTOR_LEVELS[factor]}."
        ) from None


def _named(graphs: Mapping[str, GraphLike] | Levels) -> dict[str, str]:
    """Of "NAME=GRAPH", the name may be left out for the last part of the folder or address."""
    if isinstance(graphs, Mapping):
        return {name: _location(graph) for name, graph in graphs.items()}
    named: dict[str, str] = {}
    for text in _parts(graphs):
        name, _, location = text.partition("=") if "=" in text else (Path(text).name, "", text)
        if not name or not location or name in named:
            raise DesignError("Give each of `graphs=` its own name: pruned=GRAPH,unpruned=GRAPH.")
        named[name] = location
    return named


def _location(graph: GraphLike) -> str:
    return str(getattr(graph, "location", graph))
