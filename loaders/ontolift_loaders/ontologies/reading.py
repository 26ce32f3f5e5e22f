"""Recognising ontology files, and reading any mix of them into one set of tables."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import polars as pl

from ontolift_loaders.errors import InputError, OntoliftError, warn
from ontolift_loaders.io import Paths, Source, as_paths
from ontolift_loaders.ontologies import linked, mesh
from ontolift_loaders.ontologies.members import Member, list_members
from ontolift_loaders.ontologies.rf2 import is_rf2, read_rf2
from ontolift_loaders.ontologies.rrf import read_rrf
from ontolift_loaders.ontologies.rrf_files import find_releases, is_rrf, with_its_release
from ontolift_loaders.ontologies.selection import Names, Selection
from ontolift_loaders.ontologies.tables import OntologyTables
from ontolift_loaders.ontologies.term_table import is_shared_id, read_term_table

_FORMATS = (
    "a UMLS, MedGen or RxNorm release (MRCONSO.RRF and the files beside it), MeSH XML, "
    "a SNOMED CT RF2 snapshot, OBO, OWL, SKOS, OBO Graph JSON, SSSOM, or a table of terms and "
    "parents, which must be named itself"
)
_EDITIONS = (".obo", ".json", ".ttl", ".owl")


@dataclass(frozen=True, slots=True)
class _Recognised:
    """An ontology whose format is known, and that is ready to be read."""

    path: Path
    title: str | None
    """The same for two releases of one ontology."""
    members: Sequence[Member]
    read: Callable[[], OntologyTables]
    is_table: bool = False


def read_ontologies(
    paths: Paths,
    *,
    sources: Names = (),
    languages: Names = ("ENG",),
    suppressed: bool = False,
    term_types: Names = (),
    hierarchy: Names = (),
    relations: Names = (),
) -> OntologyTables:
    """Read files, folders and zips of any supported format. The choices are those of `load`."""
    selection = Selection(sources, languages, suppressed, term_types, hierarchy, relations)
    with ExitStack() as archives:
        holdings = {
            path: [one for file in with_its_release(path) for one in list_members(file, archives)]
            for path in as_paths(paths)
        }
        if not holdings:
            raise OntoliftError(f"Name an ontology to read: {_FORMATS}.")
        ontologies = list(_recognise(holdings, selection))
        for path, members in holdings.items():
            _check_holding(path, members, ontologies)
        parts = [ontology.read() for ontology in ontologies]
    _check_own_ids(ontologies, parts)
    tables = _combine(parts, selection.chosen_hierarchy())
    if tables.names.is_empty() and not tables.matches.is_empty():
        raise OntoliftError("Mappings have no terms. Name the ontologies that they join as well.")
    selection.check(tables.names)
    if {ontology.title for ontology in ontologies} == {mesh.SUPPLEMENTS}:
        warn("Supplementary records have no hierarchy without MeSH's descriptor file.")
    return tables


def _recognise(
    holdings: Mapping[Path, Sequence[Member]], selection: Selection
) -> Iterator[_Recognised]:
    members = {member.path.resolve(): member for held in holdings.values() for member in held}
    named = {path.resolve() for path in holdings}

    def one_file(
        member: Member, title: str | None, reader: Callable[[Source], OntologyTables]
    ) -> _Recognised:
        def read() -> OntologyTables:
            with member.source() as file:
                return selection.apply(reader(file))

        return _Recognised(member.path, title, [member], read, reader is read_term_table)

    rrf = [member for member in members.values() if is_rrf(member)]
    for release in find_releases(rrf):
        beside = [member for member in rrf if release.is_beside(member)]
        read = partial(read_rrf, release, selection)
        yield _Recognised(release.folder, release.family, beside, read)
    rf2 = []
    for resolved, member in members.items():
        if is_rrf(member):
            continue
        head = member.head()
        if is_rf2(member, head):
            rf2.append(member)
        elif kind := mesh.mesh_kind(head):
            is_wanted = selection.of_languages(pl.Series([mesh.mesh_language(head)])).item()
            if is_wanted:
                yield one_file(member, kind, mesh.read_mesh)
            else:
                yield _Recognised(member.path, None, [member], OntologyTables)
        elif found := linked.recognise(head, selection):
            title, reader = found
            if resolved in named or _is_first_edition(member, members.values()):
                yield one_file(member, title, reader)
        elif resolved in named:  # A release's own folder has tables that are no vocabulary.
            yield one_file(member, None, read_term_table)
    if rf2:
        yield _Recognised(rf2[0].path, None, rf2, lambda: selection.apply(read_rf2(rf2, selection)))


def _is_first_edition(member: Member, members: Iterable[Member]) -> bool:
    """Of hp.obo, hp.json and hp.owl in one folder, only the quickest to read is read."""
    name = Path(member.path.name.removesuffix(".gz"))
    if name.suffix not in _EDITIONS:
        return True
    quicker = {name.with_suffix(each).name for each in _EDITIONS[: _EDITIONS.index(name.suffix)]}
    beside = (other.path for other in members if other.path.parent == member.path.parent)
    return quicker.isdisjoint(path.name.removesuffix(".gz") for path in beside)


def _check_holding(
    path: Path, members: Sequence[Member], ontologies: Sequence[_Recognised]
) -> None:
    files = {member.path.resolve() for member in members}
    releases = defaultdict(list)
    for ontology in ontologies:
        if any(member.path.resolve() in files for member in ontology.members):
            releases[ontology.title].append(ontology)
    if not releases:
        raise InputError(path, f"found no ontology here. Expected {_FORMATS}.")
    for title, found in releases.items():
        if title and len(found) > 1:
            places = ", ".join(str(_own_path(ontology, found)) for ontology in found)
            mend = (
                "Name one" if all(each.path.exists() for each in found) else "Unzip one and name it"
            )
            raise InputError(path, f"holds {len(found)} releases of {title}. {mend}: {places}")


def _own_path(ontology: _Recognised, releases: Sequence[_Recognised]) -> Path:
    """What to name so as to read this release and none of those in the folders below it."""
    if not any(ontology.path in other.path.parents for other in releases):
        return ontology.path
    return max((member.path for member in ontology.members), key=lambda path: "CONSO" in path.name)


def _check_own_ids(ontologies: Sequence[_Recognised], parts: Sequence[OntologyTables]) -> None:
    """Two tables that both number their rows from 1 must not melt into each other."""
    owners: dict[str, Path] = {}
    for ontology, part in zip(ontologies, parts, strict=True):
        if not ontology.is_table:
            continue
        for concept in part.names["concept"]:
            owner = owners.setdefault(concept, ontology.path)
            if owner != ontology.path and not is_shared_id(concept):
                raise InputError(
                    ontology.path,
                    f"the id {concept!r} is also used in {owner}. Give the ids a prefix, such as "
                    f"DRUG:{concept}: the same prefix in both if they mean the same concept.",
                )


def _combine(parts: Sequence[OntologyTables], hierarchy: list[str]) -> OntologyTables:
    rows_read, names_left_out = Counter[str](), Counter[str]()
    for part in parts:
        rows_read.update(part.rows_read)
        names_left_out.update(part.names_left_out)
    return OntologyTables(
        **{name: pl.concat(part.frames()[name] for part in parts) for name in parts[0].frames()},
        hierarchy=hierarchy,
        versions={source: version for part in parts for source, version in part.versions.items()},
        rows_read=dict(rows_read),
        names_left_out=dict(names_left_out),
    )
