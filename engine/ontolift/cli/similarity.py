"""`ontolift similarity`: how alike two concepts are, or each pair in a file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
import typer

from ontolift.cli.concept import TERM_HELP
from ontolift.cli.console import err, labelled, out, print_json
from ontolift.cli.options import GraphOption, JsonOption
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.io.output import opened_output, refuse_overwriting_input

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
        typer.Option(
            "--output",
            "-o",
            help="For --pairs: a .csv, .tsv, .xlsx or .json file.",
            show_default="standard output",
        ),
    ] = None,
    graph: GraphOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure path, Wu-Palmer, Leacock-Chodorow, Resnik and Lin similarity."""
    from ontolift.analysis import find_concept, similarities
    from ontolift.graph.store import open_graph

    if pairs and a is None:
        _score_file(pairs, output, graph, as_json)
        return
    if a is None or b is None or pairs or output:
        raise OntoliftError("Give either two concepts, or --pairs FILE with an optional -o.")
    with open_graph(graph) as opened:
        [found] = similarities(opened, [(find_concept(opened, a).id, find_concept(opened, b).id)])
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


def _score_file(path: Path, output: Path | None, graph: str | None, as_json: bool) -> None:
    from ontolift.analysis.pairs import read_pairs, score_pairs
    from ontolift.graph.store import open_graph
    from ontolift_loaders.io.write_table import write_csv, write_xlsx

    refuse_overwriting_input(output, [path])
    pairs = read_pairs(path)
    with open_graph(graph) as opened:
        rows = score_pairs(opened, pairs)
    columns = list(dict.fromkeys(name for row in rows for name in row))
    suffix = output.suffix.lower() if output else ""
    with opened_output(output) as file:
        if as_json or suffix == ".json":
            file.write(msgspec.json.format(msgspec.json.encode(rows)) + b"\n")
        elif suffix == ".xlsx":
            write_xlsx(file, columns, rows)
        else:
            write_csv(file, columns, rows, "\t" if suffix == ".tsv" else ",")
    problems = [row["problem"] for row in rows if row["problem"]]
    note = (
        f" The column `problem` says why not the others, such as: {problems[0]}" if problems else ""
    )
    err.print(f"Scored {len(rows) - len(problems):,} of {len(rows):,} pairs.{note}")
