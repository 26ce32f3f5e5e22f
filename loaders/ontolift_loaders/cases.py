"""Sense cases: JSON Lines of a text, a mention in it and the mention's candidates."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from ontolift_loaders.io.source import opened


class Case(NamedTuple):
    text: str
    start: int
    end: int
    candidates: tuple[str, ...]


class _Given(msgspec.Struct):
    text: str
    candidates: tuple[str, ...]
    term: str | None = None
    start: int | None = None
    end: int | None = None

    def case(self) -> Case:
        start = self.text.find(self.term or "") if self.start is None else self.start
        end = start + len(self.term or "") if self.end is None else self.end
        mention = self.text[start:end]
        if (
            not 0 <= start < end <= len(self.text)
            or mention.lower() != (self.term or mention).lower()
        ):
            raise ValueError("`term`, `start` and `end` do not point at a part of `text`")
        if not self.candidates:
            raise ValueError("`candidates` is empty")
        return Case(self.text, start, end, self.candidates)


def read_cases(path: Path) -> Iterator[tuple[Case, dict[str, Any]]]:
    """Each case, with the whole record that it came from."""
    with opened(path) as source:
        for number, line in source.lines():
            if line.isspace():
                continue
            try:
                record = msgspec.json.decode(line)
                case = msgspec.convert(record, _Given, strict=False).case()
            except (ValueError, RecursionError) as error:
                problem = f"{error}. A case has text, candidates, and term or start and end."
                raise source.error(problem, f"line {number}") from None
            yield case, record
