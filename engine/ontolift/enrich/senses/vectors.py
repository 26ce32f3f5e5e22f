"""Sparse vectors of whole numbers, and the sums over them that sense choice needs."""

import numpy as np
from numpy.typing import NDArray

from ontolift._support.arrays import Hashes, Indexes
from ontolift._support.hashes import empty_slots, slot_of
from ontolift._support.kernels import kernel
from ontolift._support.pieces import Pieces

ROW = np.dtype((np.uint64, 2))
"""A key and its weight. A vector is a piece of such rows, in which a key may repeat."""


@kernel
def normalised(
    keys: Indexes, weights: NDArray[np.float64], bounds: Indexes, groups: Indexes, unit: int
) -> Hashes:
    """Rows for vectors within `bounds`, each of a length of `unit` over the size of its group."""
    rows = np.empty((len(keys), 2), np.int64)
    for group in range(len(groups) - 1):
        for vector in range(groups[group], groups[group + 1]):
            squares = 0.0
            for at in range(bounds[vector], bounds[vector + 1]):
                squares += weights[at] * weights[at]
            scale = unit / (groups[group + 1] - groups[group]) / (np.sqrt(squares) or 1.0)
            for at in range(bounds[vector], bounds[vector + 1]):
                rows[at, 0], rows[at, 1] = keys[at], round(weights[at] * scale)
    return rows.view(np.uint64)


@kernel
def dots(few: Indexes, owners: Indexes, many: Pieces, vectors: Pieces) -> Indexes:
    """The product of each of `few` with the sum of its list in `many`: places in `vectors`."""
    rows, bounds = vectors
    products, sums = np.zeros(len(few), np.int64), empty_slots(0)
    for number, owner in enumerate(owners):
        if not number or owner != owners[number - 1]:
            summed, size = many.content[many.bounds[owner] : many.bounds[owner + 1]], 0
            for vector in summed:
                size += bounds[vector + 1] - bounds[vector]
            sums = empty_slots(2 * size)
            for vector in summed:
                for at in range(bounds[vector], bounds[vector + 1]):
                    slot = slot_of(sums, rows[at, 0])
                    sums[slot, 0] = rows[at, 0]
                    sums[slot, 1] += rows[at, 1]
        for at in range(bounds[few[number]], bounds[few[number] + 1]):
            products[number] += np.int64(rows[at, 1] * sums[slot_of(sums, rows[at, 0]), 1])
    return products


@kernel
def word_support(
    profiles: Indexes,
    vectors: Pieces,
    questions: Indexes,
    owners: Indexes,
    texts: Pieces,
    names: Pieces,
    surroundings: Pieces,
) -> Indexes:
    """For each profile, the weight of its stems in the text, and of those near the name.

    A profile is a place in `vectors`, and has its question. A question has its owner among
    `texts`, its name, whose stems do not count, and its surroundings.
    """
    rows, bounds = vectors
    sums, marks = np.zeros((len(questions), 2), np.int64), empty_slots(0)
    for number, question in enumerate(questions):
        text, near, named = owners[question], 2 * question + 2, 2 * question + 3
        if not number or text != owners[questions[number - 1]]:
            marks = empty_slots(2 * (texts.bounds[text + 1] - texts.bounds[text]))
            for stem in texts.content[texts.bounds[text] : texts.bounds[text + 1]]:
                slot = slot_of(marks, stem)
                marks[slot, 0], marks[slot, 1] = stem, 1
        if not number or question != questions[number - 1]:
            for (stems, edges), mark in ((surroundings, near), (names, named)):
                for stem in stems[edges[question] : edges[question + 1]]:
                    slot = slot_of(marks, stem)
                    if marks[slot, 1]:
                        marks[slot, 1] = mark
        for at in range(bounds[profiles[number]], bounds[profiles[number] + 1]):
            mark = np.int64(marks[slot_of(marks, rows[at, 0]), 1])
            if mark and mark != named:
                sums[number, 0] += np.int64(rows[at, 1])
                sums[number, 1] += np.int64(rows[at, 1]) if mark == near else 0
    return sums
