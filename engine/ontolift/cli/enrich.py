"""`ontolift enrich`: documents in, enriched documents out."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import ontolift as ol
from ontolift.cli.console import counting, err
from ontolift.cli.enriching import Enriching, ExplainOption, PresetOption, enriches
from ontolift.cli.inputs import Inputs, reads_documents
from ontolift.cli.options import number_or_all, option_in, output_option
from ontolift.cli.scaling import Scaling, scales
from ontolift.settings import Strategy
from ontolift_loaders.phrasing import counted

app = typer.Typer()
_option = option_in(None)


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
        output_option("A .jsonl, .parquet, .pubtator or .html file.", "standard output"),
    ] = None,
    depth: Annotated[
        str | None, _option("How many steps up to add hypernyms.", metavar="N|all", shown="2")
    ] = None,
    strategy: Annotated[
        Strategy | None,
        _option(
            "Whether concepts join their words in `tokens`, replace them, or stand alone.",
            shown="replace",
        ),
    ] = None,
    preset: PresetOption = None,
    explain: ExplainOption = False,
    output_format: Annotated[
        Literal["jsonl", "parquet", "pubtator", "html"] | None,
        _option("The format.", "--format", shown="by the file name"),
    ] = None,
    corpus: Annotated[
        str | None,
        _option("Store the documents in Neo4j, in place of any under this name.", metavar="NAME"),
    ] = None,
) -> None:
    """Find the concepts in documents, pick their senses and add their hypernyms."""
    chosen: dict[str, Any] = {"depth": number_or_all(depth, "--depth")} if depth else {}
    chosen |= {"strategy": strategy} if strategy else {}
    done = ol.enrich_corpus(
        inputs,
        output,
        graph=enriching.graph,
        preset=preset,
        explain=explain,
        format=output_format,
        corpus=corpus,
        progress=counting,
        **vars(scaling) | enriching.given | chosen,
    )
    err.print(
        f"Enriched {counted(done.documents, 'document')} in {done.seconds:.1f} s: "
        f"{counted(done.mentions, 'mention')} ({done.ambiguous:,} ambiguous, "
        f"{done.negated:,} negated), {counted(done.without_concepts, 'document')} with none."
    )
