"""`ontolift relations train|predict|evaluate`."""

import codecs
import logging
import textwrap
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ontolift.cli.console import counting, err, print_json
from ontolift.cli.enriching import Enriching, enriches
from ontolift.cli.inputs import Inputs, reads_documents
from ontolift.cli.options import GraphOption, JsonOption, listed, option_group
from ontolift.settings import Settings
from ontolift.workflows.enrichment import Lifter
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.io.output import refuse_overwriting_input

if TYPE_CHECKING:
    from ontolift.classify.relations.findings import Finding
    from ontolift.classify.relations.methods import Method
    from ontolift.enriched import EnrichedDocument

log = logging.getLogger(__name__)
app = typer.Typer()
group = typer.Typer(
    help="Find sentences in which a treatment cures, prevents or causes a disease.",
    no_args_is_help=True,
)
app.add_typer(group, name="relations")

ClassifierOption = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="One of the paper's, in place of the default: majority, tree, nb, cnb, adaboost, "
        "svm, or best for its best on each task.",
    ),
]
RepresentationOption = Annotated[
    list[str] | None,
    typer.Option(
        metavar="LIST",
        help="What that classifier sees: bow, np, vp, entities, concepts; and beyond the paper "
        "hypernyms, negation, between.",
        show_default="the paper's five",
    ),
]


class Labelled:
    """Files of labelled sentences, and how to read them."""

    def __init__(
        self,
        paths: Annotated[
            list[Path],
            typer.Argument(
                metavar="INPUT", help="The BioText corpus, or tables of sentences and labels."
            ),
        ],
        text_column: Annotated[
            str | None, typer.Option(metavar="NAME", help="The column of sentences.")
        ] = None,
        label: Annotated[
            str | None, typer.Option(metavar="COLUMN", help="The column of labels.")
        ] = None,
        encoding: Annotated[
            str | None, typer.Option(metavar="NAME", help="The files' encoding, such as cp1251.")
        ] = None,
    ) -> None:
        try:
            codecs.lookup(encoding or "utf-8")
        except LookupError:
            raise typer.BadParameter(f"{encoding!r} is unknown.", param_hint="--encoding") from None
        self.paths, self.text_column, self.label, self.encoding = (
            paths,
            text_column,
            label,
            encoding,
        )

    def enriched(self, enriching: Enriching) -> tuple[list["EnrichedDocument"], list[str]]:
        """Each different sentence once, and its label."""
        from ontolift.classify.relations.sentences import without_repeats
        from ontolift_loaders.documents import Document
        from ontolift_loaders.sentences import read_sentences

        labelled = without_repeats(
            read_sentences(
                self.paths,
                text_column=self.text_column,
                label_column=self.label,
                encoding=self.encoding,
            )
        )
        documents = [Document(id=str(n), body=text) for n, (text, _) in enumerate(labelled, 1)]
        with Lifter(enriching.graph, enriching.settings(Settings(depth=None))) as lifter:
            return lifter.lift(documents), [label for _, label in labelled]


reads_labelled = option_group("labelled", Labelled)


@group.command()
@reads_labelled
@enriches
def train(
    labelled: Labelled,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="MODEL", help="The file to write.")
    ],
    enriching: Enriching,
    classifier: ClassifierOption = None,
    representation: RepresentationOption = None,
) -> None:
    """Train the pipeline on labelled sentences."""
    from ontolift.relations.model import RelationModel

    refuse_overwriting_input(output, [*labelled.paths, *enriching.files])
    method = _method(classifier, representation)
    with err.status("Training"):
        model = RelationModel.train(*labelled.enriched(enriching), method)
    model.save(output)
    labels = Counter(model.header.labels)
    print(f"Trained on {labels.total():,} sentences: {_listing(labels)}.")
    if not model.pipeline.knows_none:
        log.warning(
            "The model has learned no sentence without a relation, so it will report every one "
            "that names a treatment and a disease. Add sentences with the label none."
        )
    err.print(f"Wrote {output}.")


@group.command()
@reads_documents
def predict(
    model_file: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A file from `relations train`.")
    ],
    inputs: Inputs,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A .csv, .tsv, .xlsx or .jsonl table, or an .html digest.",
            show_default="CSV on standard output",
        ),
    ] = None,
    about: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CONCEPT",
            help="Only findings on this name, id or code, or on a descendant. Can be repeated.",
        ),
    ] = None,
    graph: GraphOption = None,
) -> None:
    """List the treatments that documents say cure, prevent or cause diseases."""
    from ontolift.execution import batches
    from ontolift.relations.model import RelationModel
    from ontolift.relations.results import write_findings

    refuse_overwriting_input(output, [model_file, *inputs.paths])
    model = RelationModel.load(model_file)
    wanted = _concept_ids(graph, about) if about else None
    needs, found = model.header.enrichment, Counter[str]()

    def findings(lifter: Lifter) -> Iterator["Finding"]:
        for batch in batches(counting(inputs.read(), "Reading")):
            for finding in model.find(lifter.lift(batch)):
                if wanted is None or finding.is_about(wanted):
                    found[finding.relation] += 1
                    yield finding

    with Lifter(graph, needs.settings, needs.graph, "the model") as lifter:
        write_findings(output, findings(lifter))
    err.print(f"Found {_listing(found) or 'no relation'}.")


@group.command()
@reads_labelled
@enriches
def evaluate(
    labelled: Labelled,
    enriching: Enriching,
    task: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LIST",
            help="informative, cure, prevent, side_effect, three, pipeline, flat, "
            "pipeline_subset, flat_subset, eight.",
            show_default="all that the labels allow",
        ),
    ] = None,
    classifier: ClassifierOption = None,
    representation: RepresentationOption = None,
    grid: Annotated[
        bool, typer.Option("--grid", help="All six classifiers on the paper's ten representations.")
    ] = False,
    folds: Annotated[int, typer.Option(min=2, help="The number of folds.")] = 5,
    repeats: Annotated[int, typer.Option(min=1, help="How many times to deal the folds.")] = 3,
    seed: Annotated[int, typer.Option(min=0, help="Decides the folds.")] = 0,
    json: JsonOption = False,
) -> None:
    """Cross-validate the default and the paper's best, beside the published figures."""
    from ontolift.classify.relations import methods
    from ontolift.classify.relations.sentences import Sentence
    from ontolift.classify.relations.tasks import TASKS
    from ontolift.relations import evaluation, report

    names = _among(listed(task), TASKS, "--task") or tuple(TASKS)
    if grid and (classifier or representation):
        raise typer.BadParameter("it tries them all, so give no other.", param_hint="--grid")
    if classifier or representation:
        compared = [_method(classifier, representation)]
    else:
        compared = methods.grid() if grid else [methods.Method(), _method(methods.BEST, None)]
    documents, labels = labelled.enriched(enriching)
    sentences = list(map(Sentence.whole, documents))
    possible = [name for name in names if evaluation.is_possible(TASKS[name], labels)]
    if lacking := [name for name in names if name not in possible]:
        problem = f"Too few sentences for {', '.join(lacking)}. {evaluation.ENOUGH}"
        if not possible:
            raise OntoliftError(problem)
        log.warning(problem)

    reports = {}
    for name in possible:
        own = TASKS[name]
        results = {
            method.name(own): evaluation.cross_validate(
                method, own, sentences, labels, folds=folds, repeats=repeats, seed=seed
            )
            for method in counting(compared, own.title, len(compared))
        }
        sizes = evaluation.class_sizes(own, labels)
        reports[name] = report.TaskReport(own.title, sizes, results, own.published)
        if not json:
            print(*report.task_lines(reports[name]), "", sep="\n", flush=True)
    if json:
        print_json({"folds": folds, "repeats": repeats, "seed": seed, "tasks": reports})
    else:
        print(textwrap.fill(f"{folds} folds, {repeats} time(s). {report.NOTE}", 88))


def _method(classifier: str | None, representation: list[str] | None) -> "Method":
    from ontolift.classify.relations import phrases
    from ontolift.classify.relations.methods import BEST, Method
    from ontolift.classify.relations.paper import CLASSIFIERS
    from ontolift.classify.relations.representations import KINDS, PAPER, PHRASES

    if not classifier and not representation:
        return Method()
    (name,) = _among([classifier or BEST], [*CLASSIFIERS, BEST], "--classifier")
    kinds = _among(listed(representation), KINDS, "--representation")
    if not kinds and not phrases.has_tagger():
        log.warning("The paper's classifier goes without phrases. %s", phrases.INSTALL)
        kinds = tuple(kind for kind in PAPER if kind not in PHRASES)
    return Method(name, kinds or PAPER)


def _among(given: Collection[str], choices: Collection[str], option: str) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(name.lower().replace("-", "_") for name in given))
    if unknown := [name for name in names if name not in choices]:
        problem = f"{unknown[0]!r} is unknown. Choose from {', '.join(choices)}."
        raise typer.BadParameter(problem, param_hint=option)
    return names


def _concept_ids(location: str | None, terms: list[str]) -> set[str]:
    from ontolift.analysis import find_concept
    from ontolift.graph.store import open_graph

    with open_graph(location) as graph:
        return {find_concept(graph, term).id for term in terms}


def _listing(counts: Counter[str]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in counts.most_common())
