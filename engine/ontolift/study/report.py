"""The files of a finished study, among them a report that needs no other."""

import base64
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from ontolift._support.pages import render_page
from ontolift.study.arms import deepest_arm
from ontolift.study.figures import COLOURS, FIGURES, MOST_ROWS, rendered
from ontolift.study.results import Study, place_of, tables, verdict
from ontolift_loaders.io import replacing, write_table


def write_study(study: Study, folder: Path, tested: Sequence[Sequence[str]]) -> None:
    """What an earlier study wrote here is replaced, or removed if this one has none of it.

    `tested` holds the ids of each fold's test documents.
    """
    pictures = {name: found for name in FIGURES if (found := rendered(name, study))}
    files: dict[str, bytes | None] = {
        f"figures/{name}.{kind}": pictures.get(name, {}).get(kind)
        for name in FIGURES
        for kind in ("svg", "png")
    }
    files["design.toml"] = study.design.to_toml()
    files["run.json"] = msgspec.json.format(msgspec.json.encode(study.record)) + b"\n"
    files["report.html"] = _report(study, {name: both["svg"] for name, both in pictures.items()})

    folds = [{"id": id_} | place_of(study, n) for n, ids in enumerate(tested) for id_ in ids]
    for name, rows in (tables(study) | {"folds": folds}).items():
        if rows:
            write_table(folder / f"{name}.csv", rows, inputs=())
        else:
            files[f"{name}.csv"] = None
    for name, content in files.items():
        if content is None:
            (folder / name).unlink(missing_ok=True)
        else:
            with replacing(folder / name) as partial:
                partial.write_bytes(content)


def _report(study: Study, svgs: Mapping[str, bytes]) -> bytes:
    return render_page(
        "study/report.html",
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
