"""Where each ontology is published, and how to tell that a download is the real thing."""

import io
import logging
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from datetime import date
from pathlib import Path
from urllib.parse import urlencode

import msgspec

from ontolift_loaders.errors import InputError
from ontolift_loaders.fetch.client import Client, FetchError, UnavailableError
from ontolift_loaders.io import replacing
from ontolift_loaders.ontologies import mesh
from ontolift_loaders.ontologies.linked.obo import obo_name, read_obo
from ontolift_loaders.ontologies.members import Member, list_members
from ontolift_loaders.ontologies.rrf_files import find_releases
from ontolift_loaders.ontologies.selection import Selection

log = logging.getLogger(__name__)

OBO_FILES = {"hpo": "hp", "mondo": "mondo", "doid": "doid"}
"""The file of each ontology, whose name in capitals is also the prefix of its ids."""

_OBO = "https://purl.obolibrary.org/obo"
_WITHOUT_IMPORTS = {"mondo": "mondo/mondo-base.obo"}
"""Where the main edition also holds the anatomy, chemistry and genes that its terms refer to."""
_MESH = "https://nlmpubs.nlm.nih.gov/projects/mesh"
_UTS = "https://uts-ws.nlm.nih.gov"
_UMLS_FILES = "https://download.nlm.nih.gov/umls/kss"

Check = Callable[[Path], bool]


class _Release(msgspec.Struct, rename="camel"):
    download_url: str


def fetch_obo(name: str, folder: Path, client: Client) -> Path:
    """The latest release of one of `OBO_FILES`."""
    ontology = OBO_FILES[name]

    def is_right(path: Path) -> bool:
        member = Member.on_disk(path)
        if obo_name(member.head()) is None:
            return False
        with member.source() as file:
            concepts = read_obo(file, Selection()).names["concept"]
        return concepts.str.starts_with(f"{ontology.upper()}:").any()

    target = folder / f"{ontology}.obo"
    if ontology in _WITHOUT_IMPORTS:
        with suppress(UnavailableError):  # A mirror may have only the main edition.
            _save(client, {target: (f"{_OBO}/{_WITHOUT_IMPORTS[ontology]}", is_right)})
            return target
    _save(client, {target: (f"{_OBO}/{target.name}", is_right)})
    return target


def fetch_mesh(folder: Path, client: Client, year: int | None = None) -> Path:
    """A folder with the descriptors and supplementary records of `year`, or else of the newest."""
    refusals = []
    for edition, place in _mesh_editions(year, date.today()):
        target = folder / f"mesh-{edition}"
        files = {f"desc{edition}.gz": mesh.DESCRIPTORS, f"supp{edition}.gz": mesh.SUPPLEMENTS}
        try:
            _save(
                client,
                {
                    target / name: (f"{_MESH}/{place}/xmlmesh/{name}", _is_mesh(kind))
                    for name, kind in files.items()
                },
            )
        except UnavailableError as error:
            refusals.append(str(error))
        else:
            return target
        finally:
            with suppress(OSError):
                target.rmdir()  # Only if it stayed empty.
    raise FetchError(
        f"Found no MeSH to download. {' '.join(dict.fromkeys(refusals))} "
        f"See {_MESH}/ for the years on offer, and name one with `release=`."
    )


def _mesh_editions(year: int | None, today: date) -> Iterator[tuple[int, str]]:
    """An edition appears some weeks before its year, and moves to an archive when replaced."""
    for edition in [year] if year else [today.year + 1, today.year, today.year - 1]:
        yield edition, "MESH_FILES"
        if year or edition <= today.year:
            yield edition, str(edition)


def _is_mesh(kind: str) -> Check:
    def is_right(path: Path) -> bool:
        member = Member.on_disk(path)
        if mesh.mesh_kind(member.head()) != kind:
            return False
        end = b""
        with member.open() as stream:  # Reading gzip to its end verifies its checksum.
            while block := stream.read(2**20):
                end = end[-100:] + block
        return end.rstrip().endswith(b"RecordSet>")

    return is_right


def fetch_umls(folder: Path, client: Client, api_key: str, release: str | None = None) -> Path:
    """The zip of the whole Metathesaurus: `release`, such as 2026AA, or else the current one."""
    if release is None:
        url = _current_umls(client)
    elif re.fullmatch(r"\d{4}A[A-D]", release := release.upper()):
        subset = "metathesaurus" if release <= "2022AA" else "metathesaurus-full"
        url = f"{_UMLS_FILES}/{release}/umls-{release}-{subset}.zip"
    else:
        raise FetchError("A UMLS release is named by its year and AA or AB, such as 2026AA.")
    target = folder / url.rpartition("/")[2]
    if target.is_file() and _passes(_is_umls, target):
        log.info("%s is already here. Delete it to download it again.", target.name)
        return target
    try:
        _save(client, {target: (f"{_UTS}/download?{urlencode({'url': url})}", _is_umls)}, api_key)
    except UnavailableError as error:
        mend = (
            "Check the name of the release."
            if error.status == 404
            else "Check your API key and licence at https://uts.nlm.nih.gov/uts/profile."
        )
        raise FetchError(f"{error} {mend}") from None
    return target


def _current_umls(client: Client) -> str:
    answer = io.BytesIO()
    query = "releaseType=umls-metathesaurus-full-subset&current=true"
    client.download(f"{_UTS}/releases?{query}", "the list of releases", answer)
    with suppress(msgspec.DecodeError):
        for release in msgspec.json.decode(answer.getvalue(), type=list[_Release]):
            if re.fullmatch(r"https://\S+/\w[\w.-]*\.zip", release.download_url):
                return release.download_url
    raise FetchError("NLM's list names no current UMLS release. Name one with `release=`.")


def _is_umls(path: Path) -> bool:
    with ExitStack() as archives:
        releases = find_releases(list_members(path, archives))
        return any(release.has("names") and release.has("relations") for release in releases)


def _save(
    client: Client, files: Mapping[Path, tuple[str, Check]], api_key: str | None = None
) -> None:
    """Put the files in place only when all have arrived and passed their checks."""
    with ExitStack() as stack:
        for target, (url, check) in files.items():
            partial = stack.enter_context(replacing(target))
            with partial.open("wb") as file:
                client.download(url, target.name, file, api_key)
            if not _passes(check, partial):
                is_page = _passes(_is_web_page, partial)
                sent = "a web page" if is_page else "a damaged or different file"
                raise UnavailableError(f"The server sent {sent} in place of {target.name}.")


def _is_web_page(path: Path) -> bool:
    return "<html" in Member.on_disk(path).head().lower()


def _passes(check: Check, path: Path) -> bool:
    try:
        return check(path)
    except InputError:
        return False
