"""UMLS, MedGen and RxNorm, in Rich Release Format.

A full UMLS has 17 million atoms and 66 million relations, so each block is filtered as it is
parsed, and no step handles single rows.
"""

from dataclasses import replace
from typing import NamedTuple

import polars as pl

from ontolift_loaders.errors import InputError, warn
from ontolift_loaders.ontologies import sources, tables
from ontolift_loaders.ontologies.rrf_files import IS_LIVE, MEDGEN, RXNORM, Release
from ontolift_loaders.ontologies.rrf_links import read_links
from ontolift_loaders.ontologies.selection import Selection, typed_terms
from ontolift_loaders.ontologies.tables import OntologyTables, conform, retired_ids
from ontolift_loaders.phrasing import counted

_IS_PREFERRED = (pl.col("TS") == "P") & (pl.col("STT") == "PF") & (pl.col("ISPREF") == "Y")
_IS_RXNORM_NAME = (pl.col("SAB") == "RXNORM") & ~pl.col("TTY").is_in(["SY", "TMSY", "PSN", "ET"])

_NOT_CONCEPTS = ["TQ", "XQ", "PXQ", "QAB", "QEV", "QSV", "XM"]
"""The term types of MeSH's subheadings, and of the titles of mapping sets."""

# What chooses a concept's name, from weakest to strongest. MRRANK has four digits.
_PREFERRED_RANK, _LIVE_RANK, _LANGUAGE_RANK = 10**5, 10**6, 10**7

# Sources whose definitions are written for a general reader, best first.
_DEFINITION_SOURCES = ["MSH", "NCI", "HPO", "MONDO", "MEDLINEPLUS", "CSP"]


class _Names(NamedTuple):
    rows: pl.DataFrame
    left_out: dict[str, int]
    foreign_sources: set[str]
    """Those with no name in English, nor in a language that was asked for."""


def read_rrf(release: Release, selection: Selection) -> OntologyTables:
    _check_complete(release)
    names, left_out, foreign_sources = _names(release, selection)
    if names.is_empty():
        return OntologyTables(rows_read=release.rows_read)
    links = read_links(release, selection, names, foreign_sources)
    types = pl.concat(
        conform(block.select(concept=release.id("CUI"), type="TUI"), tables.TYPES)
        for block in release.scan("types", ["CUI", "TUI"])
    )
    read = replace(
        links,
        names=names,
        history=pl.concat([links.history, _retired(release, names)]),
        types=types,
        definitions=_definitions(release, selection, names),
        versions=_versions(release, names),
        names_left_out=left_out,
    )
    _compare_row_counts(release)
    return replace(read, rows_read=release.rows_read)


def _check_complete(release: Release) -> None:
    names, relations, types = map(release.file_name, ("names", "relations", "types"))
    mend = "Name the folder or zip that holds the whole release"
    if not release.has("names"):
        raise InputError(release.folder, f"{names}, which holds the names, is missing. {mend}.")
    if not release.has("relations"):
        raise InputError(
            release.folder,
            f"{relations}, which holds the hierarchy, is missing. {mend} or, to load names "
            f"alone, put an empty {relations} beside {names}.",
        )
    if not release.has("types"):
        warn(f"{release.folder} has no {types}, so its concepts have no semantic types.")


def _names(release: Release, selection: Selection) -> _Names:
    columns = ["CUI", "LAT", "TS", "STT", "ISPREF", "SCUI", "SAB", "TTY", "CODE", "STR", "SUPPRESS"]
    rank = _rank(release, selection)
    kept, roots, unwritten, unnamed = [], [], [], 0
    seen, understood = set[str](), set[str]()
    for block in release.scan("names", columns):
        if release.family == MEDGEN:
            block = block.with_columns(LAT=pl.lit("ENG"))
        unnamed += block["STR"].null_count()
        in_language = selection.of_languages(block["LAT"])
        seen.update(block["SAB"].unique())
        understood.update(block["SAB"].filter(in_language | (block["LAT"] == "ENG")).unique())
        typed = typed_terms(block, "SAB", "TTY")
        block = block.select(
            concept=release.id("CUI"),
            name="STR",
            source="SAB",
            code=pl.col("CODE").fill_null("").replace("NOCODE", ""),
            source_concept="SCUI",
            term_type=pl.col("TTY").fill_null(""),
            rank=rank,
            in_scope=(IS_LIVE | selection.suppressed)
            & selection.of_sources(block["SAB"])
            & in_language,
            written=selection.of_term_types(typed, sources.UNWRITTEN),
        ).drop_nulls("name")
        wanted = pl.col("in_scope") & pl.col("written")
        kept.append(conform(block.filter(wanted), tables.NAMES))
        roots.append(conform(block.filter(~wanted, source="SRC"), tables.NAMES))
        unwritten.append(conform(block.filter("in_scope", ~pl.col("written")), tables.NAMES))
    if unnamed:
        warn(f"{release.file_name('names')}: skipped {counted(unnamed, 'row')} with no name.")
    if not release.rows_read[release.file_name("names")]:
        raise InputError(release.folder / release.file_name("names"), "the file has no rows.")
    names, left_out = pl.concat(kept), pl.concat(unwritten)
    if selection.has_default_term_types:
        names, left_out = _settled(names, left_out)
    # A vocabulary's root is known by its SRC atom, which the filters must therefore not hide.
    hidden = pl.concat(roots)
    root_ids = names["concept"].filter(names["concept"].is_in(hidden["concept"].implode()))
    names = pl.concat([names, hidden.filter(pl.col("concept").is_in(root_ids.implode()))])
    counts = typed_terms(left_out, "source", "term_type").value_counts()
    return _Names(names, dict(counts.rows()), seen - understood)


def _settled(names: pl.DataFrame, unwritten: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The names, and the atoms that are none, once the concepts with no written name are settled.

    A subheading goes, even if NLM's editors have named it ("In Blood"). Any other concept keeps
    the names that it has, or else the hierarchy would break there.
    """
    concept = pl.col("concept")
    marked = unwritten.filter(pl.col("term_type").is_in(_NOT_CONCEPTS))["concept"].implode()
    is_bare = concept.is_in(marked) & ~concept.is_in(
        names.filter(concept.is_in(marked), pl.col("source") != "MTH")["concept"].implode()
    )
    is_needed = ~concept.is_in(marked) & ~concept.is_in(names["concept"].unique().implode())
    return (
        pl.concat([names.filter(~is_bare), unwritten.filter(is_needed)]),
        unwritten.filter(~is_needed),
    )


def _rank(release: Release, selection: Selection) -> pl.Expr:
    term_kind = pl.concat_str("SAB", "TTY", separator="|")
    ranks = (
        pl.concat(release.scan("ranks", ["RANK", "SAB", "TTY"]))
        .select(kind=term_kind, rank=pl.col("RANK").cast(pl.Int32, strict=False))
        .unique("kind", keep="first")
    )
    if ranks["rank"].has_nulls():
        raise InputError(release.folder / release.file_name("ranks"), "a RANK is not a number.")
    preferred = _IS_RXNORM_NAME if release.family == RXNORM else _IS_PREFERRED
    first_language = pl.col("LAT") == selection.first_language
    return (
        term_kind.replace_strict(ranks["kind"], ranks["rank"], default=0)
        + preferred.fill_null(False) * _PREFERRED_RANK
        + IS_LIVE * _LIVE_RANK
        + first_language.fill_null(False) * _LANGUAGE_RANK
    )


def _versions(release: Release, names: pl.DataFrame) -> dict[str, str]:
    listed = pl.concat(release.scan("sources", ["RSAB", "SVER", "VSAB", "CURVER"]))
    current = listed.filter(pl.col("RSAB").is_in(names["source"].unique().to_list()), CURVER="Y")
    notes = pl.concat(release.scan("notes", ["VALUE", "EXPL"]))
    own = notes.filter(VALUE="umls.release.name").select(pl.lit(release.family), "EXPL")
    of_sources = current.select("RSAB", pl.coalesce("SVER", "VSAB"))
    return dict(own.drop_nulls().rows() + of_sources.drop_nulls().rows())


def _retired(release: Release, names: pl.DataFrame) -> pl.DataFrame:
    """Only a merge (SY) keeps the meaning. MedGen and RxNorm list no other kind."""
    if not release.has("retired"):
        return tables.SAME_AS.to_frame()
    source = release.file_name("retired").removesuffix(".RRF")
    merges = pl.concat(
        block.filter(
            pl.col("REL").fill_null("SY") == "SY", pl.col("CUI1") != pl.col("CUI2")
        ).select(left=release.id("CUI1"), right=release.id("CUI2"))
        for block in release.scan("retired", ["CUI1", "REL", "CUI2"])
    )
    return retired_ids(merges.with_columns(source=pl.lit(source)), names)


def _definitions(release: Release, selection: Selection, names: pl.DataFrame) -> pl.DataFrame:
    preference = {source: place for place, source in enumerate(_DEFINITION_SOURCES)}
    place = pl.col("SAB").replace_strict(preference, default=len(preference))
    wanted = pl.col("SAB").str.to_uppercase().is_in(selection.sources) | (not selection.sources)
    if release.family != MEDGEN:
        # MRDEF states no language, but a translation is a source of its own.
        wanted = pl.col("SAB").is_in(names["source"].unique().to_list())
    rows = pl.concat(
        block.filter(IS_LIVE | selection.suppressed, wanted).drop_nulls(["CUI", "DEF"])
        for block in release.scan("definitions", ["CUI", "SAB", "DEF", "SUPPRESS"])
    )
    return rows.sort(place, maintain_order=True).select(
        concept=release.id("CUI"), definition=pl.col("DEF").str.replace_all("\r", " ")
    )


def _compare_row_counts(release: Release) -> None:
    """A file cut at the end of a row looks whole. Subsets often keep stale counts, so only warn."""
    declared = pl.concat(release.scan("files", ["FIL", "RWS"]))
    for file, rows in declared.drop_nulls().iter_rows():
        if rows.isdecimal() and (found := release.rows_read.get(file, int(rows))) < int(rows):
            warn(
                f"{file} has {found} rows, but MRFILES.RRF declares {rows}. It is a subset or was "
                "cut short."
            )
    release.rows_read.pop("MRFILES.RRF", None)
