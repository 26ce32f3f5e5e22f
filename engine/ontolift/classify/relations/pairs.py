"""The pairs of a treatment and a disease in a sentence, and the terms that describe each."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import groupby, product, takewhile
from typing import NamedTuple

import numpy as np

from ontolift.classify.arrays import Array
from ontolift.classify.evaluation import take
from ontolift.classify.relations.features import runs, stem
from ontolift.classify.relations.roles import Group, symbol_of
from ontolift.classify.relations.sentences import Sentence
from ontolift.classify.relations.statements import MOST_CANDIDATES, Place, best_pair, places_of
from ontolift.classify.relations.terms import Kind
from ontolift.classify.relations.tokens import DISEASE, MARK, TREATMENT, Token
from ontolift.text.words import plain_words
from ontolift_loaders.sentences import RELATIONS

_CLAUSE_ENDS = frozenset([";", "but", "whereas"])
_AIMS = frozenset(["treated", "prevented"])
_DIRECTIONS = {
    **dict.fromkeys(["LESS", "HELP", "PREVENT"], "down"),
    **dict.fromkeys(["CAUSE", "MORE", "ONSET", "HARM"], "up"),
    **{cue: cue for cue in ("TREAT", "CAUSED", "AFTER", "LINK", "PATIENT", "STOP", "for")},
}


class Frame:
    """A list of treatments and a list of diseases, with the rest of their sentence around them.

    In "A relieved B-induced pain", the frame of A and pain leaves "B-induced" out.
    """

    def __init__(self, row: "Row", treatments: Group, diseases: Group) -> None:
        self.row, self.treatments, self.diseases = row, treatments, diseases
        own, its = row.place[treatments.first], row.place[diseases.first]
        left_out = {at for at in row.causes if at != own}
        kept = [at for at in range(len(row.words)) if not {at, at - 1} & left_out]
        self.words, self.symbols = take(row.words, kept), take(row.symbols, kept)
        self.places = {TREATMENT: kept.index(own), DISEASE: kept.index(its)}
        for kind, at in self.places.items():
            self.words[at] = self.symbols[at] = f"@{kind}"
        first, last = sorted(self.places.values())
        self.gap = slice(first + 1, last)
        self.order = "TD" if own < its else "DT"
        cause = next((at for at, caused in row.causes.items() if caused == its), None)
        if row.symbols[its + 1 : its + 3] == ["CAUSED", TREATMENT]:
            cause = its + 2
        self.cause = "none" if cause is None else "own" if cause == own else "other"
        self.is_a_cause = own in row.causes
        outwards = self.symbols[self.gap][:: -1 if own < its else 1]
        near = list(takewhile(lambda symbol: symbol not in _CLAUSE_ENDS, outwards))
        self.is_apart = TREATMENT in near and near != outwards
        """The disease stands in another clause, with a treatment of its own."""

    @cached_property
    def verbs(self) -> list[str]:
        """Whether the words that govern the disease speak of more of it or of less."""
        at = self.places[DISEASE]
        crossed = "crossed" if TREATMENT in self.symbols[self.gap] else "clear"
        sides = {"<": self.symbols[at::-1][1:13], ">": self.symbols[at + 1 : at + 9]}
        if self.order == "DT":
            sides["T<"] = self.symbols[self.gap][::-1]
        else:
            sides["T>"] = self.symbols[self.gap]
        found = {side: _directions(symbols) for side, symbols in sides.items()}
        terms = [f"cause {self.cause} {self.is_a_cause}"]
        for side, (first, second) in found.items():
            prefixes = ("", f"{self.order} ", f"{self.order} {crossed} ", f"{self.cause} ")
            terms += [f"{prefix}{side}{first}" for prefix in prefixes]
            terms.append(f"{self.order} {side}{first} {second}")
        terms.append(" ".join([self.order, *(first for first, _ in found.values())]))
        before = _directions(self.symbols[self.places[TREATMENT] :: -1][1:7])[0]
        if self.order == "DT" and _outline(self.symbols[self.gap]) == ["CAUSE"]:
            terms.append("led to it")  # As in "liver failure leading to transplantation".
        if "PREVENT" in takewhile(lambda symbol: symbol not in ("PATIENT", DISEASE), sides["<"]):
            terms.append("guarded against")
        if before == "STOP" and "down" in (found["<"][0], found[">"][0]):
            terms.append("stopped down")  # As in "the cough resolved after stopping it".
        terms.append(f"{self.order} {before} T {found['<'][0]}")
        return terms

    @cached_property
    def shape(self) -> list[str]:
        """How the two stand to each other, and what the patterns of `roles` make of them."""
        between = self.symbols[self.gap]
        crossed = f"{min(between.count(TREATMENT), 2)}{min(between.count(DISEASE), 2)}"
        near = "near" if crossed == "00" and len(between) < 12 else "far"
        terms = [f"{self.order} {term}" for term in (crossed, f"gap{len(between).bit_length()}")]
        terms += [f"between {symbol}" for symbol in between if symbol != "w"]
        if "HARM" in self.symbols and len(self.diseases.members) > 2:
            terms.append("harms listed")
        if self.is_apart:
            terms.append("other clause")
        if not self.diseases.roles & _AIMS and self.row.has_an_aim:
            terms.append(f"another aim {'present' in self.diseases.roles}")
        own = [sorted(group.roles) or ["plain"] for group in (self.treatments, self.diseases)]
        terms += [f"T {role}" for role in own[0]] + [f"D {role}" for role in own[1]]
        terms += [f"{near} {self.order} {role}" for role in (*own[0], *own[1])]
        terms += [f"{a} {b}" for a, b in product(*own)]
        for relation, (treatments, diseases) in self.row.best.items():
            fits = f"{treatments is self.treatments:d}{diseases is self.diseases:d}"
            terms.append(f"{relation} {fits}")
            terms += [f"{relation} {role}" for role in own[1] if fits == "11"]
        return terms + self.row.signals

    @cached_property
    def context(self) -> list[str]:
        """The words and cues between the two, and on either side of each."""
        words, symbols = self.words[self.gap], _outline(self.symbols[self.gap])
        terms = runs(["^", *words, "$"], 2) if len(words) < 16 else [f"far {w}" for w in words]
        terms += [f"cues {run}" for run in runs(["^", *symbols, "$"], 3)]
        terms = [f"{self.order} {term}" for term in terms]
        terms += [f"{self.order} all {' '.join(row)}" for row in (words, symbols) if len(row) < 6]
        for kind, at in self.places.items():
            for side, step in (("<", -1), (">", 1)):
                terms += _beside(kind + side, self.words[at::step][1:], self.symbols[at::step][1:])
        return terms


class Row:
    """A sentence in which each list of entities is one item, and asides in brackets are none."""

    def __init__(self, sentence: Sentence) -> None:
        self.words: list[str] = []
        self.symbols: list[str] = []
        self.place: dict[int, int] = {}
        """Of each group in the row, by its first token."""
        ends = {group.first: group.last for group in sentence.groups}
        tokens, at = sentence.tokens, 0
        while at < len(tokens):
            if at in ends:
                self.place[at] = len(self.words)
            if (end := _end_of_aside(tokens, at)) is None:
                self.symbols.append(sentence.symbols[at])
                self.words.append(_word(tokens[at]))
            at = (end or ends.get(at, at)) + 1
        self.causes = {
            at: at + 2 + caused[1].count("w")
            for at, symbol in enumerate(self.symbols)
            if symbol == TREATMENT
            and self.words[at + 1 : at + 2] in (["induc"], ["associ"], ["relat"], ["evok"])
            and (caused := re.match(r"((?:w )*)DISEASE", " ".join(self.symbols[at + 2 : at + 6])))
        }
        """The place of each treatment that is named as a cause, and of what it caused."""
        self.has_an_aim = any(group.roles & _AIMS for group in sentence.groups)
        self.signals = [f"has {symbol}" for symbol in self.symbols if symbol.isupper()]
        self.best = {relation: best_pair(sentence, relation) for relation in RELATIONS}

    @cached_property
    def wording(self) -> list[str]:
        return runs(self.words, 2)


class Pair(NamedTuple):
    frame: Frame
    treatment: Place
    disease: Place

    @property
    def identity(self) -> tuple[str, str]:
        return self.treatment.identity, self.disease.identity


def groups_in(sentence: Sentence, kind: str) -> list[Group]:
    return [group for group in sentence.groups if group.kind == kind][:MOST_CANDIDATES]


def pairs_in(sentence: Sentence) -> Iterator[Pair]:
    if lists := list(product(groups_in(sentence, TREATMENT), groups_in(sentence, DISEASE))):
        row = Row(sentence)
        for both in lists:
            frame = Frame(row, *both)
            if not (frame.is_apart and frame.order == "TD"):
                for treatment, disease in product(*(places_of(sentence, one) for one in both)):
                    yield Pair(frame, treatment, disease)


def _naming(place: Place) -> list[str]:
    """What kind of name it has, and what touches it: "heart" before "failure", say."""
    sentence, group, entity = place
    own = [f"above{len(place.ancestors).bit_length()}", f"listed{min(len(group.members), 4)}"]
    own += [f"words{min(len(plain_words(entity.text)), 3)}"]
    own += [f"{role} later" for role in group.roles if entity is not group.members[0]]
    if mention := entity.mention:
        own += [*mention.types, f"confidence{int((mention.confidence or 0) * 5)}"]
        own += [flag for flag in ("negated", "uncertain", "approximate") if getattr(mention, flag)]
    elif entity is sentence.guessed:
        own.append("guessed")
    at = sentence.tokens.index(entity, group.first)
    own += [f"after {symbol_of(token)}" for token in sentence.tokens[max(at - 1, 0) : at]]
    own += [f"before {symbol_of(token)}" for token in sentence.tokens[at + 1 : at + 2]]
    return [f"{entity.kind} {term}" for term in own]


def ancestry(place: Place) -> list[str]:
    text = place.token.text
    return [place.identity, *place.ancestors, *map(stem, plain_words(text)), f"-{text[-4:]}"]


def surroundings(place: Place) -> Iterator[str]:
    sentence, group, _ = place
    for side, at, step in (("<", group.first, -1), (">", group.last, 1)):
        words = list(map(_word, sentence.tokens[at::step][1:7]))
        yield from _beside(side, words, sentence.symbols[at::step][1:])


def _beside(side: str, words: Sequence[str], symbols: Sequence[str]) -> list[str]:
    """The terms of what stands on one side of a list, given from the list outwards."""
    cues = _outline(symbols[:12])
    terms = [f"{side}~{word}" for word in words[:6]] + [f"{side}cue {cue}" for cue in cues[:5]]
    terms += [f"{side}{' '.join(words[:size])}" for size in (1, 2, 3)]
    return terms + [f"{side}cues {' '.join(cues[:size])}" for size in (1, 2, 3, 4)]


_LEANINGS = {
    # What a term adds to the log odds of a cure, a prevention and a side effect.
    "D caused": (-1, -1, 2.5),
    "D came after": (-0.5, -0.5, 1.5),
    "D arose": (-0.5, -0.5, 1),
    "D treated": (1, 0, -1.5),
    "D present": (0, -1, -1),
    "D prevented": (-1, 2, -1),
    "T blamed": (-0.5, -0.5, 1),
    "T set aside": (-1, -1, -1),
    "side_effect 11": (0, 0, 0.5),
    "other clause": (-4, -4, -4),
    "D absent": (-2, 0, 0),
    "harms listed": (-1.5, -1.5, 1.5),
    "stopped down": (-2, -2, 3),
    "led to it": (1, 0, -4),
    "guarded against": (-1, 1.5, 0),
    "has HARM": (0, 0, 0.7),
    "has PREVENT": (0, 1, 0),
    "has VACCINE": (0, 1, 0),
    "has RISK": (-0.5, 0.5, 0.5),
    "<up": (-1, -1, 1.5),
    "<down": (1, 1, -1.5),
    ">down": (0.5, 0.5, -1),
    "TD <LINK": (-1, -1, 1.5),
    "DT clear >LINK": (-1, -1, 1),
    "DT clear >AFTER": (0, 0, 0.5),
    "DT clear >CAUSED": (-1, -1, 1),
    "DT clear >up": (-0.5, -0.5, 1),
    "own <-": (-1, -1, 1),
    "other <down": (1, 1, -2),
    "cause other False": (0, 0, -2.5),
    "another aim True": (-1, -1, -1),
}


def leaning(pair: Pair) -> Array:
    """What the wording suggests before any training: a corpus may hold only a few side effects."""
    terms = dict.fromkeys(pair.frame.shape + pair.frame.verbs)
    return np.asarray(np.sum([(0.0, 0, 0), *filter(None, map(_LEANINGS.get, terms))], axis=0))


PAIR_TERMS = {
    "shape": Kind(lambda p: p.frame.shape + _naming(p.treatment) + _naming(p.disease), 0.3, False),
    "verbs": Kind(lambda pair: pair.frame.verbs, 0.4, False),
    "context": Kind(lambda pair: pair.frame.context, 2.5),
    "wording": Kind(lambda pair: pair.frame.row.wording, 1.2),
    "treatment": Kind(lambda pair: ancestry(pair.treatment), 1.0),
    "disease": Kind(lambda pair: ancestry(pair.disease), 1.0),
    "both": Kind(lambda pair: [" ".join(pair.identity)], 0.5),
}


def _word(token: Token) -> str:
    return symbol_of(token) if token.kind == MARK or token.is_entity else _stems(token.text)


@lru_cache(maxsize=100_000)
def _stems(text: str) -> str:
    return " ".join(map(stem, plain_words(text)))


def _directions(symbols: Sequence[str]) -> tuple[str, str]:
    """The first two, before the clause ends. "No" and "not" belong to the one that they touch."""
    found: list[str] = []
    for at, symbol in enumerate(symbols):
        if symbol in _CLAUSE_ENDS or len(found) == 2:
            break
        if symbol in _DIRECTIONS:
            is_denied = "NOT" in symbols[max(at - 2, 0) : at + 3]
            found.append("not " * is_denied + _DIRECTIONS[symbol])
    first, second, *_ = *found, "-", "-"
    return first, second


def _outline(symbols: Sequence[str]) -> list[str]:
    return [symbol for symbol, _ in groupby(s for s in symbols if s != "w")]


def _end_of_aside(tokens: Sequence[Token], at: int) -> int | None:
    """Where the bracket that opens here closes, if it holds no treatment or disease."""
    if tokens[at].text == "(":
        for end in range(at + 1, min(at + 40, len(tokens))):
            if tokens[end].is_entity:
                break
            if tokens[end].text == ")":
                return end
    return None
