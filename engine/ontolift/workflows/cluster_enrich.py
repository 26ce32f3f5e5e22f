"""`enrich` on a cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec

from ontolift.enrich.enricher import Enricher
from ontolift.enrich.parallel import Finish, Recipe
from ontolift.enriched import EnrichedDocument
from ontolift.execution.cluster import Cluster
from ontolift.execution.worker import Process
from ontolift.graph.protocol import GraphError
from ontolift.graph.store import open_graph
from ontolift.workflows.enrich import CorpusRun, json_lines, tallied
from ontolift_loaders.io.output import opened_output


@dataclass(kw_only=True)
class ClusterRun(CorpusRun):
    """A run in which the workers read the documents."""

    cluster: Cluster

    def to_json_lines(self, output: Path | None) -> None:
        self._to_stream(output, json_lines)

    def to_parquet(self, output: Path) -> None:
        with self._lines(_exact_lines) as lines:
            self._write_parquet(map(msgspec.json.Decoder(EnrichedDocument).decode, lines), output)

    def _to_stream(self, output: Path | None, render: Finish[bytes]) -> None:
        with self._lines(render) as lines, opened_output(output) as file:
            file.writelines(lines)

    @contextmanager
    def _lines(self, render: Finish[bytes]) -> Iterator[Iterator[bytes]]:
        start = partial(_start, Recipe.of(self.enricher), render)
        with self.cluster.lines((self._job(), render.__name__), start) as (lines, self.tally):
            yield lines


def _exact_lines(batch: list[EnrichedDocument]) -> bytes:
    """Unlike the published form, this keeps the input's columns apart, under their own names."""
    return msgspec.json.Encoder().encode_lines(batch)


def _start(recipe: Recipe, render: Finish[bytes]) -> Process:
    graph = open_graph(recipe.location)
    if graph.info.fingerprint != recipe.provenance.graph:
        raise GraphError(
            f"it finds another graph at {recipe.location} ({graph.info.fingerprint:.12}) than the "
            f"run began with ({recipe.provenance.graph:.12}). All machines need the same one there."
        )
    enricher = Enricher(graph, recipe.provenance.settings, explain=recipe.explain)
    return lambda batch: tallied(render, enricher.enrich_batch(batch))
