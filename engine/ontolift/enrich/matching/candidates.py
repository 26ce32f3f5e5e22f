"""Which of the lexicon's entries under one key fit what a text really says."""

from collections.abc import Sequence
from typing import NamedTuple

from ontolift.enrich.matching.lexicon import Entry, Kind, Standing
from ontolift.enrich.matching.passage import IDIOM, NO_SENSES, Senses
from ontolift.enrich.matching.vocabulary import PLURAL_BITS

# How a text writes a name, as bits.
IS_PHRASE = 1
IS_ACRONYM = 2
IS_CODE = 4
"""A letter or two and a number, such as B2."""
IS_LOWER_CASE = 8
ENDS_IN_ADJECTIVE = 16
IS_MISSPELT = 32

_THREE_CAPITALS = 3 * ord("Z")
_CONFIDENCE = {
    Standing.PREFERRED: 0.97,
    Standing.SYNONYM: 0.93,
    Standing.REPHRASED: 0.8,
    Standing.NARROWER: 0.65,
}
_RELATED_WORD, _MISSPELT, _UNDEFINED_ACRONYM = 0.85, 0.8, 0.8
"""What each leaves of the confidence."""


class _Looseness(NamedTuple):
    """How far a text is from a name, in order of weight."""

    is_narrower: bool
    has_related_word: bool
    is_rephrased: bool
    differs_in_number: bool


def closest_senses(entries: Sequence[Entry], spelling: int, capitals: int, form: int) -> Senses:
    fits: dict[_Looseness, list[Entry]] = {}
    for entry in _without_organs_as_disorders(entries, form):
        has_related_word = spelling >> PLURAL_BITS != entry.spelling >> PLURAL_BITS
        if entry.standing == Standing.IDIOM or not _form_fits(entry, capitals, form):
            continue
        if entry.kind in (Kind.DISO, Kind.ANAT) or not has_related_word:
            looseness = _Looseness(
                entry.standing == Standing.NARROWER,
                has_related_word,
                entry.standing == Standing.REPHRASED,
                # Amphetamines are a class and amphetamine a drug; elsewhere number is only grammar.
                entry.kind == Kind.CHEM and (spelling - entry.spelling) % 2**PLURAL_BITS != 0,
            )
            fits.setdefault(looseness, []).append(entry)
    if not fits:
        return IDIOM if any(entry.standing == Standing.IDIOM for entry in entries) else NO_SENSES

    nearest, *further = sorted(fits)
    closest = fits[nearest]
    if all(entry.kind == Kind.DISO and not entry.in_mesh for entry in closest):
        closest += _mesh_twins([fits[level] for level in further])
    standing = Standing(min(entry.standing for entry in closest))
    preferred = {entry.concept for entry in closest if entry.standing == Standing.PREFERRED}
    kinds = {entry.kind for entry in closest}
    is_short = form & IS_ACRONYM and capitals <= _THREE_CAPITALS and not preferred
    is_vague_code = kinds == {Kind.DISO} or capitals <= ord("Z")  # B2, but not IL6
    confidence = (
        _CONFIDENCE[standing]
        * (_RELATED_WORD if nearest.has_related_word else 1)
        * (_MISSPELT if form & IS_MISSPELT else 1)
        * (_UNDEFINED_ACRONYM if is_short or form & IS_CODE else 1)
    )
    return Senses(
        ids=tuple(sorted({entry.concept for entry in closest})),
        preferred=() if nearest.differs_in_number else tuple(sorted(preferred)),
        confidence=round(confidence, 2),
        is_approximate=any(nearest[:3]) or bool(form & IS_MISSPELT),
        is_chemical=kinds == {Kind.CHEM},
        is_disorder=Kind.DISO in kinds,
        is_acronym=bool(form & (IS_ACRONYM | IS_CODE)),
        is_doubtful=bool((is_short and kinds == {Kind.DISO}) or (form & IS_CODE and is_vague_code)),
    )


def _without_organs_as_disorders(entries: Sequence[Entry], form: int) -> Sequence[Entry]:
    """Some sources list "lung" among the names of lung cancer."""
    if form & (IS_PHRASE | IS_ACRONYM) or not any(entry.kind == Kind.ANAT for entry in entries):
        return entries
    return [one for one in entries if one.kind != Kind.DISO or one.standing == Standing.PREFERRED]


def _form_fits(entry: Entry, capitals: int, form: int) -> bool:
    if entry.is_proper and form & IS_LOWER_CASE:
        return False
    if entry.standing == Standing.REPHRASED and form & ENDS_IN_ADJECTIVE:
        return False  # "Loss of vision" is visual loss, but "loss of visual acuity" is not.
    if not entry.capitals:
        return not form & IS_ACRONYM
    return capitals >= entry.capitals if form & IS_PHRASE else capitals == entry.capitals


def _mesh_twins(levels: list[list[Entry]]) -> list[Entry]:
    """Papers on "breast cancer" are indexed under Breast Neoplasms, so that is a sense too."""
    twins = ([entry for entry in level if entry.in_mesh] for level in levels)
    return next(filter(None, twins), [])
