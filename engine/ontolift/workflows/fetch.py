"""An ontology from its publisher, ready for `load`."""

import os
from os import PathLike
from pathlib import Path

from ontolift.paths import cache_folder
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.fetch import OBO_FILES, Client, OnBytes, fetch_mesh, fetch_obo, fetch_umls


def fetch(
    ontology: str,
    output: str | PathLike[str] | None = None,
    *,
    release: str | int | None = None,
    mirror: str | None = None,
    api_key: str | None = None,
    progress: OnBytes | None = None,
) -> Path:
    """Download mesh, hpo, mondo, doid or umls, and return the path to give to `load`.

    `output` is a folder, by default in the user's cache. `release` is a year of MeSH or a release
    of UMLS, such as "2025AB", by default the newest. `mirror` is a server with the publisher's
    paths. UMLS needs `api_key`, or the variable UMLS_API_KEY. `progress` is told each file's name,
    the bytes received and the bytes expected.
    """
    name, edition = ontology.lower(), str(release) if release else None
    folder = Path(output) if output else cache_folder() / "ontologies"
    if folder.is_file():
        raise OntoliftError(f"{folder} is a file. Name a folder to download into.")
    client = Client(mirror, progress)
    if name == "umls":
        if not (key := (api_key or os.environ.get("UMLS_API_KEY", "")).strip()):
            raise OntoliftError(
                "UMLS needs a free licence. Copy your API key from "
                "https://uts.nlm.nih.gov/uts/profile into the environment variable UMLS_API_KEY."
            )
        return fetch_umls(folder, client, key, edition)
    if name == "mesh":
        if edition and not edition.isdecimal():
            raise OntoliftError("A release of MeSH is a year, such as 2025.")
        return fetch_mesh(folder, client, int(edition) if edition else None)
    if name not in OBO_FILES:
        raise OntoliftError(
            f"Cannot fetch {ontology!r}. Choose mesh, {', '.join(OBO_FILES)} or umls."
        )
    if edition:
        raise OntoliftError(f"Only the newest {name} can be fetched. Leave out `release=`.")
    return fetch_obo(name, folder, client)
