"""What the user wants of the files, and what they turned out to offer."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace
from difflib import get_close_matches

import polars as pl

from ontolift_loaders.errors import OntoliftError, warn
from ontolift_loaders.ontologies import sources as known
from ontolift_loaders.ontologies.tables import OntologyTables, Use
from ontolift_loaders.phrasing import first_few

Names = str | Iterable[str]
"""Some names, or one string that has them between commas."""

_ALL, _DEFAULT, _NONE = "ALL", "DEFAULT", "NONE"


class Selection:
    """Letter case does not matter. `ontolift.load` explains each choice."""

    def __init__(
        self,
        sources: Names = (),
        languages: Names = ("ENG",),
        suppressed: bool = False,
        term_types: Names = (),
        hierarchy: Names = (),
        relations: Names = (),
    ) -> None:
        self.sources = set(_words(sources))
        self.languages = _words(languages)
        self.first_language = next(iter(self.languages), "ENG")
        self.suppressed = suppressed
        self.term_types = set(_words(term_types))
        self.has_default_term_types = _DEFAULT in self.term_types or not self.term_types
        self.hierarchy = _words(hierarchy) or [_DEFAULT]
        asked = set(_words(relations)) or {_DEFAULT}
        named = map(known.relation_name, asked - {_ALL, _DEFAULT, _NONE})
        self.relations = {known.FORWARD.get(name, name) for name in named}
        """Those that were asked for by name."""
        self._default_relations = known.DEFAULT_RELATIONS if _DEFAULT in asked else frozenset()
        self._all_relations = _ALL in asked
        self._seen: defaultdict[str, set[str]] = defaultdict(set)

    def wants_source(self, source: str) -> bool:
        return not self.sources or source.upper() in self.sources

    def of_sources(self, column: pl.Series) -> pl.Series:
        """Which rows to keep, given the source of each."""
        return self._among("source", column, self.sources)

    def of_languages(self, column: pl.Series) -> pl.Series:
        """Which rows to keep, given the language of each."""
        return self._among("language", column, self.languages)

    def of_term_types(self, typed: pl.Series, unwritten: Collection[str] = ()) -> pl.Series:
        """Which rows to keep, given the source and term type of each, as in MSH/MH."""
        kept = []
        for kind in typed.drop_nulls().unique():
            spellings = {kind.upper(), kind.upper().rpartition("/")[2]}
            self._seen["term type"] |= spellings
            is_default = self.has_default_term_types and spellings.isdisjoint(unwritten)
            if is_default or self.term_types & {_ALL, *spellings}:
                kept.append(kind)
        return typed.is_in(kept)

    def relation(self, type_: str) -> str | None:
        """The graph's name for a type of relation, if it is wanted."""
        name = known.relation_name(type_)
        if name in ("isa", "filed_under", "mentions"):  # These are the graph's own.
            return None
        self._seen["relation"].add(name)
        wanted = self._all_relations or name in self.relations or name in self._default_relations
        return name if wanted else None

    def parent_use(self, source: str, use: Use) -> Use:
        """What the chosen hierarchy makes of a source's parents, which by default have `use`."""
        self._seen["hierarchy"].add(source)
        if _ALL in self.hierarchy or source.upper() in self.hierarchy:
            return Use.ISA
        is_left_out = _DEFAULT not in self.hierarchy and use in (Use.ISA, Use.CLASSIFIED)
        return Use.FILED_UNDER if is_left_out else use

    def apply(self, tables: OntologyTables) -> OntologyTables:
        """Filter a format that is small enough to be read whole."""
        names = tables.names.filter(self.of_sources(tables.names["source"]))
        names = names.filter(self.of_term_types(typed_terms(names, "source", "term_type")))
        is_kept = pl.col("concept").is_in(names["concept"].implode())
        source = pl.col("source").cast(pl.String)
        of_sources = source.is_in(names["source"].unique().to_list())
        isa = tables.isa.filter(of_sources)
        pooled = [
            each for each in isa["source"].unique() if self.parent_use(each, Use.ISA) == Use.ISA
        ]
        return replace(
            tables,
            names=names,
            isa=isa.filter(source.is_in(pooled)),
            filed_under=isa.filter(~source.is_in(pooled)),
            relations=self._chosen_relations(tables.relations.filter(of_sources)),
            history=tables.history.filter(of_sources | (not self.sources)),
            xrefs=tables.xrefs.filter(is_kept),
            types=tables.types.filter(is_kept),
            definitions=tables.definitions.filter(is_kept),
        )

    def _chosen_relations(self, relations: pl.DataFrame) -> pl.DataFrame:
        stated = relations["type"].unique().to_list()
        chosen = {type_: self.relation(known.FORWARD.get(type_, type_)) for type_ in stated}
        type_ = pl.col("type").cast(pl.String)
        inverted = type_.is_in([each for each in stated if known.FORWARD.get(each, each) != each])
        return relations.with_columns(
            subject=pl.when(inverted).then("object").otherwise("subject"),
            type=type_.replace_strict(chosen, return_dtype=pl.String).cast(pl.Categorical),
            object=pl.when(inverted).then("subject").otherwise("object"),
        ).drop_nulls("type")

    def check(self, names: pl.DataFrame) -> None:
        """Refuse a choice that cannot be what the user meant."""
        if self._seen["language"]:  # Some formats state none.
            self._refuse_unknown("language", self.languages)
        if self._seen["source"]:
            self._refuse_unknown("source", self.sources)
        self._refuse_unknown("term type", self.term_types - {_ALL, _DEFAULT})
        unused = self.sources - {source.upper() for source in names["source"].unique()}
        if unused or names.is_empty():
            of_source = f" of {_listed(unused)}" if unused else ""
            raise OntoliftError(
                f"No name{of_source} passes the filters: each is suppressed, in another language "
                f"or of another term type. The files have the sources "
                f"{_listed(self._seen['source'])} and the languages "
                f"{_listed(self._seen['language'])}."
            )
        self._refuse_unknown("hierarchy", set(self.hierarchy) - {_ALL, _DEFAULT})
        # A relation that others have is no typing error, and one list may serve many releases.
        self._refuse_unknown("relation", self.relations - known.FORWARD.keys())
        if absent := self.relations - self._seen["relation"]:
            warn(f"The files have no relation {_listed(absent)}.")

    def chosen_hierarchy(self) -> list[str]:
        """The sources that were named, or "all". Empty for the default."""
        if _ALL in self.hierarchy:
            return ["all"]
        spelled = {source.upper(): source for source in self._seen["hierarchy"]}
        chosen = [spelled.get(word, word.lower()) for word in self.hierarchy]
        return [] if chosen == ["default"] else chosen

    def _refuse_unknown(self, kind: str, wanted: Iterable[str]) -> None:
        seen = {value.upper(): value for value in self._seen[kind]}
        if unknown := sorted(value for value in wanted if value.upper() not in seen):
            close = get_close_matches(unknown[0].upper(), seen, n=1)
            advice = f" Did you mean {seen[close[0]]}?" if close else ""
            if kind == "language":  # English is asked for by default, so nothing need be mistyped.
                advice = " Choose with `languages=`."
            raise OntoliftError(
                f"The files have no {kind} {_listed(unknown)}. "
                f"They have: {_listed(seen.values())}.{advice}"
            )

    def _among(self, kind: str, column: pl.Series, wanted: Collection[str]) -> pl.Series:
        present = column.drop_nulls().unique().to_list()
        self._seen[kind].update(present)
        if not wanted:
            return pl.repeat(True, len(column), eager=True)
        return column.is_in([value for value in present if value.upper() in wanted])


def typed_terms(rows: pl.DataFrame, source: str, term_type: str) -> pl.Series:
    """The source and term type of each row, as in MSH/MH."""
    return rows[source].cast(pl.String) + "/" + rows[term_type].cast(pl.String).fill_null("")


def _words(names: Names) -> list[str]:
    parts = names.split(",") if isinstance(names, str) else names
    return list(dict.fromkeys(part.strip().upper() for part in parts if part.strip()))


def _listed(values: Iterable[str]) -> str:
    return first_few(sorted(values), 200) or "(none)"
