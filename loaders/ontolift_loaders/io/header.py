"""What all tables share: finding the header, and naming the cells of the rows below it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from ontolift_loaders.errors import warn
from ontolift_loaders.io.source import Source

HEADER_SEARCH = 50
"""How many rows, empty ones aside, are searched for the header."""

FIGURE = re.compile(r"[-+]?\d[\d.,' ]*%?(?: [a-z]+)?|-|=\w+\(.*\)")
RULE = re.compile(r":?[-=_]{3,}:?")
TOTALS = r"(?:grand |sub-?)?totals?|sum|count|summe|(?:ins)?gesamt|totaal|totale|mean|average"
COUNTED = "(?:records|rows|included|count|studies|papers|articles|references)"
TOTAL = re.compile(
    rf"(?:{TOTALS})(?: {COUNTED})?:?(?P<count> \(?(?:n ?= ?)?\d[\d.,]*(?: {COUNTED})?\)?)?",
    re.I,
)
SUSPECT = re.compile(rf"\s*(?:$|[-=_:]|{TOTALS})", re.I)
"""How the first cell of a ruled line or a row of totals begins."""
UNIT = re.compile(r"[-–%#]|\(.{1,20}\)|\[.{1,5}\]|[01yn]/[01yn]|yes/no|years?|yyyy", re.I)

Row = tuple[int, Sequence[str]]
"""A row's number in the file, and its cells."""


class Fit(NamedTuple):
    """How well a row would serve as the header."""

    usable: bool
    known_columns: int


Judge = Callable[[Sequence[str]], Fit]


class Header(NamedTuple):
    number: int
    names: list[str]
    fit: Fit

    @property
    def likelihood(self) -> tuple[Fit, int]:
        return self.fit, 0 if self.fit.usable else sum(map(bool, self.names))


class Table(NamedTuple):
    header: Header
    rows: Iterator[tuple[str, dict[str, str]]]
    """Each row's place, such as "line 12", and its cells by column name."""
    sheet: str | None = None


@lru_cache(maxsize=4096)
def plain_name(column: str) -> str:
    """A column's name without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", column.casefold())


def is_blank(cells: Iterable[str]) -> bool:
    return not any(map(str.strip, cells))


def find_header(rows: Sequence[Row], judge: Judge) -> Header | None:
    """The row that looks most like a header. Exports put search queries and titles above it.

    Data can say "Title" or "Abstract" too. So a row must be clearly wider than all above it, as
    a header is below a title, or else consist mostly of known names, with no cell as in data.
    """
    headers: list[Header] = []
    widest = 1
    for number, cells in rows:
        names = _names(cells)
        fit, width = judge(names), sum(map(bool, names))
        is_known = fit.known_columns > max(1, width / 2)
        if widest == 1 or width > widest or (is_known and not _is_data(cells, rows)):
            headers.append(Header(number, names, fit))
        widest = max(widest, 2 * width if fit.usable and width > 1 else width)
    return max(headers, key=lambda header: header.likelihood, default=None)


def _is_data(cells: Sequence[str], rows: Iterable[Row]) -> bool:
    """Whether a cell is as long as a title, or recurs down its column as a value does."""
    width = sum(map(bool, cells))
    others = (
        row for _, row in rows if sum(map(bool, row)) >= width and _names(row) != _names(cells)
    )
    return any(len(cell.split()) > 5 for cell in cells) or any(
        ours.strip() and ours == theirs
        for other in others
        for ours, theirs in zip(cells, other, strict=False)
    )


def _names(cells: Sequence[str]) -> list[str]:
    names, seen = [], Counter[str]()
    for cell in cells:
        name = cell.lstrip("\ufeff").strip()
        seen[name] += 1
        names.append(f"{name}_{seen[name]}" if name and seen[name] > 1 else name)
    return names


def _furniture(cells: Sequence[str], is_first: bool) -> str | None:
    """What a row is, if it is there for the eye and holds no record."""
    first, *others = filled = [cell.strip() for cell in cells if cell.strip()]
    if is_first and len(cells) > 1 and all(map(UNIT.fullmatch, filled)):
        return "a row of units"
    if all(map(RULE.fullmatch, filled)):
        return "a ruled line"
    total = TOTAL.fullmatch(first)
    if total and (others or total["count"]) and all(map(FIGURE.fullmatch, others)):
        return "a row of totals"
    return None


def named_rows(
    source: Source, names: list[str], rows: Iterable[Row], unit: str
) -> Iterator[tuple[str, dict[str, str]]]:
    width = len(names)
    unnamed = [index for index, name in enumerate(names) if not name]
    is_first = True
    for number, cells in rows:
        if cells[0].endswith(names[0]) and _names(cells) == names:
            continue  # Files that were joined end to end repeat their header.
        if cells[0] in names and cells[0] and sorted(cells) == sorted(names):
            problem = "the header comes again in another order. Save each table as its own file."
            raise source.error(problem, f"{unit} {number}")
        if is_first or SUSPECT.match(cells[0]):
            if is_blank(cells):
                continue
            kind, is_first = _furniture(cells, is_first), False
            if kind:
                warn(f"{source.path}, {unit} {number}: left out {kind}.")
                continue
        if len(cells) > width and not is_blank(cells[width:]):
            problem = (
                f"the row has {len(cells)} cells and the header has {width}. "
                "Put double quotes around text that holds the separator."
            )
            raise source.error(problem, f"{unit} {number}")
        if len(cells) < width:
            cells = [*cells, *[""] * (width - len(cells))]
        row = dict(zip(names, cells, strict=False))
        if unnamed:
            del row[""]
            row |= {f"column_{i + 1}": cells[i] for i in unnamed if cells[i].strip()}
        yield f"{unit} {number}", row
