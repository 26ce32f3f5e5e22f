"""The table of concepts: each one's names, codes and types, with where they come from."""

from itertools import pairwise

import polars as pl

from ontolift._support.background import in_threads
from ontolift_loaders.ontologies.sources import MAIN_TERM_TYPES
from ontolift_loaders.ontologies.tables import OntologyTables, qualified
from ontolift_loaders.semantic_groups import GROUP_NAMES, GROUP_OF

GROUP_BITS = {group: 1 << place for place, group in enumerate(GROUP_NAMES)}
ANY_GROUP = sum(GROUP_BITS.values())
"""The groups of a concept that has no type."""

_SLICE_CONCEPTS = 50_000
_CODE = qualified(pl.col("source"), pl.col("code"))
_IS_MAIN = pl.col("term_type").is_in(MAIN_TERM_TYPES)


def group_bits(types: pl.DataFrame) -> pl.DataFrame:
    """For each `concept` that has a known type, its semantic `groups` as bits."""
    bits = {type_: GROUP_BITS[group] for type_, group in GROUP_OF.items()}
    bit = pl.col("type").replace_strict(bits, default=None, return_dtype=pl.Int64)
    typed = types.select("concept", groups=bit).drop_nulls()
    return typed.group_by("concept").agg(pl.col("groups").bitwise_or())


def concepts_of_codes(names: pl.DataFrame, codes: pl.Series) -> pl.DataFrame:
    """The `concept` that each `code` means: the one with that id, or else with its main term."""
    if codes.is_empty():
        return pl.DataFrame(schema={"code": pl.String, "concept": pl.String})
    wanted = codes.unique().to_frame("code")
    by_id = wanted.with_columns(concept=pl.col("code").str.strip_prefix("UMLS:"))
    by_id = by_id.join(names, on="concept", how="semi")
    coded = names.select("concept", code=_CODE, is_main=_IS_MAIN).join(wanted, on="code")
    best = coded.filter(pl.col("is_main") == pl.col("is_main").any().over("code"))
    by_code = best.select("code", "concept").unique().filter(pl.col("code").is_unique())
    return pl.concat([by_id, by_code.join(by_id, on="code", how="anti")])


def concept_table(ontology: OntologyTables, members: pl.DataFrame) -> pl.DataFrame:
    """One row for each group of members, in order of id. It lacks only `descendants`."""
    is_merged = pl.col("member") != pl.col("id")
    ids = members.filter(~is_merged).select("row", "id").sort("row")
    places = members.filter("is_live").select(concept="member", row="row", is_merged=is_merged)

    def placed(table: pl.DataFrame) -> pl.DataFrame:
        return table.join(places, on="concept", maintain_order="left")

    def aligned(table: pl.DataFrame) -> pl.DataFrame:
        return _lists(table.sort(pl.all()).filter(_differs(*table.columns)), ids)

    # A slice at a time, since gathering the lists takes several times the room that they do.
    atoms = placed(ontology.names.select("concept", "rank").with_row_index("atom"))
    atoms = atoms.sort("row", -pl.col("rank"), "is_merged", "atom").select("atom", "row")
    firsts = range(0, len(ids), _SLICE_CONCEPTS)
    bounds = pairwise([*atoms["row"].search_sorted(pl.Series(firsts, dtype=pl.UInt32)), len(atoms)])
    shares = zip(
        [atoms[start:end] for start, end in bounds], ids.iter_slices(_SLICE_CONCEPTS), strict=True
    )
    slices = list(in_threads(lambda share: _names_and_codes(ontology.names, *share), shares))
    del atoms, shares
    named, codes = (pl.concat(each[part] for each in slices) for part in range(2))

    has_main = pl.col("codes").is_in(pl.col("codes").filter("is_main").implode())
    secondary = codes.filter(~pl.col("is_main"), has_main).select("row", secondary_codes="codes")
    xrefs = (
        placed(pl.concat([ontology.xrefs, _matches_as_xrefs(ontology)]))
        .join(codes, left_on=["row", "code"], right_on=["row", "codes"], how="anti")
        .pipe(with_sources, "row", "code")
        .select("row", xrefs="code", xref_sources=pl.col("sources").list.join(","))
    )
    definitions = placed(ontology.definitions).filter(pl.col("definition") != "")
    definitions = definitions.sort("is_merged", maintain_order=True).unique("row", keep="first")
    types = placed(ontology.types).select("row", types=pl.col("type").cast(pl.String))
    return (
        named.join(
            definitions.select("row", "definition"), on="row", how="left", maintain_order="left"
        )
        .with_columns(
            *aligned(types),
            *aligned(members.filter(is_merged).select("row", merged_ids="member")),
            *aligned(secondary),
            *aligned(xrefs),
            name=pl.col("names").list.first().fill_null(pl.col("id")),
        )
        .drop("row")
    )


def _matches_as_xrefs(ontology: OntologyTables) -> pl.DataFrame:
    """Each end of a match finds the other, even if only that one is loaded."""
    matches = ontology.matches
    both_ways = pl.concat([matches, matches.with_columns(left="right", right="left")])
    found = concepts_of_codes(ontology.names, both_ways["left"])
    stated = both_ways.join(found, left_on="left", right_on="code")
    return stated.select("concept", code="right", source="source")


def _names_and_codes(
    every_atom: pl.DataFrame, atoms: pl.DataFrame, ids: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The lists of some concepts, and a row for each of their codes. The best atoms come first."""
    atom, source = pl.col("atom"), pl.col("source")
    atoms = every_atom[atoms["atom"]].with_columns(
        atoms["row"], source.cast(pl.String), is_main=_IS_MAIN
    )
    named = (
        atoms.filter(pl.col("name") != "")
        .with_row_index("atom")
        .lazy()
        .with_columns(first=atom.min().over(pl.col("name").hash() ^ pl.col("row").cast(pl.UInt64)))
        .collect()
        .with_columns(number=(atom == pl.col("first")).cum_sum().gather("first"))
    )
    row_start = pl.when(_differs("row")).then("number").forward_fill()
    names = named.filter(atom == pl.col("first")).select(
        "row",
        name_sources=with_sources(named, "number")["sources"].list.join(","),
        names="name",
    )
    codes = (
        named.with_columns(code_names=pl.col("number") - row_start)
        .filter(pl.col("code") != "")
        .filter(_differs("row", "source", "code", "is_main"))  # Most repeats, before the sort.
        .select("row", "atom", "is_main", "code_names", codes=_CODE, code_sources=source)
        .sort("row", "codes", ~pl.col("is_main"), "atom")
        .filter(_differs("row", "codes"))
    )
    concepts = ids.with_columns(
        *_lists(names, ids),
        *_lists(codes.drop("atom", "is_main"), ids),
        with_sources(atoms, "row")["sources"],
    )
    return concepts, codes.select("row", "codes", "is_main")


def with_sources(table: pl.DataFrame, *keys: str) -> pl.DataFrame:
    """Each distinct row of `keys`, in order, with the `sources` that state it."""
    return (
        table.select(*keys, sources="source")
        .with_columns(pl.col(pl.Categorical).cast(pl.String))
        .filter(_differs(*keys, "sources"))
        .sort(pl.all())  # Far faster than sorting each list afterwards.
        .filter(_differs(*keys, "sources"))
        .with_columns(run=_differs(*keys).cum_sum())
        .set_sorted("run")
        .group_by("run", maintain_order=True)
        .agg(pl.col(keys).first(), "sources")
        .drop("run")
    )


def _differs(*columns: str) -> pl.Expr:
    """True of each row that is not as the one before. On sorted rows this outruns hashing."""
    return pl.any_horizontal(pl.col(columns).ne_missing(pl.col(columns).shift()))


def _lists(table: pl.DataFrame, concepts: pl.DataFrame) -> pl.DataFrame:
    """The other columns of `table`, as a list for each `row` of `concepts`."""
    lists = table.group_by("row", maintain_order=True).agg(pl.all())
    if len(lists) < len(concepts):
        lists = concepts.select("row").join(lists, on="row", how="left", maintain_order="left")
    return lists.drop("row").select(pl.all().fill_null([]))
