"""`ontolift stats`: the shape of the graph, and what its load changed."""

from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING

import typer

from ontolift.cli.console import labelled, out, print_json
from ontolift.cli.options import GraphOption, JsonOption

if TYPE_CHECKING:
    from ontolift.analysis.stats import Stats
    from ontolift.graph.protocol import Concept

app = typer.Typer()

_SHOWN = 5
_LONGEST_BAR = 40


@app.command()
def stats(graph: GraphOption = None, as_json: JsonOption = False) -> None:
    """Show depths, roots, hubs, cycles, ambiguous names, and what was pruned and merged."""
    from ontolift.analysis import graph_stats
    from ontolift.graph.store import open_graph

    with open_graph(graph) as opened:
        found = graph_stats(opened)
        in_cycles = opened.concepts(
            id_ for cycle in found.summary.largest_cycles for id_ in cycle[:_SHOWN]
        )
    if as_json:
        print_json(found)
    else:
        sections = _sections(found, in_cycles)
        out.print(labelled({label: "\n".join(lines) for label, lines in sections.items()}))


def _sections(found: "Stats", in_cycles: Mapping[str, "Concept"]) -> dict[str, list[str]]:
    summary, shape, ambiguity = found.summary, found.shape, found.ambiguity
    tallest = max(shape.concepts_by_depth.values())
    sources = sorted(summary.concepts_by_source.items(), key=lambda item: -item[1])
    pruned = defaultdict(list)
    for each in sorted(summary.pruned, key=lambda each: -each.children):
        pruned[each.reason].append(each.name)
    return {
        "Size": [
            f"{summary.concepts:,} concepts, {summary.names:,} names, {summary.edges:,} ISA edges",
            f"{shape.leaves:,} leaves, {shape.isolated:,} isolated, "
            f"{shape.several_parents:,} with several parents",
        ],
        "Sources": [", ".join(f"{source} {count:,}" for source, count in sources)],
        "Depths": [
            f"{depth:>2} {count:>9,} {'█' * round(_LONGEST_BAR * count / tallest)}"
            for depth, count in shape.concepts_by_depth.items()
        ],
        "Roots": [
            f"{shape.concepts_by_depth[1] - shape.isolated:,} with descendants",
            *(
                f"{root.descendants:>9,} below  {root.name}  {root.id}"
                for root in shape.largest_roots[:_SHOWN]
            ),
        ],
        "Hubs": [
            f"{hub.children:>9,} children  {hub.name}  {hub.id}" for hub in summary.hubs[:_SHOWN]
        ],
        "Cycles": [
            f"{summary.cycles:,} groups of concepts that are each other's ancestors",
            *(
                _few([in_cycles[id_].name for id_ in cycle[:_SHOWN]], len(cycle))
                for cycle in summary.largest_cycles[:_SHOWN]
            ),
        ],
        "Ambiguous": [
            f"{ambiguity.names:,} names that several concepts share",
            *(
                f"{len(ids):>9,} concepts  {name}"
                for name, ids in list(ambiguity.most_shared.items())[:_SHOWN]
            ),
        ],
        "Merged": [
            f"{summary.merged_ids:,} ids now stand for another concept",
            *(f"{links:>9,} links  {reason}" for reason, links in summary.merge_links.items()),
        ],
        "Pruned": [
            f"{len(summary.pruned):,} concepts, with their edges",
            *(f"{reason}: {_few(names, len(names))}" for reason, names in pruned.items()),
        ],
        "Dropped": [
            f"{summary.self_loops:,} self-loops, "
            f"{summary.dangling_edges:,} edges to ids with no live name"
        ],
        "Fingerprint": [found.fingerprint],
    }


def _few(names: list[str], total: int) -> str:
    return "; ".join(names[:_SHOWN]) + (f"; and {total - _SHOWN:,} more" if total > _SHOWN else "")
