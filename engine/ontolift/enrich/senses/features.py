"""What a document says for each sense of a name: its concepts, its words and the words beside."""

from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ontolift._support.arrays import Indexes, expand_ranges
from ontolift._support.pieces import Pieces, without_repeats
from ontolift.enrich.matching.passage import Batch
from ontolift.enrich.senses.cues import cued_groups
from ontolift.enrich.senses.decision import grouped
from ontolift.enrich.senses.embedding import Encoder
from ontolift.enrich.senses.profiles import UNIT, Profiles
from ontolift.enrich.senses.vectors import word_support

_NEAR = 40
"""In characters."""
_MOST_USES = 8
"""Of one name, whose surroundings are read."""
_MOST_EVIDENCE = 5


class Features(NamedTuple):
    """What speaks for one sense of a name. All but the last two are logarithms."""

    concepts: float
    """Its summed similarity to the document's other concepts."""
    words: float
    """The document's words among the names of the sense and its relatives."""
    near_words: float
    cues: float
    """The words beside the name that speak for its semantic group."""
    descendants: float
    names: float
    is_descriptor: float
    """A main heading of MeSH."""
    is_disorder: float


class Context:
    """What some texts say about their questions: the names in them that leave a choice."""

    def __init__(self, batch: Batch, positions: Indexes, profiles: Profiles) -> None:
        self._batch, self._table, self._profiles = batch, batch.senses, profiles
        spans = batch.spans.at(positions)
        self.questions = grouped(positions, batch.text_numbers(spans.starts) << 32 | spans.senses)
        """The spans of each, in the order of their texts."""
        self._firsts = batch.spans.at(self.questions.firsts())
        self.names, self._texts = self._firsts.senses, batch.text_numbers(self._firsts.starts)
        self.candidates = self._table.concepts(self.names)
        self.asking = self.candidates.owners()
        """The question of each candidate."""

        edges, sizes = self.questions.bounds[:-1], np.minimum(self.questions.sizes, _MOST_USES)
        self._using, uses = expand_ranges(edges, edges + sizes)
        self._uses = batch.spans.at(self.questions.content[uses])
        self._use_bounds = self._using.searchsorted(np.arange(len(edges) + 1))

        # A text's names count once each, however they are written.
        is_asked = np.zeros(len(batch.texts), bool)
        is_asked[self._texts] = True
        names = Pieces(batch.spans.senses, batch.bounds).at(is_asked.nonzero()[0])
        bare = Pieces(self._table.bare(names.content), names.bounds)
        self._others = without_repeats(bare, len(self._table.values))
        self._owners = is_asked.cumsum()[self._texts] - 1
        self.sizes = self._others.sizes[self._owners]
        """How many names the text of each question has."""

    def features(self) -> NDArray[np.float64]:
        """A row of `Features` for each candidate."""
        groups, priors = self._profiles.traits(self._table, self.candidates.content)
        features = np.empty((len(groups), len(Features._fields)))
        features[:, 0] = np.log(0.1 + np.maximum(self._similarities() / UNIT**2, 0))
        features[:, 1:3] = np.log(0.2 + self._word_support() / UNIT)
        features[:, 3], features[:, 4:] = np.log1p(self._cues(groups)), priors
        return features

    def cosines(self, encoder: Encoder) -> NDArray[np.float64]:
        places = self._batch.places(self._firsts.starts, self._firsts.ends)
        return np.concatenate(
            [
                encoder.cosines(passage.text, start, end, senses.ids)
                if senses.is_ambiguous
                else [0]
                for senses, (passage, start, end) in zip(
                    self._table.at(self.names), places, strict=True
                )
            ]
        )

    def supporters(self, best: Indexes) -> list[tuple[str, ...]]:
        """For each question, its text's unambiguous concepts that are most like its best sense."""
        others, chosen = self._others.at(self._owners), Pieces.singly(self.candidates.content[best])
        owners, found = others.owners(), []
        likeness = self._profiles.similarities(self._table, others.content, owners, chosen)
        alike = np.flatnonzero(likeness)
        pairs = zip((-likeness[alike]).tolist(), self._table.at(others.content[alike]), strict=True)
        for count in np.bincount(owners[alike], minlength=len(best)).tolist():
            ranked = sorted((key, senses.ids) for key, senses in islice(pairs, count))
            found.append(tuple(ids[0] for _, ids in ranked if len(ids) == 1)[:_MOST_EVIDENCE])
        return found

    def _similarities(self) -> Indexes:
        """Of each candidate to all names of its text but its own."""
        to = partial(self._profiles.similarities, self._table, self.candidates.content)
        own = Pieces.singly(self._table.bare(self.names))
        return to(self._owners[self.asking], self._others) - to(self.asking, own)

    def _word_support(self) -> Indexes:
        words, offsets, texts = self._batch.words, self._batch.offsets, self._texts[self._using]
        near, bounds = words.stems_in(
            np.maximum(self._uses.starts - _NEAR, offsets[texts]),
            np.minimum(self._uses.ends + _NEAR, offsets[texts + 1]),
        )
        return word_support(
            *self._profiles.words(self._table, self.candidates.content),
            self.asking,
            self._texts,
            words.stems(),
            words.stems_in(self._firsts.starts, self._firsts.ends),
            Pieces(near, bounds[self._use_bounds]),
        )

    def _cues(self, groups: Indexes) -> NDArray[Any]:
        """For each candidate, how often the words beside its name speak for one of its groups."""
        bounds = self._use_bounds
        candidates, uses = expand_ranges(bounds[self.asking], bounds[self.asking + 1])
        shared = cued_groups(self._batch, self._uses)[uses] & groups[candidates, None]
        return np.bincount(candidates, np.bitwise_count(shared).sum(axis=1))
