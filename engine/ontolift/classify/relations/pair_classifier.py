"""The classifier behind findings: it gives each pair of a treatment and a disease its relation."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, product
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse, special
from sklearn.base import BaseEstimator
from sklearn.preprocessing import normalize

from ontolift.classify.arrays import Array, Matrix
from ontolift.classify.counting import TermCounter
from ontolift.classify.evaluation import take
from ontolift.classify.folds import Fold, make_folds
from ontolift.classify.relations.classifiers import SentenceClassifier
from ontolift.classify.relations.context import context_features
from ontolift.classify.relations.guessing import NameGuesser
from ontolift.classify.relations.pairs import PAIR_TERMS, Pair, leaning, pairs_in
from ontolift.classify.relations.sentences import Sentence, split_sentences, wording
from ontolift.classify.relations.softmax import PartialSoftmax
from ontolift.classify.relations.statements import Statement
from ontolift.classify.relations.tokens import Token
from ontolift.enriched import EnrichedDocument
from ontolift_loaders.errors import OntoliftError, warn
from ontolift_loaders.relation_corpora import HARM, USE, LabelledText, Possible
from ontolift_loaders.sentences import NONE, RELATIONS

CLASSES = (NONE, *RELATIONS)
_SHARING = np.array([[0, 0.7, 0.7, 0.7], [0, 1, 1, 0], [0, -0.3, 1.2, 0], [0, 0, 0, 1]])
"""Any relation, a use, prevention rather than cure, and harm."""
_USE_AND_HARM = np.array([[0.0, 1, 1, 0], [0, 0, 0, 1]])

_FLAGS = {"shape": 0.3, "verbs": 0.4}
_BAGS = {"context": 2.5, "wording": 1.2, "treatment": 1.0, "disease": 1.0, "both": 0.5}
"""The weight of each kind of term. A bag's rows are normalised first."""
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
"""What a pair's own sentence must give a relation, however well the abstract supports it."""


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
    """Reads each pair and its sentence, and then weighs that against the rest of the abstract.

    The second step learns from readings of publications that the first had not seen, which makes
    its results probabilities. Without abstracts to learn from, it only calibrates.
    """

    min_score = MIN_SCORE

    def fit(self, X: Sequence[Example], y: None = None) -> Self:
        folds = make_folds(np.zeros(len(X)), np.array([one.publication for one in X]), folds=FOLDS)
        found = [_pairs(sentences) for sentences in self._fit_guesser(X, folds)]
        pairs = [pair for own in found for pair in own]
        owner = [at for at, own in enumerate(found) for _ in own]
        known = [_possible(X[at].text, pair) for at, pair in zip(owner, pairs, strict=True)]
        self._count(known)
        possible = np.array([[name in one for name in CLASSES] for one in known])
        once = np.concatenate([_repeats(own) for own in found]) ** -0.5
        weights = once * [_CORPUS_WEIGHTS.get(X[at].text.corpus, 1) for at in owner]
        sure = possible[:, 1:] & (possible.sum(axis=1) == 1)[:, None]
        weights *= 1 + sure @ (np.clip(FEW_PAIRS / (sure.sum(axis=0) + 1), 1, 4) - 1)

        self.counters_ = {kind: TermCounter(min_documents=2) for kind in PAIR_TERMS}
        counts = {kind: c.fit_transform(_terms(pairs, kind)) for kind, c in self.counters_.items()}
        features, prior = _joined(counts), self._prior(pairs)
        labelled = {at: Sentence.whole(one.document) for at, one in enumerate(X) if one.text.label}
        labels = np.array([one.text.label if one.text.label in RELATIONS else NONE for one in X])
        has_sentences = len(labelled) >= LEAST_LABELLED_SENTENCES

        def fit_readers(examples: Array) -> None:
            rows, own = np.isin(owner, examples), [at for at in examples if at in labelled]
            self.reader_ = PartialSoftmax(_SHARING, C=0.5)
            self.reader_.fit(features[rows], possible[rows], weights[rows], prior[rows])
            self.sentence_reader_ = None
            if has_sentences and len(set(labels[own])) > 1:
                self.sentence_reader_ = SentenceClassifier().fit(
                    [labelled[at] for at in own], labels[own]
                )

        readings = np.zeros((len(pairs), len(CLASSES) + len(RELATIONS)))
        for train, test in folds:
            if len(rows := np.flatnonzero(np.isin(owner, test))):
                fit_readers(train)
                readings[rows] = self._read(take(pairs, rows), features[rows], prior[rows])
        fit_readers(np.arange(len(X)))
        logits = readings[:, : len(CLASSES)]
        self.calibration_ = PartialSoftmax(np.eye(len(CLASSES))[1:], C=0.005)
        self.calibration_.fit(_odds(readings), possible, weights, self._blend(readings))

        abstracts = [at for at, own in enumerate(found) if own and X[at].text.annotations]
        self.context_ = None
        if len(abstracts) >= LEAST_ABSTRACTS:
            parts, rows = _split(readings, found), np.flatnonzero(np.isin(owner, abstracts))
            context = [_context(X[at].document, found[at], parts[at]) for at in abstracts]
            # Abstracts that mark only harms cannot say how often a use is meant.
            is_marked = [any(known[row] <= kind for row in rows) for kind in (USE, HARM)]
            self.context_ = PartialSoftmax(_USE_AND_HARM * np.c_[is_marked], C=0.5)
            self.context_.fit(np.vstack(context), possible[rows], once[rows] ** 1.5, logits[rows])
        return self

    @property
    def knows_none(self) -> bool:
        return NONE in self.pairs_

    def statements(self, documents: Sequence[EnrichedDocument]) -> Iterator[list[Statement]]:
        """For each document, the likeliest relation of each pair that its sentence supports."""
        split = [_prose(split_sentences(document)) for document in documents]
        found = list(map(_pairs, self.guesser_.transform(split) if self.guesser_ else split))
        if not (pairs := [pair for own in found for pair in own]):
            yield from ([] for _ in documents)
            return
        counts = {kind: c.transform(_terms(pairs, kind)) for kind, c in self.counters_.items()}
        parts = _split(self._read(pairs, _joined(counts), self._prior(pairs)), found)
        for document, sentences, own, readings in zip(documents, split, found, parts, strict=True):
            logits, blend = readings[:, : len(CLASSES)], self._blend(readings)
            alone = chances = self.calibration_.predict_proba(_odds(readings), blend)
            if own and self.context_ and len(sentences) >= LEAST_SENTENCES:
                chances = self.context_.predict_proba(_context(document, own, readings), logits)
            yield list(_stated(own, alone, chances))

    def _read(self, pairs: Sequence[Pair], features: Matrix, prior: Array) -> Array:
        """Each pair's logits, and after them its whole sentence's log odds of each relation."""
        odds = np.zeros((len(pairs), len(RELATIONS)))
        if self.sentence_reader_:
            rows = [list(own) for _, own in groupby(pairs, key=lambda pair: pair.frame.row)]
            chances = self.sentence_reader_.chances([own[0].sentence.unguessed for own in rows])
            for relation, column in chances.items():
                own = np.repeat(special.logit(column), list(map(len, rows)))
                odds[:, RELATIONS.index(relation)] = own
        return np.hstack([self.reader_.decision_function(features, prior), odds])

    def _blend(self, readings: Array) -> Array:
        """Where calibration starts from: a small corpus could not tell how to mix the two."""
        logits, of_sentences = np.hsplit(readings, [len(CLASSES)])
        share = SENTENCES_SHARE if self.sentence_reader_ else 0
        odds = (1 - share) * (logits[:, 1:] - logits[:, :1]) + share * of_sentences.clip(-6, 6)
        return np.asarray(np.c_[np.zeros(len(odds)), odds])

    def _fit_guesser(self, X: Sequence[Example], folds: Sequence[Fold]) -> list[list[Sentence]]:
        """Each example's sentences, with the guesses of a guesser that had not seen them."""
        sentences = [_prose(example.sentences()) for example in X]
        marked = [
            at for at, one in enumerate(X) if one.text.names and one.text.label and sentences[at]
        ]
        self.guesser_ = None
        if len(marked) < LEAST_LABELLED_SENTENCES:
            return sentences

        def guesser(among: Sequence[int]) -> NameGuesser:
            names = [X[at].text.names for at in among]
            return NameGuesser().fit([sentences[at][0].unguessed for at in among], names)

        self.guesser_ = guesser(marked)
        for train, test in folds:
            # Corpora that mark only some names would call a good guess no relation.
            unseen = [at for at in test if X[at].text.corpus != "ade"]
            guessed = guesser(np.intersect1d(marked, train).tolist()).transform(
                take(sentences, unseen)
            )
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
    def ids(entity: Token) -> list[str]:
        names = (n for n in text.names if n.start < entity.end and entity.start < n.end)
        return [id_ for name in names if name.kind == entity.kind for id_ in name.ids]

    if text.label in RELATIONS and not text.relations:
        # Where only the sentence has a label, the patterns say which pair it is about.
        is_best = pair.frame.row.best[text.label] == (pair.frame.treatments, pair.frame.diseases)
        return frozenset([text.label]) if is_best else text.others
    marked = filter(None, map(text.relations.get, product(ids(pair.treatment), ids(pair.disease))))
    return min(marked, key=len, default=text.others)


def _terms(pairs: Sequence[Pair], kind: str) -> Iterator[dict[str, None]]:
    return map(dict.fromkeys, map(PAIR_TERMS[kind], pairs))


def _joined(counts: Mapping[str, Matrix]) -> Matrix:
    flags = [counts[kind] * weight for kind, weight in _FLAGS.items()]
    bags = [normalize(counts[kind]) * weight for kind, weight in _BAGS.items()]
    return sparse.hstack(flags + bags, format="csr")


def _split(rows: Array, pairs: Sequence[Sequence[Pair]]) -> list[Array]:
    return np.split(rows, np.cumsum([len(own) for own in pairs])[:-1])


def _odds(readings: Array) -> Array:
    logits, of_sentences = np.hsplit(readings, [len(CLASSES)])
    return np.asarray(np.clip(np.hstack([logits[:, 1:] - logits[:, :1], of_sentences]), -6, 6) / 2)


def _context(document: EnrichedDocument, pairs: Sequence[Pair], readings: Array) -> Array:
    chances = special.softmax(readings[:, : len(CLASSES)], axis=1) @ _USE_AND_HARM.T
    # About centred, so that the penalty does not fall on the intercept.
    return np.hstack([_odds(readings) / 2, context_features(document, pairs, chances) - 0.3])


def _stated(pairs: Sequence[Pair], alone: Array, chances: Array) -> Iterator[Statement]:
    """A pair that a sentence names twice is stated once. To prevent is one way to be used for."""
    found = []
    for pair, own, (_, cure, prevent, harm) in zip(pairs, alone, chances.tolist(), strict=True):
        if harm > cure + prevent:
            relation, score, support = "side_effect", harm, own[3]
        elif prevent > cure and not prevent < MIN_SCORE <= cure + prevent:
            relation, score, support = "prevent", prevent, own[1] + own[2]
        else:
            relation, score, support = "cure", cure + prevent, own[1] + own[2]
        if support >= min(SUPPORT, score):
            found.append((pair, relation, score))
    for _, same_sentence in groupby(found, key=lambda one: one[0].sentence.start):
        best: dict[tuple[str, str], tuple[Pair, str, float]] = {}
        for one in same_sentence:
            key = one[0].identity
            best[key] = max(best.get(key, one), one, key=lambda one: one[2])
        for pair, relation, score in best.values():
            groups = pair.frame.treatments, pair.frame.diseases
            yield Statement(pair.sentence, relation, score, pair.treatment, pair.disease, groups)
