"""Results go to standard output; progress, logs and errors go to standard error."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar

import msgspec
from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, SpinnerColumn, TimeElapsedColumn
from rich.table import Table

T = TypeVar("T")

_OTHER_FLAGS = {"output": "-o", "prune-functional": "--no-prune"}

# Markup is off so that brackets and colons in users' text stay text.
out = Console(markup=False, emoji=False, highlight=False)
err = Console(markup=False, emoji=False, highlight=False, stderr=True, soft_wrap=True)


def print_json(value: Any) -> None:
    print(msgspec.json.format(msgspec.json.encode(value)).decode())


def counting(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Yield `items` while a terminal shows how many have passed."""
    columns = (SpinnerColumn(), "{task.description}", MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=err, transient=True, redirect_stdout=False, disable=not err.is_terminal
    ) as progress:
        yield from progress.track(items, total=total, description=description)


def labelled(rows: Mapping[str, str | None]) -> Table:
    """Two columns: each label, and its text if it has any."""
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, text in rows.items():
        if text:
            grid.add_row(label, text)
    return grid


def figures_table(names: str, *figures: str) -> Table:
    """An empty table: a column of names, and columns of figures."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column(names, overflow="fold")
    for heading in figures:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def with_flags(message: str) -> str:
    """A library message, with each `parameter=value` written as an option."""

    def flag(found: re.Match[str]) -> str:
        name, value = found[1].replace("_", "-").lower(), found[2].strip('"')
        if name in _OTHER_FLAGS:
            return _OTHER_FLAGS[name]
        if value == "False":
            return f"--no-{name}"
        return f"--{name}" if value in ("", "True") else f"--{name} {value}"

    return re.sub(r"`(\w+)=([^`]*)`", flag, message)
