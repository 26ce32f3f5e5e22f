"""What matching hands to sense choice: the names in a batch of texts, as columns."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import DTypeLike, NDArray

from ontolift._support.arrays import Hashes, Indexes, Mask, running_total
from ontolift._support.hashes import NO_HASH, hash_step
from ontolift._support.kernels import kernel
from ontolift._support.pieces import Pieces
from ontolift._support.table import Table, each
from ontolift.enrich.matching.vocabulary import HashedWords
from ontolift.text.splitting import SPACE, Codes


class Senses(Struct, frozen=True, cache_hash=True, gc=False):
    """The concepts that a name can mean."""

    ids: tuple[str, ...]
    """Sorted."""
    preferred: tuple[str, ...] = ()
    """Those whose preferred name it is."""
    confidence: float = 1.0
    """That one of them is meant, from how the name is written."""
    is_approximate: bool = False
    is_chemical: bool = False
    is_disorder: bool = False
    is_acronym: bool = False
    is_doubtful: bool = False
    """A short acronym or code, such as "CK", which as often means something unlisted."""
    origin: str = ""
    """Empty for a name of the ontology's; else as `own_terms` has it."""
    written: str = ""
    blanked: str = ""
    """Both are empty unless the senses came from `Batch.as_written`."""

    @property
    def is_ambiguous(self) -> bool:
        return len(self.ids) > 1


NO_SENSES = Senses(())
IDIOM = Senses((), confidence=0.0)
"""Of a phrase that keeps its words from being names."""


class SenseTable(Table[Senses]):
    """Names, and bare concepts too: senses with nothing but their ids."""

    def bare(self, numbers: Indexes) -> Indexes:
        """For each name, all its concepts together."""
        return self.column(self._bare, numbers, np.int64)

    def concepts(self, numbers: Indexes) -> Pieces:
        """For each name, its concepts one by one."""
        places, lists = self.pieces(self._concepts, numbers, np.int64)
        return lists.at(places)

    def _bare(self, names: list[Senses]) -> Indexes:
        return self.numbered([Senses(one.ids) for one in names])

    def _concepts(self, names: list[Senses]) -> Pieces:
        concepts = self.numbered([Senses((id_,)) for one in names for id_ in one.ids])
        return Pieces(concepts, running_total([len(one.ids) for one in names]))


class Span(Struct, frozen=True, gc=False):
    """A name in a text."""

    start: int
    end: int
    senses: Senses


class Reading(NamedTuple):
    """A stretch of text, and the names that it may be short for, the likeliest first."""

    start: int
    end: int
    names: list[str]


class Spans(NamedTuple):
    """A column for each field of `Span`. Offsets are the batch's, and senses are numbers."""

    starts: Indexes
    ends: Indexes
    senses: Indexes

    def at(self, chosen: Indexes | Mask) -> "Spans":
        if chosen.dtype == bool:
            chosen = chosen.nonzero()[0]  # Once, and not for each column.
        return Spans(self.starts[chosen], self.ends[chosen], self.senses[chosen])

    def longest(self, *others: "Spans") -> "Spans":
        """From left to right, the longest span that begins in free text. Of equals, the first."""
        both = Spans(*map(np.concatenate, zip(self, *others, strict=True))) if others else self
        return both.at(_longest(both.starts.argsort(kind="stable"), both.starts, both.ends))


@kernel
def _longest(order: Indexes, starts: Indexes, ends: Indexes) -> Indexes:
    chosen, size = np.empty(len(order), np.int64), 0
    for span in order:
        if not size or starts[span] >= ends[chosen[size - 1]]:
            chosen[size] = span
            size += 1
        elif starts[span] == starts[chosen[size - 1]] and ends[span] > ends[chosen[size - 1]]:
            chosen[size - 1] = span
    return chosen[:size]


@kernel
def _hashes(
    starts: Indexes, ends: Indexes, senses: Indexes, codes: Codes, blanked: Codes
) -> Hashes:
    hashes = np.empty(len(starts), np.uint64)
    for span in range(len(starts)):
        key = hash_step(hash_step(NO_HASH, senses[span]), 0)
        for at in range(starts[span], ends[span]):
            key = hash_step(key, 2 * codes[at] + (blanked[at] == SPACE))
        hashes[span] = key
    return hashes


class Batch:
    """Texts with their words and names. Names are in order and do not overlap.

    Work on every name uses the columns. A rule picks out of them the few places where it can
    apply, and there reads and edits a `Passage`. Its edits take effect together, in `settle`.
    """

    def __init__(
        self, texts: Sequence[str], words: HashedWords, senses: SenseTable, spans: Spans
    ) -> None:
        self.texts, self.words, self.senses, self._spans = texts, words, senses, spans
        self.offsets = words.split.text_starts
        self.marks: dict[int, dict[str, bool]] = {}
        """Fields such as `negated`, for the spans that begin at these offsets."""
        self._removed: list[int] = []
        self._added: list[tuple[int, int, Senses]] = []

    def settle(self) -> None:
        """Take in the edits. An added span displaces the earlier ones that begin within it."""
        if self._removed or self._added:
            is_kept = np.ones(len(self._spans.starts), bool)
            is_kept[self._removed] = False
            spans = self._spans.at(is_kept) if self._removed else self._spans
            if self._added:
                starts, ends, senses = zip(*reversed(self._added), strict=True)
                added = Spans(np.array(starts), np.array(ends), self.senses.numbered(senses))
                spans = added.longest(spans)
            self.spans = spans

    @property
    def spans(self) -> Spans:
        return self._spans

    @spans.setter
    def spans(self, spans: Spans) -> None:
        self._spans, self._removed, self._added = spans, [], []
        vars(self).pop("_local", None)

    @property
    def bounds(self) -> Indexes:
        """The first span of each text, and where one more text would begin."""
        return self.spans.starts.searchsorted(self.offsets)

    @property
    def passages(self) -> list["Passage"]:
        return list(map(self.passage, range(len(self.texts))))

    def passage(self, number: int) -> "Passage":
        return Passage(self.texts[number], self.offsets.item(number), number, self)

    def column(self, field: str, dtype: DTypeLike = object) -> NDArray[Any]:
        """A field of each span's `Senses`."""
        return self.senses.column(each(field), self.spans.senses, dtype)

    def as_written(self) -> Indexes:
        """The number of each span's senses with its very text, for rules that depend on that."""
        split, (starts, ends, senses) = self.words.split, self.spans

        def written(new: Indexes) -> Iterator[Senses]:
            for start, end, number in zip(
                *(one.tolist() for one in self.spans.at(new)), strict=True
            ):
                text, blanked = split.joined[start:end], split.blanked(start, end)
                yield replace(self.senses.values[number], written=text, blanked=blanked)

        hashes = _hashes(starts, ends, senses, split.codes, split.blanked_codes)
        return self.senses.numbers(hashes, written)

    def positions(self, starts: Iterable[int]) -> Indexes:
        """Of the spans that begin at any of these offsets."""
        wanted, ordered = np.fromiter(starts, np.int64), self.spans.starts
        positions = ordered.searchsorted(wanted)
        return positions[ordered.searchsorted(wanted, "right") > positions]

    def text_numbers(self, offsets: Indexes) -> Indexes:
        return self.offsets.searchsorted(offsets, "right") - 1

    def places(self, starts: Indexes, ends: Indexes) -> Iterator[tuple["Passage", int, int]]:
        """The passage that holds each stretch of the batch, and the start and end in that."""
        if not len(starts):
            return iter(())
        numbers = self.text_numbers(starts)
        offsets, listed = self.offsets[numbers], numbers.tolist()
        texts = map(self.texts.__getitem__, listed)
        passages = map(Passage, texts, offsets.tolist(), listed, repeat(self))
        return zip(passages, (starts - offsets).tolist(), (ends - offsets).tolist(), strict=True)

    def word_places(self, chosen: Indexes | Mask) -> Iterator[tuple["Passage", int, int]]:
        return self.places(self.words.split.starts[chosen], self.words.split.ends[chosen])

    def is_before(self, ends: Indexes, test: Callable[[str], bool]) -> Mask:
        """Whether a word that passes a test begins a character after each offset."""
        starts = self.words.split.starts
        following = np.minimum(starts.searchsorted(ends), len(starts) - 1)
        is_next: Mask = starts[following] == ends + 1
        return is_next & self.words.passing(test, following)

    @cached_property
    def _local(self) -> tuple[memoryview, memoryview, memoryview, memoryview]:
        """The bounds, and the spans with their texts' own offsets, as Python's numbers."""
        starts, ends, senses = self._spans
        bounds = starts.searchsorted(self.offsets)
        offsets = self.offsets[:-1].repeat(bounds[1:] - bounds[:-1])
        return bounds.data, (starts - offsets).data, (ends - offsets).data, senses.data


class Passage(Struct):
    """One text of a batch. Offsets are its own."""

    text: str
    offset: int
    """Of the text in the batch."""
    number: int
    batch: Batch

    @property
    def columns(self) -> tuple[Sequence[int], Sequence[int], range]:
        """The start and end of the batch's spans, each in its text; and the positions of ours."""
        bounds, starts, ends, _ = self.batch._local
        return starts, ends, range(bounds[self.number], bounds[self.number + 1])

    @property
    def spans(self) -> list[Span]:
        return self.overlapping(0, len(self.text))

    def overlapping(self, start: int, end: int) -> list[Span]:
        """The spans that reach into a stretch."""
        (_, starts, ends, senses), values = self.batch._local, self.batch.senses.values
        return [Span(starts[at], ends[at], values[senses[at]]) for at in self.positions(start, end)]

    def positions(self, start: int, end: int) -> range:
        """In the batch, of the spans that reach into a stretch."""
        bounds, starts, ends, _ = self.batch._local
        low, high = bounds[self.number], bounds[self.number + 1]
        return range(bisect_right(ends, start, low, high), bisect_left(starts, end, low, high))

    def has_span(self, start: int, end: int) -> bool:
        return any((span.start, span.end) == (start, end) for span in self.overlapping(start, end))

    def blanked(self, start: int, end: int) -> str:
        """A stretch of the text, with a space for each character that is in no word."""
        return self.batch.words.split.blanked(self.offset + start, self.offset + end)

    def add(self, start: int, end: int, senses: Senses) -> None:
        self.batch._added.append((self.offset + start, self.offset + end, senses))

    def remove(self, start: int, end: int) -> None:
        """The spans that reach into a stretch."""
        self.batch._removed += self.positions(start, end)

    def adopt(self, reading: Reading, senses: Mapping[str, Senses]) -> bool:
        """Put a reading in place of the spans in it, unless it has no senses or cuts a name."""
        start, end, names = reading
        meant = next(filter(None, map(senses.get, names)), None)
        if not meant or any(
            one.start < start or one.end > end for one in self.overlapping(start, end)
        ):
            return False
        self.add(start, end, meant)
        return True

    def mark(self, positions: Iterable[int], field: str) -> None:
        """Make a field true in the mentions of these spans."""
        for at in positions:
            self.batch.marks.setdefault(self.offset + self.batch._local[1][at], {})[field] = True
