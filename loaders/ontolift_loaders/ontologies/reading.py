"""Recognising ontology files, and reading any mix of them into one set of tables."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path

import polars as pl

from ontolift_loaders.errors import InputError, OntoliftError
from ontolift_loaders.io.source import Source
from ontolift_loaders.ontologies import mesh
from ontolift_loaders.ontologies.members import Member, list_members
from ontolift_loaders.ontologies.obo import obo_name, read_obo
from ontolift_loaders.ontologies.rf2 import is_rf2, read_rf2
from ontolift_loaders.ontologies.rrf import read_rrf
from ontolift_loaders.ontologies.rrf_files import find_releases, is_rrf
from ontolift_loaders.ontologies.selection import Selection
from ontolift_loaders.ontologies.tables import OntologyTables
from ontolift_loaders.ontologies.term_table import is_shared_id, read_term_table

log = logging.getLogger(__name__)

_FORMATS = (
    "a UMLS, MedGen or RxNorm release (MRCONSO.RRF and the files beside it), OBO, MeSH XML, "
    "a SNOMED CT RF2 snapshot, or a table of terms and parents, which must be named itself"
)


@dataclass(frozen=True, slots=True)
class _Ontology:
    """One that was recognised, and is ready to be read."""

    path: Path
    title: str | None
    """The same for two releases of one ontology."""
    members: Sequence[Member]
    read: Callable[[], OntologyTables]
    is_table: bool = False


def read_ontologies(
    paths: Iterable[str | PathLike[str]],
    *,
    sources: Iterable[str] = (),
    languages: Iterable[str] = ("ENG",),
    suppressed: bool = False,
) -> OntologyTables:
    """Read files, folders and zips of any supported format.

    `sources` (MSH, HPO) filters names, relations and definitions; `languages` (ENG, FRE) filters
    the files that state one. An empty filter keeps everything. `suppressed` also keeps the rows
    that an RRF or RF2 release marks as suppressed or obsolete.
    """
    if any(isinstance(value, str) for value in (paths, sources, languages)):
        raise TypeError("paths, sources and languages each take a list, not one string.")
    selection = Selection(sources, languages, suppressed)
    with ExitStack() as archives:
        holdings = {Path(path): list(list_members(Path(path), archives)) for path in paths}
        if not holdings:
            raise OntoliftError(f"Name an ontology to read: {_FORMATS}.")
        ontologies = list(_recognise(holdings, selection))
        for path, members in holdings.items():
            _check_holding(path, members, ontologies)
        parts = [ontology.read() for ontology in ontologies]
    _check_own_ids(ontologies, parts)
    tables = _combine(parts)
    selection.check(tables.names)
    if {ontology.title for ontology in ontologies} == {mesh.SUPPLEMENTS}:
        log.warning("Supplementary records have no hierarchy without MeSH's descriptor file.")
    return tables


def _recognise(
    holdings: Mapping[Path, Sequence[Member]], selection: Selection
) -> Iterator[_Ontology]:
    members = {member.path.resolve(): member for held in holdings.values() for member in held}
    named = {path.resolve() for path in holdings}

    def one_file(
        member: Member, title: str | None, reader: Callable[[Source], OntologyTables]
    ) -> _Ontology:
        def read() -> OntologyTables:
            with member.source() as file:
                return selection.apply(reader(file))

        return _Ontology(member.path, title, [member], read, reader is read_term_table)

    rrf = [member for member in members.values() if is_rrf(member)]
    for release in find_releases(rrf):
        beside = [member for member in rrf if release.is_beside(member)]
        read = partial(read_rrf, release, selection)
        yield _Ontology(release.folder, release.family, beside, read)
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
                yield _Ontology(member.path, None, [member], OntologyTables)
        elif (name := obo_name(head)) is not None:
            yield one_file(member, name, read_obo)
        elif resolved in named:  # A release's own folder has tables that are no vocabulary.
            yield one_file(member, None, read_term_table)
    if rf2:
        yield _Ontology(rf2[0].path, None, rf2, lambda: selection.apply(read_rf2(rf2, selection)))


def _check_holding(path: Path, members: Sequence[Member], ontologies: Sequence[_Ontology]) -> None:
    files = {member.path.resolve() for member in members}
    releases = defaultdict(list)
    for ontology in ontologies:
        if any(member.path.resolve() in files for member in ontology.members):
            releases[ontology.title].append(str(ontology.path))
    if not releases:
        raise InputError(path, f"found no ontology here. Expected {_FORMATS}.")
    for title, places in releases.items():
        if title and len(places) > 1:
            problem = f"holds {len(places)} releases of {title}. Name one: {', '.join(places)}"
            raise InputError(path, problem)


def _check_own_ids(ontologies: Sequence[_Ontology], parts: Sequence[OntologyTables]) -> None:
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


def _combine(parts: Sequence[OntologyTables]) -> OntologyTables:
    rows_read: Counter[str] = Counter()
    for part in parts:
        rows_read.update(part.rows_read)
    return OntologyTables(
        **{name: pl.concat(part.frames()[name] for part in parts) for name in parts[0].frames()},
        versions={source: version for part in parts for source, version in part.versions.items()},
        rows_read=dict(rows_read),
    )
