"""`ontolift fetch`"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from getpass import getpass
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import (
    BarColumn,
    DownloadColumn,
    Progress,
    TaskID,
    TimeRemainingColumn,
    TransferSpeedColumn,
)

import ontolift as ol
from ontolift.cli.console import err
from ontolift.cli.options import output_option

app = typer.Typer()


class Ontology(StrEnum):
    MESH = "mesh"
    HPO = "hpo"
    MONDO = "mondo"
    DOID = "doid"
    UMLS = "umls"


@app.command()
def fetch(
    ontology: Annotated[
        Ontology, typer.Argument(case_sensitive=False, help="doid is the Disease Ontology.")
    ],
    output: Annotated[
        Path | None, output_option("Where to put it.", "your cache folder", "FOLDER")
    ] = None,
    release: Annotated[
        str | None,
        typer.Option(
            help="A year of MeSH (2025) or a release of UMLS (2025AB).", show_default="the newest"
        ),
    ] = None,
    mirror: Annotated[
        str | None,
        typer.Option(metavar="URL", help="A server to ask instead, with the publisher's paths."),
    ] = None,
) -> None:
    """Download an ontology, and print the path to give to `load`.

    UMLS needs your own API key, from UMLS_API_KEY or a prompt.
    """
    key = _typed_key() if ontology is Ontology.UMLS else None
    with _progress_bars() as bars:
        path = ol.fetch(
            ontology, output, release=release, mirror=mirror, api_key=key, progress=bars
        )
    print(path)


def _typed_key() -> str | None:
    """Never an option: the command line shows in shell history and in lists of processes."""
    is_set = os.environ.get("UMLS_API_KEY", "").strip()
    return getpass("UMLS API key: ") if not is_set and sys.stdin.isatty() else None


@contextmanager
def _progress_bars() -> Iterator[Callable[[str, int, int | None], None]]:
    """A bar for each file on a terminal, and elsewhere one line."""
    columns = (BarColumn(), DownloadColumn(), TransferSpeedColumn(), TimeRemainingColumn())
    tasks: dict[str, TaskID] = {}
    with Progress(
        "{task.description}",
        *columns,
        console=err,
        transient=True,
        redirect_stdout=False,
        disable=not err.is_terminal,
    ) as bars:

        def show(name: str, done: int, total: int | None) -> None:
            if name not in tasks:
                tasks[name] = bars.add_task(name, total=None)
                if not err.is_terminal:
                    err.print(f"Downloading {name}")
            bars.update(tasks[name], completed=done, total=total)

        yield show
