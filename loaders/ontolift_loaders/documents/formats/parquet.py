"""Parquet, a batch of rows at a time."""

from collections.abc import Iterator
from typing import Any

from ontolift_loaders.io import Source, held_records

SIGNATURE = b"PAR1\x15"
BATCH = 4096


def parquet_rows(source: Source) -> Iterator[dict[str, Any]]:
    import polars as pl

    try:
        table = pl.scan_parquet(source.rewound())
        # Slices, since a streaming query reads ahead for as long as its consumer is slower.
        for start in range(0, table.select(pl.len()).collect().item(), BATCH):
            yield from held_records(table.slice(start, BATCH).collect().iter_rows(named=True))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        reason = str(error).partition("\n")[0]
        raise source.error(f"the Parquet file is damaged ({reason}). Write it again.") from error
