"""`ontolift enrich`: documents in, enriched documents out."""

import time
from collections import Counter
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ontolift.cli.console import counting, err
from ontolift.cli.enriching import Enriching, enriches
from ontolift.cli.inputs import Inputs, reads_documents
from ontolift.cli.options import number_or_all
from ontolift.cli.scaling import Scaling, input_files, scales
from ontolift.settings import THESIS, Strategy
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.io.output import refuse_overwriting_input

app = typer.Typer()

Format = Literal["jsonl", "parquet", "pubtator", "html"]

_FORMATS: dict[str, Format] = {
    "": "jsonl",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".pubtator": "pubtator",
    ".html": "html",
    ".htm": "html",
}


@app.command()
@reads_documents
@enriches
@scales
def enrich(
    inputs: Inputs,
    enriching: Enriching,
    scaling: Scaling,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            help="A .jsonl, .parquet, .pubtator or .html file.",
            show_default="standard output",
        ),
    ] = None,
    depth: Annotated[
        str | None,
        typer.Option(metavar="N|all", help="How many steps up to add hypernyms.", show_default="2"),
    ] = None,
    strategy: Annotated[
        Strategy | None,
        typer.Option(
            help="Whether concepts join their words in `tokens`, replace them, or stand alone.",
            show_default="replace",
        ),
    ] = None,
    preset: Annotated[
        Literal["thesis"] | None,
        typer.Option(help="The published method: exact, distance, depth 0, replace."),
    ] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Add the concepts and paths behind each sense.")
    ] = False,
    output_format: Annotated[
        Format | None, typer.Option("--format", help="The format.", show_default="by the file name")
    ] = None,
    corpus: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="Store the documents in Neo4j, in place of any under this name."
        ),
    ] = None,
) -> None:
    """Find the concepts in documents, pick their senses and add their hypernyms."""
    from ontolift.enrich import Enricher
    from ontolift.graph.store import open_graph
    from ontolift.workflows.cluster_enrich import ClusterRun
    from ontolift.workflows.enrich import CorpusRun

    started = time.perf_counter()
    chosen: dict[str, Any] = {"depth": number_or_all(depth, "--depth")} if depth else {}
    chosen |= {"strategy": strategy} if strategy else {}
    settings = enriching.settings(THESIS if preset else None, **chosen)
    output_format = output_format or _format_of(output)
    refuse_overwriting_input(output, [*inputs.paths, *enriching.files])
    if scaling.scheduler and output_format == "html":
        raise OntoliftError("A page holds too few documents for a cluster. Leave out --scheduler.")
    if scaling.resume and not scaling.scheduler and (output is None or output_format != "jsonl"):
        raise OntoliftError("--resume finishes a JSON Lines file. Name one with -o.")
    if corpus is not None and (
        output_format != "jsonl" or (output and output.exists() and not output.is_file())
    ):
        raise OntoliftError("With --corpus, -o can only name a JSON Lines file. Leave it out.")

    files = input_files(inputs)
    origin = ([file.absolute() for file in files], inputs.columns, inputs.sections, inputs.encoding)
    cluster = scaling.cluster(inputs, files, output)
    with open_graph(enriching.graph) as graph:
        enricher = Enricher(graph, settings, explain=explain or output_format == "html")
        if cluster:
            run: CorpusRun = ClusterRun(enricher, (), origin, cluster=cluster)
        else:
            documents = counting(inputs.read(file.path for file in files), "Enriching")
            run = CorpusRun(enricher, documents, origin, scaling.jobs, scaling.resume)
        if corpus is not None:
            run.to_neo4j(corpus, output)
        elif output_format == "jsonl":
            run.to_json_lines(output)
        elif output_format == "pubtator":
            run.to_pubtator(output)
        elif output is None:
            raise OntoliftError(f"--format {output_format} needs a file. Name one with -o.")
        elif output_format == "parquet":
            run.to_parquet(output)
        else:
            run.to_page(output)
    _print_summary(run.tally, time.perf_counter() - started)


def _format_of(output: Path | None) -> Format:
    suffix = output.suffix.lower() if output else ""
    if suffix not in _FORMATS:
        raise OntoliftError(
            f"{output}: name a .jsonl, .parquet, .pubtator or .html file, or give --format."
        )
    return _FORMATS[suffix]


def _print_summary(tally: Counter[str], seconds: float) -> None:
    err.print(
        f"Enriched {tally['documents']:,} documents in {seconds:.1f} s: "
        f"{tally['mentions']:,} mentions ({tally['ambiguous']:,} ambiguous, "
        f"{tally['negated']:,} negated), {tally['without_concepts']:,} documents with none."
    )
