"""The report: one HTML file that needs nothing else."""

import base64
import math
from collections.abc import Mapping

from ontolift._support.pages import render_page
from ontolift.study.arms import deepest_arm
from ontolift.study.conclusion import decimals, verdict
from ontolift.study.figures import COLOURS, MOST_ROWS
from ontolift.study.results import Study
from ontolift.study.statistics import Difference


def report(study: Study, svgs: Mapping[str, bytes]) -> bytes:
    return render_page(
        "study/report.html",
        signed=signed,
        interval=interval,
        reading=reading,
        study=study,
        record=study.record,
        design=study.design,
        verdict=verdict(study),
        effects=[row for side in study.strongest_effects() for row in side],
        deepest=deepest_arm(study.design),
        expansions=sum(arm.is_expansion for arm in study.whole),
        most_lines=len(COLOURS),
        most_rows=MOST_ROWS,
        pictures={name: base64.b64encode(svg).decode() for name, svg in svgs.items()},
    )


def signed(value: float) -> str:
    return decimals(value, "+") if math.isfinite(value) else "?"


def interval(found: Difference) -> str:
    return f"{signed(found.low)} to {signed(found.high)}"


def reading(found: Difference) -> str:
    return "better" if found.is_gain else "worse" if found.is_loss else "not distinguishable"
