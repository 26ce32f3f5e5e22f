"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import typer

GraphOption = Annotated[
    str | None,
    typer.Option(
        "--graph",
        envvar="ONTOLIFT_GRAPH",
        metavar="FOLDER|ADDRESS",
        help="An embedded graph's folder, or a Neo4j address such as bolt://127.0.0.1:7687.",
        show_default="a folder in your data directory",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]

HierarchyOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="SOURCES|all",
        help="Walk these sources' own hierarchies, such as MSH.",
        show_default="the graph's ISA edges",
    ),
]

Keywords = dict[str, Any]
"""Options as the library takes them."""


def option_in(panel: str | None, **shared: Any) -> Callable[..., Any]:
    """A maker of options for one panel of the help. `shown` is the default, in words."""

    def option(help: str, *names: str, shown: str | bool = False, **more: Any) -> Any:
        more |= {"show_default": shown, "rich_help_panel": panel}
        return typer.Option(*names, help=help, **shared | more)

    return option


def output_option(help: str, shown: str | bool = False, metavar: str = "FILE") -> Any:
    return typer.Option("--output", "-o", help=help, show_default=shown, metavar=metavar)


def listed(values: Iterable[str] | None) -> list[str]:
    """The values of an option that can be repeated, or given once with commas."""
    parts = (part.strip() for value in values or () for part in value.split(","))
    return [part for part in parts if part]


def number_or_all(text: str, option: str) -> int | None:
    if text.lower() != "all" and not text.isdecimal():
        raise typer.BadParameter("give a whole number, or all.", param_hint=option)
    return int(text) if text.isdecimal() else None


@dataclass(frozen=True)
class Group:
    """In a parameter's `Annotated` type: its value is what `gather` makes of several options."""

    gather: Callable[..., object]


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show typer, in place of each parameter that is a `Group`, those of its `gather`."""
    groups, shown = {}, []
    for own in inspect.signature(command).parameters.values():
        mark = getattr(own.annotation, "__metadata__", [None])[0]
        if isinstance(mark, Group):
            options = inspect.signature(mark.gather).parameters
            groups[own.name] = mark.gather, options
            shown += list(options.values())
        else:
            shown.append(own)

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        for name, (gather, options) in groups.items():
            arguments[name] = gather(**{option: arguments.pop(option) for option in options})
        command(**arguments)

    parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in shown]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def given(options: Mapping[str, Any]) -> Keywords:
    """Those that the user gave, so that the library's defaults hold for the rest."""
    return {name: value for name, value in options.items() if value not in (None, [])}
