"""Building a lexicon from a graph's names."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ontolift._support.arrays import Hashes, Indexes, distinct
from ontolift.enrich.matching import misspellings, vocabulary
from ontolift.enrich.matching.lexicon import (
    ENTRY,
    LONGEST_NAME,
    Kind,
    Lexicon,
    Standing,
    make_sieve,
)
from ontolift.enrich.matching.names import COLUMNS, idiom_names, lexicon_names
from ontolift.enrich.matching.vocabulary import HashedWords, range_sums
from ontolift.graph.tables import CONCEPTS, as_bytes
from ontolift.settings import Match
from ontolift.text.word_lists import word_rarities


class _Part(NamedTuple):
    """The index of some names."""

    keys: Hashes
    entries: NDArray[Any]
    beginnings: Hashes
    word_keys: Hashes


_SLICE_CONCEPTS, _SLICE_NAMES = 50_000, 30_000
_COMMON = 9
"""The rarity of a word that one abstract in a thousand has."""
_LONGEST_ACRONYM = 8
"""Some sources write whole names in capitals; beyond this length that says nothing."""


def build_lexicon(concept_slices: Iterable[pl.DataFrame], match: Match, jobs: int = 1) -> Lexicon:
    """Index concepts that come with the columns `names.COLUMNS`."""
    ids: list[NDArray[np.bytes_]] = []
    types: set[str] = set()

    def numbered() -> Iterator[pl.DataFrame]:
        for concepts in concept_slices:
            types.update(concepts["types"].explode().drop_nulls().unique())
            for some in concepts.iter_slices(_SLICE_CONCEPTS):
                yield some.with_row_index("row", offset=sum(map(len, ids))).drop("id")
                ids.append(as_bytes(some["id"]))

    # Threads share the words that are worked out, and one is mostly waiting its turn at them.
    with ThreadPoolExecutor(jobs + 1) as pool:
        each = pool.map if jobs > 1 else map
        indexed = list(each(partial(_index_concepts, match=match), numbered()))
        spelled = pool.submit(_spelling_targets, pl.concat(words for _, words in indexed))
        parts = [part for some, _ in indexed for part in some]
        parts += _index(idiom_names() if match == "normal" else idiom_names().clear(), match)
        keys = np.concatenate([part.keys for part in parts])
        sieve = pool.submit(make_sieve, [part.beginnings for part in parts], keys)
        word_keys = pool.submit(distinct, np.concatenate([part.word_keys for part in parts]))
        order = np.argsort(keys)
        # As plain bytes, records are copied many times faster.
        entries = np.concatenate([part.entries.view(f"V{ENTRY.itemsize}") for part in parts])
        entries = entries.take(order).view(ENTRY)
        targets, deletions = spelled.result()
    return Lexicon(
        ids=np.concatenate(ids),
        keys=keys[order],
        entries=entries,
        sieve=sieve.result(),
        word_keys=word_keys.result().astype(np.uint64),
        targets=targets,
        deletions=deletions,
        types=np.array(sorted(types), dtype=np.bytes_),
    )


def index_terms(terms: Sequence[tuple[str, str]], match: Match) -> Lexicon:
    """Index pairs of a name and a concept id."""
    rows = [(concept, [term], (), ()) for term, concept in terms]
    schema = {column: CONCEPTS[column] for column in COLUMNS}
    return build_lexicon([pl.DataFrame(rows, schema=schema, orient="row")], match)


def _index_concepts(concepts: pl.DataFrame, match: Match) -> tuple[list[_Part], pl.DataFrame]:
    names = lexicon_names(concepts, match)
    parts = [part for some in names.iter_slices(_SLICE_NAMES) for part in _index(some, match)]
    return parts, _correctable_words(names if match == "normal" else names.clear())


def _correctable_words(names: pl.DataFrame) -> pl.DataFrame:
    """The words of disorders, anatomy and chemicals, each with how chemicals use it."""
    pattern = rf"\b[a-z]{{{misspellings.SHORTEST},{misspellings.LONGEST}}}\b"
    kind, is_written = pl.col("kind"), pl.col("standing") <= int(Standing.SYNONYM)
    return (
        names.lazy()
        .filter(is_written, kind != int(Kind.LIVB), kind != int(Kind.OTHER))
        .select(
            word=pl.col("name").str.to_lowercase().str.extract_all(pattern),
            in_chemical=kind == int(Kind.CHEM),
            is_chemical=(kind == int(Kind.CHEM)) & ~pl.col("name").str.contains(" "),
        )
        .explode("word")
        .drop_nulls()
        .pipe(_by_word)
    )


def _by_word(uses: pl.LazyFrame) -> pl.DataFrame:
    words = uses.group_by("word").agg(pl.col("is_chemical").any(), pl.col("in_chemical").all())
    return words.collect()


def _spelling_targets(uses: pl.DataFrame) -> tuple[NDArray[Any], Hashes]:
    """The words that a misspelling may stand for, and their index."""
    words = _by_word(uses.lazy()).sort("word")
    targets = np.zeros(len(words), dtype=misspellings.TARGET)
    targets["word"] = as_bytes(words["word"])
    targets["is_chemical"] = words["is_chemical"] | words["in_chemical"]
    return targets, misspellings.index_deletions(targets)


def _index(names: pl.DataFrame, match: Match) -> Iterator[_Part]:
    """Each name bare, and also as it is punctuated."""
    words = vocabulary.hash_words(names["name"].to_list(), match)
    bounds = words.text_bounds
    firsts, ends = bounds[:-1], bounds[1:]
    lengths = ends - firsts

    entries = np.zeros(len(names), dtype=ENTRY)
    for field in ("row", "standing", "kind", "in_mesh", "is_proper"):
        entries[field] = names[field].to_numpy()
    entries["spelling"] = words.total("spelling", firsts, ends)
    usable = (lengths > 0) & (lengths <= LONGEST_NAME[match])
    if match == "normal":
        characters = range_sums(words.split.ends - words.split.starts, firsts, ends)
        entries["capitals"] = _required_capitals(words, firsts, ends, characters)
        is_acronym = entries["capitals"] > 0
        usable &= characters >= np.where(is_acronym, 2, 3)
        usable &= range_sums(words.flagged(vocabulary.NUMBER), firsts, ends) < lengths
        usable &= ~_is_plain(names, words, firsts, ends) | is_acronym

    is_punctuated = range_sums(words.split.gaps, np.minimum(firsts + 1, ends), ends) > 0
    is_bare = ~(is_punctuated & names["needs_punctuation"].to_numpy())
    word_keys = distinct(words.records["key"]).astype(np.uint64)
    for chosen, punctuation in ((usable & is_bare, False), (usable & is_punctuated, True)):
        keys, beginnings = _hash_names(words, firsts[chosen], lengths[chosen], punctuation)
        yield _Part(keys, entries.compress(chosen), beginnings, word_keys)


def _is_plain(
    names: pl.DataFrame, words: HashedWords, firsts: Indexes, ends: Indexes
) -> NDArray[np.bool_]:
    """True of an abstract concept's common word, or phrase such as "at the time of"."""
    is_ordinary = range_sums(words.flagged(vocabulary.ORDINARY), firsts, ends) == ends - firsts
    is_function = np.append(words.flagged(vocabulary.FUNCTION), False)
    is_abstract = names["is_abstract"].to_numpy()
    is_plain = is_abstract & is_ordinary & (is_function[firsts] | is_function[ends - 1])
    abstract = names["name"].filter(is_abstract).str.to_lowercase()
    rarities = map(word_rarities().get, abstract, repeat(_COMMON + 1))
    is_plain[is_abstract] |= np.fromiter(rarities, np.int64) <= _COMMON
    return np.asarray(is_plain)


def _required_capitals(
    words: HashedWords, firsts: Indexes, ends: Indexes, characters: Indexes
) -> Indexes:
    """Acronyms need their capitals; in longer names only those that spell a word, like ALL."""
    is_acronym = words.flagged(vocabulary.ACRONYM)
    capitals = words.records["capitals"]
    lower_words = range_sums(~is_acronym & ~words.flagged(vocabulary.NUMBER), firsts, ends)
    spells_word = words.flagged(vocabulary.FUNCTION) & words.flagged(vocabulary.CAPITALS_ONLY)
    within_words = range_sums(capitals * spells_word, firsts, ends) * (lower_words > 0)
    is_short = characters <= np.where(ends - firsts == 1, _LONGEST_ACRONYM, 5)
    is_code = is_short & ((lower_words == 0) | (characters <= 4))
    return np.where(is_code, range_sums(capitals, firsts, ends), within_words)


def _hash_names(
    words: HashedWords, firsts: Indexes, lengths: Indexes, punctuation: bool
) -> tuple[Hashes, Hashes]:
    """The key of each name, and the keys of all their beginnings."""
    keys = np.zeros(len(firsts), dtype=np.uint64)
    beginnings = [keys[:0]]
    unfinished = np.arange(len(firsts))
    for position in range(lengths.max(initial=0)):
        unfinished = unfinished[lengths[unfinished] > position]
        word, so_far = firsts[unfinished] + position, keys[unfinished]
        has_pieces = words.records["head"][word] != words.records["key"][word]
        beginnings += [so_far, words.extend_by_head(so_far[has_pieces], word[has_pieces])]
        keys[unfinished] = words.extend(so_far, word, punctuation=punctuation and position > 0)
    return keys, distinct(np.concatenate(beginnings)).astype(np.uint64)
