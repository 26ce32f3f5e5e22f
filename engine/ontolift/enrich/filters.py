"""Narrowing matches to the semantic types that a user wants, and dropping blocked terms."""

import difflib
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from ontolift._support.memo import BatchCache, Memo
from ontolift.enrich.codes import resolve_codes
from ontolift.enrich.graph_cache import GraphCache
from ontolift.enrich.matching.passage import Batch, Senses
from ontolift.settings import Settings
from ontolift.text import spelling
from ontolift.text.splitting import split
from ontolift.text.words import plain_words
from ontolift_loaders.errors import OntoliftError, warn
from ontolift_loaders.phrasing import first_few
from ontolift_loaders.semantic_groups import GROUP_NAMES, GROUP_OF, TYPE_NAMES


class Filter:
    """Applied after the longest match, so "tumor necrosis factor" never yields a disorder."""

    def __init__(self, cache: GraphCache, settings: Settings, loaded: Collection[str]) -> None:
        """`loaded` are the types and groups that the graph's concepts have."""
        self._cache = cache
        self._types, self._groups = _wanted_types(settings.types, loaded)
        ids = [term for term in settings.blocked_terms if " " not in term]
        codes = [term for term in ids if ":" in term]
        self._blocked_ids = {
            *cache.graph.resolve(ids).values(),
            *resolve_codes(cache.graph, codes).values(),
        }
        self._blocked_names = set(name_keys(settings.blocked_terms))
        self.wanted = BatchCache(self._wanted)
        """For some concepts, those that may be reported."""

    def narrow(self, batch: Batch) -> None:
        """Remove blocked names, and leave each span its wanted senses if it has any.

        Spans of unwanted types stay in the batch, where they still are context.
        """
        spans, table = batch.spans, batch.senses
        if self._blocked_names:
            spans = spans.at(~table.column(self._blocked, batch.as_written(), bool))
        numbers, which = np.unique(spans.senses, return_inverse=True)
        narrowed = table.numbered(table.column(self._narrowed, numbers))
        batch.spans = spans._replace(senses=narrowed[which])

    def _narrowed(self, names: list[Senses]) -> list[Senses]:
        wanted = self.wanted(senses.ids for senses in names)
        return [replace(one, ids=wanted[one.ids] or one.ids) for one in names]

    def _blocked(self, names: list[Senses]) -> list[bool]:
        return [self.blocks(one.blanked) for one in names]

    def blocks(self, blanked_name: str) -> bool:
        return NAME_KEYS[blanked_name] in self._blocked_names

    def _wanted(self, distinct: list[tuple[str, ...]]) -> dict[tuple[str, ...], tuple[str, ...]]:
        concepts = self._cache.concepts(id_ for ids in distinct for id_ in ids)

        def is_wanted(id_: str) -> bool:
            types = concepts[id_].types
            has_only_groups = GROUP_NAMES.keys() >= set(types)
            fitting = self._groups if has_only_groups else self._types
            return id_ not in self._blocked_ids and not (fitting and fitting.isdisjoint(types))

        return {ids: tuple(filter(is_wanted, ids)) for ids in distinct}


def _wanted_types(given: Sequence[str], loaded: Collection[str]) -> tuple[set[str], set[str]]:
    """The types that were asked for, and their groups, which stand in where a source has none."""
    asked = parse_types(given)
    types = {type_ for type_, group in GROUP_OF.items() if type_ in asked or group in asked}
    groups = {GROUP_OF[type_] for type_ in asked}
    if asked and (types | groups).isdisjoint(loaded):
        has = first_few([f"{one} ({TYPE_NAMES.get(one, one)})" for one in sorted(loaded)], 15)
        raise OntoliftError(
            f"No concept of this graph is of {', '.join(sorted(asked))}, so `types=` would find "
            f"nothing. Its types: {has or 'none'}."
        )
    for group in sorted(groups.intersection(loaded) - asked):
        narrower = ", ".join(sorted(type_ for type_ in asked if GROUP_OF[type_] == group))
        warn(
            f"Concepts of this graph have semantic groups but no types, so {narrower} stands for "
            f"its whole group there: {group} ({GROUP_NAMES[group]})."
        )
    return types, groups


def parse_types(given: Sequence[str]) -> set[str]:
    """The codes of types and groups that are given by code or by name.

    A name such as "Amino Acid, Peptide, or Protein" may have been cut at its commas.
    """
    codes = {_plain(name): code for code, own in TYPE_NAMES.items() for name in (code, own)}
    parts, found = list(given), set()
    while parts:
        joined = {count: _plain(" ".join(parts[:count])) for count in range(len(parts[:4]), 0, -1)}
        count = next((count for count, name in joined.items() if name in codes), 0)
        if not count:
            near = [codes[name] for name in difflib.get_close_matches(joined[1], codes, cutoff=0.5)]
            hints = ", ".join(f"{code} ({TYPE_NAMES[code]})" for code in dict.fromkeys(near))
            raise OntoliftError(
                f"{parts[0]} is no semantic type or group. Give a code or a name, such as "
                f"{hints or 'T047'}, or a group: {', '.join(GROUP_NAMES)}."
            )
        found.add(codes[joined[count]])
        del parts[:count]
    return found


def _plain(name: str) -> str:
    return " ".join(word for word in plain_words(name) if word != "and")


def name_keys(names: Iterable[str]) -> list[str]:
    """What the spellings of each name have in common."""
    words = split(list(names))
    edges = words.text_starts.tolist()
    return [NAME_KEYS[words.blanked(start, end)] for start, end in pairwise(edges)]


def _name_key(blanked: str) -> str:
    pieces = [piece for word in blanked.split() for piece in spelling.pieces(word)]
    return " ".join(spelling.standard_forms(pieces))


NAME_KEYS = Memo(_name_key)
"""As `name_keys`, for what `Passage.blanked` gives."""
