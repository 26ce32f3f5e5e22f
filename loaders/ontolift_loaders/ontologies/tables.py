"""The tables that every ontology reader fills, before any merging or pruning."""

from dataclasses import dataclass, field, fields

import polars as pl

NAMES = pl.Schema(
    {
        "concept": pl.String(),
        "name": pl.String(),
        "source": pl.Categorical(),  # UMLS's abbreviation where it has one: MSH, SNOMEDCT_US, HPO
        "code": pl.String(),  # the source's own identifier, such as D009203
        "source_concept": pl.String(),  # SCUI, or null
        "term_type": pl.Categorical(),  # TTY
        "rank": pl.Int32(),  # the highest names the concept; of equals, the first
    }
)
ISA = pl.Schema({"child": pl.String(), "parent": pl.String(), "source": pl.Categorical()})
SAME_AS = pl.Schema({"left": pl.String(), "right": pl.String(), "source": pl.Categorical()})
RELATIONS = pl.Schema(
    {
        "subject": pl.String(),
        "type": pl.Categorical(),  # UMLS's RELA where it has one: aspirin may_treat pain
        "object": pl.String(),
        "source": pl.Categorical(),
    }
)
XREFS = pl.Schema({"concept": pl.String(), "code": pl.String(), "source": pl.Categorical()})
TYPES = pl.Schema({"concept": pl.String(), "type": pl.Categorical()})
DEFINITIONS = pl.Schema({"concept": pl.String(), "definition": pl.String()})


@dataclass(frozen=True, slots=True, kw_only=True)
class OntologyTables:
    """What some ontology files say.

    `names` holds live names only. The other tables may repeat rows, and may refer to ids that
    have no name. Their `source` is the one that states the row.
    """

    names: pl.DataFrame = field(default_factory=NAMES.to_frame)
    isa: pl.DataFrame = field(default_factory=ISA.to_frame)
    filed_under: pl.DataFrame = field(default_factory=ISA.to_frame)
    """Parents in a topic list or a classification, of which the child need not be a kind."""
    relations: pl.DataFrame = field(default_factory=RELATIONS.to_frame)
    same_as: pl.DataFrame = field(default_factory=SAME_AS.to_frame)
    """Ids of twins."""
    history: pl.DataFrame = field(default_factory=SAME_AS.to_frame)
    """A retired id (left) and its successor."""
    matches: pl.DataFrame = field(default_factory=SAME_AS.to_frame)
    """Exact matches between codes, which are written as in `xrefs` and need not be loaded."""
    xrefs: pl.DataFrame = field(default_factory=XREFS.to_frame)
    """Other vocabularies' codes, in the graph's form: MSH:D012559, HP:0001250, UMLS:C0036341."""
    types: pl.DataFrame = field(default_factory=TYPES.to_frame)
    """Semantic types (T047) or, where a source has none, semantic groups (DISO)."""
    definitions: pl.DataFrame = field(default_factory=DEFINITIONS.to_frame)
    """A concept's best definition comes first."""
    versions: dict[str, str] = field(default_factory=dict)
    """The version of each source that states one."""
    rows_read: dict[str, int] = field(default_factory=dict)
    """Rows or records in each file, before filtering."""

    def frames(self) -> dict[str, pl.DataFrame]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, pl.DataFrame)}


def conform(rows: pl.DataFrame, schema: pl.Schema) -> pl.DataFrame:
    """The columns of `schema`, in its order and types."""
    return rows.select(pl.col(column).cast(kind) for column, kind in schema.items())


def retired_ids(links: pl.DataFrame, names: pl.DataFrame) -> pl.DataFrame:
    """The same_as links that let a retired id (left) resolve without joining two live concepts."""
    links = conform(links, SAME_AS).unique(["left", "right"], maintain_order=True)
    return links.filter(pl.col("left").is_unique()).join(
        names.select("concept"),
        how="anti",
        left_on="left",
        right_on="concept",
        maintain_order="left",
    )
