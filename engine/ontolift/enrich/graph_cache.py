"""The concepts and hypernyms that enrichment has asked for, so that the store is asked once."""

from functools import partial

from ontolift._support.memo import BatchCache, Memo
from ontolift.graph.protocol import OntologyGraph, Relatives


class GraphCache:
    def __init__(self, graph: OntologyGraph) -> None:
        self.graph = graph
        self.concepts = BatchCache(graph.concepts)
        self.hypernyms: Memo[int | None, BatchCache[str, Relatives]] = Memo(
            lambda depth: BatchCache(partial(graph.hypernyms, depth=depth))
        )
        """A cache for each depth."""
