"""Options that several commands share."""

import functools
import inspect
from collections.abc import Callable, Iterable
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

Command = Callable[..., None]


def option_in(panel: str | None) -> Callable[..., Any]:
    """A maker of options for one panel of the help. `shown` is the default, in words."""

    def option(help: str, *names: str, shown: str | bool = False, **more: Any) -> Any:
        return typer.Option(*names, help=help, show_default=shown, rich_help_panel=panel, **more)

    return option


def output_option(help: str, shown: str | bool = False, metavar: str = "FILE") -> Any:
    return typer.Option("--output", "-o", help=help, show_default=shown, metavar=metavar)


def listed(values: Iterable[str] | None) -> tuple[str, ...]:
    """The values of an option that can be repeated, or given once with commas."""
    parts = (part.strip() for value in values or () for part in value.split(","))
    return tuple(part for part in parts if part)


def number_or_all(text: str, option: str) -> int | None:
    if text.lower() != "all" and not text.isdecimal():
        raise typer.BadParameter("give a whole number, or all.", param_hint=option)
    return int(text) if text.isdecimal() else None


def option_group(name: str, gather: Callable[..., object]) -> Callable[[Command], Command]:
    """A decorator that shows typer the parameters of `gather` in place of a command's `name`.

    The command is then called with what `gather` makes of them.
    """
    shared = inspect.signature(gather).parameters

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def run(**arguments: Any) -> None:
            gathered = gather(**{option: arguments.pop(option) for option in shared})
            command(**arguments, **{name: gathered})

        parameters = [
            parameter.replace(kind=parameter.KEYWORD_ONLY)
            for own in inspect.signature(command, eval_str=True).parameters.values()
            for parameter in (shared.values() if own.name == name else [own])
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate
