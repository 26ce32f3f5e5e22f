"""Lexicons kept in the user's cache, under the fingerprint of the graph that they index."""

import logging
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np
from filelock import FileLock

from ontolift._support.checksums import Seal, seal
from ontolift.enrich.matching.lexicon import Lexicon
from ontolift.graph.embedded import save_array
from ontolift.graph.protocol import OntologyGraph
from ontolift.graph.summary import GraphInfo
from ontolift.paths import cache_folder
from ontolift.settings import Match
from ontolift_loaders.io.output import opened_output, replacing

if TYPE_CHECKING:
    import polars as pl

    from ontolift.graph.tables import GraphTables

Scan = Callable[[Sequence[str]], Iterable["pl.DataFrame"]]

FORMAT_VERSION = 1
"""Raise this with any change to how words are split, spelled or hashed, or names are chosen."""

_NAMES_WORTH_A_JOB, _MOST_JOBS = 300_000, 4
_SEALS = "seals.json"
_ARRAYS = [field.name for field in fields(Lexicon)]

logger = logging.getLogger(__name__)


def open_lexicon(graph: OntologyGraph, match: Match) -> Lexicon:
    """Map the graph's lexicon, building it first if it is missing or damaged."""
    return _open(graph.info, match, graph.scan)


def prepare_lexicon(tables: "GraphTables", match: Match, jobs: int) -> None:
    """Build a lexicon while the names are in memory, so that the first enrichment need not."""
    _open(tables.info, match, lambda columns: [tables.concepts.select(columns)], jobs)


def _open(info: GraphInfo, match: Match, scan: Scan, jobs: int = 1) -> Lexicon:
    folder = graph_cache(info.fingerprint) / f"{match}-{FORMAT_VERSION}"
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / "build.lock"):
        if not _is_whole(folder):
            logger.info("Indexing %s names", f"{info.summary.names:,}")
            _build(
                scan,
                match,
                folder,
                min(jobs, _MOST_JOBS, 1 + info.summary.names // _NAMES_WORTH_A_JOB),
            )
        return Lexicon(
            *(np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in _ARRAYS)
        )


def forget_lexicons(fingerprint: str) -> None:
    shutil.rmtree(graph_cache(fingerprint), ignore_errors=True)


def graph_cache(fingerprint: str) -> Path:
    """The folder for what is derived from one graph."""
    # The fingerprint may come from a server, so it is not trusted to be a plain name.
    return cache_folder() / "lexicons" / ("graph-" + "".join(filter(str.isalnum, fingerprint)))


def _is_whole(folder: Path) -> bool:
    try:
        seals = msgspec.json.decode((folder / _SEALS).read_bytes(), type=dict[str, Seal])
        return all(seals[name].holds_for(folder / f"{name}.npy") for name in _ARRAYS)
    except (FileNotFoundError, KeyError, ValueError):
        return False


def _build(scan: Scan, match: Match, folder: Path, jobs: int) -> None:
    from ontolift.enrich.matching.indexing import build_lexicon
    from ontolift.enrich.matching.names import COLUMNS

    lexicon = build_lexicon(scan(COLUMNS), match, jobs)
    for name in _ARRAYS:
        with replacing(folder / f"{name}.npy") as partial:
            save_array(partial, getattr(lexicon, name))
    seals = {name: seal(folder / f"{name}.npy") for name in _ARRAYS}
    with opened_output(folder / _SEALS) as file:
        file.write(msgspec.json.encode(seals))
