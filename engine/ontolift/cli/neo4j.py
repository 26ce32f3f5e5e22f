"""`ontolift neo4j`: a local server, without Docker."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import ontolift as ol
from ontolift.cli.console import print_json
from ontolift.cli.options import JsonOption

if TYPE_CHECKING:
    from ontolift.graph.neo4j.server import Status

app = typer.Typer()
group = typer.Typer(help="Run a local Neo4j server, without Docker.", no_args_is_help=True)
app.add_typer(group, name="neo4j")

HomeOption = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR",
        file_okay=False,
        help="The folder of the server's data, settings and password.",
        show_default="a folder in your data directory",
    ),
]
NewPortOption = Annotated[
    int | None,
    typer.Option(min=1, max=65535, metavar="N", show_default="7687, or a free port"),
]
PortOption = Annotated[
    int | None,
    typer.Option(min=1, max=65535, metavar="N", help="Find the server by port, not by home."),
]


@group.command()
def start(home: HomeOption = None, port: NewPortOption = None, json: JsonOption = False) -> None:
    """Start the server on loopback, fetching Neo4j the first time. Needs Java 17 or 21."""
    _report(ol.graph.start_neo4j(home, port), json)


@group.command()
def stop(home: HomeOption = None, port: PortOption = None, json: JsonOption = False) -> None:
    """Stop the server. Its data stays."""
    _report(ol.graph.stop_neo4j(home, port), json)


@group.command()
def status(home: HomeOption = None, port: PortOption = None, json: JsonOption = False) -> None:
    """Say whether the server is running, and at which address."""
    _report(ol.graph.neo4j_status(home, port), json)


def _report(found: "Status", json: bool) -> None:
    if json:
        print_json(found)
    elif found.running:
        print(f"Neo4j is {'running' if found.listening else 'starting'} at {found.uri}")
        print(f"Use it with --graph {found.uri}; Ontolift finds the password by itself.")
        print(f"Other clients: user {found.username}, password in {found.password_file}")
    elif found.home:
        print(f"No Neo4j server is running in {found.home}")
    else:
        print("No server of yours is there.")
