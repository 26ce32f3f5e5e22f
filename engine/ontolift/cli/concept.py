"""`ontolift concept`, `path` and `export`: a concept and what lies around it."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import typer
from rich.table import Table
from rich.text import Text
from rich.tree import Tree

from ontolift.cli.console import err, labelled, out, print_json
from ontolift.cli.options import GraphOption, JsonOption, number_or_all
from ontolift_loaders.io.output import opened_output
from ontolift_loaders.semantic_groups import GROUP_NAMES, GROUP_OF

if TYPE_CHECKING:
    from ontolift.analysis.family import Branch
    from ontolift.graph.protocol import Concept

app = typer.Typer()

TERM_HELP = "A name, an id or a source code."

Up = Annotated[str, typer.Option(metavar="N|all", help="How many steps up to go.")]
Down = Annotated[str, typer.Option(metavar="N|all", help="How many steps down to go.")]


@app.command()
def concept(
    words: Annotated[list[str], typer.Argument(metavar="TERM_OR_ID", help=TERM_HELP)],
    graph: GraphOption = None,
    up: Up = "2",
    down: Down = "1",
    limit: Annotated[
        str, typer.Option(metavar="N|all", help="How many relatives, names and codes to list.")
    ] = "12",
    as_json: JsonOption = False,
) -> None:
    """Show a concept: its names, types and definition, and its parents and children."""
    from ontolift.analysis import find_concept
    from ontolift.analysis.family import child_tree, parent_tree
    from ontolift.graph.store import open_graph

    above, below, most = (
        number_or_all(up, "--up"),
        number_or_all(down, "--down"),
        number_or_all(limit, "--limit"),
    )
    with open_graph(graph) as opened:
        found = find_concept(opened, " ".join(words))
        trees = {
            "parents": parent_tree(opened, found.id, above, most),
            "children": child_tree(opened, found.id, below, most),
        }
    if as_json:
        fields = msgspec.structs.asdict(found)
        for side, trunk in trees.items():
            fields |= _as_json(trunk, side)
        print_json(fields)
        return
    out.print(_label(found.name, found.id, "bold"))
    out.print(_facts(found, most))
    for (side, trunk), steps in zip(trees.items(), (above, below), strict=True):
        if steps != 0:
            out.print()
            heading = f"{side.title()} ({len(trunk.relatives) + trunk.more:,})"
            out.print(_grow(Tree(Text(heading, "bold")), trunk, counted=side == "children"))


@app.command()
def path(
    a: Annotated[str, typer.Argument(metavar="A", help=TERM_HELP)],
    b: Annotated[str, typer.Argument(metavar="B", help=TERM_HELP)],
    graph: GraphOption = None,
    via_ancestor: Annotated[
        bool, typer.Option("--via-ancestor", help="Only up to a common ancestor and down again.")
    ] = False,
    max_distance: Annotated[
        int, typer.Option(min=1, max=1000, help="The longest path to look for.")
    ] = 20,
    as_json: JsonOption = False,
) -> None:
    """Show the shortest path between two concepts, along ISA edges in either direction."""
    from ontolift.analysis import ancestor_path, find_concept, shortest_path
    from ontolift.graph.store import open_graph

    with open_graph(graph) as opened:
        start, end = find_concept(opened, a), find_concept(opened, b)
        steps = (ancestor_path if via_ancestor else shortest_path)(
            opened, start.id, end.id, max_distance
        )
    distance = len(steps) - 1 if steps else None
    if as_json:
        print_json({"a": start.id, "b": end.id, "distance": distance, "path": steps})
    elif distance is None:
        way = "path by a common ancestor" if via_ancestor else "path"
        out.print(f"No {way} of at most {max_distance} steps joins {start.name} and {end.name}.")
    else:
        arrows = {None: "", "up": "  ↑ is a      ", "down": "  ↓ includes  "}
        for step in steps:
            out.print(arrows[step.direction], _label(step.name, step.id), sep="")
        out.print(f"Distance: {distance}")


@app.command()
def export(
    terms: Annotated[list[str], typer.Argument(metavar="TERM_OR_ID...", help=TERM_HELP)],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .graphml, .html, .png, .svg or .pdf file.")
    ],
    graph: GraphOption = None,
    up: Up = "2",
    down: Down = "1",
    children: Annotated[
        str | None,
        typer.Option(
            metavar="N|all",
            help="How many children of each concept to follow, the broadest first.",
            show_default="12 in a picture, 30 on a page, all in GraphML",
        ),
    ] = None,
) -> None:
    """Write the neighbourhood of concepts as GraphML, a picture or an interactive page."""
    from ontolift.analysis import find_concept, neighbourhood
    from ontolift.analysis.export.formats import format_of
    from ontolift.graph.store import open_graph

    kind = format_of(output)
    with open_graph(graph) as opened:
        network = neighbourhood(
            opened,
            [find_concept(opened, term).id for term in terms],
            up=number_or_all(up, "--up"),
            down=number_or_all(down, "--down"),
            children=number_or_all(children, "--children") if children else kind.children,
            limit=kind.most_concepts,
        )
    with opened_output(output) as file:
        kind.write(network, file)
    concepts, edges = len(network), network.number_of_edges()
    hidden = sum(count for _, count in network.nodes(data="hidden_children"))
    note = f" {hidden:,} more children are left out; see --children." if hidden else ""
    err.print(f"Wrote {concepts:,} concepts and {edges:,} edges to {output}.{note}")


def _label(name: str, id_: str, style: str = "") -> Text:
    return Text.assemble((name, style), "  ", (id_, "dim"))


def _facts(found: "Concept", most: int | None) -> Table:
    def first_few(items: Sequence[str], separator: str = ", ") -> str:
        shown = list(items[:most])
        more = [f"and {len(items) - len(shown):,} more"] if items[len(shown) :] else []
        return separator.join(shown + more)

    groups = sorted({GROUP_NAMES[GROUP_OF[type_]] for type_ in found.types if type_ in GROUP_OF})
    rows = {
        "Definition": found.definition,
        "Types": ", ".join(found.types) + (f" ({', '.join(groups)})" if groups else ""),
        "Other names": first_few([name for name in found.names if name != found.name], "; "),
        "Sources": ", ".join(found.sources),
        "Codes": first_few(found.codes),
        "Merged ids": first_few(found.merged_ids),
        "Descendants": f"{found.descendants:,}",
    }
    return labelled(rows)


def _grow(tree: Tree, branch: "Branch", *, counted: bool) -> Tree:
    for twig in branch.relatives:
        label = _label(twig.name, twig.id)
        if twig.repeated:
            label.append("  (again)", "dim")
        elif counted and twig.descendants:
            label.append(f"  ({twig.descendants:,} below)", "dim")
        _grow(tree.add(label), twig, counted=counted)
    if branch.more:
        tree.add(Text(f"and {branch.more:,} more", "dim"))
    return tree


def _as_json(branch: "Branch", side: str) -> dict[str, Any]:
    twigs = [
        {"id": twig.id, "name": twig.name, "descendants": twig.descendants}
        | ({"repeated": True} if twig.repeated else {})
        | (_as_json(twig, side) if twig.relatives or twig.more else {})
        for twig in branch.relatives
    ]
    return {side: twigs, f"more_{side}": branch.more}
