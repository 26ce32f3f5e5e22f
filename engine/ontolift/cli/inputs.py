"""The argument and options of every command that reads documents.

Put `@reads_documents` on a command, and give it a parameter `inputs: Inputs`.
"""

from pathlib import Path
from typing import Annotated, Any

import typer

from ontolift.cli.options import option_group
from ontolift_loaders.documents import SECTIONS, Columns
from ontolift_loaders.documents import Inputs as Inputs

PANEL = "Reading documents"


def _option(metavar: str, help: str, default: str | bool = True) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=default, rich_help_panel=PANEL)


def _inputs(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="INPUT", help="Exports, tables, text files or folders of them."),
    ],
    id_column: Annotated[str | None, _option("NAME", "The column of identifiers.")] = None,
    title_column: Annotated[str | None, _option("NAME", "The column of titles.")] = None,
    abstract_column: Annotated[str | None, _option("NAME", "The column of abstracts.")] = None,
    keywords_column: Annotated[str | None, _option("NAME", "The column of keywords.")] = None,
    text_column: Annotated[str | None, _option("NAME", "The column of whole texts.")] = None,
    year_column: Annotated[str | None, _option("NAME", "The column of years or dates.")] = None,
    sections: Annotated[
        str | None, _option("LIST", f"Read only these of {', '.join(SECTIONS)}.", "all")
    ] = None,
    encoding: Annotated[
        str | None, _option("NAME", "The files' encoding, such as cp1251.", "detected")
    ] = None,
) -> Inputs:
    columns = Columns(
        id=id_column,
        title=title_column,
        abstract=abstract_column,
        keywords=keywords_column,
        text=text_column,
        year=year_column,
    )
    return Inputs.of(paths, columns, sections=sections, encoding=encoding)


reads_documents = option_group("inputs", _inputs)
