"""Tables gathered row by row, by the readers of formats that come a record at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from ontolift_loaders.errors import InputError
from ontolift_loaders.ontologies import tables


@dataclass(slots=True)
class Rows:
    """Each tuple follows the table's schema."""

    names: list[tuple[str, str, str, str, str | None, str, int]] = field(default_factory=list)
    isa: list[tuple[str, str, str]] = field(default_factory=list)
    retired: list[tuple[str, str, str]] = field(default_factory=list)
    relations: list[tuple[str, str, str, str]] = field(default_factory=list)
    matches: list[tuple[str, str, str]] = field(default_factory=list)
    xrefs: list[tuple[str, str, str]] = field(default_factory=list)
    types: list[tuple[str, str]] = field(default_factory=list)
    definitions: list[tuple[str, str]] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)

    def to_tables(self, file: Path, records: int) -> tables.OntologyTables:
        if not self.names and not self.matches:
            raise InputError(file, "the file has no terms in use.")
        names = _frame(self.names, tables.NAMES)
        return tables.OntologyTables(
            names=names.unique(["concept", "name", "source"], keep="first", maintain_order=True),
            isa=_frame(self.isa, tables.ISA),
            history=tables.retired_ids(_frame(self.retired, tables.SAME_AS), names),
            relations=_frame(self.relations, tables.RELATIONS),
            matches=_frame(self.matches, tables.SAME_AS),
            xrefs=_frame(self.xrefs, tables.XREFS),
            versions=self.versions,
            types=_frame(self.types, tables.TYPES),
            definitions=_frame(self.definitions, tables.DEFINITIONS),
            rows_read={file.name: records},
        )


def _frame(rows: Sequence[tuple[object, ...]], schema: pl.Schema) -> pl.DataFrame:
    columns = {name: [row[place] for row in rows] for place, name in enumerate(schema)}
    return pl.DataFrame(columns, schema=schema)
