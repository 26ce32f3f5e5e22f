"""`ontolift stats`: the shape of the graph, and what its load changed."""

from collections import Counter, defaultdict
from typing import TYPE_CHECKING

import typer

import ontolift as ol
from ontolift.cli.console import labelled, out, print_json
from ontolift.cli.options import GraphOption, HierarchyOption, JsonOption, listed
from ontolift_loaders.phrasing import counted, first_few

if TYPE_CHECKING:
    from ontolift.analysis.stats import Stats

app = typer.Typer()

_SHOWN = 5
_LONGEST_BAR = 40


@app.command()
def stats(
    graph: GraphOption = None, hierarchy: HierarchyOption = None, as_json: JsonOption = False
) -> None:
    """Show depths, roots, hubs, cycles, ambiguous names, and what was pruned and merged."""
    found = ol.analysis.graph_stats(graph, hierarchy=listed(hierarchy))
    if as_json:
        print_json(found)
    else:
        sections = _hierarchy(found) | _whole_graph(found)
        out.print(labelled({label: "\n".join(lines) for label, lines in sections.items()}))


def _hierarchy(found: "Stats") -> dict[str, list[str]]:
    shape = found.shape
    tallest = max(*shape.concepts_by_depth.values(), 1)
    within = f" of {first_few(found.hierarchy)}" if found.hierarchy else ""
    return {
        "Hierarchy": [
            f"{counted(shape.concepts, 'concept')}, {counted(shape.edges, 'edge')}{within}",
            f"{counted(shape.leaves, 'leaf', 'leaves')}, {shape.isolated:,} isolated, "
            f"{shape.several_parents:,} with several parents",
        ],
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
            f"{hub.children:>9,} children  {hub.name}  {hub.id}" for hub in shape.hubs[:_SHOWN]
        ],
        "Cycles": [
            f"{counted(shape.cycles, 'group')} of concepts that are each other's ancestors",
            *(
                first_few([concept.name for concept in cycle], _SHOWN, "; ")
                for cycle in shape.largest_cycles[:_SHOWN]
            ),
        ],
    }


def _whole_graph(found: "Stats") -> dict[str, list[str]]:
    summary, ambiguity = found.summary, found.ambiguity
    pruned = defaultdict(list)
    for each in sorted(summary.pruned, key=lambda each: -each.children):
        pruned[each.reason].append(each.name)
    return {
        "Whole graph": [
            f"{counted(summary.concepts, 'concept')}, {counted(summary.names, 'name')}"
        ],
        "Concepts of": [_counts(summary.concepts_by_source)],
        "Edges of": [_counts(summary.edges_by_source)],
        "Versions": [", ".join(map(" ".join, summary.versions.items()))],
        "Relations": [_counts(summary.relations)],
        "Ambiguous": [
            f"{counted(ambiguity.names, 'name')} that several concepts share",
            *(
                f"{len(ids):>9,} concepts  {name}"
                for name, ids in list(ambiguity.most_shared.items())[:_SHOWN]
            ),
        ],
        "Merged": [
            f"{counted(summary.merged_ids, 'id')} into other concepts",
            *(f"{links:>9,} links  {reason}" for reason, links in summary.merge_links.items()),
            *(
                f"{group.ids:>9,} in one  {group.name}  {group.id}"
                for group in summary.largest_merges[:_SHOWN]
            ),
        ],
        "Pruned": [
            counted(len(summary.pruned), "concept"),
            *(f"{reason}: {first_few(names, _SHOWN, '; ')}" for reason, names in pruned.items()),
        ],
        "Dropped": [
            f"{counted(summary.self_loops, 'self-loop')}, "
            f"{counted(summary.dangling_edges, 'edge')} to ids with no live name, "
            f"{summary.overruled_edges:,} that would close a cycle between sources"
        ],
        "Warnings": summary.warnings,
        "Fingerprint": [found.fingerprint],
    }


def _counts(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in Counter(counts).most_common())
