"""What takes a pass over the whole graph is worked out once, and kept beside its lexicons."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec
from filelock import FileLock

from ontolift._support.checksums import Seal, seal
from ontolift.enrich.matching.lexicon_cache import graph_cache
from ontolift.graph.summary import GraphInfo
from ontolift_loaders.io.output import replacing


def cached(info: GraphInfo, name: str, write: Callable[[Path], object]) -> Path:
    """The graph's file of this name, which `write` makes if it is missing or damaged.

    A name holds the version of its format, so that a file in another format is never read.
    """
    path = graph_cache(info.fingerprint) / name
    path.parent.mkdir(parents=True, exist_ok=True)
    seal_file = path.with_name(f"{name}.seal")
    with FileLock(path.with_name(f"{name}.lock")):
        with suppress(FileNotFoundError, ValueError):
            if msgspec.json.decode(seal_file.read_bytes(), type=Seal).holds_for(path):
                return path
        with replacing(path) as partial:
            write(partial)
        seal_file.write_bytes(msgspec.json.encode(seal(path)))
    return path
