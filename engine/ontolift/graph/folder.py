"""The embedded store on disk.

`graph.json` names the generation, a subfolder, that holds the arrays. A load writes a new
generation and then replaces `graph.json`, so a reader sees the old graph or the new, whole.
"""

import secrets
import shutil
from collections.abc import Callable
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout
from msgspec import Struct

from ontolift._support.checksums import Checksum
from ontolift.graph.protocol import GraphError
from ontolift.graph.summary import GraphInfo
from ontolift_loaders.io import needing_room, replacing

FORMAT_VERSION = 2
MANIFEST = "graph.json"
_LOCK = "load.lock"
_GENERATIONS = "generation-" + "[0-9a-f]" * 16


class _Versioned(Struct):
    format_version: int


class Manifest(_Versioned):
    generation: str
    files: dict[str, Checksum]
    info: GraphInfo


def holds_graph(folder: Path) -> bool:
    return (folder / MANIFEST).exists()


def read_manifest(folder: Path) -> Manifest:
    if not holds_graph(folder):
        raise GraphError(
            f"There is no graph in {folder}. Load one with `ontolift load`, "
            "or name another with `graph=`."
        )
    content = (folder / MANIFEST).read_bytes()
    try:
        version = msgspec.json.decode(content, type=_Versioned).format_version
        if not 1 <= version <= FORMAT_VERSION:
            raise GraphError(
                f"{folder} holds a graph of format {version}, and this Ontolift reads up to "
                f"{FORMAT_VERSION}. Upgrade Ontolift, or load the graph again with `replace=True`."
            )
        return msgspec.json.decode(content, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise damaged(folder / MANIFEST) from error


def check_files(folder: Path, manifest: Manifest) -> None:
    for name, checksum in manifest.files.items():
        path = folder / manifest.generation / name
        if not checksum.holds_for(path):
            raise damaged(path)


def damaged(path: Path) -> GraphError:
    return GraphError(f"{path} is missing or damaged. Load the graph again with `replace=True`.")


def check_writable(folder: Path, *, replace: bool) -> None:
    if holds_graph(folder) and not replace:
        raise GraphError(f"{folder} already holds a graph. Add `replace=True` to load over it.")
    if folder.is_file() or (holds_graph(folder) and not _is_ours(folder)):
        raise GraphError(f"{folder} is not an Ontolift graph. Name a new folder with `graph=`.")


def _is_ours(folder: Path) -> bool:
    return any(folder.glob(_GENERATIONS)) or b'"generation"' in (folder / MANIFEST).read_bytes()


def publish(
    folder: Path, info: GraphInfo, write_files: Callable[[Path], None], *, replace: bool
) -> None:
    """Make what `write_files` puts into a new generation the folder's graph."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with needing_room(folder), FileLock(folder / _LOCK, blocking=False):
            check_writable(folder, replace=replace)
            _remove_unused(folder)  # A killed load may have left gigabytes.
            generation = folder / f"generation-{secrets.token_hex(8)}"
            generation.mkdir()
            try:
                write_files(generation)
                files = {path.name: Checksum.of(path) for path in generation.iterdir()}
                with replacing(folder / MANIFEST) as partial:
                    manifest = Manifest(FORMAT_VERSION, generation.name, files, info)
                    partial.write_bytes(msgspec.json.encode(manifest))
            finally:
                _remove_unused(folder)
    except Timeout:
        raise GraphError(f"Another load is writing to {folder}. Wait for it to end.") from None


def _remove_unused(folder: Path) -> None:
    try:
        used = read_manifest(folder).generation if holds_graph(folder) else None
    except GraphError:
        return  # Any of them may be in use, by a later version of Ontolift.
    # Readers keep what they have mapped. Where that blocks removal, the next load retries.
    for generation in folder.glob(_GENERATIONS):
        if generation.name != used:
            shutil.rmtree(generation, ignore_errors=True)
    for partial in folder.glob(f".{MANIFEST}.*.partial"):
        partial.unlink()
