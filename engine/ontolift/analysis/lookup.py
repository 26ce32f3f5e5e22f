"""From what a user types, be it a name, an id or a source code, to a concept.

The matcher's lexicon will not do alone: it leaves out what would be noise in running text, such as
"all", and it keeps only hashes, from which nothing can be suggested. So there is an index too.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from io import BytesIO
from pathlib import Path
from unicodedata import normalize

import polars as pl
from msgspec import Struct
from rapidfuzz import process
from rapidfuzz.distance import OSA

from ontolift._support.derived import derived
from ontolift.enrich.matching.dictionary import Dictionary
from ontolift.enrich.matching.lexicon_cache import open_lexicon
from ontolift.graph.protocol import Concept, OntologyGraph
from ontolift.text.words import PLAIN_WORD
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.ontologies.linked.codes import code
from ontolift_loaders.prefixes import SOURCE_OF_PREFIX

log = logging.getLogger(__name__)

_SUGGESTED = 8
_LISTED = 25
_MOST_TYPOS = 3


class Named(Struct, frozen=True):
    id: str
    name: str


class TermError(OntoliftError):
    """A term that names no concept or several. `choices` are the nearest ones, or those several."""

    def __init__(self, problem: str, choices: Sequence[Concept] = ()) -> None:
        lines = [f"  {each.id}  {each.name}  ({', '.join(each.sources)})" for each in choices]
        more = [f"  and {len(lines) - _LISTED:,} more"] if lines[_LISTED:] else []
        super().__init__("\n".join([problem, *lines[:_LISTED], *more]))
        self.choices = tuple(choices)


def find_concept(graph: OntologyGraph, term: str) -> Concept:
    """The one concept that a term names, or a `TermError` that lists what it could have meant."""
    term = term.strip().encode(errors="replace").decode()
    ids = find_ids(graph, [term])[term]
    concepts = list(graph.concepts(ids).values())
    if len(concepts) == 1:
        return concepts[0]
    if concepts:
        concepts.sort(key=lambda concept: concept.name.lower() != term.lower())
        raise TermError(f"{term!r} names {len(concepts):,} concepts. Give the id of one:", concepts)
    for pruned in graph.info.summary.pruned:
        if term.lower() in (pruned.id.lower(), pruned.name.lower()):
            raise TermError(
                f"{pruned.name} ({pruned.id}) was pruned from this graph: {pruned.reason}. "
                "To keep it, load again with `prune_functional=False` and without `prune=`."
            )
    nearest = suggest(graph, term)
    mend = "Did you mean one of these?" if nearest else "Try another name, an id or a source code."
    raise TermError(f"No concept has the name, id or code {term!r}. {mend}", nearest)


def find_ids(graph: OntologyGraph, terms: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """The sorted ids that each term can mean. A step sees only what the steps before it missed."""
    found: dict[str, tuple[str, ...]] = dict.fromkeys(terms, ())
    for step in (_by_id, _by_key, _by_variant):
        if missing := [term for term, ids in found.items() if not ids and term.strip()]:
            found |= step(graph, missing)
    return found


def require_concepts(graph: OntologyGraph, ids: Collection[str]) -> dict[str, Concept]:
    concepts = graph.concepts(ids)
    if unknown := set(ids) - set(concepts):
        raise TermError(
            f"{min(unknown)!r} is not the id of a concept. find_concept takes names and codes too."
        )
    return concepts


def find_placed(graph: OntologyGraph, term: str) -> Concept:
    """As `find_concept`, for a question that has no answer outside the chosen hierarchy."""
    concept = find_concept(graph, term)
    if unplaced(graph, [concept.id]):
        raise TermError(
            f"{concept.name} ({concept.id}) has no place in the hierarchy of "
            f"{' or '.join(graph.hierarchy)}. It is from {', '.join(concept.sources)}."
        )
    return concept


def unplaced(graph: OntologyGraph, ids: Collection[str]) -> set[str]:
    """The concepts that a chosen hierarchy leaves out."""
    if not graph.hierarchy:
        return set()
    roots = graph.concepts(id_ for id_, parents in graph.parents(ids).items() if not parents)
    return {root.id for root in roots.values() if not root.descendants}


def broadest_first(concepts: Iterable[Concept]) -> list[Concept]:
    return sorted(concepts, key=lambda each: (-each.descendants, each.name.lower(), each.id))


def open_index(graph: OntologyGraph) -> pl.LazyFrame:
    """Each concept's `id` with the `key` of each distinct name (`is_name`), id and code.

    Of the rows that have a key, those of the lowest `tier` are meant.
    """
    folder = derived(graph.info.fingerprint, "index-2", lambda new: _write_index(graph, new))
    return pl.scan_parquet(sorted(folder.glob("*.parquet")), glob=False, hive_partitioning=False)


def suggest(graph: OntologyGraph, term: str) -> list[Concept]:
    """Concepts with a name that is a few keystrokes from the term, or that holds all its words."""
    [key] = _keys([term])
    names = open_index(graph).filter("is_name")
    close, holding = _misspelt(names, key), _with_words(names, key)
    ids = dict.fromkeys([*close[: _SUGGESTED // 2], *holding, *close])
    return list(graph.concepts(list(ids)[:_SUGGESTED]).values())


def _by_id(graph: OntologyGraph, terms: Sequence[str]) -> dict[str, tuple[str, ...]]:
    return {term: (id_,) for term, id_ in graph.resolve(terms).items()}


def _by_key(graph: OntologyGraph, terms: Sequence[str]) -> dict[str, tuple[str, ...]]:
    keys, as_codes = _keys(terms), _keys([code(normalize("NFKC", term).strip()) for term in terms])
    spellings = {
        term: _spellings(key) | _spellings(as_code)
        for term, key, as_code in zip(terms, keys, as_codes, strict=True)
    }
    wanted = list(set().union(*spellings.values()))
    rows = open_index(graph).filter(pl.col("key").is_in(wanted)).select("key", "tier", "id")
    holders = defaultdict(list)
    for key, tier, id_ in rows.collect().rows():
        holders[key].append((tier, id_))
    found = {}
    for term, spelt in spellings.items():
        ranked = sorted({holder for key in spelt for holder in holders[key]})
        found[term] = tuple(id_ for tier, id_ in ranked if tier == ranked[0][0])
    return found


def _by_variant(graph: OntologyGraph, terms: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Plurals, other spellings and other word orders, as the matcher reads them."""
    senses = Dictionary("normal", open_lexicon(graph, "normal")).lookup(terms)
    return {term: senses[term].ids for term in terms}


def _spellings(key: str) -> set[str]:
    """A key, and the other ways in which it is written if it is a code."""
    plain = re.sub(r"^([a-z]+)_(\d+)$", r"\1:\2", key.removeprefix("umls:"))
    prefix, colon, rest = plain.partition(":")
    source = SOURCE_OF_PREFIX.get(prefix.upper(), prefix.upper())
    aliases = [alias for alias, meant in SOURCE_OF_PREFIX.items() if colon and meant == source]
    return {key, plain, *(f"{other.lower()}{colon}{rest.strip()}" for other in (source, *aliases))}


def _misspelt(names: pl.LazyFrame, key: str) -> list[str]:
    typos = min(_MOST_TYPOS, len(key) // 4)
    fits = pl.col("key").str.len_chars().is_between(len(key) - typos, len(key) + typos)
    similar = names.filter(fits).collect()
    close = process.extract(
        key, similar["key"].to_list(), scorer=OSA.distance, score_cutoff=typos, limit=None
    )
    return [id_ for _, id_ in sorted((edits, similar["id"][row]) for _, edits, row in close)]


def _with_words(names: pl.LazyFrame, key: str) -> list[str]:
    """Concepts with a name in which each word of the key begins a word, shortest name first."""
    name, words = pl.col("key"), PLAIN_WORD.findall(key)
    if not words:
        return []
    holding = names.filter(*(name.str.contains(rf"\b{word}") for word in words))
    shortest = holding.group_by("id").agg(name.str.len_chars().min()).sort("key", "id")
    return shortest.head(_SUGGESTED).collect()["id"].to_list()


def _write_index(graph: OntologyGraph, folder: Path) -> None:
    log.info("Indexing %s concepts for look-up, once", f"{graph.info.summary.concepts:,}")
    columns = ("id", "names", "codes", "merged_ids", "secondary_codes", "xrefs")
    for number, concepts in enumerate(graph.scan(columns)):
        content = BytesIO()  # Polars would report a full disk as a fault in the data.
        _index_rows(concepts).write_parquet(content)
        (folder / f"{number:05}.parquet").write_bytes(content.getbuffer())


def _index_rows(concepts: pl.DataFrame) -> pl.DataFrame:
    def keyed(values: pl.Expr, tier: int) -> pl.DataFrame:
        return concepts.select("id", key=values, tier=pl.lit(tier, pl.UInt8)).explode("key")

    # A code means the concept with its main heading before the narrower ones that share it.
    key, secondary = pl.col("key"), pl.col("secondary_codes")
    own = pl.concat_list("id", "merged_ids", pl.col("codes").list.set_difference(secondary))
    codes = pl.concat([keyed(own, 0), keyed(secondary, 1), keyed(pl.col("xrefs"), 2)])
    bare_codes = codes.with_columns(key.str.extract(":(.+)"))
    names = keyed(pl.col("names"), 0).with_columns(_key(key), is_name=True)
    codes = pl.concat([codes, bare_codes]).with_columns(_key(key), is_name=False)
    return pl.concat([names.unique(maintain_order=True), codes]).drop_nulls()


def _keys(terms: Sequence[str]) -> list[str]:
    return pl.select(_key(pl.lit(pl.Series(terms, dtype=pl.String)))).to_series().to_list()


def _key(text: pl.Expr) -> pl.Expr:
    # Normalising is slow, and changes nothing in ASCII.
    beyond_ascii = pl.when(text.str.len_bytes() > text.str.len_chars()).then(text)
    lower = beyond_ascii.str.normalize("NFKC").fill_null(text).str.to_lowercase()
    return lower.str.replace_all(r"\s\s+|[^\S ]", " ").str.strip_chars()
