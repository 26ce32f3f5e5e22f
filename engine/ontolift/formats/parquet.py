"""Parquet: a row for each document, with its mentions and hypernyms nested."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
import pyarrow as pa
import pyarrow.parquet as pq

from ontolift.enriched import EnrichedDocument, Provenance

_STRINGS = pa.list_(pa.string())
_SPAN = [("start", pa.int64()), ("end", pa.int64())]
_MENTION = pa.struct(
    [
        *_SPAN,
        ("text", pa.string()),
        ("name", pa.string()),
        ("concepts", _STRINGS),
        ("candidates", _STRINGS),
        ("negated", pa.bool_()),
        ("types", _STRINGS),
        ("scores", pa.list_(pa.float64())),  # in the order of the candidates
        ("evidence", pa.list_(pa.struct([("concept", pa.string()), ("path", _STRINGS)]))),
    ]
)
_HYPERNYM = pa.struct([("concept", pa.string()), ("hypernym", pa.string()), ("depth", pa.int32())])
_COLUMNS = {
    "id": pa.string(),
    "text": pa.string(),
    "mentions": pa.list_(_MENTION),
    "hypernyms": pa.list_(_HYPERNYM),
    "tokens": _STRINGS,
    "year": pa.int32(),
    "sections": pa.list_(pa.struct([("name", pa.string()), *_SPAN])),
    "other_columns": pa.string(),
}


def write_parquet(
    batches: Iterable[list[EnrichedDocument]], path: Path, provenance: Provenance
) -> None:
    """The input columns of the first batch become text columns; any later ones go into JSON."""
    remaining = iter(batches)
    first = next(remaining, [])
    passed = [
        name for name in dict.fromkeys(chain(*(d.extras for d in first))) if name not in _COLUMNS
    ]
    metadata = {"ontolift": msgspec.json.encode(provenance)}
    schema = pa.schema(_COLUMNS | dict.fromkeys(passed, pa.string()), metadata=metadata)
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        for batch in chain([first], remaining):
            writer.write_table(pa.Table.from_pylist([_row(d, passed) for d in batch], schema))


def _row(document: EnrichedDocument, passed: Sequence[str]) -> dict[str, Any]:
    mentions = msgspec.to_builtins(document.mentions)
    for mention in mentions:
        mention["scores"] = list(mention.get("scores", {}).values()) or None
    others = dict(document.extras)
    columns = {name: _as_text(others.pop(name, None)) for name in passed}
    return columns | {
        "id": document.id,
        "text": document.text,
        "mentions": mentions,
        "hypernyms": [
            (concept, *hypernym)
            for concept, hypernyms in document.hypernyms.items()
            for hypernym in hypernyms.items()
        ],
        "tokens": document.tokens,
        "year": document.year,
        "sections": [(name, *span) for name, span in document.sections.items()],
        "other_columns": _as_text(others or None),
    }


def _as_text(value: object) -> str | None:
    return value if value is None or isinstance(value, str) else msgspec.json.encode(value).decode()
