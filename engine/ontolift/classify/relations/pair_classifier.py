"""The classifier behind findings: it gives each pair of a treatment and a disease its relation."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, product
from operator import attrgetter
from typing import NamedTuple, Self

import numpy as np
from scipy import special
from sklearn.base import BaseEstimator

from ontolift.classify.arrays import Array, Matrix
from ontolift.classify.counting import TermCounter
from ontolift.classify.evaluation import take
from ontolift.classify.folds import Fold, make_folds
from ontolift.classify.relations.classifiers import SentenceClassifier
from ontolift.classify.relations.context import USE_AND_HARM, Abstract, ContextReader
from ontolift.classify.relations.guessing import NameGuesser
from ontolift.classify.relations.pairs import PAIR_TERMS, Pair, leaning, pairs_in
from ontolift.classify.relations.sentences import Sentence, split_sentences, wording
from ontolift.classify.relations.softmax import PartialSoftmax
from ontolift.classify.relations.statements import Place, Statement
from ontolift.classify.relations.terms import split_like, term_matrix
from ontolift.classify.relations.vetoes import (
    is_an_event,
    is_the_complaint,
    may_be_harm,
    may_be_treated,
)
from ontolift.enriched import EnrichedDocument
from ontolift_loaders.errors import OntoliftError, warn
from ontolift_loaders.relation_corpora import LabelledText, Possible
from ontolift_loaders.sentences import NONE, RELATIONS

CLASSES = (NONE, *RELATIONS)
_SHARING = np.array([[0, 0.7, 0.7, 0.7], [0, 1, 1, 0], [0, -0.3, 1.2, 0], [0, 0, 0, 1]])
"""Any relation, a use, prevention rather than cure, and harm."""
_CORPUS_WEIGHTS = {"sentences": 1.5, "ade": 0.5}
"""ADE is large, and of one genre."""

MIN_SCORE = 0.5
SENTENCES_SHARE = 0.4
FOLDS = 3
LEAST_PAIRS = 3
FEW_PAIRS = 200
"""The pairs of a relation that has fewer weigh more: it is rare in the corpus, not in texts."""
LEAST_LABELLED_SENTENCES = 200
LEAST_ABSTRACTS = 100
LEAST_SENTENCES = 4
"""A shorter text gives its pairs no context."""
MOST_TOKENS = 500
"""A longer sentence is a list, and would have pairs by the thousand."""
SUPPORT = 0.3
"""What a pair's best sentence must give its relation, however well the abstract supports it."""


class Example(NamedTuple):
    text: LabelledText
    document: EnrichedDocument

    @property
    def publication(self) -> str:
        return self.text.document.pmid or wording(self.document.text)

    def sentences(self) -> list[Sentence]:
        if self.text.annotations:
            return list(split_sentences(self.document))
        return [Sentence.whole(self.document)]


class PairClassifier(BaseEstimator):
    """Reads each pair in its sentence, and then weighs all that an abstract says of the two.

    Calibration and the second step learn from readings of publications that the first had not
    seen, which makes their results probabilities.
    """

    min_score = MIN_SCORE

    def fit(self, X: Sequence[Example], y: None = None) -> Self:
        folds = make_folds(np.zeros(len(X)), np.array([one.publication for one in X]), folds=FOLDS)
        split = self._fit_guesser(X, folds)
        found = list(map(_pairs, split))
        pairs = [pair for own in found for pair in own]
        owner = [at for at, own in enumerate(found) for _ in own]
        known = [_possible(X[at].text, p) for at, p in zip(owner, pairs, strict=True)]
        self._count(known)
        possible = _marks(known)
        weights = np.concatenate([_repeats(own) for own in found]) ** -0.5
        weights *= [_CORPUS_WEIGHTS.get(X[at].text.corpus, 1) for at in owner]
        sure = possible[:, 1:] & (possible.sum(axis=1) == 1)[:, None]
        weights *= 1 + sure @ (np.clip(FEW_PAIRS / (sure.sum(axis=0) + 1), 1, 4) - 1)

        self.counters_: dict[str, TermCounter] = {}
        features, prior = term_matrix(pairs, PAIR_TERMS, self.counters_), self._prior(pairs)
        labelled = {at: Sentence.whole(one.document) for at, one in enumerate(X) if one.text.label}
        labels = np.array([one.text.label if one.text.label in RELATIONS else NONE for one in X])
        has_sentences = len(labelled) >= LEAST_LABELLED_SENTENCES

        def fit_readers(examples: Array) -> None:
            rows, own = np.isin(owner, examples), [at for at in examples if at in labelled]
            self.reader_ = PartialSoftmax(_SHARING, C=0.5)
            self.reader_.fit(features[rows], possible[rows], weights[rows], prior[rows])
            self.sentence_reader_ = None
            if has_sentences and len(set(labels[own])) > 1:
                sentences = [labelled[at] for at in own]
                self.sentence_reader_ = SentenceClassifier().fit(sentences, labels[own])

        readings = np.zeros((len(pairs), 2 * len(RELATIONS)))
        for train, test in folds:
            if len(rows := np.flatnonzero(np.isin(owner, test))):
                fit_readers(train)
                readings[rows] = self._read(take(pairs, rows), features[rows], prior[rows])
        fit_readers(np.arange(len(X)))
        self.calibration_ = PartialSoftmax(np.eye(len(CLASSES))[1:], C=0.005)
        self.calibration_.fit(readings / 2, possible, weights, self._blend(readings))

        parts = split_like(self._calibrated(readings), found)
        whole = [at for at, own in enumerate(found) if own and X[at].text.annotations]
        self.context_ = None
        if len(whole) >= LEAST_ABSTRACTS:
            abstracts = [Abstract(split[at], found[at], parts[at]) for at in whole]
            known = [
                _marked(X[at].text, *(side[id_] for side, id_ in zip(one.sides, key, strict=True)))
                for at, one in zip(whole, abstracts, strict=True)
                for key in one.keys
            ]
            self.context_ = ContextReader().fit(abstracts, _marks(known))
        return self

    @property
    def knows_none(self) -> bool:
        return NONE in self.pairs_

    def statements(self, documents: Sequence[EnrichedDocument]) -> Iterator[list[Statement]]:
        """For each document, the likeliest relation of each pair, in the order of the text."""
        split = [_prose(split_sentences(document)) for document in documents]
        split = self.guesser_.transform(split) if self.guesser_ else split
        found = list(map(_pairs, split))
        parts = [np.zeros((0, len(CLASSES)))] * len(found)
        if pairs := [pair for own in found for pair in own]:
            features = term_matrix(pairs, PAIR_TERMS, self.counters_)
            parts = split_like(
                self._calibrated(self._read(pairs, features, self._prior(pairs))), found
            )
        abstracts = {
            at: Abstract(sentences, found[at], parts[at])
            for at, sentences in enumerate(split)
            if self.context_ and found[at] and len(sentences) >= LEAST_SENTENCES
        }
        weighed = (
            self.context_.chances([*abstracts.values()]) if self.context_ and abstracts else []
        )
        chances = dict(zip(abstracts, weighed, strict=True))
        for at, (own, alone) in enumerate(zip(found, parts, strict=True)):
            if at in abstracts:
                yield _once(_in_context(abstracts[at], chances[at], own, alone))
            else:
                yield _once(filter(_may_hold, map(_statement, own, alone, alone @ USE_AND_HARM.T)))

    def _calibrated(self, readings: Array) -> Array:
        return self.calibration_.predict_proba(readings / 2, self._blend(readings))

    def _read(self, pairs: Sequence[Pair], features: Matrix, prior: Array) -> Array:
        """Each pair's log odds of each relation, and after them those of its whole sentence."""
        logits = self.reader_.decision_function(features, prior)
        rows = [list(own) for _, own in groupby(pairs, key=lambda pair: pair.frame.row)]
        whole = np.zeros((len(rows), len(RELATIONS)))
        if self.sentence_reader_:
            sentences = [own[0].disease.sentence.unguessed for own in rows]
            for relation, chances in self.sentence_reader_.chances(sentences).items():
                whole[:, RELATIONS.index(relation)] = special.logit(chances)
        whole = whole.repeat([len(own) for own in rows], axis=0)
        return np.hstack([logits[:, 1:] - logits[:, :1], whole]).clip(-6, 6)

    def _blend(self, readings: Array) -> Array:
        """Where calibration starts from: a small corpus could not tell how to mix the two."""
        of_pairs, of_sentences = np.hsplit(readings, 2)
        share = SENTENCES_SHARE if self.sentence_reader_ else 0
        odds = np.where(self.learned_, (1 - share) * of_pairs + share * of_sentences, -30)
        return np.asarray(np.c_[np.zeros(len(odds)), odds])

    def _fit_guesser(self, X: Sequence[Example], folds: Sequence[Fold]) -> list[list[Sentence]]:
        """Each example's sentences, with the guesses of a guesser that had not seen them."""
        sentences = [_prose(example.sentences()) for example in X]
        marked = [at for at, (t, _) in enumerate(X) if t.names and t.label and sentences[at]]
        self.guesser_ = None
        if len(marked) < LEAST_LABELLED_SENTENCES:
            return sentences

        def guesser(among: Sequence[int] | Array) -> NameGuesser:
            names = [X[at].text.names for at in among]
            return NameGuesser().fit([sentences[at][0].unguessed for at in among], names)

        self.guesser_ = guesser(marked)
        for train, test in folds:
            # Corpora that mark only some names would call a good guess no relation.
            unseen = [at for at in test if X[at].text.corpus != "ade"]
            guessed = guesser(np.intersect1d(marked, train)).transform(take(sentences, unseen))
            for at, own in zip(unseen, guessed, strict=True):
                sentences[at] = own
        return sentences

    def _prior(self, pairs: Sequence[Pair]) -> Array:
        """What speaks for a relation that was never learned speaks for none, not for another."""
        leanings = np.array([leaning(pair) for pair in pairs])
        unlearned = np.max(leanings * ~self.learned_, axis=1, initial=0)
        return np.asarray(np.c_[unlearned, np.where(self.learned_, leanings, -30)])

    def _count(self, known: Sequence[Possible]) -> None:
        """A use of either kind counts as a cure, and a pair that may be anything else as none."""
        counts = Counter(min(one, key=CLASSES.index) for one in known if len(one) < len(CLASSES))
        self.pairs_ = dict(counts.most_common())
        learned = [name for name in CLASSES if counts[name] >= LEAST_PAIRS]
        if len(learned) < 2:
            raise OntoliftError(
                f"Training needs {LEAST_PAIRS} different sentences or more for each of two of "
                f"{', '.join(CLASSES)}, each naming a treatment and a disease that the graph "
                "has with their semantic types."
            )
        self.learned_ = np.isin(RELATIONS, learned)


def _prose(sentences: Iterable[Sentence]) -> list[Sentence]:
    kept = []
    for sentence in sentences:
        if len(sentence.tokens) <= MOST_TOKENS:
            kept.append(sentence)
        else:
            warn(f"{sentence.document}: left out a sentence of more than {MOST_TOKENS} words.")
    return kept


def _pairs(sentences: Sequence[Sentence]) -> list[Pair]:
    return [pair for sentence in sentences for pair in pairs_in(sentence)]


def _repeats(pairs: Sequence[Pair]) -> list[int]:
    """How often a text has each of its pairs. It labels them all at once."""
    counts = Counter(pair.identity for pair in pairs)
    return [counts[pair.identity] for pair in pairs]


def _possible(text: LabelledText, pair: Pair) -> Possible:
    if text.label in RELATIONS and not text.relations:
        # Where only the sentence has a label, the patterns say which pair it is about.
        is_best = pair.frame.row.best[text.label] == (pair.frame.treatments, pair.frame.diseases)
        return frozenset([text.label]) if is_best else text.others
    return _marked(text, [pair.treatment], [pair.disease])


def _marked(text: LabelledText, *sides: Sequence[Place]) -> Possible:
    """What the text says of the names that it marks at a treatment's and a disease's places."""

    def ids(places: Sequence[Place]) -> Iterator[str]:
        for name, (_, _, token) in product(text.names, places):
            if name.kind == token.kind and name.start < token.end and token.start < name.end:
                yield from name.ids

    marked = (text.relations.get((one, other)) for one, other in product(*map(ids, sides)))
    return min(filter(None, marked), key=len, default=text.others)


def _marks(known: Sequence[Possible]) -> Array:
    return np.array([[name in one for name in CLASSES] for one in known])


def _in_context(
    abstract: Abstract, chances: Array, pairs: Sequence[Pair], alone: Array
) -> Iterator[Statement]:
    """For each link, the sentence that best states its relation, and others that state it well."""
    for link, own in zip(abstract.links, chances, strict=True):
        is_harm = own[1] > own[0]
        if is_harm and is_the_complaint(abstract.sides[1][link.disease.identity]):
            continue
        stated = [
            (alone[at] @ USE_AND_HARM[int(is_harm)], one)
            for at in link.pairs
            if _may_hold(one := _statement(pairs[at], alone[at], own))
            and (not is_harm or is_an_event(one.disease))
        ]
        if stated and (best := max(support for support, _ in stated)) >= min(SUPPORT, own.max()):
            yield from (one for support, one in stated if support >= min(best, MIN_SCORE))
        elif is_harm and link.gap and "HARM" in link.disease.sentence.symbols:
            one = Statement("side_effect", float(own[1]), link.treatment, link.disease)
            if _may_hold(one) and is_an_event(one.disease):
                yield one


def _may_hold(statement: Statement) -> bool:
    relation, _, treatment, disease = statement
    return may_be_harm(treatment, disease) if relation == "side_effect" else may_be_treated(disease)


def _statement(pair: Pair, alone: Array, chances: Array) -> Statement:
    """`chances` are of a use and of a harm. To prevent is one way to be used for."""
    (use, harm), share = chances.tolist(), float(alone[2] / (alone[1] + alone[2]))
    if harm > use:
        return Statement("side_effect", harm, pair.treatment, pair.disease)
    if share > 0.5 and not use * share < MIN_SCORE <= use:
        return Statement("prevent", use * share, pair.treatment, pair.disease)
    return Statement("cure", use, pair.treatment, pair.disease)


def _once(statements: Iterable[Statement]) -> list[Statement]:
    """A pair that a sentence names twice is stated once."""
    best = {
        (one.disease.sentence.start, one.treatment.identity, one.disease.identity): one
        for one in sorted(statements, key=attrgetter("score"))
    }
    order = attrgetter("disease.sentence.start", "treatment.token.start", "disease.token.start")
    return sorted(best.values(), key=order)
