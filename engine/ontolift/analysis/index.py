"""Every name, id and code of a graph in one Parquet file, without letter case.

The matcher's lexicon will not do for a look-up: it leaves out what would be noise in running
text, such as "all", and it keeps only hashes, from which nothing can be suggested.
"""

import logging
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from ontolift._support.derived import derived_file
from ontolift.graph.protocol import OntologyGraph

logger = logging.getLogger(__name__)

_SCHEMA = pl.Schema({"key": pl.String, "id": pl.String, "is_name": pl.Boolean})


def open_index(graph: OntologyGraph) -> pl.LazyFrame:
    """Each concept's `id` with the `key` of each distinct name (`is_name`), id and code."""
    path = derived_file(graph.info.fingerprint, "index-1.parquet", lambda path: _write(graph, path))
    return pl.scan_parquet(path, glob=False)


def keys_of(terms: Sequence[str]) -> list[str]:
    return pl.select(_key(pl.lit(pl.Series(terms, dtype=pl.String)))).to_series().to_list()


def _key(text: pl.Expr) -> pl.Expr:
    # Normalising is slow, and changes nothing in ASCII.
    beyond_ascii = pl.when(text.str.len_bytes() > text.str.len_chars()).then(text)
    lower = beyond_ascii.str.normalize("NFKC").fill_null(text).str.to_lowercase()
    return lower.str.replace_all(r"\s\s+|[^\S ]", " ").str.strip_chars()


def _write(graph: OntologyGraph, path: Path) -> None:
    import pyarrow.parquet

    logger.info("Indexing %s concepts for look-up, once", f"{graph.info.summary.concepts:,}")
    schema = _SCHEMA.to_frame().to_arrow().schema
    with pyarrow.parquet.ParquetWriter(path, schema, use_dictionary=False) as writer:
        for concepts in graph.scan(("id", "names", "codes", "merged_ids")):
            writer.write_table(_rows(concepts).to_arrow())


def _rows(concepts: pl.DataFrame) -> pl.DataFrame:
    key = pl.col("key")
    names = concepts.select(key="names", id="id").explode("key")
    codes = concepts.select(key=pl.concat_list("id", "merged_ids", "codes"), id="id").explode("key")
    bare_codes = codes.with_columns(key.str.extract(":(.+)"))
    return pl.concat(
        [
            names.with_columns(_key(key), is_name=True).unique(maintain_order=True),
            pl.concat([codes, bare_codes]).with_columns(_key(key), is_name=False),
        ]
    ).drop_nulls()
