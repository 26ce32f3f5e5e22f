"""The classifier behind findings: it gives each pair of a treatment and a disease its relation."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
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
from ontolift.classify.relations.context import context_features
from ontolift.classify.relations.guessing import NameGuesser
from ontolift.classify.relations.pairs import PAIR_TERMS, Pair, leaning, pairs_in
from ontolift.classify.relations.sentences import Sentence, split_sentences, wording
from ontolift.classify.relations.softmax import PartialSoftmax
from ontolift.classify.relations.statements import Statement, best_pair
from ontolift.classify.relations.tokens import Token
from ontolift.enriched import EnrichedDocument
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.relation_corpora import LabelledText, Possible
from ontolift_loaders.sentences import NONE, RELATIONS

CLASSES = (NONE, *RELATIONS)
_SHARING = np.array([[0, 0.7, 0.7, 0.7], [0, 1, 1, 0], [0, -0.3, 1.2, 0], [0, 0, 0, 1]])
"""Any relation, a use, prevention rather than cure, and harm."""
_USE_AND_HARM = np.array([[0.0, 1, 1, 0], [0, 0, 0, 1]])

_FLAGS = {"shape": 0.3, "verbs": 0.4}
_BAGS = {"context": 2.5, "wording": 1.2, "treatment": 1.0, "disease": 1.0, "both": 0.5}
"""The weight of each kind of term. A bag's rows are normalised first."""
_CORPUS_WEIGHTS = {"sentences": 1.5, "ade": 0.5}

FOLDS = 3
LEAST_PAIRS = 3
FEW_PAIRS = 200
"""The pairs of a relation that has fewer weigh more: it is rare in the corpus, not in texts."""
LEAST_MARKED_SENTENCES = 200
LEAST_ABSTRACTS = 100
LEAST_SENTENCES = 4
"""A shorter text gives its pairs no context."""
SUPPORT = 0.3
"""What a pair's own sentence must give a relation, however well the abstract supports it."""


class Example(NamedTuple):
    text: LabelledText
    document: EnrichedDocument

    @property
    def publication(self) -> str:
        return self.text.document.pmid or wording(self.document.text)

    def sentences(self) -> list[Sentence]:
        is_abstract = self.text.annotations
        return (
            list(split_sentences(self.document)) if is_abstract else [Sentence.whole(self.document)]
        )


class PairClassifier(BaseEstimator):
    """Reads each pair in its sentence, and then weighs that against the rest of the abstract.

    The second step learns from readings of publications that the first had not seen, which makes
    its results probabilities. Without abstracts to learn from, it only calibrates.
    """

    min_score = 0.5

    def fit(self, X: Sequence[Example], y: None = None) -> Self:
        folds = make_folds(np.zeros(len(X)), np.array([one.publication for one in X]), folds=FOLDS)
        sentences = self._fit_guesser(X, folds)
        found = [[pair for one in own for pair in pairs_in(one)] for own in sentences]
        pairs = [pair for own in found for pair in own]
        owner = [at for at, own in enumerate(found) for _ in own]
        known = [_possible(X[at].text, pair) for at, pair in zip(owner, pairs, strict=True)]
        possible = np.array([[name in one for name in CLASSES] for one in known]).reshape(-1, 4)
        self._count(known)

        keys = [
            (at, p.treatment.identity, p.disease.identity)
            for at, p in zip(owner, pairs, strict=True)
        ]
        repeats = Counter(keys)
        once = np.array([repeats[key] for key in keys]) ** -0.5
        weights = once * [_CORPUS_WEIGHTS.get(X[at].text.corpus, 1) for at in owner]
        sure = possible[:, 1:] & (possible.sum(axis=1) == 1)[:, None]
        weights *= 1 + sure @ (np.clip(FEW_PAIRS / (sure.sum(axis=0) + 1), 1, 4) - 1)
        self.counters_ = {kind: TermCounter(min_documents=2) for kind in PAIR_TERMS}
        features = _joined(
            {k: c.fit_transform(_terms(pairs, k)) for k, c in self.counters_.items()}
        )

        prior = self._prior(pairs)

        def reader(rows: Array) -> PartialSoftmax:
            return PartialSoftmax(_SHARING, C=0.5).fit(
                features[rows], possible[rows], weights[rows], prior[rows]
            )

        logits = np.zeros(possible.shape)
        for fold in folds:
            unseen = np.isin(owner, fold.test)
            logits[unseen] = reader(~unseen).decision_function(features[unseen], prior[unseen])
        self.reader_ = reader(np.ones(len(pairs), dtype=bool))
        self.calibration_ = PartialSoftmax(np.eye(4)[1:], C=0.3)
        self.calibration_.fit(_odds(logits), possible, weights, logits)

        abstracts = [at for at, own in enumerate(found) if own and X[at].text.annotations]
        self.context_ = None
        if len(abstracts) >= LEAST_ABSTRACTS:
            parts = _split(logits, found)
            context = [_context(X[at].document, found[at], parts[at]) for at in abstracts]
            rows = np.isin(owner, abstracts)
            self.context_ = PartialSoftmax(_USE_AND_HARM, C=0.5)
            self.context_.fit(np.vstack(context), possible[rows], once[rows] ** 1.5, logits[rows])
        return self

    @property
    def knows_none(self) -> bool:
        return NONE in self.pairs_

    def statements(self, documents: Sequence[EnrichedDocument]) -> Iterator[list[Statement]]:
        """For each document, the likeliest relation of each pair that its sentence supports."""
        split = [list(split_sentences(document)) for document in documents]
        sentences = [sentence for own in split for sentence in own]
        completed = iter(self.guesser_.transform(sentences) if self.guesser_ else sentences)
        found = [[pair for _ in own for pair in pairs_in(next(completed))] for own in split]
        pairs = [pair for own in found for pair in own]
        if not pairs:
            yield from ([] for _ in documents)
            return
        features = _joined({k: c.transform(_terms(pairs, k)) for k, c in self.counters_.items()})
        logits = self.reader_.decision_function(features, self._prior(pairs))
        parts = _split(logits, found)
        for document, own, read, whole in zip(documents, found, parts, split, strict=True):
            alone = chances = self.calibration_.predict_proba(_odds(read), read)
            if own and self.context_ and len(whole) >= LEAST_SENTENCES:
                chances = self.context_.predict_proba(_context(document, own, read), read)
            yield list(_stated(own, alone, chances))

    def _fit_guesser(self, X: Sequence[Example], folds: Sequence[Fold]) -> list[list[Sentence]]:
        """Each example's sentences, with the guesses of a guesser that had not seen them."""
        sentences = [example.sentences() for example in X]
        is_marked = np.array([bool(one.text.names and one.text.label) for one in X])

        def guesser(among: Array) -> NameGuesser:
            marked = among[is_marked[among]]
            names = [X[at].text.names for at in marked]
            return NameGuesser().fit([sentences[at][0] for at in marked], names)

        if is_marked.sum() < LEAST_MARKED_SENTENCES:
            self.guesser_ = None
            return sentences
        self.guesser_, completed = guesser(np.arange(len(X))), list(sentences)
        for train, unseen in folds:
            # Corpora that mark only some names would call a good guess no relation.
            test = [at for at in unseen if X[at].text.corpus != "ade"]
            guessed = iter(
                guesser(train).transform([s for own in take(sentences, test) for s in own])
            )
            for at in test:
                completed[at] = [next(guessed) for _ in sentences[at]]
        return completed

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


def _possible(text: LabelledText, pair: Pair) -> Possible:
    def ids(entity: Token) -> list[str]:
        names = (n for n in text.names if n.start < entity.end and entity.start < n.end)
        return [id_ for name in names if name.kind == entity.kind for id_ in name.ids]

    if text.label in RELATIONS and not text.relations:
        # Where only the sentence has a label, the patterns say which pair it is about.
        is_best = best_pair(pair.sentence, text.label) == (
            pair.frame.treatments,
            pair.frame.diseases,
        )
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


def _odds(logits: Array) -> Array:
    return np.asarray(np.clip(logits[:, 1:] - logits[:, :1], -6, 6) / 2)


def _context(document: EnrichedDocument, pairs: Sequence[Pair], logits: Array) -> Array:
    chances = special.softmax(logits, axis=1) @ _USE_AND_HARM.T
    return np.asarray(np.c_[_odds(logits) / 2, context_features(document, pairs, chances) - 0.3])


def _stated(pairs: Sequence[Pair], alone: Array, chances: Array) -> Iterator[Statement]:
    """A pair that a sentence names twice is stated once. To prevent is one way to be used for."""
    found = []
    for pair, own, (_, cure, prevent, harm) in zip(pairs, alone, chances.tolist(), strict=True):
        if harm > cure + prevent:
            relation, score, support = "side_effect", harm, own[3]
        elif prevent > cure:
            relation, score, support = "prevent", prevent, own[1] + own[2]
        else:
            relation, score, support = "cure", cure + prevent, own[1] + own[2]
        if support >= min(SUPPORT, score):
            found.append((pair, relation, score))
    for _, same_sentence in groupby(found, key=lambda one: one[0].sentence.start):
        best: dict[tuple[str, str], tuple[Pair, str, float]] = {}
        for one in same_sentence:
            key = one[0].treatment.identity, one[0].disease.identity
            best[key] = max(best.get(key, one), one, key=lambda one: one[2])
        for pair, relation, score in best.values():
            groups = pair.frame.treatments, pair.frame.diseases
            yield Statement(pair.sentence, relation, score, pair.treatment, pair.disease, groups)
