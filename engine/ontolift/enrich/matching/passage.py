"""What matching hands to sense choice."""

from operator import attrgetter

from msgspec import Struct

from ontolift._support.arrays import Indexes


class Senses(Struct, frozen=True):
    """The concepts that a name can mean."""

    ids: tuple[str, ...]
    """Sorted."""
    preferred: tuple[str, ...] = ()
    """Those whose preferred name it is."""
    is_chemical: bool = False
    is_doubtful: bool = False
    """A short acronym of a disorder, such as "CK", which as often means something unlisted."""


NO_SENSES = Senses(())


class Span(Struct, gc=False):
    """A name in a text."""

    start: int
    end: int
    senses: Senses
    negated: bool = False


START, END = attrgetter("start"), attrgetter("end")
"""For bisecting spans."""


class Passage(Struct):
    """A text with its names, in order and not overlapping."""

    text: str
    blanked: str
    """`text` with a space for each character that is in no word."""
    spans: list[Span]
    stems: Indexes
    """The `vocabulary.stem` of each word."""
