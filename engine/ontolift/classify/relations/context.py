"""What the rest of an abstract says about a pair.

A disease that the abstract treats elsewhere is seldom a side effect here, and a substance that is
named once is seldom what the abstract is about.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence

import numpy as np

from ontolift.classify.arrays import Array
from ontolift.classify.relations.pairs import Pair
from ontolift.classify.relations.sentences import split_sentences
from ontolift.enriched import EnrichedDocument


def context_features(document: EnrichedDocument, pairs: Sequence[Pair], chances: Array) -> Array:
    """A row for each pair. `chances` are those of use and harm that its own sentence gives it."""
    keys = [pair.identity for pair in pairs]
    counts = Counter(mention.concepts[0] for mention in document.mentions)
    firsts = {mention.concepts[0]: mention.start for mention in reversed(document.mentions)}
    # A text that came in one piece usually begins with its title.
    _, title_end = document.sections.get("title") or (0, next(split_sentences(document)).end)
    size = len(document.text)
    places = [pair.sentence.start for pair in pairs]

    columns = [chances, np.tile(chances.mean(axis=0), (len(pairs), 1)), np.divide(places, size)]
    columns += _pooled(keys, chances)
    in_title = []
    for side in (0, 1):
        own = [key[side] for key in keys]
        # For each pair, the best of the same other side with a narrower or a broader concept.
        narrower, broader = defaultdict(list), defaultdict(list)
        best = dict(zip(keys, _pooled(keys, chances)[0], strict=True))
        for key, found in best.items():
            for above in document.hypernyms.get(key[side], ()):
                if (wider := (key[0], above) if side else (above, key[1])) in best:
                    narrower[wider].append(found)
                    broader[key].append(best[wider])
        for related in (narrower, broader):
            columns.append(np.array([np.max([(0, 0), *related[key]], axis=0) for key in keys]))
        times = np.array([counts[id_] for id_ in own])
        first = np.array([firsts.get(id_, size) for id_ in own])
        in_title.append(first < title_end)
        columns += [np.log1p(times) / 2, times / max(times.max(), 1), times == 0, first / size]
        columns += [in_title[-1], np.full(len(own), np.log(len(set(own))) / 2)]
        columns += [*_pooled(own, chances)[:2], _pooled(zip(own, places, strict=True), chances)[0]]
    return np.column_stack([*columns, in_title[0] & in_title[1]])


def _pooled(keys: Iterable[Hashable], chances: Array) -> list[Array]:
    """Over the pairs that share a key: the highest chances, their mean, and how many there are."""
    numbers: dict[Hashable, int] = {}
    group = np.array([numbers.setdefault(key, len(numbers)) for key in keys])
    highest, total = np.zeros((2, len(numbers), chances.shape[1]))
    np.maximum.at(highest, group, chances)
    np.add.at(total, group, chances)
    sizes = np.bincount(group)[group]
    return [highest[group], total[group] / (sizes[:, None] + 0.5), np.log(sizes) / 2]
