"""What enrichment knows of the graph. No question goes to the store twice."""

from functools import partial

from ontolift._support.memo import BatchCache, Memo
from ontolift.graph.protocol import OntologyGraph, Relatives


class Knowledge:
    def __init__(self, graph: OntologyGraph) -> None:
        self.graph = graph
        self.concepts = BatchCache(graph.concepts)
        self.hypernyms: Memo[int | None, BatchCache[str, Relatives]] = Memo(
            lambda depth: BatchCache(partial(graph.hypernyms, depth=depth))
        )
        """A cache for each depth."""
