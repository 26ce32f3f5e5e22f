"""The concepts whose link with a class changes most over the years (thesis, section 3.1.4)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ontolift.classify.arrays import Array, Matrix
from ontolift.classify.counting import TermCounter
from ontolift.classify.evaluation.metrics import by_class
from ontolift.classify.labels import Classes
from ontolift.enriched import EnrichedDocument

SHOWN = 6
MOST_PERIODS = 5
FEWEST_A_PERIOD = 10
FEWEST_HOLDERS = 5


class Drift(NamedTuple):
    """How many documents of one period mention a concept, inside a class and outside it."""

    concept: str
    name: str
    label: str
    first_year: int
    last_year: int
    inside: int
    inside_mentioning: int
    outside: int
    outside_mentioning: int


def drift(documents: Sequence[EnrichedDocument], y: Array, classes: Classes) -> list[Drift]:
    """Empty unless the dated documents fill two periods. Names are left for the caller."""
    dated = [at for at, document in enumerate(documents) if document.year is not None]
    years = np.array([documents[at].year for at in dated])
    periods = _periods(years)
    if not periods.any():
        return []
    counter = TermCounter(min_documents=FEWEST_HOLDERS)
    X = counter.fit_transform(documents[at].hypernyms.keys() for at in dated).tocsc()
    members = by_class(classes.task, y[dated], len(classes.names))
    labels = classes.names[-members.shape[1] :]
    late = periods > periods.max() // 2
    changes = np.array([_change(X, member, late) for member in members.T])

    rows, ids = [], counter.get_feature_names_out()
    for column in np.argsort(-changes.max(axis=0), kind="stable")[:SHOWN]:
        which = changes[:, column].argmax()
        if not changes[which, column]:
            break
        mentioning = X[:, column].toarray().ravel() > 0
        for period in range(periods.max() + 1):
            now, member = periods == period, members[:, which]
            sides = (now & member, now & ~member)
            counts = [int(some.sum()) for side in sides for some in (side, side & mentioning)]
            span = int(years[now].min()), int(years[now].max())
            rows.append(Drift(ids[column], "", labels[which], *span, *counts))
    return rows


def _periods(years: Array) -> Array:
    """A number for each year. Periods hold about as many documents each, and whole years."""
    count = min(MOST_PERIODS, len(years) // FEWEST_A_PERIOD)
    if count < 2:
        return np.zeros(len(years), dtype=int)
    _, which, sizes = np.unique(years, return_inverse=True, return_counts=True)
    middles = (sizes.cumsum() - sizes / 2) / len(years)
    return np.asarray(np.unique((middles * count).astype(int), return_inverse=True)[1][which])


def _change(X: Matrix, member: Array, late: Array) -> Array:
    """In standard errors: the late gap between the class and the rest, less the early gap."""
    change, variance = np.zeros(X.shape[1]), np.zeros(X.shape[1])
    for is_member in (True, False):
        for is_late in (True, False):
            cell = (member == is_member) & (late == is_late)
            if not cell.any():
                return np.zeros(X.shape[1])
            holders, size = X.T @ cell.astype(float), cell.sum()
            change += holders / size * (1 if is_member == is_late else -1)
            smoothed = (holders + 2) / (size + 4)  # So that a handful of documents cannot win.
            variance += smoothed * (1 - smoothed) / size
    return np.asarray(abs(change) / np.sqrt(variance))
