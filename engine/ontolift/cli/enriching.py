"""The options of every command that enriches documents.

A command with a parameter `enriching: Enriching` gets them all from `@enriches`.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from ontolift.cli.options import GraphOption, listed, option_group, option_in
from ontolift.settings import Match, Preset, Settings, Wsd

PresetOption = Annotated[
    Preset | None,
    typer.Option(help="thesis is the published method: exact, distance, depth 0, replace."),
]
ExplainOption = Annotated[
    bool, typer.Option("--explain", help="Add the concepts and paths behind each sense.")
]

_option = option_in("Finding concepts")


@dataclass(frozen=True)
class Enriching:
    graph: str | None
    given: dict[str, Any]
    """The settings that the user chose, with their files already read."""


def _list(help: str, *names: str) -> Any:
    return _option(help, *names, metavar="LIST")


def _file(help: str) -> Any:
    return _option(help, metavar="FILE")


def _enriching(
    graph: GraphOption = None,
    match: Annotated[
        Match | None, _option("exact is the thesis's matcher.", shown="normal")
    ] = None,
    wsd: Annotated[
        Wsd | None, _option("How to pick senses; distance is the thesis's.", shown="context")
    ] = None,
    max_distance: Annotated[
        int | None, _option("The longest path to look for.", min=1, max=30, shown="8")
    ] = None,
    types: Annotated[
        list[str] | None,
        _list(
            "Only these semantic types or groups, by code or name: T047,CHEM.",
            *("--types", "--groups"),
        ),
    ] = None,
    sources: Annotated[
        list[str] | None, _list("Only concepts and hypernyms of these sources, such as MSH.")
    ] = None,
    hierarchy: Annotated[
        list[str] | None, _list("Walk only these sources' hierarchy, such as MSH, or pool all.")
    ] = None,
    extra_terms: Annotated[Path | None, _file("A table of more names: term, concept.")] = None,
    blocked_terms: Annotated[
        Path | None, _file("Names or concept ids to ignore, one a line.")
    ] = None,
    min_confidence: Annotated[
        float | None, _option("Leave out mentions below this confidence.", min=0, max=1)
    ] = None,
    codes: Annotated[
        list[str] | None, _list("Add each mention's codes in these sources, such as MSH.")
    ] = None,
    tuned: Annotated[Path | None, _file("Apply what `ontolift tune` learned.")] = None,
) -> Enriching:
    lists = {"types": types, "sources": sources, "hierarchy": hierarchy, "codes": codes}
    values: dict[str, Any] = {
        "match": match,
        "wsd": wsd,
        "max_distance": max_distance,
        "min_confidence": min_confidence,
        "extra_terms": extra_terms,
        "blocked_terms": blocked_terms,
        "tuned": tuned,
        **{name: listed(items) or None for name, items in lists.items()},
    }
    chosen = {name: value for name, value in values.items() if value is not None}
    settings = Settings(**chosen)
    given = {name: getattr(settings, name) for name in chosen}
    return Enriching(graph, given)


enriches = option_group("enriching", _enriching)
