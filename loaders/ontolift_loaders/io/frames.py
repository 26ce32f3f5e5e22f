"""Records that a program holds: dicts, and the rows of pandas, polars and Arrow tables."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import msgspec


def held_records(held: Any) -> Iterator[Any]:
    """Each item of `held`, or `held` itself if it is one. A row comes as a dict of JSON values."""
    for given in _items(held):
        item = given._asdict() if hasattr(given, "_asdict") else given
        if isinstance(item, dict | Mapping):
            yield {str(k): v if type(v) is str else _json_value(v) for k, v in item.items()}
        else:
            yield None if _is_missing(item) else item


def _items(held: Any) -> Iterable[Any]:
    if isinstance(held, Mapping):
        return rows_in(held)
    if isinstance(held, Sequence | Iterator) and not isinstance(held, str | bytes):
        return held
    import narwhals

    # A pandas index that has a name, such as pmid, is a column like any other.
    if levels := list(filter(None, getattr(getattr(held, "index", None), "names", ()))):
        held = held if hasattr(held, "columns") else held.to_frame("text")
        held = held.reset_index([level for level in levels if level not in held.columns])
    frame = narwhals.from_native(held, pass_through=True)
    if isinstance(frame, narwhals.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, narwhals.DataFrame):
        return frame.iter_rows(named=True)
    return held if isinstance(held, Iterable) and not isinstance(held, str | bytes) else [held]


def rows_in(record: Mapping[str, Any]) -> Iterable[Mapping[str, Any]]:
    """The record itself, or the rows of a table given by column: as lists, or as pandas does."""
    lengths = {len(value) if isinstance(value, list) else -1 for value in record.values()}
    if len(lengths) == 1 and -1 not in lengths:
        return (dict(zip(record, row, strict=True)) for row in zip(*record.values(), strict=True))
    first = next(iter(record.values()), None)
    if not (isinstance(first, dict) and first and all(str(key).isdecimal() for key in first)):
        return [record]
    if not all(
        isinstance(cells, dict) and cells.keys() == first.keys() for cells in record.values()
    ):
        return [record]
    return ({name: cells[key] for name, cells in record.items()} for key in first)


def _json_value(value: Any) -> Any:
    """A cell as JSON would hold it, with None for each way of saying that it is missing."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str | int):
        return value
    if _is_missing(value):
        return None
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return msgspec.to_builtins(value, enc_hook=str)


def _is_missing(value: Any) -> bool:
    if isinstance(value, float):
        return not math.isfinite(value)
    return value is None or type(value).__name__ in ("NAType", "NaTType")
