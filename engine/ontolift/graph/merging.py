"""Groups of ids that mean the same, and the one id that stands for each group."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from ontolift.graph.adjacency import Adjacency
from ontolift.graph.concepts import ANY_GROUP, concepts_of_codes, group_bits
from ontolift_loaders.ontologies import sources
from ontolift_loaders.ontologies.tables import OntologyTables

_LEFT, _RIGHT = pl.col("left"), pl.col("right")


class Merging(NamedTuple):
    members: pl.DataFrame
    """Each id (`member`), the `id` that stands for it, its `row`, and whether it `is_live`."""
    merged: pl.DataFrame
    """The links that were followed: left, right and reason."""
    apart: pl.DataFrame
    """The links between live concepts that were not: left, right and source."""


@dataclass(slots=True)
class _Twins:
    """Live concepts that have become one."""

    ids: list[str]
    groups: int
    """The semantic groups that all of them are in."""
    codes: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    kin: set[str] = field(default_factory=set)
    """Their parents and children, which are no twins of theirs."""

    def is_told_from(self, other: "_Twins") -> bool:
        """Whether some source has both, as different concepts."""
        shared = self.codes.keys() & other.codes.keys()
        return any(self.codes[source].isdisjoint(other.codes[source]) for source in shared)


def merge(ontology: OntologyTables, *, shared_source_concepts: bool) -> Merging:
    """Join twins, and let retired ids resolve. The smallest live id stands for each group."""
    live = ontology.names["concept"].rle().struct["value"].unique(maintain_order=True).sort()
    links = _links(ontology, shared_source_concepts=shared_source_concepts)
    linked = pl.concat([links["left"], links["right"]]).unique().implode()
    groups = group_bits(ontology.types.filter(pl.col("concept").is_in(linked)))
    live_linked = live.filter(live.is_in(linked)).implode()
    is_direct = _LEFT.is_in(live_linked) & _RIGHT.is_in(live_linked)
    direct = links.filter(is_direct)

    twins = _twins(direct.filter("may_merge"), dict(groups.rows()), ontology)
    members = live.to_frame("member").with_columns(id=pl.col("member").replace(twins))
    is_linked = pl.col("member").is_in(linked)
    retired = _retired(links.filter(~is_direct), members.filter(is_linked), groups)
    members = pl.concat(
        [members.with_columns(is_live=True), retired.with_columns(is_live=False)]
    ).with_columns(row=pl.col("id").rank("dense") - 1)

    known = members.filter(is_linked)
    ends = pl.col("left", "right").replace_strict(known["member"], known["id"], default=None)
    joined = links.with_columns(ends.name.suffix("_id")).with_columns(
        is_joined=pl.col("left_id") == pl.col("right_id")
    )
    reason = pl.concat_str("kind", "source", separator=" ")
    return Merging(
        members,
        joined.filter("is_joined").select("left", "right", reason=reason).unique(),
        joined.filter(~pl.col("is_joined"), is_direct).select("left", "right", "source"),
    )


def _links(ontology: OntologyTables, *, shared_source_concepts: bool) -> pl.DataFrame:
    """Distinct pairs of ids, the smaller on the left, in the order in which they are to merge."""
    kinds = {
        "same_as": ontology.same_as.with_columns(may_merge=True),
        "history": ontology.history.with_columns(may_merge=False),
        "exact match": _exact_matches(ontology),
    }
    if shared_source_concepts:
        kinds["shared source concept"] = ontology.names.filter(
            pl.col("source_concept") != ""
        ).select(
            "source",
            left="concept",
            right=pl.col("concept").min().over("source", "source_concept"),
            may_merge=True,
        )
    return pl.concat(
        pairs.filter(_LEFT != _RIGHT)
        .select(
            left=pl.min_horizontal("left", "right"),
            right=pl.max_horizontal("left", "right"),
            source=pl.col("source").cast(pl.String),
            kind=pl.lit(kind),
            may_merge="may_merge",
        )
        .unique()
        .sort(pl.len().over("left", "right"), "left", "right", descending=[True, False, False])
        for kind, pairs in kinds.items()
    )


def _exact_matches(ontology: OntologyTables) -> pl.DataFrame:
    """The matches between loaded concepts. Of several into one vocabulary, none can be exact."""
    matches = ontology.matches
    found = concepts_of_codes(ontology.names, pl.concat([matches["left"], matches["right"]]))
    vocabularies = pl.col("left", "right").str.extract("^([^:]*)").name.suffix("_vocabulary")
    concepts = pl.col("left", "right").replace_strict(found["code"], found["concept"], default=None)
    pairs = matches.with_columns(vocabularies, concepts).drop_nulls(["left", "right"])
    mirrored = pairs.with_columns(left=_RIGHT, right=_LEFT, right_vocabulary="left_vocabulary")
    both_ways = pl.concat([pairs, mirrored])
    is_sole = _RIGHT.n_unique().over("left", "right_vocabulary") == 1
    pair = pl.min_horizontal("left", "right"), pl.max_horizontal("left", "right").alias("other")
    return both_ways.with_columns(may_merge=is_sole).with_columns(
        pl.col("may_merge").all().over(pair)
    )


def _twins(links: pl.DataFrame, groups: dict[str, int], ontology: OntologyTables) -> dict[str, str]:
    """The id that stands for each linked concept.

    Links are taken one at a time, so that no chain of them joins what a single one may not.
    """
    twins = {
        id_: _Twins([id_], groups.get(id_, ANY_GROUP)) for id_ in {*links["left"], *links["right"]}
    }
    is_match = (pl.col("kind") == "exact match") | (
        (pl.col("kind") == "same_as") & pl.col("source").is_in(sources.MAPPING)
    )
    matches = links.filter(is_match)
    matched = pl.concat([matches["left"], matches["right"]]).implode()
    coded = ontology.names.filter(pl.col("concept").is_in(matched), pl.col("code") != "")
    for concept, source, code in coded.select("concept", "source", "code").unique().rows():
        twins[concept].codes[source].add(code)
    for child, parent in _second_opinions(links, ontology.isa).rows():
        twins[child].kin.add(parent)
        twins[parent].kin.add(child)

    for left, right, kind, is_strict in links.select(
        "left", "right", "kind", strict=is_match
    ).rows():
        small, large = sorted((twins[left], twins[right]), key=lambda each: len(each.ids))
        if small is large or not small.groups & large.groups:
            continue
        if is_strict and small.is_told_from(large):
            continue
        if kind == "same_as" and not large.kin.isdisjoint(small.ids):
            continue
        large.kin |= small.kin
        large.ids += small.ids
        large.groups &= small.groups
        for source, codes in small.codes.items():
            large.codes[source] |= codes
        twins |= dict.fromkeys(small.ids, large)
    distinct = [sorted(each.ids) for member, each in twins.items() if member == each.ids[0]]
    return {member: ids[0] for ids in distinct for member in ids}


def _second_opinions(links: pl.DataFrame, isa: pl.DataFrame) -> pl.DataFrame:
    """The is-a edges among linked concepts, by the sources that link none.

    A tuberculoma is a kind of tuberculosis in MeSH, whatever another source's map makes of them.
    """
    linked = pl.concat([links["left"], links["right"]]).implode()
    is_neutral = ~pl.col("source").is_in(links["source"].unique().to_list())
    edges = isa.filter(is_neutral).filter(pl.col("child").is_in(linked))
    return edges.filter(pl.col("parent").is_in(linked)).select("child", "parent")


def _retired(links: pl.DataFrame, live: pl.DataFrame, groups: pl.DataFrame) -> pl.DataFrame:
    """Each id with no name (`member`) that leads, through others like it, to just one concept."""
    bits = pl.col("left", "right").replace_strict(
        groups["concept"], groups["groups"], default=ANY_GROUP
    )
    links = links.with_columns(bits.name.suffix("_groups"))
    links = links.filter((pl.col("left_groups") & pl.col("right_groups")) != 0).select(
        "left", "right"
    )
    links = pl.concat([links, links.select(left=_RIGHT, right=_LEFT)])
    links = links.join(live, left_on="left", right_on="member", how="anti")
    links = links.join(live, left_on="right", right_on="member", how="left")

    retired = links["left"].unique().sort()
    chains = links.filter(pl.col("id").is_null())
    left, right = (retired.search_sorted(chains[end]).to_numpy() for end in ("left", "right"))
    chain = Adjacency.from_edges(left, right, len(retired)).strong_components()
    chained = pl.DataFrame({"left": retired, "chain": chain})
    successors = links.drop_nulls().join(chained, on="left").select("chain", "id").unique()
    sole = successors.filter(pl.col("chain").is_unique())
    return chained.join(sole, on="chain").select(member="left", id="id")
