"""CSV, TSV and their relatives with semicolons or bars."""

import csv
import io
import logging
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import dropwhile, islice
from typing import NamedTuple

from ontolift_loaders.io.header import (
    HEADER_SEARCH,
    Header,
    Judge,
    Row,
    Table,
    find_header,
    is_blank,
    named_rows,
)
from ontolift_loaders.io.source import MAX_RECORD, Source

log = logging.getLogger(__name__)

SUFFIXES = {".csv": ",", ".tsv": "\t", ".tab": "\t"}
DELIMITERS = ",\t;|"


class Dialect(NamedTuple):
    header: Header
    delimiter: str
    padded: bool
    """Whether a space follows each delimiter, as people type it."""


def find_table(source: Source, judge: Judge) -> Table | None:
    """The table in a text file, or None where the file is not one."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    dialects = []
    for delimiter in dict.fromkeys(SUFFIXES.get(source.suffix, "") + DELIMITERS):
        rows = _first_rows(source.head, delimiter)
        header = find_header(rows, judge)
        if header and (source.suffix in SUFFIXES or _is_regular(header, rows)):
            cells = list(filter(None, dict(rows)[header.number][1:]))
            padded = bool(cells) and all(cell.startswith(" ") for cell in cells)
            if padded:
                header = find_header(_first_rows(source.head, delimiter, padded), judge) or header
            dialects.append(Dialect(header, delimiter, padded))
    if not dialects:
        return None
    best = max(dialects, key=lambda dialect: (dialect.header.likelihood, -dialect.header.number))
    return Table(best.header, named_rows(source, best.header.names, _rows(source, best), "line"))


def _first_rows(head: str, delimiter: str, padded: bool = False) -> list[Row]:
    reader = csv.reader(io.StringIO(head, newline=""), delimiter=delimiter, skipinitialspace=padded)
    rows: list[Row] = []
    with suppress(csv.Error):
        filled = ((reader.line_num, cells) for cells in reader if not is_blank(cells))
        rows.extend(islice(filled, HEADER_SEARCH))
    return rows


def _is_regular(header: Header, rows: list[Row]) -> bool:
    """Prose can have a line "Abstract" or "Title, authors and year", but not even rows below it."""
    width = len(header.names)
    below = [len(cells) for number, cells in rows if number > header.number]
    is_even = below.count(width) > len(below) * 0.8
    if header.fit.known_columns > 1:
        return is_even or (header.fit.usable and header.number == rows[0][0])
    return header.fit.usable and width > 1 and is_even


def _rows(source: Source, dialect: Dialect) -> Iterator[Row]:
    lines = dropwhile(lambda line: line[0] <= dialect.header.number, source.lines())
    current: list[tuple[int, str]] = []
    again: deque[tuple[int, str]] = deque()

    def feed() -> Iterator[str]:
        size = 0
        while line := again.popleft() if again else next(lines, None):
            size = len(line[1]) + (size if current else 0)
            current.append(line)
            if size > MAX_RECORD:
                raise source.too_long(f"line {current[0][0]}")
            yield line[1]

    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=dialect.delimiter, skipinitialspace=dialect.padded, strict=True
            ):
                number, line = current[-1]
                if len(cells) < len(dialect.header.names) and line[-1] not in "\r\n":
                    log.warning("%s, line %d: the last row is cut short.", source.path, number)
                yield current[0][0], cells
                current.clear()
            return
        except csv.Error:
            number, line = current[0]
        # Many programs write tab-separated text with no quoting, so a quote there may be text.
        cells = line.rstrip("\r\n").split("\t")
        if dialect.delimiter != "\t" or len(cells) < len(dialect.header.names):
            problem = (
                "a quoted cell does not end properly. Check that the file is whole, "
                'and that each " inside a cell is written twice.'
            )
            raise source.error(problem, f"line {number}")
        yield number, cells
        again.extendleft(reversed(current[1:]))
        current.clear()
