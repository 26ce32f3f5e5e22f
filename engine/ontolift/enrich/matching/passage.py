"""What matching hands to sense choice."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct

from ontolift._support.arrays import Indexes


class Senses(Struct, frozen=True, cache_hash=True):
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


NO_SENSES = Senses(())
IDIOM = Senses((), confidence=0.0)
"""Of a phrase that keeps its words from being names."""


class Span(Struct, gc=False):
    """A name in a text."""

    start: int
    end: int
    senses: Senses
    negated: bool = False
    uncertain: bool = False
    other_person: bool = False


START, END = attrgetter("start"), attrgetter("end")
"""For bisecting spans."""


class Reading(NamedTuple):
    """A stretch of text, and the names that it may be short for, the likeliest first."""

    start: int
    end: int
    names: list[str]


class Passage(Struct):
    """A text with its names, in order and not overlapping."""

    text: str
    blanked: str
    """`text` with a space for each character that is in no word."""
    spans: list[Span]
    stems: Indexes
    """The `vocabulary.stem` of each word."""

    def has_span(self, start: int, end: int) -> bool:
        at = bisect_left(self.spans, start, key=START)
        return any((span.start, span.end) == (start, end) for span in self.spans[at : at + 1])

    def adopt(self, reading: Reading, senses: Mapping[str, Senses]) -> bool:
        """Put a reading in place of the spans in it, unless it is no name or cuts a longer one."""
        start, end, names = reading
        meant = next((senses[name] for name in names if senses[name].ids), None)
        low, high = (
            bisect_right(self.spans, start, key=END),
            bisect_left(self.spans, end, key=START),
        )
        if not meant or any(span.start < start or span.end > end for span in self.spans[low:high]):
            return False
        self.spans[low:high] = [Span(start, end, meant)]
        return True
