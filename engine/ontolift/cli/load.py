"""`ontolift load`: ontology files in, one graph out."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import ontolift as ol
from ontolift.cli.console import labelled, out, print_json
from ontolift.cli.options import GraphOption, JsonOption, listed, option_in
from ontolift_loaders.phrasing import counted, first_few

if TYPE_CHECKING:
    from ontolift.graph.summary import GraphInfo, LoadSummary

app = typer.Typer()

_names, _edges, _cleaning = map(option_in, ("Names", "Edges", "Cleaning"))
_List = list[str] | None


@app.command()
def load(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="SOURCE...",
            help="UMLS, MeSH, SNOMED CT, MedGen, RxNorm, OBO, OWL, SKOS, SSSOM or a table: files, "
            "folders or zips.",
        ),
    ],
    graph: GraphOption = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Load over an existing graph.")
    ] = False,
    sources: Annotated[
        _List,
        _names(
            "Only these vocabularies, such as MSH,SNOMEDCT_US.",
            "--sources",
            "--source",
            metavar="LIST",
        ),
    ] = None,
    languages: Annotated[
        _List,
        _names(
            "Names in these languages.", "--languages", "--language", shown="ENG", metavar="LIST"
        ),
    ] = None,
    term_types: Annotated[
        _List,
        _names(
            "Only names of these types, such as PT,MSH/MH.",
            shown="those that authors write",
            metavar="LIST|all",
        ),
    ] = None,
    suppressed: Annotated[
        bool, _names("Keep suppressed and obsolete rows too.", "--suppressed")
    ] = False,
    hierarchy: Annotated[
        _List,
        _edges(
            "The sources whose parents become ISA edges.",
            shown="true is-a, from any source",
            metavar="SOURCES|all",
        ),
    ] = None,
    relations: Annotated[
        _List,
        _edges(
            "Typed relations, such as may_treat. `default` in the list adds the default ones.",
            shown="indications, ingredients, sites, causes and more",
            metavar="LIST|all|none",
        ),
    ] = None,
    prune: Annotated[
        _List, _cleaning("More ids to prune, or a file with one a line.", metavar="LIST|FILE")
    ] = None,
    no_prune: Annotated[
        bool, _cleaning("Keep functional concepts, roots and scaffolding.", "--no-prune")
    ] = False,
    merge_source_concepts: Annotated[
        bool,
        _cleaning(
            "Also merge concepts that share a source concept (SCUI), as the thesis does.",
            "--merge-source-concepts",
        ),
    ] = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="How many cores index the names.", show_default="all")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Load ontologies into a graph: merge twins, prune functional concepts and pool is-a."""
    info = ol.load(
        paths,
        graph,
        replace=replace,
        sources=listed(sources),
        languages=listed(languages) or ("ENG",),
        suppressed=suppressed,
        term_types=listed(term_types),
        hierarchy=listed(hierarchy),
        relations=listed(relations),
        prune_functional=not no_prune,
        prune=listed(prune),
        merge_source_concepts=merge_source_concepts,
        jobs=jobs,
    )
    if as_json:
        print_json(info)
    else:
        out.print(labelled(_summary_rows(info)))


def _summary_rows(info: "GraphInfo") -> dict[str, str | None]:
    summary = info.summary
    kept = {"concept": summary.concepts, "name": summary.names, "ISA edge": summary.edges}
    versions = [f"{source} {version}" for source, version in summary.versions.items()]
    merges = [f"{each.ids:>7,} concepts  {each.id}  {each.name}" for each in summary.largest_merges]
    overruled = [
        f"{edge.child} is not a {edge.parent} ({', '.join(edge.sources)})"
        for edge in summary.overruled
    ]
    cycles = [first_few(cycle) for cycle in summary.largest_cycles[:3]]
    hubs = [f"{hub.children:>7,} children  {hub.id}  {hub.name}" for hub in summary.hubs]
    return {
        "Read": _counts(summary.rows_read),
        "Kept": ", ".join(counted(count, what) for what, count in kept.items()),
        "Sources": _counts(summary.concepts_by_source),
        "Versions": first_few(versions),
        "Hierarchy": ", ".join(summary.hierarchy),
        "Relations": _counts(summary.relations),
        "Links read": "\n".join(_row_uses(summary)),
        "Not names": _counts(summary.names_left_out),
        "Merged ids": _total(summary.merged_ids, summary.merge_links),
        "Largest merges": "\n".join(merges[:3]),
        "Pruned": _total(len(summary.pruned), Counter(each.reason for each in summary.pruned)),
        "Dropped": f"{counted(summary.self_loops, 'self-loop')}, "
        f"{counted(summary.dangling_edges, 'edge')} to nameless ids",
        "Overruled": _headed(
            f"{counted(summary.overruled_edges, 'edge')} that would close a cycle",
            overruled[:3],
        ),
        "Cycles": _headed(f"{summary.cycles:,} left, the largest:", cycles),
        "Largest hubs": "\n".join(hubs),
        "Fingerprint": info.fingerprint,
    }


def _row_uses(summary: "LoadSummary") -> list[str]:
    """A line for each thing that became of rows, with its commonest source and relation."""
    by_use: dict[str, Counter[str]] = {}
    for each in summary.row_uses:
        by_use.setdefault(each.use, Counter())[f"{each.source} {each.relation}"] += each.rows
    return [
        f"{kinds.total():>10,} {use}: {first_few([kind for kind, _ in kinds.most_common()], 1)}"
        for use, kinds in sorted(by_use.items())
    ]


def _counts(counts: Mapping[str, int]) -> str:
    return first_few([f"{name} {count:,}" for name, count in Counter(counts).most_common()])


def _total(total: int, counts: Mapping[str, int]) -> str:
    return f"{total:,} ({_counts(counts)})" if counts else f"{total:,}"


def _headed(heading: str, lines: list[str]) -> str | None:
    return "\n".join([heading, *lines]) if lines else None
