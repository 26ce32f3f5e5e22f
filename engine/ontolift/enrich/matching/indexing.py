"""Building a lexicon from a graph's names."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ontolift._support.arrays import Indexes, distinct
from ontolift.enrich.matching import vocabulary
from ontolift.enrich.matching.lexicon import ENTRY, LONGEST_NAME, Lexicon, make_sieve
from ontolift.enrich.matching.names import COLUMNS, lexicon_names
from ontolift.enrich.matching.vocabulary import HashedWords, Hashes, range_sums
from ontolift.execution.pool import map_in_pool
from ontolift.graph.tables import CONCEPTS
from ontolift.settings import Match

_Indexed = tuple[Hashes, NDArray[Any], Hashes]
"""Some names' keys, their entries, and the keys of their beginnings."""

_SLICE_CONCEPTS, _SLICE_NAMES = 20_000, 20_000
_LONGEST_ACRONYM = 8
"""Some sources write whole names in capitals; beyond this length that says nothing."""


def build_lexicon(concept_slices: Iterable[pl.DataFrame], match: Match, jobs: int = 1) -> Lexicon:
    """Index concepts that come with the columns `names.COLUMNS`."""
    ids: list[NDArray[np.bytes_]] = []

    def numbered() -> Iterator[pl.DataFrame]:
        for concepts in concept_slices:
            for some in concepts.iter_slices(_SLICE_CONCEPTS):
                yield some.with_row_index("row", offset=sum(map(len, ids))).drop("id")
                ids.append(np.array(some["id"].cast(pl.Binary).to_list(), dtype=np.bytes_))

    work = partial(_index_concepts, match=match)
    parts = map(work, numbered()) if jobs == 1 else map_in_pool(work, numbered(), jobs)
    indexed = [part for some in parts for part in some]
    keys, entries, beginnings = ([part[column] for part in indexed] for column in range(3))
    all_keys = np.concatenate([np.empty(0, np.uint64), *keys])
    order = np.argsort(all_keys)
    all_entries = np.concatenate([np.empty(0, ENTRY), *entries])[order]
    return Lexicon(
        np.concatenate(ids), all_keys[order], all_entries, make_sieve(beginnings, all_keys)
    )


def index_terms(terms: Sequence[tuple[str, str]], match: Match) -> Lexicon:
    """Index pairs of a name and a concept id."""
    rows = [(concept, [term], (), ()) for term, concept in terms]
    schema = {column: CONCEPTS[column] for column in COLUMNS}
    return build_lexicon([pl.DataFrame(rows, schema=schema, orient="row")], match)


def _index_concepts(concepts: pl.DataFrame, match: Match) -> list[_Indexed]:
    names = lexicon_names(concepts, match)
    return [part for some in names.iter_slices(_SLICE_NAMES) for part in _index(some, match)]


def _index(names: pl.DataFrame, match: Match) -> Iterator[_Indexed]:
    """Each name bare, and also as it is punctuated."""
    words = vocabulary.hash_words(names["name"].to_list(), match)
    bounds = words.text_bounds
    firsts, ends = bounds[:-1], bounds[1:]
    lengths = ends - firsts

    entries = np.zeros(len(names), dtype=ENTRY)
    for field in ("row", "standing", "kind", "in_mesh"):
        entries[field] = names[field].to_numpy()
    entries["spelling"] = words.total("spelling", firsts, ends)
    usable = (lengths > 0) & (lengths <= LONGEST_NAME[match])
    if match == "normal":
        characters = range_sums(words.split.ends - words.split.starts, firsts, ends)
        entries["capitals"] = _required_capitals(words, firsts, ends, characters)
        is_acronym = entries["capitals"] > 0
        usable &= characters >= np.where(is_acronym, 2, 3)
        usable &= range_sums(words.flagged(vocabulary.NUMBER), firsts, ends) < lengths
        usable &= ~(names["is_abstract"].to_numpy() & (lengths == 1) & ~is_acronym)

    is_punctuated = range_sums(words.split.gaps, np.minimum(firsts + 1, ends), ends) > 0
    for chosen, punctuation in ((usable, False), (usable & is_punctuated, True)):
        keys, beginnings = _hash_names(words, firsts[chosen], lengths[chosen], punctuation)
        yield keys, entries[chosen], beginnings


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
