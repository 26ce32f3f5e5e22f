"""Excel and OpenDocument workbooks."""

import zipfile
from collections.abc import Iterator

from ontolift_loaders.errors import warn
from ontolift_loaders.io.header import (
    HEADER_SEARCH,
    Judge,
    Row,
    Table,
    find_header,
    is_blank,
    named_rows,
)
from ontolift_loaders.io.source import ZIP, Source

MAX_WORKBOOK = 1_000_000_000
"""The most bytes in an unpacked workbook, which has to be held in memory."""


def find_tables(source: Source, judge: Judge) -> Iterator[Table]:
    """A table for each sheet that is not empty."""
    for name, rows in sheets(source):
        if header := find_header(rows[:HEADER_SEARCH], judge):
            below = [row for row in rows if row[0] > header.number]
            yield Table(header, named_rows(source, header.names, below, "row"), name)


def sheets(source: Source) -> Iterator[tuple[str, list[Row]]]:
    """The name and the filled rows of each sheet that is not hidden."""
    import fastexcel

    try:
        if source.starts_with(ZIP):
            _check_archive(source)
        workbook = fastexcel.read_excel(source.rewound().read())
        for name in workbook.sheet_names:
            sheet = workbook.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.visible != "visible":
                warn(f"{source.path}: left out the hidden sheet {name!r}.")
                continue
            rows = enumerate(sheet.to_polars().fill_null("").iter_rows(), 1)
            yield name, [(number, cells) for number, cells in rows if not is_blank(cells)]
    except (fastexcel.FastExcelError, zipfile.BadZipFile) as error:
        problem = "this is not a workbook, or it is damaged or has a password. Save it as XLSX."
        raise source.error(problem) from error


def _check_archive(source: Source) -> None:
    with zipfile.ZipFile(source.rewound()) as archive:
        members = archive.infolist()
    if not any(member.filename.startswith(("xl/", "content.xml")) for member in members):
        raise source.error("this archive is not a workbook. Unpack it, or save its text as .txt.")
    if sum(member.file_size for member in members) > MAX_WORKBOOK:
        limit = f"{MAX_WORKBOOK:,} bytes"
        raise source.error(f"the workbook unpacks to more than {limit}. Save it as CSV.")
