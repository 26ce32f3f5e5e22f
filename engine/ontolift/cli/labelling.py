"""The options of every command that learns from labelled records.

A command with a parameter `labelling: Labelling` gets them all from `@reads_labels`.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ontolift.cli.console import counting
from ontolift.cli.options import option_group
from ontolift_loaders.errors import OntoliftError

if TYPE_CHECKING:
    from ontolift.classify.corpus import Corpus
    from ontolift.classify.labels import Classes, Label
    from ontolift.cli.inputs import Inputs
    from ontolift.workflows.labelled import LabelledData
    from ontolift_loaders.documents import Document

PANEL = "Labels"


@dataclass(frozen=True)
class Labelling:
    column: str | None
    relevant: Path | None
    positive: str | None
    min_year: int | None
    max_year: int | None

    @property
    def files(self) -> list[Path]:
        return [self.relevant] if self.relevant else []

    def read(self, inputs: "Inputs") -> "LabelledData":
        from ontolift.workflows.labelled import read_labelled

        return read_labelled(
            *inputs.paths,
            label=self.column,
            relevant=self.relevant,
            positive=self.positive,
            min_year=self.min_year,
            max_year=self.max_year,
            columns=inputs.columns,
            sections=inputs.sections,
            encoding=inputs.encoding,
            progress=counting,
        )

    def training_corpus(self, inputs: "Inputs") -> tuple["Corpus", "Classes"]:
        """The labelled records of the years asked for, with duplicates merged."""
        from ontolift.classify.corpus import in_years, labelled_corpus
        from ontolift.classify.labels import find_classes, require_enough

        documents = list(counting(inputs.read(), "Reading"))
        with _naming(inputs.paths):
            labels = self._labels(documents)
            classes = find_classes([label for label in labels if label is not None], self.positive)
            corpus = labelled_corpus(documents, labels, classes)
            if self.min_year or self.max_year:
                corpus = in_years(corpus, self.min_year, self.max_year)
            require_enough(classes, corpus.y)
        return corpus, classes

    def test_corpus(self, inputs: "Inputs", paths: list[Path], classes: "Classes") -> "Corpus":
        from ontolift.classify.corpus import labelled_corpus

        documents = list(counting(inputs.read(paths), "Reading"))
        with _naming(paths):
            return labelled_corpus(documents, self._labels(documents), classes)

    def _labels(self, documents: list["Document"]) -> list["Label"]:
        from ontolift.classify.labels import column_labels, read_ids, relevance_labels

        if self.relevant:
            return relevance_labels(documents, read_ids(self.relevant))
        return column_labels(documents, self.column or "label")


@contextmanager
def _naming(paths: Iterable[Path]) -> Iterator[None]:
    from ontolift.classify.labels import LabelError

    try:
        yield
    except LabelError as error:
        raise OntoliftError(f"{', '.join(map(str, paths))}: {error}") from None


def _option(metavar: str, help: str, default: str | bool = False) -> Any:
    return typer.Option(metavar=metavar, help=help, show_default=default, rich_help_panel=PANEL)


def _labelling(
    label: Annotated[
        str | None, _option("COLUMN", "The column of labels. Empty means unlabelled.", "label")
    ] = None,
    relevant: Annotated[
        Path | None, _option("FILE", "Instead: the relevant ids, one a line; the rest are not.")
    ] = None,
    positive: Annotated[
        str | None, _option("LABEL", "Set this class against all the others.")
    ] = None,
    min_year: Annotated[int | None, _option("YEAR", "Leave out earlier records.")] = None,
    max_year: Annotated[int | None, _option("YEAR", "Leave out later records.")] = None,
) -> Labelling:
    if label and relevant:
        raise typer.BadParameter("give --label or --relevant, not both.")
    return Labelling(label, relevant, positive, min_year, max_year)


reads_labels = option_group("labelling", _labelling)
