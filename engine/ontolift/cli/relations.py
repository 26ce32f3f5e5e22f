"""`ontolift relations train|predict|evaluate`."""

import math
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import ontolift as ol
from ontolift.cli.console import counting, err, figures_table, out, print_json
from ontolift.cli.groups import Enriching, Reading
from ontolift.cli.options import (
    GraphOption,
    Group,
    JsonOption,
    Keywords,
    option_in,
    output_option,
    with_groups,
)
from ontolift_loaders.phrasing import counted

if TYPE_CHECKING:
    from ontolift.relations.evaluation import TaskScores

app = typer.Typer()
group = typer.Typer(
    help="Find what texts say a treatment is used for, prevents or causes.",
    no_args_is_help=True,
)
app.add_typer(group, name="relations")

_option = option_in(None)


def _learning(
    labelled: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT",
            help="BioText or tables of sentences; to train, also ADE and PubTator.",
        ),
    ],
    text_column: Annotated[str | None, _option("The column of sentences.", metavar="NAME")] = None,
    label: Annotated[str | None, _option("The column of labels.", metavar="COLUMN")] = None,
    encoding: Annotated[
        str | None, _option("The files' encoding, such as cp1251.", metavar="NAME")
    ] = None,
    classifier: Annotated[
        str | None,
        _option(
            "One of the paper's classifiers of sentences, in place of the default: majority, "
            "tree, nb, cnb, adaboost, svm, or best for its best on each task.",
            metavar="NAME",
        ),
    ] = None,
    representation: Annotated[
        list[str] | None,
        _option(
            "What that classifier sees: bow, np, vp, entities, concepts; and beyond the paper "
            "hypernyms, negation, between.",
            shown="the paper's five",
            metavar="LIST",
        ),
    ] = None,
) -> Keywords:
    return dict(locals(), progress=counting)


Learning = Annotated[Keywords, Group(_learning)]


@group.command()
@with_groups
def train(
    learning: Learning,
    output: Annotated[Path, output_option("The file to write.", metavar="MODEL")],
    enriching: Enriching,
) -> None:
    """Learn to find relations from one labelled corpus or several."""
    with err.status("Training"):
        model = ol.relations.train(**learning, output=output, **enriching)
    labels = model.training.labels
    what = "sentences" if model.training.method.classifier else "pairs"
    print(f"Trained on {sum(labels.values()):,} {what}: {_listing(labels)}.")
    err.print(f"Wrote {output}.")


@group.command()
@with_groups
def predict(
    model_file: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A file from `relations train`.")
    ],
    inputs: Reading,
    output: Annotated[
        Path | None,
        output_option(
            "A .csv, .tsv, .xlsx or .jsonl table, or an .html digest.", "CSV on standard output"
        ),
    ] = None,
    about: Annotated[
        list[str] | None,
        _option(
            "Only findings on this name, id or code, or on a descendant. Can be repeated.",
            metavar="CONCEPT",
        ),
    ] = None,
    min_score: Annotated[
        float | None,
        _option("Only findings that are at least this likely.", shown="0.5", min=0, max=1),
    ] = None,
    pairs: Annotated[
        bool, _option("A row for each pair, with its counts, years and evidence.", "--pairs")
    ] = False,
    unlisted: Annotated[
        bool,
        _option("As --pairs, but only uses that the graph does not list for a drug.", "--unlisted"),
    ] = False,
    corpus: Annotated[
        str | None,
        _option("Also store them in Neo4j, beside this corpus of `enrich`.", metavar="NAME"),
    ] = None,
    graph: GraphOption = None,
    jobs: Annotated[
        int | None, _option("How many processes.", shown="all cores, on a large input", min=1)
    ] = None,
) -> None:
    """List what documents say that treatments are used for, prevent or cause."""
    findings = ol.relations.load_model(model_file, graph=graph).find(
        inputs,
        about=about or (),
        min_score=min_score,
        pairs=pairs,
        unlisted=unlisted,
        output=output,
        corpus=corpus,
        jobs=jobs,
        progress=counting,
    )
    if output is None:
        findings.write()
    counts = {ol.relations.IN_WORDS[name]: number for name, number in findings.counts.items()}
    err.print(f"Found {counted(len(findings), 'finding')}{': ' * bool(counts)}{_listing(counts)}.")
    if unlisted:
        err.print("“Not listed” is a lead for a reader, and no regulatory status.")


@group.command()
@with_groups
def evaluate(
    learning: Learning,
    enriching: Enriching,
    task: Annotated[
        list[str] | None,
        _option(
            "informative, cure, prevent, side_effect, three, pipeline, flat, pipeline_subset, "
            "flat_subset, eight.",
            shown="all that the labels allow",
            metavar="LIST",
        ),
    ] = None,
    grid: Annotated[
        bool, typer.Option("--grid", help="All six classifiers on the paper's ten representations.")
    ] = False,
    folds: Annotated[int, typer.Option(min=2, help="The number of folds.")] = 5,
    repeats: Annotated[int, typer.Option(min=1, help="How many times to deal the folds.")] = 3,
    seed: Annotated[int, typer.Option(min=0, help="Decides the folds.")] = 0,
    json: JsonOption = False,
) -> None:
    """Cross-validate the default and the paper's best, beside the published figures."""
    dealing: dict[str, Any] = {"folds": folds, "repeats": repeats, "seed": seed}
    report = ol.relations.evaluate(**learning, task=task, grid=grid, **dealing, **enriching)
    if json:
        print_json(dealing | {"tasks": report.tasks})
        return
    for scores in report.tasks.values():
        _print_task(scores)
    out.print(
        f"Each figure is the mean of {folds * repeats} folds ± their standard deviation. The "
        "published ones are for the BioText corpus, and are the best of many settings on one "
        "split; those of the pipeline are products of two scores, not a run."
    )


def _print_task(task: "TaskScores") -> None:
    names = list(next(iter(task.results.values())).figures)
    rows = [["", *(name if name in ("macro F1", "accuracy") else f"{name} F1" for name in names)]]
    for method, scores in task.results.items():
        figures = [(one.mean, one.sd) for one in scores.figures.values()]
        cells = (f"{mean:.3f}" + ("" if math.isnan(sd) else f" ±{sd:.3f}") for mean, sd in figures)
        rows.append([method, *cells])
    if task.published:
        published = map(task.published.get, names)
        rows.append(["published", *(f"{figure:.3f}" if figure else "-" for figure in published)])
    # A few methods fit across the page; many, as in the grid, go down it.
    headings, *body = rows if len(task.results) > 3 else zip(*rows, strict=True)
    table = figures_table(*headings)
    for row in body:
        table.add_row(*row)
    out.print(f"{task.title} ({sum(task.sentences.values()):,} sentences)", table)


def _listing(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{number:,} {name}" for name, number in Counter(counts).most_common())
