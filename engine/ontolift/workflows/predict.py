"""Applying a trained model to new records."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import joblib
import numpy as np

from ontolift.classify.arrays import Array
from ontolift.classify.model import Predictor
from ontolift.enriched import EnrichedDocument
from ontolift.execution import Progress, run_into, run_on_documents
from ontolift.formats.rankings import SUFFIXES, RankedRecords, scored_lines
from ontolift.graph.protocol import OntologyGraph
from ontolift.graph.store import Location
from ontolift.workflows.enrichment import OnDemandEnricher
from ontolift_loaders.documents import SECTIONS, Document, Inputs, Readable, as_documents
from ontolift_loaders.errors import OntoliftError, collecting_warnings, warn
from ontolift_loaders.io import Target, check_output
from ontolift_loaders.phrasing import counted

if TYPE_CHECKING:
    import polars

    from ontolift.workflows.train import TrainingReport

Graph = OntologyGraph | Location


@dataclass(frozen=True, repr=False)
class Ranking:
    """Records in rank order. It lies on disk, and iterating it gives a dict for each row."""

    records: int
    labels: dict[str, int]
    """How many records were given each label."""
    threshold: float | None
    """Among two classes, the score above which a record is given the positive one."""
    summary: str
    warnings: tuple[str, ...]
    _ranked: RankedRecords
    _files: list[Path]

    def __len__(self) -> int:
        return self.records

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return self._ranked.rows()

    def __repr__(self) -> str:
        return f"<Ranking: {self.summary}>"

    def write(self, path: Target = None) -> None:
        """Write a .csv, .tsv, .xlsx, .jsonl or .ris file, or CSV to standard output."""
        self._ranked.write(path, self._files)

    def to_polars(self) -> "polars.DataFrame":
        import polars

        columns = list(self._ranked.columns)
        return polars.DataFrame(list(self), columns, infer_schema_length=None, strict=False)

    def to_pandas(self) -> Any:
        import pandas

        return pandas.DataFrame(list(self), columns=list(self._ranked.columns))


@dataclass(frozen=True, repr=False)
class Model:
    """A classifier from `train` or `load_model`.

    Its methods take files, texts, dicts, documents or a data frame. They enrich them as the
    training records were, and refuse another graph than theirs.
    """

    predictor: Predictor
    graph: Graph = None
    report: "TrainingReport | None" = None
    """What training chose and gained. A model that was loaded has none."""
    warnings: tuple[str, ...] = ()
    _sources: list[Path] = field(default_factory=list)
    _file: Path | None = None

    @property
    def classes(self) -> tuple[str, ...]:
        """The classes' names. Of two, the second is positive."""
        return self.predictor.info.classes.names

    def __repr__(self) -> str:
        return f"<Model of {', '.join(self.classes)}>"

    def save(self, path: str | PathLike[str]) -> None:
        """Write one file, which `load_model` and `ontolift predict` read."""
        self.predictor.save(path, self._sources)

    def predict_proba(self, documents: Readable, *, jobs: int | None = None) -> Array:
        """A row for each record, in input order, with the probability of each of `classes`."""
        with self._enricher() as enricher:
            scorer = _Scorer(self.predictor, enricher, set(self.predictor.info.sections))
            parts = run_on_documents(scorer.probabilities, as_documents(documents), jobs=jobs)
            return np.concatenate([np.empty((0, len(self.classes))), *parts])

    def rank(
        self,
        documents: Readable,
        *,
        recall: float | None = None,
        output: Target = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        resume: bool = False,
        progress: Progress | None = None,
    ) -> Ranking:
        """Score, label and sort records, with the words and concepts behind each score.

        `recall` sets the threshold to find that share of the relevant records. With `output`, the
        ranking is written there too, and a run that was interrupted carries on where it stopped.
        `scheduler` is the address of a Dask cluster.
        """
        inputs, info = Inputs.of(documents), self.predictor.info
        files = [*inputs.paths, *self._sources, *filter(None, [self._file])]
        check_output(output, SUFFIXES, inputs=files)
        recall = checked_recall(recall) or info.recall
        sections = set(info.sections) & set(inputs.sections)
        thresholds = self.predictor.thresholds(recall)
        with (
            collecting_warnings() as warnings,
            self._enricher() as enricher,
            run_into(
                Path(output) if output else None,
                _Scorer(self.predictor, enricher, sections, thresholds).lines,
                # Records are read whole, so that the output keeps what the model ignores.
                replace(inputs, sections=SECTIONS),
                key=(joblib.hash(self.predictor.classifier), info, sorted(sections), recall),
                jobs=jobs,
                scheduler=scheduler,
                resume=resume,
                progress=progress,
            ) as lines,
        ):
            ranked = RankedRecords(lines, info.classes)
            if output:
                ranked.write(output, files)
            counts = lines.counts
            self._warn_of_doubts(counts, recall)
        labels = {name: counts[f"label {name}"] for name in self.classes}
        summary, threshold = f"Ranked {counted(counts['records'], 'record')}", None
        if info.classes.task == "binary":
            threshold = float(self.predictor.calibration.transform(thresholds)[0])
            positive = self.classes[1]
            summary += f'; {labels[positive]:,} score above {threshold:.3g} and are "{positive}"'
        return Ranking(
            counts["records"], labels, threshold, f"{summary}.", tuple(warnings), ranked, files
        )

    def _enricher(self) -> OnDemandEnricher:
        return OnDemandEnricher(self.graph, self.predictor.info.enrichment)

    def _warn_of_doubts(self, counts: Counter[str], recall: float | None) -> None:
        info = self.predictor.info
        if counts["empty"]:
            warn(f"{counted(counts['empty'], 'record')} had no text in the model's sections.")
        if lacking := [name for name in info.usual_sections if not counts[f"section {name}"]]:
            warn(
                f"Most training records had a section that none of these has: {', '.join(lacking)}"
                ". Their scores may be too low; train with `sections=` to match them."
            )
        fewest = min(map(len, info.relevant_scores), default=0)
        if recall and round((fewest + 1) * (1 - recall), 9) < 1:
            warn(
                f"{fewest} relevant training records are too few to vouch for a recall of "
                f"{recall:g}, so the threshold is a cautious estimate."
            )


def load_model(path: str | PathLike[str], graph: Graph = None) -> Model:
    """Read a file that `train` wrote. The graph is opened only for records that need it."""
    return Model(Predictor.load(path), graph, _file=Path(path).absolute())


def checked_recall(recall: float | None) -> float | None:
    if recall is not None and not 0 < recall < 1:
        raise OntoliftError("For `recall=`, give a share between 0 and 1, such as 0.95.")
    return recall


@dataclass(frozen=True)
class _Scorer:
    """What runs on each batch, here or in a worker."""

    predictor: Predictor
    enricher: OnDemandEnricher
    sections: set[str]
    thresholds: Any = None

    def probabilities(self, batch: list[Document]) -> Array:
        return self.predictor.probabilities(self._enriched(batch))

    def lines(self, batch: list[Document]) -> tuple[bytes, Counter[str]]:
        documents = self._enriched(batch)
        predictions = self.predictor.predict(documents, self.thresholds)
        counts = Counter(records=len(batch), empty=sum(not d.text for d in documents))
        counts.update(f"section {name}" for document in documents for name in document.sections)
        counts.update(f"label {name}" for prediction in predictions for name in prediction.labels)
        return scored_lines(batch, predictions), counts

    def _enriched(self, batch: Iterable[Document]) -> list[EnrichedDocument]:
        return self.enricher.enrich([document.keeping(self.sections) for document in batch])
