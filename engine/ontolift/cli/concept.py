"""`ontolift concept`, `path`, `export` and `similarity`: concepts and what lies around them."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.text import Text

import ontolift as ol
from ontolift.cli.console import err, labelled, out, print_json
from ontolift.cli.options import (
    GraphOption,
    HierarchyOption,
    JsonOption,
    listed,
    number_or_all,
    output_option,
)
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.phrasing import counted, first_few

if TYPE_CHECKING:
    from ontolift.analysis.describing import Description, Related, Relative

app = typer.Typer()

TERM_HELP = "A name, an id or a source code."
_DEEPEST_INDENT = 20
_Twig = tuple["Relative | int", str, int, bool]
"""A relative or how many were left out, its indent, its steps and whether it is the last."""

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
    hierarchy: HierarchyOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show a concept's names, codes, parents, children and relations, with their sources."""
    above, below = number_or_all(up, "--up"), number_or_all(down, "--down")
    most = number_or_all(limit, "--limit")
    found = ol.analysis.describe_concept(
        graph, " ".join(words), up=above, down=below, limit=most, hierarchy=listed(hierarchy)
    )
    if as_json:
        print_json(found.to_dict())
        return
    out.print(_label(found.concept.name, found.concept.id, style="bold"))
    out.print(labelled(_facts(found, most)))
    within = f" in {first_few(found.hierarchy)}" if found.hierarchy else ""
    if above != 0:
        _print_tree(f"Parents{within}", found.parents)
    if below != 0:
        _print_tree(f"Children{within}", found.children, with_counts=True)
    for group in found.relations:
        heading = f"… {group.type} this" if group.inward else f"This {group.type} …"
        _print_tree(heading, group)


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
    hierarchy: HierarchyOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the shortest path between two concepts, along ISA edges in either direction."""
    found = ol.analysis.find_path(
        graph,
        a,
        b,
        via_ancestor=via_ancestor,
        max_distance=max_distance,
        hierarchy=listed(hierarchy),
    )
    if as_json:
        print_json(found)
    elif found.distance is None:
        way = "path by a common ancestor" if via_ancestor else "path"
        steps = counted(max_distance, "step")
        out.print(f"No {way} of at most {steps} joins {found.a_name} and {found.b_name}.")
    else:
        arrows = {None: "", "up": "  ↑ is a      ", "down": "  ↓ includes  "}
        for step in found.path:
            out.print(arrows[step.direction], _label(step.name, step.id, step.sources), sep="")
        out.print(f"Distance: {found.distance}")


@app.command()
def export(
    terms: Annotated[list[str], typer.Argument(metavar="TERM_OR_ID...", help=TERM_HELP)],
    output: Annotated[Path, output_option("A .graphml, .html, .png, .svg or .pdf file.")],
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
    hierarchy: HierarchyOption = None,
) -> None:
    """Write the neighbourhood of concepts as GraphML, a picture or an interactive page."""
    network = ol.analysis.export_neighbourhood(
        graph,
        terms,
        output,
        up=number_or_all(up, "--up"),
        down=number_or_all(down, "--down"),
        children=number_or_all(children, "--children") if children else "auto",
        hierarchy=listed(hierarchy),
    )
    written = f"{counted(len(network), 'concept')} and {counted(len(network.edges), 'edge')}"
    hidden = sum(count for _, count in network.nodes(data="hidden_children"))
    more = counted(hidden, "more child is", "more children are")
    note = f" {more} left out; see --children." if hidden else ""
    err.print(f"Wrote {written} to {output}.{note}")


@app.command()
def similarity(
    a: Annotated[str | None, typer.Argument(metavar="A", help=TERM_HELP)] = None,
    b: Annotated[str | None, typer.Argument(metavar="B", help=TERM_HELP)] = None,
    pairs: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table of pairs: two columns, or term1 and term2."),
    ] = None,
    output: Annotated[
        Path | None,
        output_option("For --pairs: a .csv, .tsv, .xlsx, .json or .jsonl file.", "standard output"),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="Of the file of pairs, such as cp1252.", show_default="UTF-8")
    ] = None,
    graph: GraphOption = None,
    hierarchy: HierarchyOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure path, Wu-Palmer, Leacock-Chodorow, Resnik and Lin similarity."""
    if pairs and a is None:
        scored = ol.analysis.compare_pairs(
            graph,
            pairs,
            hierarchy=listed(hierarchy),
            encoding=encoding,
            output=output,
            as_json=as_json,
        )
        if output is None:
            scored.write(as_json=as_json)
        problems = [row["problem"] for row in scored.rows if row["problem"]]
        err.print(
            f"Scored {len(scored.rows) - len(problems):,} of {counted(len(scored.rows), 'pair')}."
        )
        if problems:
            err.print(f"The column `problem` says why not the others, such as: {problems[0]}")
        return
    if a is None or b is None or pairs or output:
        raise OntoliftError("Give either two concepts, or --pairs FILE with an optional -o.")
    found = ol.analysis.compare_concepts(graph, a, b, hierarchy=listed(hierarchy))
    if as_json:
        print_json(found)
    else:
        out.print(labelled(_measures(found)))


def _label(name: str, id_: str, sources: Sequence[str] = (), style: str = "") -> Text:
    return Text.assemble((name, style), (_sourced(f"  {id_}", sources, "  "), "dim"))


def _sourced(text: str, sources: Sequence[str], gap: str = " ") -> str:
    return f"{text}{gap}[{', '.join(sources)}]" if sources else text


def _facts(found: "Description", most: int | None) -> dict[str, str | None]:
    def each_sourced(items: Mapping[str, list[str]], separator: str) -> str:
        return first_few([_sourced(*item) for item in items.items()], most, separator)

    # A code's source is worth showing where its prefix does not say it.
    codes = {
        code: [source for source in sources if not code.startswith(f"{source}:")]
        for code, sources in found.code_sources.items()
    }
    return {
        "Definition": found.concept.definition,
        "Types": "; ".join(f"{name} ({type_})" for type_, name in found.type_names.items()),
        "Names": each_sourced(found.name_sources, "; "),
        "Sources": ", ".join(found.concept.sources),
        "Codes": each_sourced(codes, ", "),
        "Refers to": each_sourced(found.xrefs, ", "),
        "Merged ids": first_few(found.concept.merged_ids, most),
        "Descendants": f"{found.concept.descendants:,}",
    }


def _print_tree(heading: str, trunk: "Relative | Related", *, with_counts: bool = False) -> None:
    out.print(f"\n{heading} ({len(trunk.relatives) + trunk.more:,})", style="bold")
    for line in _lines(trunk, with_counts):
        out.print(line, soft_wrap=True)


def _lines(trunk: "Relative | Related", with_counts: bool) -> Iterator[Text]:
    """Depth first, without recursion. Past the deepest indent, a line says its steps instead."""

    def twigs(branch: "Relative | Related", indent: str, steps: int) -> list[_Twig]:
        items: list[Relative | int] = [*branch.relatives, *[branch.more] * bool(branch.more)]
        return [(item, indent, steps, not at) for at, item in enumerate(reversed(items))]

    waiting = twigs(trunk, "", 1)
    while waiting:
        item, indent, steps, is_last = waiting.pop()
        is_deep = steps > _DEEPEST_INDENT
        line = Text(indent + (f"{steps}: " if is_deep else "└── " if is_last else "├── "))
        if isinstance(item, int):
            yield line.append(f"and {item:,} more", "dim")
            continue
        line.append(_label(item.name, item.id, item.sources))
        if item.repeated:
            line.append("  (again)", "dim")
        elif with_counts and item.descendants:
            line.append(f"  ({item.descendants:,} below)", "dim")
        yield line
        waiting += twigs(
            item, indent + ("" if is_deep else "    " if is_last else "│   "), steps + 1
        )


def _measures(found: "ol.analysis.Similarity") -> dict[str, str | None]:
    ancestors = [
        f"{each.name}  {each.id}  ({each.steps_from_a} above A, {each.steps_from_b} above B)"
        for each in found.lowest_common_ancestors
    ]
    return {
        "A": f"{found.a.name}  {found.a.id}",
        "B": f"{found.b.name}  {found.b.id}",
        "Lowest common": "\n".join(ancestors) or "They have no ancestor in common.",
        "Distance": None if found.distance is None else f"{found.distance}, by a common ancestor",
        "Path": f"{found.path:.3f}",
        "Wu-Palmer": f"{found.wu_palmer:.3f}",
        "Leacock-Chodorow": f"{found.leacock_chodorow:.3f}",
        "Resnik": f"{found.resnik:.3f}",
        "Lin": f"{found.lin:.3f}",
    }
