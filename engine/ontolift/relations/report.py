"""Cross-validated figures beside the paper's, as plain text."""

import math
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from ontolift.classify.evaluation.metrics import Spread
from ontolift.classify.relations.tasks import ACCURACY, MACRO
from ontolift.relations.evaluation import Result

NOTE = (
    "Each figure is the mean over folds ± their standard deviation. The published ones are for "
    "the BioText corpus, and are the best of many settings on one split; those of the pipeline "
    "are products of two scores, not a run."
)


class TaskReport(Struct, frozen=True):
    title: str
    sentences: dict[str, int]
    """How many are in each class."""
    results: dict[str, Result]
    """By method."""
    published: Mapping[str, float]


def task_lines(report: TaskReport) -> Iterator[str]:
    """A row for each method and a column for each figure."""
    names = list(next(iter(report.results.values())).figures)
    rows = [["", *(name if name in (MACRO, ACCURACY) else f"{name} F1" for name in names)]]
    rows += [[method, *map(_shown, r.figures.values())] for method, r in report.results.items()]
    if report.published:
        figures = (report.published.get(name) for name in names)
        rows.append(["published", *(f"{figure:.3f}" if figure else "-" for figure in figures)])
    yield f"{report.title} ({sum(report.sentences.values()):,} sentences)"
    # A few methods fit across the page; many, as in the grid, go down it.
    yield from _aligned(rows if len(report.results) > 3 else list(zip(*rows, strict=True)))


def _shown(figure: Spread) -> str:
    return f"{figure.mean:.3f}" + ("" if math.isnan(figure.sd) else f" ±{figure.sd:.3f}")


def _aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  " + "   ".join(map(str.ljust, row, widths)).rstrip()
