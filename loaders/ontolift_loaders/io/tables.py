"""Reading a table, be it text or a workbook, by the roles of its columns."""

import csv
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from ontolift_loaders.errors import InputError
from ontolift_loaders.io import delimited, workbook
from ontolift_loaders.io.header import Fit, Judge, Table, plain_name
from ontolift_loaders.io.source import Source, open_input

Roles = Mapping[str, Sequence[str]]
"""For each role, the names that its column may have, the likeliest first."""


@dataclass(frozen=True, slots=True)
class TableRow:
    """One row. `row[role]` is that role's cell without surrounding space, or "" if it has none."""

    file: Path
    place: str
    cells: dict[str, str]
    """Every cell, under the table's own column names."""
    columns: Mapping[str, str]
    """The column that was found for each role."""

    def __getitem__(self, role: str) -> str:
        return self.cells[self.columns[role]].strip() if role in self.columns else ""

    def error(self, problem: str) -> InputError:
        return InputError(self.file, problem, self.place)


def read_table(
    file: str | PathLike[str] | Source,
    roles: Roles,
    *,
    optional: Collection[str] = (),
    headerless: bool = False,
    encoding: str | None = None,
    mend: str = "",
) -> Iterator[TableRow]:
    """The rows of a CSV, TSV or workbook that has a column for each role but the `optional`.

    With `headerless`, a file with no header is read too: its columns are the roles, in order.
    `mend` ends the message about a missing column.
    """
    needed = [role for role in roles if role not in optional]

    def judge(names: Sequence[str]) -> Fit:
        found = _columns(names, roles)
        return Fit(all(role in found for role in needed), len(found))

    with nullcontext(file) if isinstance(file, Source) else open_input(file, encoding) as source:
        tables = find_tables(source, judge)
        usable = [table for table in tables if table.header.fit.usable]
        if headerless and not usable:
            yield from _without_header(source, roles, needed)
        elif not usable:
            wanted = " and ".join(roles[role][0] for role in needed)
            has = f" Its columns are {', '.join(tables[0].header.names)}." if tables else ""
            raise source.error(f"expected a table with the columns {wanted}.{has} {mend}".strip())
        for table in usable:
            columns = _columns(table.header.names, roles)
            sheet = f"sheet {table.sheet}, " if table.sheet else ""
            for place, cells in table.rows:
                yield TableRow(source.path, sheet + place, cells, columns)


def find_tables(source: Source, judge: Judge) -> list[Table]:
    """The table of a text file, or of each sheet, under the header that `judge` likes best."""
    if source.starts_with(*workbook.SIGNATURES):
        return list(workbook.find_tables(source, judge))
    return list(filter(None, [delimited.find_table(source, judge)]))


def _columns(header: Sequence[str], roles: Roles) -> dict[str, str]:
    free = {plain_name(name): name for name in reversed(header) if name}
    found = {}
    for role, names in roles.items():
        if usual := next((name for name in map(plain_name, names) if name in free), None):
            found[role] = free.pop(usual)
    return found


def _without_header(source: Source, roles: Roles, needed: list[str]) -> Iterator[TableRow]:
    columns = {role: names[0] for role, names in roles.items()}
    for number, line in source.lines():
        if not line.strip(" ,;|\t\r\n") or line.startswith("#"):
            continue
        readings = (next(csv.reader([line], delimiter=mark)) for mark in "\t|;,")
        filled = ([cell.strip() for cell in cells if cell.strip()] for cells in readings)
        cells = next((cells for cells in filled if len(needed) <= len(cells) <= len(roles)), None)
        if not cells:
            wanted = " and ".join(columns[role] for role in needed)
            raise source.error(f"expected {wanted}, or a header that names them.", f"line {number}")
        named = dict(zip(columns.values(), cells + [""] * len(roles), strict=False))
        yield TableRow(source.path, f"line {number}", named, columns)
