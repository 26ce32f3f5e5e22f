"""`ontolift load`: ontology files in, one graph out."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

from ontolift.cli.console import out, print_json
from ontolift.cli.options import GraphOption, JsonOption, listed
from ontolift.execution.pool import cores
from ontolift.graph.summary import GraphInfo

app = typer.Typer()

_SHOWN = 8


@app.command()
def load(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="SOURCE...",
            help="UMLS, MeSH, SNOMED CT, MedGen, RxNorm, OBO or a table: files, folders or zips.",
        ),
    ],
    graph: GraphOption = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Load over an existing graph.")
    ] = False,
    sources: Annotated[
        list[str] | None,
        typer.Option(
            "--sources",
            "--source",
            metavar="LIST",
            help="Only these vocabularies, such as MSH,SNOMEDCT_US.",
        ),
    ] = None,
    languages: Annotated[
        list[str] | None,
        typer.Option(
            "--languages",
            "--language",
            metavar="LIST",
            help="Names in these languages.",
            show_default="ENG",
        ),
    ] = None,
    suppressed: Annotated[
        bool, typer.Option("--suppressed", help="Keep suppressed and obsolete rows too.")
    ] = False,
    prune: Annotated[
        list[str] | None,
        typer.Option(metavar="LIST|FILE", help="More ids to prune, or a file with one a line."),
    ] = None,
    no_prune: Annotated[
        bool, typer.Option("--no-prune", help="Keep functional concepts, roots and scaffolding.")
    ] = False,
    merge_source_concepts: Annotated[
        bool,
        typer.Option(
            "--merge-source-concepts",
            help="Also merge concepts that share a source concept (SCUI), as the thesis does.",
        ),
    ] = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="How many cores index the names.", show_default="all")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Load ontologies into a graph: merge same_as groups and prune functional concepts."""
    from ontolift import loading
    from ontolift_loaders.lists import read_lines

    pruned = [
        id_
        for given in listed(prune)
        for id_ in (read_lines(Path(given)) if Path(given).is_file() else [given])
    ]
    info = loading.load(
        paths,
        graph,
        replace=replace,
        sources=listed(sources),
        languages=listed(languages) or ("ENG",),
        suppressed=suppressed,
        prune_functional=not no_prune,
        prune=pruned,
        merge_source_concepts=merge_source_concepts,
        jobs=jobs or cores(),
    )
    if as_json:
        print_json(info)
    else:
        out.print(summary_table(info))


def summary_table(info: GraphInfo) -> Table:
    summary = info.summary
    reasons = Counter(concept.reason for concept in summary.pruned)
    cycles = [_first_few(cycle) for cycle in summary.largest_cycles[:3]]
    kept = {"concepts": summary.concepts, "names": summary.names, "ISA edges": summary.edges}
    dropped = {"self-loops": summary.self_loops, "edges to nameless ids": summary.dangling_edges}
    hubs = [f"{hub.children:>7,} children  {hub.id}  {hub.name}" for hub in summary.hubs]
    cycle_count = f"{summary.cycles:,}" + (", harmless. The largest:" if cycles else "")
    rows = {
        "Read": _counts(summary.rows_read),
        "Kept": ", ".join(f"{count:,} {what}" for what, count in kept.items()),
        "Sources": _counts(summary.concepts_by_source),
        "Merged ids": f"{summary.merged_ids:,}" + _in_brackets(_counts(summary.merge_links)),
        "Pruned": f"{len(summary.pruned):,}" + _in_brackets(_counts(reasons)),
        "Dropped": ", ".join(f"{count:,} {what}" for what, count in dropped.items()),
        "Cycles": "\n".join([cycle_count, *cycles]),
        "Largest hubs": "\n".join(hubs),
        "Fingerprint": info.fingerprint,
    }
    table = Table.grid(padding=(0, 2))
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    for row in rows.items():
        table.add_row(*row)
    return table


def _counts(counts: Mapping[str, int]) -> str:
    return _first_few([f"{name} {count:,}" for name, count in Counter(counts).most_common()])


def _first_few(items: list[str]) -> str:
    more = f" and {len(items) - _SHOWN:,} more" if len(items) > _SHOWN else ""
    return ", ".join(items[:_SHOWN]) + more


def _in_brackets(text: str) -> str:
    return f" ({text})" if text else ""
