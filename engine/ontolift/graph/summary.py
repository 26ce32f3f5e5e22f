"""What a graph says about itself."""

from msgspec import Struct


class Hub(Struct, frozen=True):
    id: str
    name: str
    children: int


class Pruned(Struct, frozen=True):
    id: str
    name: str
    children: int
    reason: str


class Merged(Struct, frozen=True):
    id: str
    name: str
    ids: int
    """How many live concepts became this one."""


class Overruled(Struct, frozen=True):
    """An edge that would close a cycle with those of better sources."""

    child: str
    parent: str
    sources: list[str]


class RowUse(Struct, frozen=True):
    """What became of some rows of MRREL, or of the like file of another release."""

    source: str
    relation: str
    """REL and RELA, as in "RB/has_tradename"."""
    use: str
    rows: int


class LoadSummary(Struct, frozen=True, kw_only=True):
    """What a load read, kept, merged and pruned."""

    rows_read: dict[str, int]
    concepts: int
    names: int
    edges: int
    concepts_by_source: dict[str, int]
    merged_ids: int
    """Ids that now resolve to another concept."""
    merge_links: dict[str, int]
    """Links between different ids, by the reason and source, such as "same_as MONDO"."""
    pruned: list[Pruned]
    self_loops: int
    dangling_edges: int
    """Edges dropped because one end has no live name."""
    cycles: int
    """Groups of concepts that are all each other's ancestors."""
    largest_cycles: list[list[str]]
    hubs: list[Hub]

    # Graphs of format 1 have none of the following.
    versions: dict[str, str] = {}
    """The version of each source that states one."""
    hierarchy: list[str] = []
    """The sources that were chosen to give the ISA edges, or "all". Empty for the default."""
    edges_by_source: dict[str, int] = {}
    """The edges of each source's own hierarchy, whether ISA or filed under."""
    relations: dict[str, int] = {}
    """The edges of each type other than ISA."""
    overruled_edges: int = 0
    overruled: list[Overruled] = []
    """The first thousand."""
    largest_merges: list[Merged] = []
    row_uses: list[RowUse] = []
    names_left_out: dict[str, int] = {}
    """By source and term type, as in "MSH/TQ"."""
    warnings: list[str] = []


class GraphInfo(Struct, frozen=True, kw_only=True):
    fingerprint: str
    """A digest of the content: the same in either store, and for every load of the same files."""
    summary: LoadSummary

    @property
    def warnings(self) -> list[str]:
        """What the load warned of, such as a file with fewer rows than it declares."""
        return self.summary.warnings
