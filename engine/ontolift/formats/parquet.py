"""Parquet: a row for each document, with its mentions and hypernyms nested."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import msgspec
import polars as pl
from polars.io.plugins import register_io_source

from ontolift._support.background import in_threads
from ontolift._support.iterables import chunks
from ontolift.frames import frame_of

_ROW_GROUP_BYTES = 4_000_000
"""As JSON. Several groups are in memory at once."""
_MOST_THREADS = 8


def write_parquet(lines: Iterable[bytes], file: BinaryIO) -> None:
    """Write rows of `frames.row_of`, as JSON. They are read twice, as any may add a column."""
    if not isinstance(lines, Iterator):
        _write(lines, lines, file)
        return
    with TemporaryFile() as spool:

        def again() -> Iterator[bytes]:
            spool.seek(0)
            yield from spool

        spool.writelines(lines)
        _write(again(), again(), file)


def _write(first: Iterable[bytes], second: Iterable[bytes], file: BinaryIO) -> None:
    columns: dict[str, None] = {}
    size = rows = 0
    for line in first:
        columns.update(dict.fromkeys(msgspec.json.decode(line, type=dict[str, msgspec.Raw])))
        size, rows = size + len(line), rows + 1
    # By the documents alone, so that the bytes do not depend on how the work was shared.
    group_rows = max(1, _ROW_GROUP_BYTES * rows // max(size, 1))

    # Reading the JSON is most of the work, and polars gives one column only one core.
    threads = min(pl.thread_pool_size(), _MOST_THREADS)
    groups = in_threads(partial(frame_of, columns=columns), chunks(second, group_rows), threads)
    sink(groups, frame_of([], columns).schema, file, group_rows)


def sink(
    groups: Iterator[pl.DataFrame], schema: pl.Schema, file: BinaryIO, group_rows: int
) -> None:
    """Write frames as they come."""
    source = register_io_source(lambda *_: groups, schema=schema)
    try:
        source.sink_parquet(file, row_group_size=group_rows, statistics=False, compression_level=1)
    except pl.exceptions.ComputeError as error:
        if not (code := re.search(r"\(os error (\d+)\)", str(error))):
            raise
        raise OSError(int(code[1]), os.strerror(int(code[1]))) from error


def format_1_provenance(path: Path) -> Any:
    """Files of format 1 have it in their metadata, and not in a column."""
    with path.open("rb") as file:
        return msgspec.json.decode(pl.read_parquet_metadata(file).get("ontolift", "null"))
