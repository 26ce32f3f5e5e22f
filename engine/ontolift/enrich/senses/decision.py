"""What every method of sense choice returns."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from ontolift.enrich.matching.passage import Passage


class Decision(Struct, frozen=True):
    concepts: tuple[str, ...]
    """Empty if the text means none of the candidates."""
    scores: dict[str, float] | None = None
    context: tuple[str, ...] = ()
    """The concepts in the text that spoke for the choice, the strongest first."""
    confidence: float | None = None
    """That the choice is right. None from a method that cannot tell."""


Decisions = dict[int, Decision]
"""For the ambiguous spans of one passage, by their position."""

Chooser = Callable[[Sequence[Passage]], list[Decisions]]


def ambiguous(passage: Passage) -> list[tuple[int, tuple[str, ...]]]:
    """The position and candidates of each span that has several."""
    return [
        (position, span.senses.ids)
        for position, span in enumerate(passage.spans)
        if len(span.senses.ids) > 1
    ]


def choose_first(passages: Sequence[Passage]) -> list[Decisions]:
    return [{at: Decision(ids[:1]) for at, ids in ambiguous(passage)} for passage in passages]


def choose_all(passages: Sequence[Passage]) -> list[Decisions]:
    return [
        {at: Decision(ids, confidence=1.0) for at, ids in ambiguous(passage)}
        for passage in passages
    ]
