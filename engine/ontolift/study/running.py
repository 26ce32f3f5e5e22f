"""Running a study: enrich once, fit what no checkpoint holds, and write the folder."""

import dataclasses
import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from ontolift import execution
from ontolift._support.iterables import Progress, tracked
from ontolift.classify import Classes, Fold, make_folds
from ontolift.classify.folds import fold_groups
from ontolift.enriched import EnrichedDocument, is_enriched
from ontolift.graph.protocol import OntologyGraph
from ontolift.graph.store import open_graph
from ontolift.study.arms import Arm, all_arms, deepest_arm, depth_order
from ontolift.study.concepts import Effect, drift, growth, lifted_only
from ontolift.study.design import Design, read_design
from ontolift.study.fitting import ArmOnFold, FitGroup, Fitter, FoldResult, kept_documents, shrunk
from ontolift.study.folder import (
    Checkpoints,
    RunRecord,
    check_folder,
    claimed,
    digest,
    keep_other_versions,
    read_record,
    versions,
)
from ontolift.study.report import write_study
from ontolift.study.results import Study
from ontolift.workflows import labelled
from ontolift.workflows.labelled import LabelledData
from ontolift.workflows.on_demand import ensure_enriched
from ontolift_loaders.documents import Readable
from ontolift_loaders.errors import OntoliftError, collecting_warnings, warn
from ontolift_loaders.io import replacing

log = logging.getLogger(__name__)

METRICS = {"binary": "roc_auc", "multiclass": "f1", "multilabel": "average_precision"}
WORTH_WORKERS = 30_000
"""Documents times fits. Below it, starting processes takes longer than the work."""


def run(
    data: LabelledData | Readable,
    folder: str | PathLike[str],
    design: Design | str | PathLike[str] | None = None,
    *,
    jobs: int | None = None,
    progress: Progress | None = None,
    command: str | None = None,
    **options: Any,
) -> Study:
    """Find out whether expansion helps on `data`, and write the report and tables to `folder`.

    `data` and its labels are given as to `train`. `design` is a `Design` or its TOML file, and by
    default the depth sweep. `options` override it: `graph` or `graphs`, levels such as
    `depths="0-3,all"`, `metric`, `folds`, `repeats`, `seed`, and enrichment settings such as
    `hierarchy="MSH"`. Called again, it goes on where it stopped. The results do not depend on
    `jobs`, the number of processes. `command` is only recorded.
    """
    folder, repeated = Path(folder), None
    labelling, options = labelled.labelling_among(**options)
    if isinstance(design, str | PathLike):
        repeated, design = read_record(Path(design).with_name("run.json")), read_design(design)
    design = (design or Design()).but(**options)
    term_lists = [value.path for value in design.enrichment.values() if hasattr(value, "path")]
    check_folder(folder, [*labelled.files_of(data, labelling), *term_lists])
    data = labelled.as_labelled(data, labelling, progress)
    with collecting_warnings() as warnings, ExitStack() as stack:
        named: Mapping[str, str | None] = design.graphs or {"main": None}
        graphs = {name: stack.enter_context(open_graph(place)) for name, place in named.items()}
        if any(map(is_enriched, data.documents)):
            warn("A study enriches the texts itself, and ignores the concepts that they came with.")
        groups = fold_groups(data.documents)
        design = _settled(design, data, graphs, distinct=groups.max() + 1)
        folds = make_folds(
            data.y, groups, folds=design.folds, repeats=design.repeats, seed=design.seed
        )
        texts = [digest(d.text, d.sections, d.year) for d in data.documents]
        record = RunRecord(
            command=command,
            task=data.classes.task,
            documents=len(data.y),
            classes=data.classes.counts(data.y),
            seed=design.seed,
            data=digest(texts, data.y.tolist(), data.classes.names),
            folds=digest([fold.test.tolist() for fold in folds]),
            graphs={name: graph.info.fingerprint for name, graph in graphs.items()},
            versions=versions(),
        )
        checkpoints = stack.enter_context(claimed(folder))
        study = _Run(data, design, record, graphs, folds, checkpoints, jobs, progress).study()
        keep_other_versions(folder, record)
        write_study(study, folder, [[data.documents[at].id for at in fold.test] for fold in folds])
        checkpoints.drop_documents()
        if repeated and (changed := record.differences(repeated)):
            warn(f"This is no exact repeat of that study: it has other {', '.join(changed)}.")
    return dataclasses.replace(study, warnings=[*data.warnings, *warnings])


def read_labelled(*inputs: Any, **options: Any) -> tuple[LabelledData, Classes]:
    """`ontolift.read_labelled`, with the classes apart, as `run_study` takes them."""
    data = labelled.read_labelled(*inputs, **options)
    return data, data.classes


def run_study(
    corpus: LabelledData,
    classes: Classes,
    folder: str | PathLike[str],
    design: Design | None = None,
    **options: Any,
) -> Study:
    """`run`, with the classes apart."""
    return run(dataclasses.replace(corpus, classes=classes), folder, design, **options)


def _settled(
    design: Design, data: LabelledData, graphs: Mapping[str, OntologyGraph], distinct: int
) -> Design:
    """The design with all that it left open filled in."""
    if len({graph.info.fingerprint for graph in graphs.values()}) < len(graphs):
        warn("Some of the graphs have the same content, so their arms cannot differ.")
    # A fold without a document of both classes could not be measured.
    sizes = data.classes.counts(data.y).values() if data.classes.task == "binary" else ()
    folds = int(min(design.folds, distinct, *sizes))
    if folds < 3:
        raise OntoliftError("A study takes at least 3 distinct documents of each class.")
    if folds < design.folds:
        warn(f"There are documents for only {folds} folds, not {design.folds}.")
    return replace(
        design,
        metric=METRICS[data.classes.task] if design.metric == "auto" else design.metric,
        folds=folds,
        graphs={name: graph.location for name, graph in graphs.items()},
    )


@dataclasses.dataclass
class _Run:
    data: LabelledData
    design: Design
    record: RunRecord
    graphs: Mapping[str, OntologyGraph]
    folds: Sequence[Fold]
    checkpoints: Checkpoints
    jobs: int | None
    progress: Progress | None

    def __post_init__(self) -> None:
        self.arms = all_arms(self.design)
        deepest = deepest_arm(self.design)
        self.explained = Arm(depth=deepest.depth, sense=deepest.sense, graph=deepest.graph)

    def study(self) -> Study:
        numbers = range(len(self.folds))
        explaining = [
            ArmOnFold(self.explained, number, explain=True)
            for number in numbers[: self.design.folds]
            if self.explained.depth != 0
        ]
        smallest = min(numbers, key=lambda number: len(self.folds[number].train))
        for size in {arm.size for arm in self.arms}:  # Refuse a size before any long work.
            self._fold(ArmOnFold(Arm(size=size), smallest))

        depths = sorted({d for sweep in self.design.sweeps for d in sweep.depths}, key=depth_order)
        sources = {(arm.graph, arm.sense): arm for arm in self.arms if arm.is_expansion}
        grown = {
            (str(graph), str(sense)): growth(kept_documents(self._enriched(arm)), depths)
            for (graph, sense), arm in sources.items()
        }
        fits = self._fit([*(ArmOnFold(arm, n) for arm in self.arms for n in numbers), *explaining])

        documents = kept_documents(self._enriched(self.explained))
        drifting = drift(documents, self.data.y, self.data.classes)
        names = self._names(row.concept for row in drifting)
        return Study(
            design=self.design,
            record=self.record,
            fits={arm: [fits[ArmOnFold(arm, number)] for number in numbers] for arm in self.arms},
            growth=grown,
            effects=self._effects([fits[one] for one in explaining], documents),
            drift=[row._replace(name=names[row.concept]) for row in drifting],
        )

    def _enriched(self, arm: Arm) -> Path:
        """The file of the arm's enriched documents. Words alone can read any such file."""
        source = arm if arm.graph else self.explained
        path = self.checkpoints.enriched(self._source_key(source))
        if not path.exists():
            graph = self.graphs[str(source.graph)]
            settings = self.design.settings().but(wsd=source.sense)
            enriched = ensure_enriched(
                self.data.documents, settings, graph=graph, jobs=self.jobs, progress=self.progress
            )
            documents = [replace(one, extras={}, enrichment=None) for one in enriched]
            if not any(document.mentions for document in documents):
                raise OntoliftError(
                    f"No document names a concept of the graph at {graph.location}. "
                    "Check `graph=`, and that the text is in the columns that were read."
                )
            with replacing(path) as partial:
                partial.write_bytes(msgspec.msgpack.encode(documents))
        return path

    def _source_key(self, arm: Arm) -> str:
        concepts = arm.graph and (self.record.graphs[arm.graph], self.design.settings(), arm.sense)
        return digest(self.record.data, self.record.versions, concepts)

    def _fold(self, one: ArmOnFold) -> Fold:
        seed = (self.design.seed, one.number)
        return shrunk(self.folds[one.number], self.data.y, one.arm.size, seed)

    def _fit(self, wanted: Sequence[ArmOnFold]) -> dict[ArmOnFold, FoldResult]:
        shared = (self.record.folds, self.design.seed)
        sources = {arm: self._source_key(arm) for arm in {one.arm for one in wanted}}
        keys = {one: digest(sources[one.arm], shared, one) for one in wanted}
        fits = {one: fit for one in wanted if (fit := self.checkpoints.fit(keys[one]))}
        remaining = [one for one in wanted if one not in fits]
        resumed = f"; {len(fits):,} of {len(wanted):,} fits are already done" if fits else ""
        log.info("Comparing %d arms on %d folds%s.", len(self.arms), len(self.folds), resumed)
        is_small = len(remaining) * self.record.documents <= WORTH_WORKERS
        jobs = 1 if self.jobs is None and is_small else self.jobs

        def finishing() -> Iterator[tuple[ArmOnFold, FoldResult]]:
            groups = self._groups(remaining)
            for done in execution.run(Fitter(self.data.y), groups, jobs=jobs, ordered=False):
                self.checkpoints.save({keys[one]: fit for one, fit in done.items()})
                yield from done.items()

        return fits | dict(tracked(self.progress, finishing(), "Fitting", len(remaining)))

    def _groups(self, wanted: Iterable[ArmOnFold]) -> list[FitGroup]:
        """In an order that lets a worker count each kind of term once."""
        files = {arm: self._enriched(arm) for arm in [*self.arms, self.explained]}
        grouped = defaultdict(list)
        for one in wanted:
            arm = one.arm
            terms = (arm.strategy, arm.depth) if arm.classifier == "thesis" else arm.classifier
            grouped[files[arm], str(terms), str(arm.size), one.number].append(one)
        return [FitGroup(key[0], self._fold(own[0]), own) for key, own in sorted(grouped.items())]

    def _effects(
        self, fits: Sequence[FoldResult], documents: Sequence[EnrichedDocument]
    ) -> list[Effect]:
        means: dict[str, float] = defaultdict(float)
        for fit in fits:
            for id_, effect in fit.effects.items():
                means[id_] += effect / len(fits)
        holders = Counter(id_ for d in documents for id_ in lifted_only(d, self.explained.steps))
        names = self._names(means)
        effects = [Effect(id_, names[id_], mean, holders[id_]) for id_, mean in means.items()]
        return sorted(effects, key=lambda row: (-row.effect, row.concept))

    def _names(self, ids: Iterable[str]) -> dict[str, str]:
        concepts = self.graphs[str(self.explained.graph)].concepts(set(ids))
        return {id_: concept.name for id_, concept in concepts.items()}
