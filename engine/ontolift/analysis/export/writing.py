"""From terms to a file of their neighbourhood."""

from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Literal

import networkx as nx

from ontolift._support.iterables import one_or_many
from ontolift.analysis.export.formats import FORMATS, format_of
from ontolift.analysis.lookup import find_concept
from ontolift.analysis.networks import neighbourhood
from ontolift.graph.store import GraphLike, using_graph
from ontolift.settings import Bound, count_or_all
from ontolift_loaders.io import check_output, open_output


def export_neighbourhood(
    graph: GraphLike,
    terms: str | Iterable[str],
    output: str | Path,
    *,
    up: Bound = 2,
    down: Bound = 1,
    children: Bound | Literal["auto"] = "auto",
    hierarchy: str | Collection[str] = (),
) -> nx.DiGraph:
    """Write the `neighbourhood` of some terms as GraphML, a page or a picture, and return it.

    By default, each concept shows as many `children` as suit the format.
    """
    kind = format_of(Path(output))
    check_output(output, list(FORMATS), inputs=())
    with using_graph(graph, hierarchy) as opened:
        network = neighbourhood(
            opened,
            [find_concept(opened, term).id for term in one_or_many(terms)],
            up=count_or_all("up", up),
            down=count_or_all("down", down),
            children=kind.children if children == "auto" else count_or_all("children", children),
            limit=kind.most_concepts,
        )
    with open_output(output, list(FORMATS), inputs=()) as file:
        kind.write(network, file)
    return network
