"""Running a study: enrich once, fit what no checkpoint holds, and write the folder."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
from joblib import Parallel, delayed
from joblib.externals.loky import BrokenProcessPool
from msgspec.structs import replace

from ontolift.classify.corpus import Corpus
from ontolift.classify.folds import Fold, fold_groups, make_folds
from ontolift.classify.labels import Classes
from ontolift.classify.reuse import without_concepts
from ontolift.enrich import Enricher
from ontolift.enriched import EnrichedDocument
from ontolift.graph.protocol import OntologyGraph
from ontolift.graph.store import open_graph
from ontolift.study import fitting
from ontolift.study.arms import Arm, all_arms, deepest_arm, depth_order
from ontolift.study.design import Design
from ontolift.study.drift import drift
from ontolift.study.fitting import Fit, Job, Task, read_enriched
from ontolift.study.folder import Checkpoints, claimed
from ontolift.study.hypernyms import Effect, growth, lifted_only
from ontolift.study.output import write_study
from ontolift.study.record import Record, data_digest, digest, versions
from ontolift.study.results import Study
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.io.output import replacing

log = logging.getLogger(__name__)

Progress = Callable[[Iterable[Any], str, int], Iterable[Any]]
"""Passes on items, given what they are and how many."""

METRICS = {"binary": "roc_auc", "multiclass": "f1", "multilabel": "average_precision"}
WORTH_WORKERS = 30_000
"""Documents times fits. Below it, starting processes takes longer than the work."""


def run_study(
    corpus: Corpus,
    classes: Classes,
    folder: str | Path,
    design: Design | None = None,
    *,
    jobs: int | None = None,
    progress: Progress = lambda items, *_: items,
    command: str | None = None,
) -> Study:
    """Run `design`, or the depth sweep, into `folder`. Called again, it goes on where it stopped.

    The results do not depend on `jobs`, the number of processes. `command` is only recorded.
    """
    design = design or Design()
    with ExitStack() as stack:
        named: Mapping[str, str | None] = design.graphs or {"main": None}
        graphs = {name: stack.enter_context(open_graph(place)) for name, place in named.items()}
        groups = fold_groups([without_concepts(document) for document in corpus.documents])
        design = _settled(design, classes, corpus, graphs, distinct=groups.max() + 1)
        folds = make_folds(
            corpus.y, groups, folds=design.folds, repeats=design.repeats, seed=design.seed
        )
        record = Record(
            command=command,
            task=classes.task,
            documents=len(corpus.y),
            classes=classes.counts(corpus.y),
            seed=design.seed,
            data=data_digest(corpus, classes),
            folds=digest([fold.test.tolist() for fold in folds]),
            graphs={name: graph.info.fingerprint for name, graph in graphs.items()},
            versions=versions(),
        )
        checkpoints = stack.enter_context(claimed(Path(folder)))
        stack.callback(fitting.forget_documents)
        run = _Run(corpus, design, record, graphs, folds, checkpoints, progress)
        study = run.study(classes, jobs)
        write_study(study, Path(folder), corpus, folds)
        checkpoints.drop_documents()
        return study


def _settled(
    design: Design,
    classes: Classes,
    corpus: Corpus,
    graphs: Mapping[str, OntologyGraph],
    distinct: int,
) -> Design:
    """The design with all that it left open filled in."""
    if len({graph.info.fingerprint for graph in graphs.values()}) < len(graphs):
        log.warning("Some of the graphs have the same content, so their arms cannot differ.")
    # A fold without a document of both classes could not be measured.
    sizes = classes.counts(corpus.y).values() if classes.task == "binary" else ()
    folds = int(min(design.folds, distinct, *sizes))
    if folds < 3:
        raise OntoliftError("A study takes at least 3 distinct documents of each class.")
    if folds < design.folds:
        log.warning("There are documents for only %d folds, not %d.", folds, design.folds)
    return replace(
        design,
        metric=METRICS[classes.task] if design.metric == "auto" else design.metric,
        folds=folds,
        graphs={name: graph.location for name, graph in graphs.items()},
    )


class _Run:
    def __init__(
        self,
        corpus: Corpus,
        design: Design,
        record: Record,
        graphs: Mapping[str, OntologyGraph],
        folds: Sequence[Fold],
        checkpoints: Checkpoints,
        progress: Progress,
    ) -> None:
        self.corpus, self.design, self.record, self.graphs = corpus, design, record, graphs
        self.folds, self.checkpoints, self.progress = folds, checkpoints, progress
        self.arms = all_arms(design)
        deepest = deepest_arm(design)
        self.explained = Arm(depth=deepest.depth, sense=deepest.sense, graph=deepest.graph)

    def study(self, classes: Classes, processes: int | None) -> Study:
        numbers = range(len(self.folds))
        explaining = [
            Task(self.explained, number, explain=True)
            for number in numbers[: self.design.folds]
            if self.explained.depth != 0
        ]
        tasks = [Task(arm, number) for arm in self.arms for number in numbers]
        for size in {arm.size for arm in self.arms}:  # Refuse a size before any long work.
            self._fold(Task(Arm(size=size), min(numbers, key=lambda n: len(self.folds[n].train))))

        depths = sorted({d for sweep in self.design.sweeps for d in sweep.depths}, key=depth_order)
        sources = {(arm.graph, arm.sense): arm for arm in self.arms if arm.is_expansion}
        grown = {
            (str(graph), str(sense)): growth(read_enriched(self._enriched(arm)), depths)
            for (graph, sense), arm in sources.items()
        }
        fits = self._fit(tasks + explaining, processes)

        documents = read_enriched(self._enriched(self.explained))
        drifting = drift(documents, self.corpus.y, classes)
        names = self._names(row.concept for row in drifting)
        return Study(
            design=self.design,
            record=self.record,
            fits={arm: [fits[Task(arm, number)] for number in numbers] for arm in self.arms},
            growth=grown,
            effects=self._effects([fits[task] for task in explaining], documents),
            drift=[row._replace(name=names[row.concept]) for row in drifting],
        )

    def _enriched(self, arm: Arm) -> Path:
        """The file of the arm's enriched documents. Words alone can read any such file."""
        source = arm if arm.graph else self.explained
        path = self.checkpoints.enriched(self._source_key(source))
        if not path.exists():
            graph, settings = self.graphs[str(source.graph)], self.design.settings()
            enricher = Enricher(graph, replace(settings, wsd=source.sense, strategy="only"))
            records = self.corpus.documents
            enriching = self.progress(enricher.enrich(records), "Enriching", len(records))
            documents = [replace(document, tokens=[], extras={}) for document in enriching]
            if not any(document.mentions for document in documents):
                raise OntoliftError(
                    f"No document names a concept of the graph at {graph.location}. "
                    "Check --graph, and that the text is in the columns that were read."
                )
            with replacing(path) as partial:
                partial.write_bytes(msgspec.msgpack.encode(documents))
        return path

    def _source_key(self, arm: Arm) -> str:
        concepts = arm.graph and (self.record.graphs[arm.graph], self.design.settings(), arm.sense)
        return digest(self.record.data, self.record.versions, concepts)

    def _fold(self, task: Task) -> Fold:
        seed = (self.design.seed, task.number)
        return fitting.shrunk(self.folds[task.number], self.corpus.y, task.arm.size, seed)

    def _fit(self, tasks: Sequence[Task], processes: int | None) -> dict[Task, Fit]:
        shared = (self.record.folds, self.design.seed)
        keys = {task: digest(self._source_key(task.arm), shared, task) for task in tasks}
        fits = {task: fit for task in tasks if (fit := self.checkpoints.fit(keys[task]))}
        remaining = [task for task in tasks if task not in fits]
        resumed = f"; {len(fits):,} of {len(tasks):,} fits are already done" if fits else ""
        log.info("Comparing %d arms on %d folds%s.", len(self.arms), len(self.folds), resumed)
        if processes is None:
            processes = -1 if len(remaining) * self.record.documents > WORTH_WORKERS else 1

        # The jobs are made here, as the pool would make them on a thread of its own.
        calls = [delayed(fitting.run_job)(job) for job in self._jobs(remaining)]
        pool = Parallel(processes, return_as="generator_unordered", batch_size=1)
        try:
            finished = chain.from_iterable(self._saved(done, keys) for done in pool(calls))
            fits.update(self.progress(finished, "Fitting", len(remaining)))
        except BrokenProcessPool as error:
            raise OntoliftError(
                "A worker was killed, perhaps for memory. Run again with fewer --jobs to go on."
            ) from error
        return fits

    def _saved(self, done: list[tuple[Task, Fit]], keys: Mapping[Task, str]) -> list[Any]:
        self.checkpoints.save({keys[task]: fit for task, fit in done})
        return done

    def _jobs(self, tasks: Iterable[Task]) -> list[Job]:
        """In an order that lets a worker count each kind of term once."""
        files = {arm: self._enriched(arm) for arm in [*self.arms, self.explained]}
        batches = defaultdict(list)
        for task in tasks:
            arm = task.arm
            terms = (arm.strategy, arm.depth) if arm.classifier == "thesis" else arm.classifier
            batches[files[arm], str(terms), str(arm.size), task.number].append(task)
        return [
            Job(key[0], self.corpus.y, self._fold(batch[0]), batch)
            for key, batch in sorted(batches.items())
        ]

    def _effects(self, fits: Sequence[Fit], documents: Sequence[EnrichedDocument]) -> list[Effect]:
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
