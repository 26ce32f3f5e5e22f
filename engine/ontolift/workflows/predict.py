"""Scoring records with a model, in this process, on several cores or on a cluster."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import chain, tee
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from ontolift.workflows.enrichment import Lifter
from ontolift_loaders.documents import Document
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.io.output import FileVersion

if TYPE_CHECKING:
    from ontolift.classify.model import Prediction
    from ontolift.execution.cluster import Cluster
    from ontolift.execution.worker import Process
    from ontolift.formats.rankings import Scored


class Scoring(NamedTuple):
    """All that another process needs to make the same `Scorer`."""

    model_file: FileVersion
    graph: str
    sections: tuple[str, ...]
    recall: float | None


class Scorer:
    def __init__(self, scoring: Scoring) -> None:
        from ontolift.classify.model import Model

        self.scoring, self.model = scoring, Model.load(scoring.model_file.path)
        if not scoring.model_file.is_current():
            raise OntoliftError(f"{scoring.model_file.path} changed during the run. Run it again.")
        self.sections = set(self.model.header.sections) & set(scoring.sections)
        self._thresholds = self.model.thresholds(scoring.recall)
        if needs := self.model.header.enrichment:
            self.lifter = Lifter(scoring.graph, needs.settings, needs.graph, "the model")
        else:
            self.lifter = Lifter(None, None)

    def predict(self, batch: list[Document]) -> list["Prediction"]:
        cut = [document.keeping(self.sections) for document in batch]
        return self.model.predict(self.lifter.lift(cut), self._thresholds)

    @contextmanager
    def on_cores(self, documents: Iterable[Document], jobs: int | None) -> Iterator["Scored"]:
        from ontolift.enrich.parallel import map_work

        kept, sent = tee(documents)
        with self.lifter:
            predictions = map_work(self.predict, partial(_predict, self.scoring), sent, jobs)
            yield zip(kept, chain.from_iterable(predictions), strict=True)

    @contextmanager
    def on_cluster(self, cluster: "Cluster", origin: object) -> Iterator["Scored"]:
        from ontolift.classify.model import Prediction

        if "://" in self.scoring.graph and "@" in self.scoring.graph:
            raise OntoliftError(
                "A Neo4j address must hold no user name or password. Set NEO4J_USERNAME and "
                "NEO4J_PASSWORD on each worker."
            )
        with cluster.lines((origin, self.scoring), partial(_start, self.scoring)) as (lines, _):
            yield map(msgspec.json.Decoder(tuple[Document, Prediction]).decode, lines)


_scorer_for = lru_cache(maxsize=1)(Scorer)


def _predict(scoring: Scoring, batch: list[Document]) -> list["Prediction"]:
    return _scorer_for(scoring).predict(batch)


def _start(scoring: Scoring) -> "Process":
    scorer = Scorer(scoring)

    def process(batch: list[Document]) -> tuple[bytes, Counter[str]]:
        scored = zip(batch, scorer.predict(batch), strict=True)
        return msgspec.json.Encoder().encode_lines(scored), Counter()

    return process
