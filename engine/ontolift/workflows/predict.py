"""Applying a trained model to new records."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from ontolift._support.iterables import Progress
from ontolift._support.tabular import Tabular
from ontolift.classify.arrays import Array
from ontolift.classify.model import Predictor
from ontolift.classify.recall import DOUBTS, Estimate, check_recall, shape
from ontolift.classify.thesis import ThesisClassifier
from ontolift.enriched import EnrichedDocument
from ontolift.execution import run_into, run_on_documents
from ontolift.formats.rankings import SUFFIXES, RankedRecords, scored_lines
from ontolift.graph.store import GraphLike
from ontolift.workflows.on_demand import OnDemandEnricher
from ontolift.workflows.training_report import TrainingReport
from ontolift_loaders.documents import SECTIONS, Document, Inputs, Readable, as_documents
from ontolift_loaders.errors import collecting_warnings, warn
from ontolift_loaders.io import Target, check_output
from ontolift_loaders.phrasing import counted


@dataclass(frozen=True, repr=False)
class Ranking(Tabular):
    """Records in rank order. It lies on disk, and iterating it gives a dict for each row."""

    records: int
    labels: dict[str, int]
    """How many records were given each label."""
    threshold: float | None
    """Among two classes, the score above which a record is given the positive one."""
    expected_recall: dict[str, Estimate]
    """For the positive class, or each of several labels. Empty where none can be promised."""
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

    def _table(self) -> tuple[Iterable[dict[str, Any]], list[str]]:
        return self, list(self._ranked.columns)


@dataclass(frozen=True, repr=False)
class Model:
    """A classifier from `train` or `load_model`.

    Its methods take files, texts, dicts, documents or a data frame. They enrich them as the
    training records were, and refuse another graph than theirs.
    """

    predictor: Predictor
    graph: GraphLike = None
    report: TrainingReport | None = None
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
        check_recall(recall, info.classes.task, self.predictor.classifier)
        recall = recall or info.recall
        sections = set(info.sections) & set(inputs.sections)
        with (
            collecting_warnings() as warnings,
            self._enricher() as enricher,
            run_into(
                Path(output) if output else None,
                _Scorer(self.predictor, enricher, sections, recall).lines,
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
            shapes = _named(counts, "shape ")
            self._warn_of_missing_text(counts)
            expected = self._expected_recall(recall, shapes)
        labels = dict.fromkeys(self.classes, 0) | _named(counts, "label ")
        summary, threshold = f"Ranked {counted(counts['records'], 'record')}.", None
        if info.classes.task == "binary":
            threshold, positive = self._least_score(recall), self.classes[1]
            summary = (
                f'{summary[:-1]}; {labels[positive]:,} labelled "{positive}", which takes a '
                f"score above {threshold:.3g}."
            )
            if lowered := [s for s in shapes if self._least_score(recall, s) < threshold]:
                summary += (
                    f" For {counted(sum(map(shapes.__getitem__, lowered)), 'record')} with less "
                    "text it takes less, so go by the label and not by the rank."
                )
        summary += self._recall_in_words(expected)
        return Ranking(
            counts["records"], labels, threshold, expected, summary, tuple(warnings), ranked, files
        )

    def _enricher(self) -> OnDemandEnricher:
        return OnDemandEnricher(self.graph, self.predictor.info.enrichment)

    def _least_score(self, recall: float | None, *shape: str) -> float:
        thresholds = self.predictor.relevant.thresholds(recall, *shape)
        return float(self.predictor.calibration.transform(thresholds)[0])

    def _warn_of_missing_text(self, counts: Counter[str]) -> None:
        if empty := counts["shape "]:
            warn(f"{counted(empty, 'record')} had no text in the model's sections.")
        had = _named(counts, "section ")
        lacking = [name for name in self.predictor.info.usual_sections if name not in had]
        if lacking and counts["records"]:
            warn(
                f"Most training records had a section that none of these has: {', '.join(lacking)}"
                ". Their scores may be too low; train with `sections=` to match them."
            )

    def _expected_recall(self, recall: float | None, shapes: dict[str, int]) -> dict[str, Estimate]:
        """For each yes-or-no label; for none, with a warning, where training cannot tell."""
        info, relevant = self.predictor.info, self.predictor.relevant
        if not relevant.whole:
            return {}
        if info.screened == "top":
            warn(DOUBTS["top"])
            return {}
        has_abstract = {"abstract" in shape for shape in shapes if shape}
        if relevant.parts and "abstract" not in relevant.parts and True in has_abstract:
            warn(
                "No recall can be promised: these records have abstracts, and the relevant "
                "training records had none. Give `sections=title`, or train with abstracts."
            )
            return {}
        if not relevant.parts and "abstract" in info.usual_sections and False in has_abstract:
            warn(
                "No recall can be promised: some records have no abstract, and this model is from "
                "a release that did not allow for that. Train it again."
            )
            return {}
        if recall and round((relevant.fewest + 1) * (1 - recall), 9) < 1:
            warn(
                f"{relevant.fewest} relevant training records are too few to vouch for a recall of "
                f"{recall:g}, so the threshold is a cautious estimate."
            )
        names = self.classes[-len(relevant.whole) :]
        return dict(zip(names, relevant.expected(recall, shapes), strict=True))

    def _recall_in_words(self, expected: dict[str, Estimate]) -> str:
        relevant = self.predictor.relevant
        if not expected:
            return " The recall to expect is unknown." if relevant.whole else ""
        if len(self.classes) > len(expected):
            basis = counted(relevant.fewest, "relevant training record")
            words = f"{expected[self.classes[1]]}, judging by {basis}"
        else:
            worst = min(expected, key=expected.__getitem__)
            mean = np.mean([estimate.recall for estimate in expected.values()])
            words = f'{mean:.0%} for the average label, and {expected[worst]} for "{worst}"'
        if self.predictor.info.screened == "ranking":
            words += ", but only if the training file held the whole of its ranking"
        return f" Expected recall: {words}."


def load_model(
    path: str | PathLike[str],
    graph: GraphLike = None,
    *,
    policy: Callable[..., Any] | str | None = None,
) -> Model:
    """Read a file that `train` wrote. The graph is opened only for records that need it.

    The file holds no code, so a model that was trained with your own `policy` needs it again.
    """
    predictor = Predictor.load(path)
    with collecting_warnings() as warnings:
        if policy:
            predictor = predictor.with_policy(policy)
    return Model(predictor, graph, warnings=tuple(warnings), _file=Path(path).absolute())


def _named(counts: Counter[str], prefix: str) -> dict[str, int]:
    return {key.removeprefix(prefix): n for key, n in counts.items() if key.startswith(prefix)}


@dataclass(frozen=True)
class _Scorer:
    """What runs on each batch, here or in a worker."""

    predictor: Predictor
    enricher: OnDemandEnricher
    sections: set[str]
    recall: float | None = None

    def probabilities(self, batch: list[Document]) -> Array:
        return self.predictor.probabilities(self._enriched(batch))

    def lines(self, batch: list[Document]) -> tuple[bytes, Counter[str]]:
        documents = self._enriched(batch)
        predictions = self.predictor.predict(documents, self.recall)
        counts = Counter(records=len(batch))
        counts.update(f"shape {shape(document)}" for document in documents)
        counts.update(f"section {name}" for document in documents for name in document.sections)
        counts.update(f"label {name}" for prediction in predictions for name in prediction.labels)
        return scored_lines(batch, predictions), counts

    def _enriched(self, batch: Iterable[Document]) -> Sequence[EnrichedDocument]:
        documents = [document.keeping(self.sections) for document in batch]
        if isinstance(self.predictor.classifier, ThesisClassifier):
            return self.enricher.enrich(documents)
        return self.enricher.for_scoring(documents)
