"""Parquet, a batch of rows at a time."""

import math
from collections.abc import Iterator
from typing import Any

import msgspec

from ontolift_loaders.documents.columns import Columns, Layout
from ontolift_loaders.documents.document import Document
from ontolift_loaders.io.source import Source

SIGNATURE = b"PAR1\x15"


def read_parquet(source: Source, columns: Columns) -> Iterator[Document]:
    import pyarrow
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(source.rewound(), buffer_size=1 << 20, pre_buffer=False)
        layout = Layout(file.schema_arrow.names, columns)
        if problem := layout.problem():
            raise source.error(problem)
        rows = (row for batch in file.iter_batches(batch_size=1024) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            values = {name: _json_value(value) for name, value in row.items()}
            yield layout.document(values, source.id_at(number))
    except (pyarrow.ArrowException, OSError) as error:
        raise source.error(f"the Parquet file is damaged ({error}). Write it again.") from error


def _json_value(value: Any) -> Any:
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return msgspec.to_builtins(value, enc_hook=str)
