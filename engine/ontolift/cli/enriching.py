"""The options of every command that enriches documents.

A command with a parameter `enriching: Enriching` gets them all from `@enriches`.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer
from msgspec.structs import replace

from ontolift.cli.options import GraphOption, listed, option_group
from ontolift.settings import Match, Settings, Wsd

PANEL = "Finding concepts"


@dataclass(frozen=True)
class Enriching:
    graph: str | None
    given: dict[str, Any]
    """The settings that the user chose."""
    files: list[Path]
    """The term lists and the graph's own files, which no output may replace."""

    def settings(self, defaults: Settings | None = None, **more: Any) -> Settings:
        return replace(defaults or Settings(), **more | self.given)


def _option(*names: str, help: str, default: str | bool = False, **more: Any) -> Any:
    return typer.Option(*names, help=help, show_default=default, rich_help_panel=PANEL, **more)


def _enriching(
    graph: GraphOption = None,
    match: Annotated[
        Match | None, _option(help="exact is the thesis's matcher.", default="normal")
    ] = None,
    wsd: Annotated[
        Wsd | None, _option(help="How to pick senses; distance is the thesis's.", default="context")
    ] = None,
    max_distance: Annotated[
        int | None, _option(min=1, max=30, help="The longest path to look for.", default="8")
    ] = None,
    types: Annotated[
        list[str] | None,
        _option(
            "--types",
            "--groups",
            metavar="LIST",
            help="Only these semantic types or groups, such as T047,CHEM.",
        ),
    ] = None,
    sources: Annotated[
        list[str] | None,
        _option(metavar="LIST", help="Only concepts of these sources, such as MSH."),
    ] = None,
    extra_terms: Annotated[
        Path | None, _option(metavar="FILE", help="A table of more names: term, concept.")
    ] = None,
    blocked_terms: Annotated[
        Path | None, _option(metavar="FILE", help="Names or concept ids to ignore, one a line.")
    ] = None,
) -> Enriching:
    from ontolift.graph.folder import files_of
    from ontolift.graph.store import locate
    from ontolift_loaders.lists import read_lines, read_terms

    given = {
        "match": match,
        "wsd": wsd,
        "max_distance": max_distance,
        "types": listed(types),
        "sources": listed(sources),
        "extra_terms": extra_terms and read_terms(extra_terms),
        "blocked_terms": blocked_terms and read_lines(blocked_terms),
    }
    files = [path for path in (extra_terms, blocked_terms) if path] + files_of(locate(graph))
    return Enriching(graph, {name: value for name, value in given.items() if value}, files)


enriches = option_group("enriching", _enriching)
