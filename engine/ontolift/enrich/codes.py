"""From the ids and source codes that users write to the concepts that have them."""

import re
from collections.abc import Collection
from pathlib import Path

from ontolift._support.derived import derived_file
from ontolift.graph.protocol import OntologyGraph
from ontolift_loaders.prefixes import SOURCE_OF_PREFIX

_TELLS_ITS_SOURCE = re.compile(r"[A-Z].*|[1-9]\d{5,}")
"""Many sources count from 1, so a short number without its prefix could be of any."""


def resolve_codes(graph: OntologyGraph, written: Collection[str]) -> dict[str, str]:
    """The concept for each id or code that the graph has: C0010346, MESH:D003424 or D003424.

    Of the concepts that share a code, it is the main heading.
    """
    ids = {one: one.strip().removeprefix("UMLS:") for one in written}
    resolved = graph.resolve(ids.values())
    found = {one: resolved[id_] for one, id_ in ids.items() if id_ in resolved}
    if codes := {one: _parts(one) for one in written if one not in found}:
        holders = _holders(graph, {code for _, code in codes.values()})
        for one, (source, code) in codes.items():
            concept = holders.get((source, code))
            if concept and (source or _TELLS_ITS_SOURCE.fullmatch(code)):
                found[one] = concept
    return found


def bare_code(code: str) -> str:
    return code.rpartition(":")[2].strip()


def _parts(code: str) -> tuple[str, str]:
    source, _, bare = (part.strip() for part in code.upper().rpartition(":"))
    return SOURCE_OF_PREFIX.get(source, source), bare


def _holders(graph: OntologyGraph, bare_codes: set[str]) -> dict[tuple[str, str], str]:
    """The best concept for each of these codes, under its source and under none."""
    import polars as pl

    def write(path: Path) -> None:
        code = pl.col("codes")
        rows = pl.concat(
            concepts.explode("codes").select(
                "id",
                "descendants",
                code=code,
                bare=code.str.to_uppercase().str.extract("([^:]*)$"),
                is_main=~pl.col("secondary_codes").list.contains(code),
            )
            for concepts in graph.scan(("id", "codes", "secondary_codes", "descendants"))
        )
        rows.write_parquet(path)

    path = derived_file(graph.info.fingerprint, "codes-1.parquet", write)
    rows = pl.scan_parquet(path, glob=False).filter(pl.col("bare").is_in(bare_codes))
    best_last = rows.sort("is_main", "descendants", "id").select("code", "id").collect()
    holders = {}
    for code, id_ in best_last.rows():
        source, bare = _parts(code)
        holders[source, bare] = holders["", bare] = id_
    return holders
