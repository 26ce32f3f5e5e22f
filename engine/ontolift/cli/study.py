"""`ontolift study`."""

import dataclasses
import shlex
from pathlib import Path
from typing import Annotated

import typer

import ontolift as ol
from ontolift.cli.console import counting, err, figures_table, out, print_json
from ontolift.cli.groups import Enriching, Labelling, Reading
from ontolift.cli.options import (
    Group,
    JsonOption,
    Keywords,
    given,
    option_in,
    output_option,
    with_groups,
)
from ontolift_loaders.documents import SECTIONS

app = typer.Typer()

_factor = option_in(
    "What to sweep (lists with commas; the first level is the reference)", metavar="LIST"
)
_validation = option_in("Validation")
Levels = list[str] | None


def _designing(
    depths: Annotated[Levels, _factor("Steps or ranges, and all.", shown="0-5,all")] = None,
    senses: Annotated[Levels, _factor("Of first, all, distance, context, embedding.")] = None,
    graphs: Annotated[
        Levels,
        _factor("Graphs to compare, such as a pruned and a whole one.", metavar="NAME=GRAPH"),
    ] = None,
    sizes: Annotated[Levels, _factor("Training sizes, as documents or shares: 100,25%.")] = None,
    strategies: Annotated[Levels, _factor("Thesis's classifier: add, replace, only.")] = None,
    weightings: Annotated[
        Levels, _factor("Thesis's classifier: tfidf, lm, lm-original, lsi.")
    ] = None,
    selections: Annotated[
        Levels, _factor("Thesis's classifier: df, tf, dia, ig, mi, chi2, ngl, rs, or, gss, cdr.")
    ] = None,
    features: Annotated[Levels, _factor("Thesis's classifier: numbers of terms, and all.")] = None,
    design: Annotated[
        Path | None,
        _factor("A TOML design, such as an earlier study's. Options override it.", metavar="FILE"),
    ] = None,
    metric: Annotated[
        str | None,
        _validation(
            "roc_auc, average_precision, wss_95, f1, f_beta, precision, recall or accuracy.",
            shown="roc_auc; f1 for many classes; average_precision for several labels",
            metavar="NAME",
        ),
    ] = None,
    folds: Annotated[int | None, _validation("How many folds.", shown="5", min=3)] = None,
    repeats: Annotated[int | None, _validation("How many shuffles.", shown="2", min=1)] = None,
    seed: Annotated[int | None, _validation("For the folds and samples.", shown="0", min=0)] = None,
) -> Keywords:
    return given(locals())


@app.command()
@with_groups
def study(
    context: typer.Context,
    inputs: Reading,
    output: Annotated[
        Path, output_option("A new folder, or a study's to resume or redo.", metavar="FOLDER")
    ],
    labelling: Labelling,
    designing: Annotated[Keywords, Group(_designing)],
    enriching: Enriching,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="How many processes.", show_default="all cores")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Find out whether expansion helps on labelled documents, and how deep it should go."""
    # ONTOLIFT_GRAPH is only a default: it must not displace the graph that a design names.
    if (source := context.get_parameter_source("graph")) and source.name != "COMMANDLINE":
        enriching.pop("graph", None)
    try:
        result = ol.study.run(
            inputs,
            output,
            jobs=jobs,
            progress=counting,
            command=_repeating(inputs, labelling, output),
            **labelling | designing | enriching,
        )
    except KeyboardInterrupt:
        err.print("Interrupted. Run the same command again to go on from here.")
        raise
    if as_json:
        print_json(
            {"verdict": ol.study.verdict(result), "arms": ol.study.tables(result)["summary"]}
        )
    else:
        table = figures_table("Arm", result.metric_name, "Gain", "95% interval", "")
        for arm in result.whole:
            gain = result.gains.get(arm)
            mark = [gain.reading] if gain and (gain.is_gain or gain.is_loss) else []
            cells = gain.written() if gain else ()
            table.add_row(result.names[arm], f"{result.mean(arm):.3f}", *cells, *mark)
        out.print(ol.study.verdict(result), soft_wrap=True)
        out.print(table)
    err.print(f"The report is {output / 'report.html'}")


def _repeating(inputs: Reading, labelling: Labelling, output: Path) -> str:
    """The design holds all but how the documents and their labels are read."""
    options = labelling | {
        f"{name}_column": v for name, v in dataclasses.asdict(inputs.columns).items()
    }
    options["sections"] = inputs.sections != SECTIONS and ",".join(inputs.sections)
    options |= {"encoding": inputs.encoding, "design": output / "design.toml"}
    words = ["ontolift", "study", *map(str, inputs.paths)]
    for name, value in options.items():
        words += [f"--{name.replace('_', '-')}", str(value)] if value else []
    return shlex.join([*words, "-o", f"{output.resolve().name}-again"])
