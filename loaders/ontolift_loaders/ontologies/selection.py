"""Which names the user wants, and what the files turned out to offer."""

from collections.abc import Iterable
from dataclasses import replace

import polars as pl

from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.ontologies.tables import OntologyTables


class Selection:
    """No sources, or no languages, means all of them. Letter case does not matter."""

    def __init__(self, sources: Iterable[str], languages: Iterable[str], suppressed: bool) -> None:
        self.sources = {source.strip().upper() for source in sources}
        self.languages = list(dict.fromkeys(language.strip().upper() for language in languages))
        self.first_language = next(iter(self.languages), "ENG")
        self.suppressed = suppressed
        self._sources_seen: set[str] = set()
        self._languages_seen: set[str] = set()

    def of_sources(self, column: pl.Series) -> pl.Series:
        """Which rows to keep, given the source of each."""
        return _among(column, self.sources, self._sources_seen)

    def of_languages(self, column: pl.Series) -> pl.Series:
        """Which rows to keep, given the language of each."""
        return _among(column, set(self.languages), self._languages_seen)

    def apply(self, tables: OntologyTables) -> OntologyTables:
        """Filter by source a format that is small enough to be read whole."""
        names = tables.names.filter(self.of_sources(tables.names["source"]))
        is_kept = pl.col("concept").is_in(names["concept"].implode())
        of_sources = pl.col("source").cast(pl.String).is_in(names["source"].unique().to_list())
        return replace(
            tables,
            names=names,
            isa=tables.isa.filter(of_sources),
            relations=tables.relations.filter(of_sources),
            xrefs=tables.xrefs.filter(is_kept),
            same_as=tables.same_as.filter(of_sources | (not self.sources)),
            types=tables.types.filter(is_kept),
            definitions=tables.definitions.filter(is_kept),
        )

    def check(self, names: pl.DataFrame) -> None:
        """Refuse a filter that cannot be what the user meant."""
        for kind, wanted, seen in (
            ("language", set(self.languages), self._languages_seen),
            ("source", self.sources, self._sources_seen),
        ):
            if seen and (unknown := wanted - _upper(seen)):
                raise OntoliftError(
                    f"The files have no {kind} {_listed(unknown)}. They have: {_listed(seen)}."
                )
        unused = self.sources - _upper(names["source"].unique())
        if unused or names.is_empty():
            of_source = f" of {_listed(unused)}" if unused else ""
            raise OntoliftError(
                f"No name{of_source} passes the filters: each is suppressed or in another "
                f"language. The files have the sources {_listed(self._sources_seen)} and the "
                f"languages {_listed(self._languages_seen)}."
            )


def _among(column: pl.Series, wanted: set[str], seen: set[str]) -> pl.Series:
    present = column.drop_nulls().unique().to_list()
    seen.update(present)
    if not wanted:
        return pl.repeat(True, len(column), eager=True)
    return column.is_in([value for value in present if value.upper() in wanted])


def _upper(values: Iterable[str]) -> set[str]:
    return {value.upper() for value in values}


def _listed(values: Iterable[str]) -> str:
    return ", ".join(sorted(values)) or "(none)"
