"""The phrases and concepts behind a linear classifier's scores.

A term's share of a score is its value times its weight. Shares are summed for each stem and each
concept, wherever it stood, and then traced back to what the document says.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ontolift._support.arrays import expand_ranges
from ontolift._support.kernels import kernel
from ontolift.classify.arrays import Array, Matrix
from ontolift.classify.atoms import CONCEPT, KnownAtoms
from ontolift.classify.batch import Batch, Lifting, Wording
from ontolift.classify.terms import Texts, as_enriched, stop_stems
from ontolift.classify.thesis import ThesisClassifier

SHOWN = 5
CANDIDATES = 7
"""More phrases than are shown, as some will repeat others."""
STRONGEST_STEMS = 9
"""Those that phrases are made of, in each direction."""
FAINTEST = 0.05
"""No reason is shown that has less than this share of the strongest one's weight."""
NEARNESS = 0.75
"""A hypernym is named only if it outweighs a nearer one by this for each step."""
PHRASES_FOR_A_CONCEPT = 3
LONGEST_PHRASE = 100

_PREFIX = re.compile(f"^(?:(?!{CONCEPT})[a-z]+:)+")
"""What says where a term stood, such as "title:". No stem holds a colon."""
_PUNCTUATION = " .,:!?[]\"'\u201c\u201d\u2018\u2019"
_UNTIDY = re.compile(r"[^\w -]|^ ")


class Reasons(NamedTuple):
    """What raised a score most, and what lowered it most, strongest first."""

    words: list[str]
    concepts: list[str]
    against: list[str]


Spans = tuple[Array, Array]
Weighed = list[tuple[float, str]]
"""One document's reasons of one kind and direction, strongest first."""


def concept_ids(terms: Iterable[str]) -> set[str]:
    atoms = (atom for term in terms if CONCEPT in term for atom in _atoms(term))
    return {atom.removeprefix(CONCEPT) for atom in atoms if atom.startswith(CONCEPT)}


class Explainer:
    """Reasons from fitted `features`, `weights` for their columns, and `names` for concept ids.

    A word is shown as the document has it, within its whole compound, name or keyword. A concept
    is shown as "angina → Heart Diseases": the phrase, and the one of its hypernyms that counted
    most. The others fold into that reason, as do other phrases that lift to the same.
    """

    def __init__(self, features: Any, weights: Array, names: Mapping[str, str]) -> None:
        self._features, self._weights = features, np.atleast_2d(weights)
        atoms: dict[str, int] = {}
        columns, ends = list[int](), [0]
        for term in features.get_feature_names_out():
            for atom in _atoms(term):
                if atom not in stop_stems() and not atom.isdigit():
                    columns.append(atoms.setdefault(atom, len(atoms)))
            ends.append(len(columns))
        sizes = np.diff(ends)
        # The last column, which is empty, stands for all that the model does not know.
        shape = len(sizes), len(atoms) + 1
        self._merge = sparse.csr_matrix((1 / sizes.repeat(sizes), columns, ends), shape)
        self._is_word = np.array([*(not atom.startswith(CONCEPT) for atom in atoms), False])
        self._atoms = KnownAtoms(list(atoms))
        self._ids = [atom.removeprefix(CONCEPT) for atom in atoms]
        self._names = list(map(names.get, self._ids))

    def explain(
        self, documents: Texts, classes: Array | None = None, X: Matrix = None
    ) -> list[Reasons]:
        """`classes` names each one's row of weights, and `X` saves making their features."""
        if not (documents := as_enriched(documents)):
            return []
        X = self._features.transform(documents) if X is None else X
        chosen = 0 if classes is None else np.repeat(classes, np.diff(X.indptr))
        values = X.data * self._weights[chosen, X.indices]
        shares = sparse.csr_matrix((values, X.indices, X.indptr), X.shape) @ self._merge
        raised, lowered = self._phrases(documents, shares)
        lifts, drops = self._concepts(documents, shares)
        return list(map(_reasons, raised, lifts, lowered, drops))

    def _phrases(self, documents: Batch, shares: Matrix) -> Iterator[list[Weighed]]:
        """Those that raise each document's score, and then those that lower it."""
        if isinstance(self._features, ThesisClassifier):
            words = Wording(documents, as_thesis=True, stem=self._features.stem)
        else:
            words = documents.wording
        atoms = self._atoms.places(words.stems).take(words.stem)
        values, wholes = _cells(shares, words.rows, atoms), _wholes(documents, words)
        for sign in (1, -1):
            least = _least_of_strongest(shares, sign * shares.data * self._is_word[shares.indices])
            at = np.flatnonzero((sign * values).astype(np.float32) >= least[words.rows])
            firsts, starts, ends = _joined(words, at, wholes)
            rows, strengths = words.rows[at[firsts]], np.add.reduceat(sign * values[at], firsts)
            kept = _strongest(rows, strengths, np.add.reduceat(atoms[at], firsts), CANDIDATES)
            spans = map(slice, starts[kept].tolist(), ends[kept].tolist())
            texts = map(_tidy, map(words.text.__getitem__, spans))
            yield _by_document(len(documents), rows[kept], strengths[kept], texts)

    def _concepts(self, documents: Batch, shares: Matrix) -> Iterator[list[Weighed]]:
        """As `_phrases`."""
        lifting = documents.lifting
        mentions, totals, named = _traced(lifting, shares, self._atoms.places(lifting.terms))
        rows = lifting.rows[mentions]
        for sign in (1, -1):
            at = np.flatnonzero(sign * totals > 0)
            at = at[np.lexsort((-sign * totals[at], named[at], rows[at]))]
            firsts = _changes(rows[at], named[at])
            strengths = np.add.reduceat(sign * totals[at], firsts)
            kept = _strongest(rows[at[firsts]], strengths, firsts, SHOWN)
            ends = np.minimum(np.append(firsts[1:], len(at)), firsts + PHRASES_FOR_A_CONCEPT)
            reasons, places = expand_ranges(firsts[kept], ends[kept])
            shown = at[firsts[kept]]
            texts = self._lifts(documents, named[shown], reasons, mentions[at[places]])
            yield _by_document(len(documents), rows[shown], strengths[kept], texts)

    def _lifts(self, documents: Batch, named: Array, reasons: Array, uses: Array) -> Iterator[str]:
        """For each column that is `named`, from those `uses` whose reason it is."""
        lifting = documents.lifting
        places = (own[uses].tolist() for own in (lifting.rows, lifting.starts, lifting.ends))
        written = [documents[row].text[start:end] for row, start, end in zip(*places, strict=True)]
        bounds = pairwise(reasons.searchsorted(np.arange(len(named) + 1)).tolist())
        for column, (low, high) in zip(named.tolist(), bounds, strict=True):
            if not (name := self._names[column]):
                id_, mentions = self._ids[column], lifting.mentions[uses[low:high]]
                name = next((one.name for one in mentions if one.concepts[0] == id_), id_)
            phrases = {phrase.lower(): phrase for phrase in written[low:high]}
            phrases.pop(name.lower(), None)
            yield f"{_tidy(' / '.join(phrases.values()))} → {name}" if phrases else name


def _traced(lifting: Lifting, shares: Matrix, columns: Array) -> tuple[Array, Array, Array]:
    """The mentions that stand for chains, each chain's share, and the column to name."""
    own = lifting.heads[lifting.chain]
    _, mentions = np.unique(lifting.rows * np.int64(len(lifting.terms)) + own, return_index=True)
    mentions.sort()  # So ties go by the text, and not by what else the batch holds.
    which, links = lifting.links(mentions)
    rows, concepts = lifting.rows[mentions][which], lifting.concept[links]
    shape = shares.shape[0], len(lifting.terms)
    # A concept above another of the document's is part of that one's chain.
    is_lowest = _occurrences(rows, concepts, shape)[_changes(which)] == 1
    mentions, kept = mentions[is_lowest], is_lowest[which]
    links, rows, concepts = links[kept], rows[kept], concepts[kept]
    which = np.cumsum(is_lowest)[which[kept]] - 1
    firsts = _changes(which)
    values = _cells(shares, rows, columns[concepts])
    totals = np.add.reduceat(values / _occurrences(rows, concepts, shape), firsts)
    merits = values * np.sign(totals)[which] * (NEARNESS**lifting.steps)[links]
    best = np.flatnonzero(merits == np.maximum.reduceat(merits, firsts)[which])
    return mentions, totals, columns[concepts[best[_changes(which[best])]]]


def _atoms(term: str) -> list[str]:
    return _PREFIX.sub("", term).split() if ":" in term else term.split()


def _cells(matrix: Matrix, rows: Array, columns: Array) -> Array:
    """The `rows` are in order."""
    bounds = rows.searchsorted(np.arange(matrix.shape[0] + 1, dtype=rows.dtype))
    return _gathered(columns, bounds, matrix.data, matrix.indices, matrix.indptr, matrix.shape[1])


@kernel
def _gathered(
    columns: Array, bounds: Array, data: Array, indices: Array, starts: Array, width: int
) -> Array:
    cells, dense = np.empty(len(columns)), np.zeros(width)
    for row in range(len(bounds) - 1):
        for at in range(starts[row], starts[row + 1]):
            dense[indices[at]] += data[at]
        for at in range(bounds[row], bounds[row + 1]):
            cells[at] = dense[columns[at]]
        for at in range(starts[row], starts[row + 1]):
            dense[indices[at]] = 0
    return cells


def _occurrences(rows: Array, columns: Array, shape: tuple[int, int]) -> Array:
    """How often each of these cells is among them."""
    starts = rows.searchsorted(np.arange(shape[0] + 1, dtype=rows.dtype))
    return _cells(sparse.csr_matrix((np.ones(len(rows)), columns, starts), shape), rows, columns)


def _changes(*keys: Array) -> Array:
    """Where each run of equal keys starts."""
    is_new = np.zeros(len(keys[0]), dtype=bool)
    is_new[:1] = True
    for key in keys:
        is_new[1:] |= key[1:] != key[:-1]
    return np.flatnonzero(is_new)


def _least_of_strongest(matrix: Matrix, values: Array) -> Array:
    """For each row, the least of its `STRONGEST_STEMS` highest values, of those above 0."""
    count, positive = matrix.shape[0], np.flatnonzero(values > 0)
    rows = np.repeat(np.arange(count), np.diff(matrix.indptr))[positive]
    # Positive floats sort as their bits do, so one sort orders the values within each row.
    ordered = np.sort(rows << 32 | values[positive].astype(np.float32).view(np.int32))
    starts, ends = (rows.searchsorted(np.arange(count), side) for side in ("left", "right"))
    least, some = np.full(count, np.inf, dtype=np.float32), ends > starts
    places = np.maximum(starts, ends - STRONGEST_STEMS)[some]
    least[some] = ordered[places].astype(np.int32).view(np.float32)
    return least


def _wholes(documents: Batch, words: Wording) -> list[Spans]:
    """What is never shown in part: a stretch between spaces, a concept's name, and a keyword."""
    lifting = documents.lifting
    shifts, is_true = words.text_starts[lifting.rows], words.is_verbatim[lifting.rows]
    cuts = np.unique(np.r_[words.semicolons, words.keyword_starts - 1, words.text_starts - 2])
    rows = words.text_starts.searchsorted(cuts[1:]) - 1
    is_keyword = cuts[:-1] + 1 >= words.keyword_starts[rows]
    return [
        (words.spaces[:-1] + 1, words.spaces[1:]),
        ((lifting.starts + shifts)[is_true], (lifting.ends + shifts)[is_true]),
        (cuts[:-1][is_keyword] + 1, cuts[1:][is_keyword]),
    ]


def _joined(words: Wording, at: Array, wholes: list[Spans]) -> tuple[Array, Array, Array]:
    """The phrases that these words make: each one's first word among them, its start and its end.

    Each word is widened to its wholes, and joins a neighbour that only a space parts from it.
    """
    starts, ends = own_starts, own_ends = words.starts[at], words.ends[at]
    for lows, highs in wholes:
        if len(lows):
            nearest = lows.searchsorted(own_starts, "right") - 1
            low, high = lows[nearest], highs[nearest]
            fits = (low <= own_starts) & (own_starts < high) & (high - low <= LONGEST_PHRASE)
            starts = np.where(fits, np.minimum(starts, low), starts)
            ends = np.where(fits, np.maximum(ends, high), ends)
    is_new = np.ones(len(at), dtype=bool)
    is_new[1:] = (starts[1:] > ends[:-1]) & (own_starts[1:] > own_ends[:-1] + 1)
    is_new[1:] |= words.in_keywords[at[1:]] & (starts[1:] >= ends[:-1])
    firsts = np.flatnonzero(is_new)
    return firsts, np.minimum.reduceat(starts, firsts), np.maximum.reduceat(ends, firsts)


def _strongest(rows: Array, strengths: Array, kinds: Array, most: int) -> Array:
    """The places of each row's strongest few, in order, and of equals only the first."""
    bounds = np.append(_changes(rows), len(rows))
    return _picked(strengths, kinds.astype(np.int64), bounds, most)


@kernel
def _picked(strengths: Array, kinds: Array, bounds: Array, most: int) -> Array:
    places, count = np.empty(len(strengths), np.int64), 0
    for row in range(len(bounds) - 1):
        last, least = (-np.inf, 0), 0.0
        for _ in range(most):
            best = (np.inf, 0)
            for at in range(bounds[row], bounds[row + 1]):
                if last < (-strengths[at], kinds[at]) < best:
                    best, places[count] = (-strengths[at], kinds[at]), at
            if -best[0] < least:
                break
            last, least, count = best, max(least, -FAINTEST * best[0]), count + 1
    return places[:count]


def _by_document(count: int, rows: Array, strengths: Array, texts: Iterable[str]) -> list[Weighed]:
    reasons = list(zip(strengths.tolist(), texts, strict=True))
    return [reasons[a:b] for a, b in pairwise(rows.searchsorted(np.arange(count + 1)).tolist())]


def _tidy(phrase: str) -> str:
    """On one line, without the punctuation around it, half a bracket, or PubMed's stars."""
    if not phrase.isalnum() and _UNTIDY.search(phrase):
        phrase = " ".join(phrase.replace("*", "").replace(";", ",").split()).strip(_PUNCTUATION)
        if phrase.count("(") != phrase.count(")") or phrase[:1] + phrase[-1:] == "()":
            phrase = phrase.replace("(", "").replace(")", "").strip(_PUNCTUATION)
    return phrase


def _reasons(
    words: Weighed, concepts: Weighed, low_words: Weighed, low_concepts: Weighed
) -> Reasons:
    """A phrase does not speak against the score if it is quoted already, on either side."""
    telling = _telling(words)
    quoted = " ".join(telling + [text for _, text in low_concepts]).lower()
    against = low_concepts + [own for own in low_words if own[1].lower() not in quoted]
    lifted = [text for _, text in concepts]
    return Reasons(telling, lifted, _telling(sorted(against, reverse=True)))


def _telling(reasons: Weighed) -> list[str]:
    """The first few that say something new: after "double-blind", "blind" does not."""
    shown: list[str] = []
    said: set[str] = set()
    for _, text in reasons:
        if not said.issuperset(words := text.lower().replace("-", " ").split()):
            shown.append(text)
            said.update(words)
            if len(shown) == SHOWN:
                break
    return shown
