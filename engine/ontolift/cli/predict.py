"""`ontolift predict`."""

import logging
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ontolift.cli.console import counting, err
from ontolift.cli.inputs import Inputs, reads_documents
from ontolift.cli.method import RecallOption
from ontolift.cli.options import GraphOption
from ontolift.cli.scaling import Scaling, input_files, scales
from ontolift.workflows.predict import Scorer, Scoring
from ontolift_loaders.documents import SECTIONS
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.io.output import FileVersion, refuse_overwriting_input

if TYPE_CHECKING:
    from ontolift.classify.model import Model
    from ontolift.formats.rankings import Scored

log = logging.getLogger(__name__)
app = typer.Typer()


@app.command()
@reads_documents
@scales
def predict(
    model_file: Annotated[Path, typer.Argument(metavar="MODEL", help="A file from `train`.")],
    inputs: Inputs,
    scaling: Scaling,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A .csv, .tsv, .xlsx, .jsonl or .ris file.",
            show_default="CSV on standard output",
        ),
    ] = None,
    recall: RecallOption = None,
    graph: GraphOption = None,
) -> None:
    """Rank records by a model's score, with the words and concepts behind each."""
    from ontolift.formats.rankings import check_suffix, write_results
    from ontolift.graph.folder import files_of
    from ontolift.graph.store import locate

    place = locate(graph)
    refuse_overwriting_input(output, [model_file, *inputs.paths, *files_of(place)])
    check_suffix(output)
    if scaling.resume and not scaling.scheduler:
        raise OntoliftError("Only a run with --scheduler leaves parts for --resume to reuse.")
    location = str(place.absolute()) if isinstance(place, Path) else place
    scorer = Scorer(
        Scoring(FileVersion.of(model_file.absolute()), location, inputs.sections, recall)
    )

    # Records are read whole, so that the output keeps the sections that the model ignores.
    whole, files = replace(inputs, sections=SECTIONS), input_files(inputs)
    if cluster := scaling.cluster(whole, files, output):
        running = scorer.on_cluster(cluster, (cluster.files, inputs.columns, inputs.encoding))
    else:
        documents = counting(whole.read(file.path for file in files), "Scoring")
        running = scorer.on_cores(documents, scaling.jobs)
    header, tally = scorer.model.header, Tally()
    with running as scored:
        write_results(output, tally.watch(scored, scorer.sections), header.classes)
    tally.report(scorer.model, recall or header.recall)


class Tally:
    """What to tell the user once all records have passed."""

    def __init__(self) -> None:
        self.records = self.empty = 0
        self.sections: Counter[str] = Counter()
        self.labels: Counter[str] = Counter()

    def watch(self, scored: "Scored", read: Collection[str]) -> "Scored":
        for document, prediction in scored:
            sections = [name for name in document.sections if name in read]
            self.records += 1
            self.empty += not sections
            self.sections.update(sections)
            self.labels.update(prediction.labels)
            yield document, prediction

    def report(self, model: "Model", recall: float | None) -> None:
        classes = model.header.classes
        if self.empty:
            log.warning(
                "%d record(s) have no text in the sections that the model reads.", self.empty
            )
        if lacking := [name for name in model.header.usual_sections if not self.sections[name]]:
            log.warning(
                "Most training records had a section that none of these has: %s. Their scores "
                "may be too low; train with --sections to match them.",
                ", ".join(lacking),
            )
        summary = f"Ranked {self.records:,} records"
        if classes.task == "binary":
            least = model.calibration.transform(model.thresholds(recall))[0]
            positive = classes.names[1]
            summary += f'; {self.labels[positive]:,} score above {least:.3g} and are "{positive}"'
        err.print(f"{summary}.")
        fewest = min(map(len, model.header.relevant_scores), default=0)
        if recall and round((fewest + 1) * (1 - recall), 9) < 1:
            log.warning(
                "%d relevant training records are too few to vouch for a recall of %g, so the "
                "threshold is a cautious estimate.",
                *(fewest, recall),
            )
