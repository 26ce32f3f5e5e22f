"""JSON Lines, and JSON files that hold one record or a list of them."""

import json
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from ontolift_loaders.io.source import Source

SUFFIXES = (".jsonl", ".ndjson", ".json")
START = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:')
SPREAD_OVER_LINES = re.compile(r"\s*(?:\[|\{[ \t]*[\r\n])")
MAX_NESTING = 100
_NESTED = (dict, list)


def json_rows(source: Source) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each record, with its place."""
    if SPREAD_OVER_LINES.match(source.head):
        content = _decoded(source, source.whole_text(), 1)
        for number, record in enumerate(content if isinstance(content, list) else [content], 1):
            yield _checked(source, record, f"record {number}")
        return
    for number, line in source.lines():
        if not line.isspace():
            yield _checked(source, _decoded(source, line, number), f"line {number}")


def _decoded(source: Source, text: str, line: int) -> Any:
    try:
        try:
            value = msgspec.json.decode(text)
        except msgspec.DecodeError:
            # The slower parser takes the NaN that pandas writes, and gives the place of a fault.
            value = json.loads(text.lstrip("\ufeff").rstrip(), parse_constant=lambda _: None)
            msgspec.json.encode(value)  # Half a surrogate pair would fail later, with no place.
    except json.JSONDecodeError as error:
        problem = f"this is not valid JSON ({error.msg}, column {error.colno}). Mend the line."
        raise source.error(problem, f"line {line + error.lineno - 1}") from None
    except ValueError as error:
        raise source.error(f"a value cannot be read ({error}). Mend it.", f"line {line}") from None
    except RecursionError:
        too_deep = True
    else:
        too_deep = _is_too_deep(value)
    if too_deep:
        problem = f"values are nested deeper than the limit of {MAX_NESTING}. Flatten them."
        raise source.error(problem, f"line {line}")
    return value


def _is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, _NESTED) else []
    for _ in range(MAX_NESTING):
        level = [
            inner
            for outer in level
            for inner in (outer.values() if isinstance(outer, dict) else outer)
            if isinstance(inner, _NESTED)
        ]
        if not level:
            return False
    return True


def _checked(source: Source, record: Any, place: str) -> tuple[str, dict[str, Any]]:
    if not isinstance(record, dict):
        raise source.error('each record must be an object, like {"id": "1", "text": "..."}.', place)
    return place, record
