"""The figures of a study. Each function gives None where the study has nothing to show."""

import io
import textwrap
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter
from msgspec.structs import replace

from ontolift.study.arms import FACTORS, WORDS, Arm, depth_order
from ontolift.study.fitting import FALSE_POSITIVE_RATES
from ontolift.study.results import Study, leader
from ontolift.study.statistics import Difference

BLUE, ORANGE, GREY, BLACK = "#0072b2", "#d55e00", "#8a8a8a", "#222222"
COLOURS = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a")
MOST_ROWS = 20
WIDTH = 9.5
STYLE: Any = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 11,
    "axes.titlelocation": "left",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.alpha": 0.25,
    "legend.frameon": False,
    "font.size": 10,
    "text.parse_math": False,  # A "$" in a label is a dollar.
    "svg.fonttype": "none",
    "svg.hashsalt": "ontolift",  # The same study gives the same bytes.
}


def depth(study: Study) -> Figure:
    lines = _lines(study, [arm for arm in study.whole if arm.is_expansion], along="depth")
    depths = sorted({arm.depth for line in lines for arm in line}, key=depth_order)
    figure = new_figure(3.9 + 0.2 * (len(lines) // 2))
    scores, gains = figure.subplots(1, 2)
    for number, (line, colour) in enumerate(zip(lines, COLOURS, strict=False)):
        line.sort(key=lambda arm: depth_order(arm.depth))
        places = np.array([depths.index(arm.depth) for arm in line])
        rest = study.names[line[0]].replace(f"depth {line[0].depth}", "with concepts", 1)
        scores.plot(places, [study.mean(arm) for arm in line], "o-", c=colour, label=_wrapped(rest))
        shifted = places + (number - (len(lines) - 1) / 2) * 0.1
        _intervals(gains, shifted, [study.gains[arm] for arm in line], colour)
        for arm in line:  # On a scale of their own, differences within the noise would look large.
            words, gain = study.mean(arm.words_alone), study.gains[arm]
            scores.update_datalim([(0, min(words + end, 1)) for end in (gain.low, gain.high)])
    twins = {line[0].words_alone for line in lines} - {WORDS}
    references = [WORDS, _default(study), *(twins if len(twins) == 1 else ())]
    for arm, dashes in zip(references, ("--", ":", "-."), strict=False):
        scores.axhline(
            study.mean(arm), c=BLACK, ls=dashes, lw=1.2, label=_wrapped(study.names[arm])
        )
    _title_panels(study, scores, gains)
    for axes in (scores, gains):
        axes.set_xticks(range(len(depths)), map(str, depths))
        axes.set(xlabel="Depth (hypernym steps)", xlim=(-0.5, len(depths) - 0.5))
    figure.legend(loc="outside lower center", ncols=3 if len(lines) == 1 else 2)
    return figure


def size(study: Study) -> Figure | None:
    sized = {replace(arm, size=None) for arm in study.gains if arm.size}
    arms = [arm for arm in study.gains if replace(arm, size=None) in sized]
    if not (lines := _lines(study, arms, along="size")):
        return None
    figure = new_figure(3.9 + 0.2 * (len(lines) // 2))
    scores, gains = figure.subplots(1, 2)
    twins = {}
    for number, (line, colour) in enumerate(zip(lines, COLOURS, strict=False)):
        line.sort(key=study.trained)
        sizes = np.array([study.trained(arm) for arm in line])
        whole = replace(line[0], size=None)
        means = [study.mean(arm) for arm in line]
        scores.plot(sizes, means, "o-", c=colour, label=_wrapped(study.names[whole]))
        twins[whole.words_alone] = sizes, [study.mean(arm.words_alone) for arm in line]
        shifted = sizes * 1.04 ** (number - (len(lines) - 1) / 2)
        _intervals(gains, shifted, [study.gains[arm] for arm in line], colour)
    for number, points in enumerate(twins.values()):
        scores.plot(*points, "s--", c=BLACK, lw=1.2, ms=4, label=None if number else "words alone")
    _title_panels(study, scores, gains)
    ticks = sorted({study.trained(arm) for line in lines for arm in line})
    for axes in (scores, gains):
        axes.set(xscale="log", xlabel="Training documents")
        axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
        axes.xaxis.set_minor_locator(NullLocator())
    figure.legend(loc="outside lower center", ncols=2 if len(study.names[whole]) > 20 else 4)
    return figure


def factors(study: Study) -> Figure | None:
    if not (contrasts := study.contrasts):
        return None
    labels = [
        (f"Sweep {c.sweep}: " if len(study.design.sweeps) > 1 else "")
        + " against ".join(FACTORS[c.factor].format(level) for level in (c.level, c.reference))
        for c in contrasts
    ]
    figure = new_figure(1.1 + 0.26 * len(contrasts))
    axes = figure.subplots()
    forest(
        axes, [_cut(label, 70) for label in labels], [contrast.difference for contrast in contrasts]
    )
    axes.set(xlabel=f"Difference in {study.metric_name}, with 95% intervals")
    return figure


def folds(study: Study) -> Figure:
    others = [arm for arm in study.whole if arm.is_expansion]
    best = set(sorted(others, key=study.mean, reverse=True)[: MOST_ROWS - 2])
    arms = [WORDS, _default(study), *(arm for arm in others if arm in best)]
    figure = new_figure(1.3 + 0.36 * len(arms))
    scores, gains = figure.subplots(1, 2, sharey=True)
    for row, arm in enumerate(arms):
        colour = BLUE if arm.is_expansion else GREY
        _strip(scores, row, study.scores(arm), colour)
        if arm in study.gains:
            _strip(gains, row, study.scores(arm) - study.scores(arm.words_alone), colour)
    gains.axvline(0, c=BLACK, ls="--", lw=1.2)
    _name_rows(scores, [_wrapped(study.names[arm]) for arm in arms])
    scores.set(title="Each fold", xlabel=study.metric_name)
    gains.set(title="Less words alone", xlabel="Difference")
    for axes in (scores, gains):
        axes.xaxis.set_major_locator(MaxNLocator(5))
    return figure


def roc(study: Study) -> Figure:
    figure = new_figure(4.8, width=6)
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], c=GREY, lw=0.8)
    shown = [(leader(study), BLUE, "-"), (_default(study), ORANGE, ":"), (WORDS, BLACK, "--")]
    for arm, colour, dashes in shown:
        if fits := [fit for fit in study.fits[arm] if fit.roc]:
            area = np.mean([fit.measures["roc_auc"] for fit in fits])
            recall = [0, *np.mean([fit.roc for fit in fits], axis=0)]
            label = f"{_wrapped(study.names[arm])} (AUC {area:.3f})"
            axes.plot([0, *FALSE_POSITIVE_RATES], recall, c=colour, ls=dashes, label=label)
    axes.set(xlabel="False positive rate", ylabel="Recall", xlim=(-0.01, 1), ylim=(0, 1.01))
    axes.legend(loc="lower right", frameon=True, edgecolor="none", framealpha=0.9)
    return figure


def hypernyms(study: Study) -> Figure | None:
    helped, hurt = study.strongest_effects()
    if not (rows := helped + hurt):
        return None
    figure = new_figure(1.4 + 0.24 * len(rows))
    axes = figure.subplots()
    sides = [(helped, 0, BLUE, "helped"), (hurt, len(helped), ORANGE, "hurt")]
    for some, first, colour, label in sides:
        effects = [row.effect for row in some]
        axes.barh(first + np.arange(len(some)), effects, color=colour, label=label if some else "")
    axes.axvline(0, c=BLACK, lw=0.8)
    _name_rows(axes, [f"{_cut(row.name, 50)} ({row.documents:,})" for row in rows])
    axes.grid(axis="y", visible=False)
    axes.set(xlabel="Added to the gap in score between a class and the rest")
    figure.legend(loc="outside lower center", ncols=2)
    return figure


def drift(study: Study) -> Figure | None:
    concepts = [list(rows) for _, rows in groupby(study.drift, key=lambda row: row.concept)]
    if not concepts:
        return None
    lines = -(-len(concepts) // 3)
    figure = new_figure(0.5 + 2.7 * lines)
    for number, rows in enumerate(concepts, start=1):
        axes = figure.add_subplot(lines, min(len(concepts), 3), number)
        inside = [r.inside_mentioning / r.inside if r.inside else np.nan for r in rows]
        outside = [r.outside_mentioning / r.outside if r.outside else np.nan for r in rows]
        axes.plot(inside, "o-", c=BLUE, clip_on=False, label="the class (its size in brackets)")
        axes.plot(outside, "s--", c=GREY, ms=4, clip_on=False, label="the other documents")
        spans = [f"{r.first_year}–\n{r.last_year}\n({r.inside:,})" for r in rows]
        axes.set_xticks(range(len(rows)), spans, fontsize=8)
        axes.set_title(f"{_cut(rows[0].name, 32)}\nclass {_cut(rows[0].label, 26)}", fontsize=10)
        axes.set_ylim(bottom=0)
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.supylabel("Share that mention the concept", fontsize=10)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


FIGURES: dict[str, Callable[[Study], Figure | None]] = {
    draw.__name__: draw for draw in (depth, size, factors, folds, roc, hypernyms, drift)
}


def rendered(name: str, study: Study) -> dict[str, bytes]:
    """One of `FIGURES` as "svg" and "png", or nothing."""
    pictures = {}
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # A browser has fonts for the SVG.
        if figure := FIGURES[name](study):
            for kind, metadata in (("png", {}), ("svg", {"Date": None})):
                figure.savefig(file := io.BytesIO(), format=kind, dpi=150, metadata=metadata)
                figure.set_layout_engine("none")  # It is the slow part, and once is enough.
                pictures[kind] = file.getvalue()
    return pictures


def new_figure(height: float, width: float = WIDTH) -> Figure:
    return Figure(figsize=(width, min(height, 100)), layout="constrained")


def forest(axes: Axes, labels: Sequence[str], differences: Sequence[Difference]) -> None:
    """An interval a row, grey where it holds 0."""
    for row, found in enumerate(differences):
        colour = BLUE if found.is_gain else ORANGE if found.is_loss else GREY
        axes.plot([found.low, found.high], [row, row], c=colour, lw=2)
        axes.plot(found.mean, row, "o", c=colour)
    axes.axvline(0, c=BLACK, ls="--", lw=1.2)
    _name_rows(axes, labels)


def _lines(study: Study, arms: Iterable[Arm], along: str) -> list[list[Arm]]:
    """Arms that differ only `along` one field; the longest and best, if there are too many."""
    grouped = defaultdict(list)
    for arm in arms:
        grouped[replace(arm, **{along: None})].append(arm)
    lines = [line for line in grouped.values() if len(line) > 1] or list(grouped.values())
    best = sorted(lines, key=lambda line: (-len(line), -max(map(study.mean, line))))
    return [line for line in lines if line in best[: len(COLOURS)]]


def _title_panels(study: Study, scores: Axes, gains: Axes) -> None:
    scores.set(title=f"Mean {study.metric_name}")
    gains.set(title="Gain over words alone, with 95% intervals")
    gains.axhline(0, c=BLACK, ls="--", lw=1.2)


def _intervals(axes: Axes, places: Any, gains: Sequence[Difference], colour: str) -> None:
    means, lows, highs, _ = zip(*gains, strict=True)
    axes.vlines(places, lows, highs, color=colour, lw=1.6)
    axes.plot(places, means, "o", c=colour, ms=5)


def _strip(axes: Axes, row: int, values: Any, colour: str) -> None:
    axes.plot(values, row + np.linspace(-0.2, 0.2, len(values)), "o", c=colour, ms=4, alpha=0.6)
    axes.vlines(np.nanmean(values), row - 0.35, row + 0.35, color=BLACK, lw=2, zorder=3)


def _name_rows(axes: Axes, labels: Sequence[str]) -> None:
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)


def _default(study: Study) -> Arm:
    return next(arm for arm in study.fits if arm.classifier == "default")


def _wrapped(name: str) -> str:
    """An arm's name is not cut short, as its end may be what sets it apart."""
    return textwrap.fill(_cut(name, 150), 45)


def _cut(text: str, most: int) -> str:
    """Control characters would make the SVG invalid."""
    text = "".join(filter(str.isprintable, text))
    return text if len(text) <= most else text[: most - 1] + "…"
