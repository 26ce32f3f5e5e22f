"""The words and concepts behind a linear classifier's scores."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from ontolift.classify.arrays import Array, Matrix
from ontolift.classify.terms import CONCEPT, KEYWORD, TITLE
from ontolift.enriched import EnrichedDocument
from ontolift.text.stop_words import STOP_WORDS
from ontolift.text.words import sklearn_words, stemmer, thesis_words

SHOWN = 5
SPELLING_SAMPLE = 3000
"""This many documents hold nearly every stem that is common enough to have weight."""


class Reasons(NamedTuple):
    """What raised a score most, and what lowered it most, strongest first."""

    words: list[str]
    concepts: list[str]
    against: list[str]


def concept_ids(terms: Iterable[str]) -> set[str]:
    parts = (part for term in terms if CONCEPT in term for part in _parts(term))
    return {part.removeprefix(CONCEPT) for part in parts if part.startswith(CONCEPT)}


def spellings(documents: Sequence[EnrichedDocument], terms: Iterable[str]) -> dict[str, str]:
    """The commonest word behind each stem in `terms`: "hypertension" for "hypertens"."""
    stems = {part for term in terms for part in _parts(term)}
    counts: Counter[str] = Counter()
    for document in documents[:: len(documents) // SPELLING_SAMPLE + 1]:
        counts.update(sklearn_words(document.text))
        counts.update(thesis_words(" ".join(w for w in document.text.split() if "-" in w)))
    rarest_first = [word for word, _ in reversed(counts.most_common())]
    words = dict(zip(stemmer().stemWords(rarest_first), rarest_first, strict=True))
    return {stem: word for stem, word in words.items() if stem != word and stem in stems}


def readable(term: str, names: Mapping[str, str]) -> str:
    """`names` has the word for each stem and the name for each concept's term."""
    return " ".join(names.get(part) or part.removeprefix(CONCEPT) for part in _parts(term))


class Explainer:
    """Ranks each document's terms by value times weight, which is their share of its score."""

    def __init__(self, terms: Sequence[str], weights: Array, names: Mapping[str, str]) -> None:
        self._weights = weights
        shown: dict[tuple[str, bool], int] = {}
        rows, columns = [], []
        for row, term in enumerate(terms):
            name, is_concept = readable(term, names), CONCEPT in term
            # "of patients" adds nothing to "patients", and "the" tells a reader nothing.
            if is_concept or STOP_WORDS.isdisjoint(name.split()):
                rows.append(row)
                columns.append(shown.setdefault((name, is_concept), len(shown)))
        shape = (len(terms), len(shown))
        self._merge = sparse.csr_matrix((np.ones(len(rows)), (rows, columns)), shape=shape)
        self._names = np.array([name for name, _ in shown], dtype=object)
        self._is_concept = np.array([is_concept for _, is_concept in shown], dtype=bool)

    def explain(self, X: Matrix, classes: Array) -> Iterator[Reasons]:
        """For each row, the reasons under the row of weights that `classes` names."""
        shares = sparse.csr_matrix(X, copy=True)
        shares.data *= self._weights[np.repeat(classes, np.diff(shares.indptr)), shares.indices]
        shares = shares @ self._merge
        for start, end in zip(shares.indptr, shares.indptr[1:], strict=False):
            order = start + np.argsort(-shares.data[start:end], kind="stable")
            columns, values = shares.indices[order], shares.data[order]
            raising, lowering = columns[values > 0], columns[values < 0][::-1]
            is_concept = self._is_concept[raising]
            words, concepts, against = (
                self._names[some] for some in (raising[~is_concept], raising[is_concept], lowering)
            )
            yield Reasons(_telling(words), concepts[:SHOWN].tolist(), _telling(against))


def _telling(names: Iterable[str]) -> list[str]:
    """The first few that say something new: after "double blind", "blind" does not."""
    shown: list[str] = []
    said: set[str] = set()
    for name in names:
        if not said.issuperset(words := name.casefold().split()):
            shown.append(name)
            said.update(words)
        if len(shown) == SHOWN:
            break
    return shown


def _parts(term: str) -> list[str]:
    return term.removeprefix(TITLE).removeprefix(KEYWORD).split(" ")
