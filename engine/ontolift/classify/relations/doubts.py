"""Why a sentence may not mean a pair, however likely its abstract makes that pair.

The training corpora have few trials, where one sentence names several drugs and diseases. A pair
in doubt is still often right, so its score is only halved. The rules are model-written.
"""

from collections import defaultdict
from collections.abc import Sequence

from ontolift.classify.arrays import Array
from ontolift.classify.relations.pairs import AIMS, Pair
from ontolift.classify.relations.sentences import Sentence
from ontolift.classify.relations.statements import Place, Statement, places_of
from ontolift.classify.relations.tokens import DISEASE, Token
from ontolift.classify.relations.vetoes import STATED

DOUBT = 0.5
CLEAR_HARM = 0.6
"""What a sentence must give a harm that it does not state outright."""
MARGIN = 0.05
"""By how much another treatment must be the likelier cause. A harm often has several."""


class Doubts:
    """Of one abstract. `chances` are those of a use and of a harm that each pair got alone."""

    def __init__(self, sentences: Sequence[Sentence], pairs: Sequence[Pair], chances: Array):
        self._aims = [
            place
            for sentence in sentences
            for group in sentence.groups
            if group.roles & AIMS
            for place in places_of(sentence, group)
        ]
        self._uses: dict[int, dict[int, float]] = defaultdict(dict)
        """For each treatment, its chance with each disease of its sentence, by their starts."""
        self._harms: dict[int, dict[int, float]] = defaultdict(dict)
        """For each disease, its chance with each treatment."""
        for (_, treatment, disease), (use, harm) in zip(pairs, chances.tolist(), strict=True):
            self._uses[treatment.token.start][disease.token.start] = use
            self._harms[disease.token.start][treatment.token.start] = harm

    def weigh(self, statement: Statement) -> Statement:
        relation, score, treatment, disease = statement
        is_doubtful = self._of_harm if relation == "side_effect" else self._of_use
        return statement._replace(score=score * DOUBT if is_doubtful(treatment, disease) else score)

    def _of_use(self, treatment: Place, disease: Place) -> bool:
        return (
            _is_outdone(disease, self._uses[treatment.token.start], 0)
            or _is_a_modifier(disease)
            or self._is_background(disease)
        )

    def _of_harm(self, treatment: Place, disease: Place) -> bool:
        chances = self._harms[disease.token.start]
        is_faint = chances.get(treatment.token.start, 1) < CLEAR_HARM
        return (
            _is_outdone(treatment, chances, MARGIN)
            or (is_faint and not disease.group.roles & STATED)
            or _is_played_down(disease)
        )

    def _is_background(self, disease: Place) -> bool:
        """The patients only have it: its sentence, or the abstract's aim, is about another."""
        if disease.group.roles & AIMS:
            return False
        if any(token.kind == DISEASE for token in _unlisted(disease)):
            return True
        return bool(self._aims) and not any(_are_kin(disease, aim) for aim in self._aims)


def _is_outdone(place: Place, chances: dict[int, float], margin: float) -> bool:
    """Whether a name in another list of its sentence reads better with the same partner."""
    own = chances.get(place.token.start, 1)
    return any(chances.get(token.start, 0) > own + margin for token in _unlisted(place))


def _unlisted(place: Place) -> list[Token]:
    listed = {token.identity for token in place.group.members}
    return [token for token in place.sentence.tokens if token.identity not in listed]


def _is_a_modifier(disease: Place) -> bool:
    """As in "dementia-related", "non-ulcer dyspepsia" and "Parkinson's disease psychosis"."""
    sentence, group, token = disease
    before = sentence.text[: token.start - sentence.start]
    after = sentence.text[token.end - sentence.start :]
    goes_on = after.startswith(" ") and any(one.start == token.end + 1 for one in group.members)
    return goes_on or after.startswith("-") or before.lower().endswith("non-")


def _is_played_down(disease: Place) -> bool:
    """As in "rates of nausea were similar", and "fewer side effects, such as nausea"."""
    symbols, group = disease.sentence.symbols, disease.group
    is_less = not {"LESS", "HELP"}.isdisjoint(symbols[: group.first])
    return "caused" not in group.roles and (is_less or "LIKE" in symbols)


def _are_kin(one: Place, other: Place) -> bool:
    return (
        one.identity == other.identity
        or one.identity in other.ancestors
        or other.identity in one.ancestors
    )
