"""Which of the lexicon's entries under one key fit what a text really says."""

from collections.abc import Sequence
from functools import cache
from operator import attrgetter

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

# Plain numbers, since reading an enum's member is slow.
_PREFERRED, _REPHRASED, _NARROWER, _IDIOM = (
    Standing[name].value for name in ("PREFERRED", "REPHRASED", "NARROWER", "IDIOM")
)
_DISO, _ANAT, _CHEM = Kind.DISO.value, Kind.ANAT.value, Kind.CHEM.value
_CONCEPT, _STANDING, _KIND = map(attrgetter, ("concept", "standing", "kind"))

# How far a text is from a name, as bits in order of weight.
_IS_NARROWER, _HAS_RELATED_WORD, _IS_REPHRASED, _DIFFERS_IN_NUMBER = 8, 4, 2, 1


def closest_senses(entries: Sequence[Entry], spelling: int, capitals: int, form: int) -> Senses:
    fits: dict[int, list[Entry]] = {}
    for entry in _without_organs_as_disorders(entries, form):
        has_related_word = spelling >> PLURAL_BITS != entry.spelling >> PLURAL_BITS
        if entry.standing == _IDIOM or not _form_fits(entry, capitals, form):
            continue
        if not has_related_word or entry.kind in (_DISO, _ANAT):
            # Amphetamines are a class and amphetamine a drug; elsewhere number is only grammar.
            looseness = (
                _IS_NARROWER * (entry.standing == _NARROWER)
                | _HAS_RELATED_WORD * has_related_word
                | _IS_REPHRASED * (entry.standing == _REPHRASED)
                | _DIFFERS_IN_NUMBER * (entry.kind == _CHEM and spelling != entry.spelling)
            )
            fits.setdefault(looseness, []).append(entry)
    if not fits:
        return IDIOM if _IDIOM in map(_STANDING, entries) else NO_SENSES

    nearest, *further = sorted(fits)
    closest = fits[nearest]
    if further and all(entry.kind == _DISO and not entry.in_mesh for entry in closest):
        closest += _mesh_twins([fits[level] for level in further])
    preferred = {entry.concept for entry in closest if entry.standing == _PREFERRED}
    kinds = set(map(_KIND, closest))
    is_short = form & IS_ACRONYM and capitals <= _THREE_CAPITALS and not preferred
    is_vague_code = kinds == {_DISO} or capitals <= ord("Z")  # B2, but not IL6
    return Senses(
        ids=tuple(sorted(set(map(_CONCEPT, closest)))),
        preferred=() if nearest & _DIFFERS_IN_NUMBER else tuple(sorted(preferred)),
        confidence=_confidence(
            min(map(_STANDING, closest)),
            bool(nearest & _HAS_RELATED_WORD),
            bool(form & IS_MISSPELT),
            bool(is_short or form & IS_CODE),
        ),
        is_approximate=nearest > _DIFFERS_IN_NUMBER or bool(form & IS_MISSPELT),
        is_chemical=kinds == {_CHEM},
        is_disorder=_DISO in kinds,
        is_acronym=bool(form & (IS_ACRONYM | IS_CODE)),
        is_doubtful=bool((is_short and kinds == {_DISO}) or (form & IS_CODE and is_vague_code)),
    )


@cache
def _confidence(standing: int, has_related_word: bool, is_misspelt: bool, is_short: bool) -> float:
    confidence = (
        _CONFIDENCE[Standing(standing)]
        * (_RELATED_WORD if has_related_word else 1)
        * (_MISSPELT if is_misspelt else 1)
        * (_UNDEFINED_ACRONYM if is_short else 1)
    )
    return round(confidence, 2)


def _without_organs_as_disorders(entries: Sequence[Entry], form: int) -> Sequence[Entry]:
    """Some sources list "lung" among the names of lung cancer."""
    if form & (IS_PHRASE | IS_ACRONYM) or _ANAT not in map(_KIND, entries):
        return entries
    return [one for one in entries if one.kind != _DISO or one.standing == _PREFERRED]


def _form_fits(entry: Entry, capitals: int, form: int) -> bool:
    if entry.is_proper and form & IS_LOWER_CASE:
        return False
    if entry.standing == _REPHRASED and form & ENDS_IN_ADJECTIVE:
        return False  # "Loss of vision" is visual loss, but "loss of visual acuity" is not.
    if not entry.capitals:
        return not form & IS_ACRONYM
    return capitals >= entry.capitals if form & IS_PHRASE else capitals == entry.capitals


def _mesh_twins(levels: list[list[Entry]]) -> list[Entry]:
    """Papers on "breast cancer" are indexed under Breast Neoplasms, so that is a sense too."""
    twins = ([entry for entry in level if entry.in_mesh] for level in levels)
    return next(filter(None, twins), [])
