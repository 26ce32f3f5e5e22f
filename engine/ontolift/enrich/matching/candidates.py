"""Which of the lexicon's entries under one key fit what a text really says."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from ontolift.enrich.matching.lexicon import Entry, Kind, Standing
from ontolift.enrich.matching.passage import NO_SENSES, Senses
from ontolift.enrich.matching.vocabulary import PLURAL_BITS

_THREE_CAPITALS = 3 * ord("Z")


class NameForm(IntEnum):
    PHRASE = 0
    WORD = 1
    ACRONYM = 2


class _Looseness(NamedTuple):
    """How far a text is from a name, in order of weight."""

    is_narrower: bool
    has_related_word: bool
    is_rephrased: bool
    differs_in_number: bool


def closest_senses(entries: Sequence[Entry], spelling: int, capitals: int, form: int) -> Senses:
    if form == NameForm.WORD and any(entry.kind == Kind.ANAT for entry in entries):
        # Some sources list "lung" among the names of lung cancer.
        entries = [e for e in entries if e.kind != Kind.DISO or e.standing == Standing.PREFERRED]
    fits: dict[_Looseness, list[Entry]] = {}
    for entry in entries:
        has_related_word = spelling >> PLURAL_BITS != entry.spelling >> PLURAL_BITS
        if _case_fits(entry, capitals, form) and (
            entry.kind in (Kind.DISO, Kind.ANAT) or not has_related_word
        ):
            looseness = _Looseness(
                entry.standing == Standing.NARROWER,
                has_related_word,
                entry.standing == Standing.REPHRASED,
                # Amphetamines are a class and amphetamine a drug; elsewhere number is only grammar.
                entry.kind == Kind.CHEM and (spelling - entry.spelling) % 2**PLURAL_BITS != 0,
            )
            fits.setdefault(looseness, []).append(entry)
    if not fits:
        return NO_SENSES

    nearest, *further = sorted(fits)
    closest = fits[nearest]
    if all(entry.kind == Kind.DISO and not entry.in_mesh for entry in closest):
        closest += _mesh_twins([fits[level] for level in further if not level.is_narrower])
    preferred = {entry.concept for entry in closest if entry.standing == Standing.PREFERRED}
    kinds = {entry.kind for entry in closest}
    is_short_acronym = form == NameForm.ACRONYM and capitals <= _THREE_CAPITALS
    return Senses(
        ids=tuple(sorted({entry.concept for entry in closest})),
        preferred=() if nearest.differs_in_number else tuple(sorted(preferred)),
        is_chemical=kinds == {Kind.CHEM},
        is_doubtful=is_short_acronym and kinds == {Kind.DISO} and not preferred,
    )


def _case_fits(entry: Entry, capitals: int, form: int) -> bool:
    if not entry.capitals:
        return form != NameForm.ACRONYM
    return capitals >= entry.capitals if form == NameForm.PHRASE else capitals == entry.capitals


def _mesh_twins(levels: list[list[Entry]]) -> list[Entry]:
    """Papers on "breast cancer" are indexed under Breast Neoplasms, so that is a sense too."""
    twins = ([entry for entry in level if entry.in_mesh] for level in levels)
    return next(filter(None, twins), [])
