"""`ontolift query` and `ontolift corpus`: the Cypher cookbook, and the documents in Neo4j."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import typer
from rich import box
from rich.table import Table

from ontolift.cli.console import err, labelled, out, print_json
from ontolift.cli.options import GraphOption, JsonOption

app = typer.Typer()
corpora = typer.Typer(help="List or remove what `enrich --corpus` stored.", no_args_is_help=True)
app.add_typer(corpora, name="corpus")


@app.command()
def query(
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="Leave it out to list the queries.")
    ] = None,
    given: Annotated[
        list[str] | None,
        typer.Option("--param", "-p", metavar="NAME=VALUE", help="Repeat it for each parameter."),
    ] = None,
    show: Annotated[
        bool, typer.Option("--show", help="Print the Cypher, to paste into Neo4j Browser.")
    ] = False,
    graph: GraphOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run a query from the Cypher cookbook on a graph in Neo4j."""
    from ontolift.analysis.cookbook import checked_parameters, find_recipe, recipes, run_query
    from ontolift.graph.neo4j.corpus import neo4j_address
    from ontolift.graph.neo4j.store import Neo4jGraph

    if name is None:
        if as_json:
            print_json(list(recipes().values()))
        else:
            out.print(labelled({r.name: f"{r.summary}\n  {r.usage}" for r in recipes().values()}))
        return
    recipe = find_recipe(name)
    if show:
        print(recipe.cypher, end="")
        return
    parameters = checked_parameters(recipe, _assignments(given or ()))
    with Neo4jGraph(neo4j_address(graph)) as opened:
        rows = run_query(opened, name, **parameters)
    _print_rows(rows, as_json)
    if len(rows) == parameters.get("limit"):
        err.print(f"These are the first {len(rows):,} rows. Raise --param limit=N for any more.")


@corpora.command("list")
def list_(graph: GraphOption = None, as_json: JsonOption = False) -> None:
    """List the corpora, and say which need enriching again."""
    from ontolift.graph.neo4j.corpus import list_corpora, neo4j_address

    found = list_corpora(neo4j_address(graph))
    if as_json:
        print_json(found)
        return
    rows = []
    for corpus in found:
        faults = {
            "unfinished": not corpus.complete,
            "enriched with an earlier graph": not corpus.current,
            f"{corpus.retired_concepts:,} of its concepts are retired": corpus.retired_concepts,
        }
        state = "; ".join(fault for fault, holds in faults.items() if holds) or "up to date"
        rows.append({"corpus": corpus.name, "documents": corpus.documents, "state": state})
    _print_rows(rows, as_json=False)


@corpora.command()
def remove(name: Annotated[str, typer.Argument(metavar="NAME")], graph: GraphOption = None) -> None:
    """Remove a corpus's documents and their mentions."""
    from ontolift.graph.neo4j.corpus import neo4j_address, remove_corpus

    remove_corpus(neo4j_address(graph), name)
    err.print(f"Removed the corpus {name!r}.")


def _assignments(texts: Sequence[str]) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not equals:
            raise typer.BadParameter(f"write NAME=VALUE, not {text!r}.", param_hint="--param")
        values.setdefault(name.strip(), []).append(value)
    return values


def _print_rows(rows: Sequence[Mapping[str, Any]], as_json: bool) -> None:
    if as_json:
        print_json(rows)
    elif not rows:
        err.print("Nothing found.")
    else:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for column, value in rows[0].items():
            table.add_column(
                column, justify="right" if type(value) is int else "left", overflow="fold"
            )
        for row in rows:
            table.add_row(*map(_cell, row.values()))
        out.print(table)


def _cell(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(map(str, value))
    return "" if value is None else str(value)
