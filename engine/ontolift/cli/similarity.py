"""`ontolift similarity`: how alike two concepts are, or each pair in a file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import ontolift as ol
from ontolift.cli.concept import TERM_HELP, HierarchyOption
from ontolift.cli.console import err, labelled, out, print_json
from ontolift.cli.options import GraphOption, JsonOption, listed, output_option
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.io import TABLE_SUFFIXES, check_output
from ontolift_loaders.phrasing import counted

if TYPE_CHECKING:
    from ontolift.analysis.similarity import Similarity

app = typer.Typer()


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
        check_output(output, [*TABLE_SUFFIXES, ".json"], inputs=pairs)  # Before the work.
        scored = ol.analysis.compare_pairs(
            graph, pairs, hierarchy=listed(hierarchy), encoding=encoding
        )
        scored.write(output, as_json=as_json)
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
        out.print(labelled(_rows(found)))


def _rows(found: "Similarity") -> dict[str, str | None]:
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
