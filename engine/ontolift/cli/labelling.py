"""The options of every command that learns from labelled records.

A command with a parameter `labelling: Labelling` gets them all from `@reads_labels`.
"""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

import ontolift as ol
from ontolift.cli.console import counting
from ontolift.cli.inputs import Inputs
from ontolift.cli.options import option_group, option_in

_option = option_in("Labels")


@dataclass(frozen=True)
class Labelling:
    label: Annotated[
        str | None,
        _option(
            "The column of labels. Empty means unlabelled.",
            metavar="COLUMN",
            shown="label, included or a screening tool's decision",
        ),
    ] = None
    relevant: Annotated[
        Path | None,
        _option("Instead: the relevant records' ids, or an export of them.", metavar="FILE"),
    ] = None
    positive: Annotated[
        str | None, _option("Set this class against all the others.", metavar="LABEL")
    ] = None
    min_year: Annotated[int | None, _option("Leave out earlier records.", metavar="YEAR")] = None
    max_year: Annotated[int | None, _option("Leave out later records.", metavar="YEAR")] = None

    def read(self, inputs: Inputs) -> "ol.LabelledData":
        return ol.read_labelled(inputs, **asdict(self), progress=counting)


reads_labels = option_group("labelling", Labelling)
