"""The files of a finished study."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict

from ontolift.classify.corpus import Corpus
from ontolift.classify.folds import Fold
from ontolift.study.arms import Arm
from ontolift.study.figures import FIGURES, rendered
from ontolift.study.report import report
from ontolift.study.results import Study
from ontolift.study.statistics import Difference
from ontolift_loaders.io.output import opened_output
from ontolift_loaders.io.write_table import write_csv

Row = dict[str, Any]


def write_study(study: Study, folder: Path, corpus: Corpus, folds: Sequence[Fold]) -> None:
    """What an earlier study wrote here is replaced, or removed if this one has none of it."""
    pictures = {name: found for name in FIGURES if (found := rendered(name, study))}
    files: dict[str, bytes | None] = {
        f"figures/{name}.{kind}": pictures.get(name, {}).get(kind)
        for name in FIGURES
        for kind in ("svg", "png")
    }
    files["design.toml"] = study.design.to_toml()
    files["run.json"] = msgspec.json.format(msgspec.json.encode(study.record)) + b"\n"
    files["report.html"] = report(study, {n: p["svg"] for n, p in pictures.items()})

    for name, rows in (tables(study) | {"folds": _folds(study, corpus, folds)}).items():
        if rows:
            with opened_output(folder / f"{name}.csv") as file:
                write_csv(file, list(rows[0]), rows)
        else:
            files[f"{name}.csv"] = None
    for name, content in files.items():
        if content is None:
            (folder / name).unlink(missing_ok=True)
        else:
            with opened_output(folder / name) as file:
                file.write(content)


def tables(study: Study) -> dict[str, list[Row]]:
    """The rows of each CSV file but `folds`, ready for a data frame."""
    metric = {"metric": study.design.metric}
    return {
        "results": list(_results(study)),
        "summary": [
            _arm(study, arm) | metric | {"mean": study.mean(arm)} | _gain(study, arm)
            for arm in study.fits
        ],
        "contrasts": [
            contrast._asdict() | metric | _interval("difference", contrast.difference)
            for contrast in study.contrasts
        ],
        "concepts_added": [
            {"graph": graph, "sense": sense} | row._asdict()
            for (graph, sense), rows in study.growth.items()
            for row in rows
        ],
        "hypernyms": [row._asdict() for row in study.effects],
        "drift": [row._asdict() for row in study.drift],
    }


def _results(study: Study) -> Iterator[Row]:
    for arm, fits in study.fits.items():
        for number, fit in enumerate(fits):
            sizes = {"trained": fit.trained, "tested": fit.tested}
            yield _arm(study, arm) | _place(study, number) | sizes | fit.measures


def _folds(study: Study, corpus: Corpus, folds: Sequence[Fold]) -> list[Row]:
    return [
        {"id": corpus.documents[position].id} | _place(study, number)
        for number, fold in enumerate(folds)
        for position in fold.test
    ]


def _arm(study: Study, arm: Arm) -> Row:
    return {"arm": study.names[arm]} | asdict(arm)


def _place(study: Study, number: int) -> Row:
    repeat, fold = divmod(number, study.design.folds)
    return {"repeat": repeat + 1, "fold": fold + 1}


def _gain(study: Study, arm: Arm) -> Row:
    gain = study.gains.get(arm)
    return {"against": gain and study.names[arm.words_alone]} | _interval("gain", gain)


def _interval(name: str, found: Difference | None) -> Row:
    return dict(zip((name, "low", "high", "p"), found or [None] * 4, strict=True))
