"""The words and concepts of many documents as arrays, made once for features and reasons alike."""

import re
from collections.abc import Sequence
from functools import cache, cached_property, lru_cache
from itertools import pairwise

import numpy as np
from scipy import sparse

from ontolift._support.arrays import expand_ranges, running_total
from ontolift._support.hashes import NO_HASH, hash_step
from ontolift._support.kernels import kernel
from ontolift._support.memo import Memo
from ontolift._support.table import Table
from ontolift.classify.arrays import Array, Matrix
from ontolift.classify.atoms import CONCEPT, Atoms, atom_table
from ontolift.concept_uses import Chain, ConceptUses
from ontolift.enriched import EnrichedDocument
from ontolift.text.words import stemmer

# Thai and Lao, Burmese, Khmer, kana, and Chinese characters.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff]+"
)
_TEXTS_AT_ONCE = 500
_HYPHEN = ord("-")
_LINK = np.dtype([("atom", np.int32), ("steps", np.int32)])


class Batch(tuple[EnrichedDocument, ...]):
    @cached_property
    def uses(self) -> ConceptUses:
        """Where this is set, the documents need no mentions, but for the thesis's terms."""
        return ConceptUses.of(self)

    @cached_property
    def wording(self) -> "Wording":
        return Wording(self)

    @cached_property
    def lifting(self) -> "Lifting":
        return Lifting(self)


class Wording:
    """Each word of some documents, in order. Offsets index `text`, which joins theirs.

    The words are `sklearn_words` or, with `as_thesis`, `thesis_words`. Without `stem`, each is its
    own stem.
    """

    def __init__(
        self, documents: Sequence[EnrichedDocument], *, as_thesis: bool = False, stem: bool = True
    ) -> None:
        texts = [f" {_prepared(document.text)}\n" for document in documents]
        self.text, self.text_starts = "".join(texts), np.cumsum([1, *map(len, texts)])
        self.is_verbatim = np.diff(self.text_starts) - 2 == [len(d.text) for d in documents]
        """For each document, whether its own offsets hold here."""
        bounds = np.array([_bounds(document) for document in documents], dtype=int).reshape(-1, 2)
        for row in np.flatnonzero(~self.is_verbatim).tolist():
            bounds[row] = [len(_prepared(documents[row].text[:end])) for end in bounds[row]]
        title_ends, self.keyword_starts = bounds.T + self.text_starts[:-1]

        known = _known(atom_table())
        parts = [
            known.cut(texts[at : at + _TEXTS_AT_ONCE], self.text_starts[at] - 1, as_thesis, stem)
            for at in range(0, len(texts), _TEXTS_AT_ONCE)
        ]
        numbers, self.starts, self.ends, self.spaces, self.semicolons = (
            np.concatenate([np.empty(0, np.int32), *(part[n] for part in parts)]) for n in range(5)
        )
        self.stems, self.stem = Atoms.among(known.atoms, numbers)
        """The distinct ones, and each word's place among them."""

        self.firsts = self.starts.searchsorted(self.text_starts)
        sizes = np.diff(self.firsts)
        self.rows = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        self.in_title = self.starts < title_ends.repeat(sizes)
        self.in_keywords = self.starts >= self.keyword_starts.repeat(sizes)


class Lifting:
    """Each concept that some documents mention, in order, and its chain: it and its hypernyms."""

    def __init__(self, documents: Batch) -> None:
        self.documents = len(documents)
        rows, self.starts, self.ends, self.mentions, self.chain, _ = documents.uses
        self.rows = rows.astype(np.int32)
        bounds = np.array([_bounds(document) for document in documents], dtype=int).reshape(-1, 2)
        self.in_title = self.starts < bounds[rows, 0]
        self.in_keywords = self.starts >= bounds[rows, 1]

        known = _known(atom_table())
        chains = list(map(known.chains.__getitem__, documents.uses.chains))
        links = np.frombuffer(b"".join(chains), _LINK)
        self.chain_starts = running_total(map(len, chains)) // _LINK.itemsize
        self.terms, self.concept = Atoms.among(known.atoms, links["atom"])
        self.steps = links["steps"].copy()
        """Of each link of each chain, as is `concept`: its place among `terms` and `ids`."""
        self.heads = self.concept[self.chain_starts[:-1]]
        """Each chain's own concept."""

    @cached_property
    def ids(self) -> list[str]:
        return [term.removeprefix(CONCEPT) for term in self.terms.texts]

    def links(self, mentions: Array) -> tuple[Array, Array]:
        """Each link in the chains of these mentions, as (which of the mentions, the link)."""
        chains = self.chain[mentions]
        return expand_ranges(self.chain_starts[chains], self.chain_starts[chains + 1])

    def chains(self, decay: float) -> Matrix:
        """Chains by `ids`, with `decay` to the power of each link's steps."""
        shape = len(self.chain_starts) - 1, len(self.terms)
        return sparse.csr_matrix((decay**self.steps, self.concept, self.chain_starts), shape)


class _Known:
    """The words and chains that all batches have had, as numbers of `atoms`."""

    def __init__(self, atoms: Table[str]) -> None:
        self.atoms, self._words, self.chains = atoms, Table[str](), Memo(self._links)

    def cut(self, texts: list[str], start: int, as_thesis: bool, stem: bool) -> tuple[Array, ...]:
        """Their words' atoms, starts and ends, and where their spaces and semicolons are."""
        lowered = "".join(map(str.lower, texts))  # One by one, most take the quick way for ASCII.
        codes = np.frombuffer(lowered.encode("utf-32-le", "surrogatepass"), np.uint32)
        starts, ends, hashes = _words(codes, _word_characters(as_thesis), as_thesis)

        def words_at(new: Array) -> list[str]:
            spans = zip(starts[new].tolist(), ends[new].tolist(), strict=True)
            return [lowered[a:b].replace("-", "") for a, b in spans]

        words = self._words = self._words.renewed()
        numbers = words.numbers(hashes, words_at)
        atoms = words.column(self._stems if stem else self.atoms.numbered, numbers, np.int32)
        marks = np.flatnonzero(codes <= ord(" ")), np.flatnonzero(codes == ord(";"))
        return atoms, *(own + start for own in (starts, ends, *marks))

    def _stems(self, words: list[str]) -> Array:
        return self.atoms.numbered(stemmer().stemWords(words))

    def _links(self, key: Chain) -> bytes:
        size = len(key) // 2 + 1
        atoms = self.atoms.numbered([CONCEPT + id_ for id_ in key[:size]]).tolist()
        return np.array(list(zip(atoms, (0, *key[size:]), strict=True)), _LINK).tobytes()


_known = lru_cache(maxsize=1)(_Known)


def spaced(text: str) -> str:
    """Text in a script without spaces as its pairs of characters, which stand in for words."""
    if text.isascii():
        return text
    return _UNSPACED.sub(
        lambda run: f" {' '.join(map(''.join, pairwise(run[0]))) or run[0]} ", text
    )


def _prepared(text: str) -> str:
    """The text, such that lowering it moves no offset. Only one capital grows when lowered."""
    return spaced(text).replace("İ", "İ".lower())


def _bounds(document: EnrichedDocument) -> tuple[int, int]:
    """Where the title ends and the keywords start: they are the first and the last section."""
    sections = document.sections
    return sections.get("title", (0, 0))[1], sections.get("keywords", (len(document.text),))[0]


@kernel
def _words(codes: Array, in_word: Array, as_thesis: bool) -> tuple[Array, Array, Array]:
    """Each word's start, end and hash. The last character is in no word."""
    most = len(codes) // 2
    starts, ends = np.empty(most, np.int64), np.empty(most, np.int64)
    hashes, count, at = np.empty(most, np.uint64), 0, 0
    while at < len(codes):
        start, hash_ = at, NO_HASH
        while in_word[codes[at]] or (
            as_thesis and at > start and codes[at] == _HYPHEN and in_word[codes[at + 1]]
        ):
            hash_ = hash_step(hash_, codes[at])
            at += 1
        if at - start >= (1 if as_thesis else 2):
            starts[count], ends[count], hashes[count] = start, at, hash_
            count += 1
        at += 1
    return starts[:count], ends[:count], hashes[:count]


@cache
def _word_characters(only_letters: bool) -> Array:
    characters = np.arange(0x110000, dtype=np.uint32).view("U1")
    if only_letters:
        return np.strings.isalnum(characters) & ~np.strings.isdecimal(characters)
    return np.asarray(np.strings.isalnum(characters) | (characters == "_"))
