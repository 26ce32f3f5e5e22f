"""`ontolift study`."""

import dataclasses
import logging
import re
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import typer
from msgspec.structs import replace
from rich import box
from rich.table import Table

from ontolift.cli.console import counting, err, out, print_json
from ontolift.cli.enriching import Enriching, enriches
from ontolift.cli.inputs import Inputs, reads_documents
from ontolift.cli.labelling import Labelling, reads_labels
from ontolift.cli.method import SELECTIONS, STRATEGIES, WEIGHTINGS
from ontolift.cli.options import JsonOption, listed, option_group
from ontolift_loaders.documents import SECTIONS
from ontolift_loaders.errors import OntoliftError

if TYPE_CHECKING:
    from ontolift.study import Design, Study

log = logging.getLogger(__name__)
app = typer.Typer()

FACTORS = "What to sweep (lists with commas; the first level is the reference)"
VALIDATION = "Validation"
LEVELS = {
    "depths": "Steps or ranges, and all.",
    "senses": "Sense methods: first, all, distance, context, embedding.",
    "sizes": "Training sizes, as documents or shares: 100,25%.",
    "strategies": f"Thesis's classifier: {', '.join(STRATEGIES.split())}.",
    "weightings": f"Thesis's classifier: {', '.join(WEIGHTINGS.split())}.",
    "selections": f"Thesis's classifier: {', '.join(SELECTIONS.split())}.",
    "features": "Thesis's classifier: numbers of terms to keep, and all.",
}
Levels = list[str] | None


def _factor(name: str, default: str | bool = False) -> Any:
    return typer.Option(
        f"--{name}",
        metavar="LIST",
        help=LEVELS[name],
        show_default=default,
        rich_help_panel=FACTORS,
    )


def _validation(help: str, default: str, **more: Any) -> Any:
    return typer.Option(help=help, show_default=default, rich_help_panel=VALIDATION, **more)


@dataclasses.dataclass(frozen=True)
class Designing:
    """The design file, and the options that override it."""

    file: Path | None
    factors: dict[str, tuple[str, ...]]
    graphs: tuple[str, ...]
    validation: dict[str, Any]

    def design(self, graph: str | None, enrichment: dict[str, Any]) -> "Design":
        from ontolift.study import Design, Sweep, read_design

        design = read_design(self.file) if self.file else Design()
        levels = {}
        for name, given in self.factors.items():
            try:
                levels[name] = getattr(msgspec.convert({name: _levels(given)}, Sweep), name)
            except msgspec.ValidationError:
                problem = f'"{",".join(given)}" is not understood. {LEVELS[name]}'
                raise typer.BadParameter(problem, param_hint=f"--{name}") from None
        graphs = _named(self.graphs) or design.graphs
        if graph:
            if self.graphs or len(graphs) > 1:
                raise typer.BadParameter("name them all in --graphs.", param_hint="--graph")
            graphs = {next(iter(graphs), "main"): graph}
        fields = msgspec.structs.asdict(design) | self.validation
        fields["graphs"] = graphs
        fields["enrichment"] = design.enrichment | enrichment
        fields["sweeps"] = tuple(replace(sweep, **levels) for sweep in design.sweeps)
        return Design(**fields)


def _designing(
    depths: Annotated[Levels, _factor("depths", "0-5,all")] = None,
    senses: Annotated[Levels, _factor("senses")] = None,
    graphs: Annotated[
        Levels,
        typer.Option(
            metavar="NAME=GRAPH,...",
            help="Graphs to compare. For pruning, make a second one with `load --no-prune "
            "--graph FOLDER`, then give pruned=GRAPH,unpruned=FOLDER.",
            rich_help_panel=FACTORS,
        ),
    ] = None,
    sizes: Annotated[Levels, _factor("sizes")] = None,
    strategies: Annotated[Levels, _factor("strategies")] = None,
    weightings: Annotated[Levels, _factor("weightings")] = None,
    selections: Annotated[Levels, _factor("selections")] = None,
    features: Annotated[Levels, _factor("features")] = None,
    design: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="A TOML design, such as an earlier study's design.toml. Options override it.",
            rich_help_panel=FACTORS,
        ),
    ] = None,
    metric: Annotated[
        str | None,
        _validation(
            "roc_auc, average_precision, wss_95, f1, f_beta, precision, recall or accuracy.",
            "roc_auc; f1 for many classes; average_precision for several labels",
            metavar="NAME",
        ),
    ] = None,
    folds: Annotated[int | None, _validation("How many folds.", "5", min=3)] = None,
    repeats: Annotated[int | None, _validation("How often to shuffle them.", "2", min=1)] = None,
    seed: Annotated[int | None, _validation("For the folds and samples.", "0", min=0)] = None,
) -> Designing:
    given = (depths, senses, sizes, strategies, weightings, selections, features)
    factors = {name: listed(values) for name, values in zip(LEVELS, given, strict=True) if values}
    metric = metric and metric.lower().replace("-", "_").replace("@", "_")
    validation = {"metric": metric, "folds": folds, "repeats": repeats, "seed": seed}
    chosen = {name: value for name, value in validation.items() if value is not None}
    return Designing(design, factors, listed(graphs), chosen)


@app.command()
@reads_documents
@reads_labels
@option_group("designing", _designing)
@enriches
def study(
    context: typer.Context,
    inputs: Inputs,
    output: Annotated[
        Path,
        typer.Option(
            "--output", "-o", metavar="FOLDER", help="A new folder, or a study's to resume or redo."
        ),
    ],
    labelling: Labelling,
    designing: Designing,
    enriching: Enriching,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="How many processes.", show_default="all cores")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Find out whether expansion helps on labelled documents, and how deep it should go."""
    from ontolift.study import run_study, tables, verdict
    from ontolift.study.folder import check_folder
    from ontolift.study.record import read_record

    check_folder(output, filter(None, [*inputs.paths, *enriching.files, labelling.relevant]))
    # ONTOLIFT_GRAPH is only a default: it must not displace the graph that a design names.
    source = context.get_parameter_source("graph")
    graph = enriching.graph if source and source.name == "COMMANDLINE" else None
    design = designing.design(graph, enriching.given)
    repeated = designing.file and read_record(designing.file.with_name("run.json"))
    corpus, classes = labelling.training_corpus(inputs)
    command = _repeating(inputs, labelling, output)
    try:
        result = run_study(
            corpus, classes, output, design, jobs=jobs, progress=counting, command=command
        )
    except KeyboardInterrupt:
        err.print("Interrupted. Run the same command again to go on from here.")
        raise
    if repeated and (changed := result.record.differences(repeated)):
        log.warning("This is no exact repeat of that study: it has other %s.", ", ".join(changed))
    if as_json:
        print_json({"verdict": verdict(result), "arms": tables(result)["summary"]})
    else:
        out.print(verdict(result), soft_wrap=True)
        out.print(_summary(result))
    log.info("The report is %s", output / "report.html")


def _levels(given: tuple[str, ...]) -> list[int | str]:
    """Numbers as numbers, with ranges such as 0-5 written out."""
    levels: list[int | str] = []
    for text in given:
        if span := re.fullmatch(r"(\d{1,2}) ?(?:-|–|\.\.) ?(\d{1,2})", text):
            levels += range(int(span[1]), int(span[2]) + 1) or [text]
        elif re.fullmatch(r"0?\.\d+|1\.0+", text):
            levels.append(f"{float(text) * 100:g}%")
        else:
            levels.append(int(text) if text.isdecimal() else text.lower())
    return levels


def _named(graphs: tuple[str, ...]) -> dict[str, str]:
    """A graph without a name goes by the last part of its folder or address."""
    named: dict[str, str] = {}
    for text in graphs:
        name, _, location = text.partition("=") if "=" in text else (Path(text).name, "", text)
        if not name or not location or name in named:
            raise OntoliftError("Give each of --graphs its own name: pruned=GRAPH,unpruned=GRAPH.")
        named[name] = location
    return named


def _repeating(inputs: Inputs, labelling: Labelling, output: Path) -> str:
    """The design holds all but how the documents and their labels are read."""
    options = dataclasses.asdict(labelling)
    options |= {f"{name}_column": v for name, v in dataclasses.asdict(inputs.columns).items()}
    options["sections"] = inputs.sections != SECTIONS and ",".join(inputs.sections)
    options |= {"encoding": inputs.encoding, "design": output / "design.toml"}
    words = ["ontolift", "study", *map(str, inputs.paths)]
    for name, value in options.items():
        words += [f"--{name.replace('_', '-')}", str(value)] if value else []
    return shlex.join([*words, "-o", f"{output.resolve().name}-again"])


def _summary(result: "Study") -> Table:
    from ontolift.study.report import interval, reading, signed

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column("Arm", overflow="fold")
    for heading in (result.metric_name, "Gain", "95% interval"):
        table.add_column(heading, justify="right", no_wrap=True)
    table.add_column("")
    for arm in result.whole:
        gain = result.gains.get(arm)
        cells = [signed(gain.mean), interval(gain)] if gain else []
        marks = [reading(gain)] if gain and (gain.is_gain or gain.is_loss) else []
        table.add_row(result.names[arm], f"{result.mean(arm):.3f}", *cells, *marks)
    return table
