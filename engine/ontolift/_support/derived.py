"""What takes a pass over a whole graph is worked out once, and kept under its fingerprint."""

import logging
import os
import shutil
import stat
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import msgspec
from filelock import FileLock

from ontolift._support.checksums import Checksum
from ontolift.paths import cache_folder
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.io import needing_room, replacing

_CHECKSUMS = "seals.json"

log = logging.getLogger(__name__)


def derived(fingerprint: str, name: str, write: Callable[[Path], object]) -> Path:
    """The graph's folder of this name, which `write` fills if it is missing or damaged.

    A name holds the version of its format, so that files in another format are never read.
    Using a whole folder writes nothing, so the cache may be read-only.
    """
    folder = derived_folder(fingerprint) / name
    if _is_whole(folder):
        return folder
    with ExitStack() as held:
        try:
            fresh = _claim(folder, held)
        except OSError as error:
            folder = _spare_cache() / folder.relative_to(cache_folder())
            fresh = _claim(folder, held)
            if not _is_whole(folder):
                log.info("Cannot write to the cache (%s), so using %s.", error, folder)
        if not _is_whole(folder):  # Another process may have held the lock to build it.
            with needing_room(folder):
                write(fresh)
                checksums = {path.name: Checksum.of(path) for path in fresh.iterdir()}
            for file in checksums:
                (fresh / file).replace(folder / file)  # Whoever has the old one mapped keeps it.
            with replacing(folder / _CHECKSUMS) as path:
                path.write_bytes(msgspec.json.encode(checksums))
    return folder


def derived_file(fingerprint: str, name: str, write: Callable[[Path], object]) -> Path:
    """As `derived`, for one file."""
    return derived(fingerprint, Path(name).stem, lambda folder: write(folder / name)) / name


def derived_already(fingerprint: str, name: str) -> Path | None:
    """As `derived`, for what only saves time and is not worth building now."""
    folder = derived_folder(fingerprint) / name
    return folder if _is_whole(folder) else None


def derived_folder(fingerprint: str) -> Path:
    # The fingerprint may come from a server, so it is not trusted to be a plain name.
    return cache_folder() / "lexicons" / ("graph-" + "".join(filter(str.isalnum, fingerprint)))


def forget(fingerprint: str) -> None:
    shutil.rmtree(derived_folder(fingerprint), ignore_errors=True)


def _is_whole(folder: Path) -> bool:
    try:
        files = msgspec.json.decode((folder / _CHECKSUMS).read_bytes(), type=dict[str, Checksum])
        return bool(files) and all(one.holds_for(folder / file) for file, one in files.items())
    except (OSError, ValueError):
        return False


def _claim(folder: Path, held: ExitStack) -> Path:
    """Lock `folder` for as long as `held`, and give an empty folder in it to build in."""
    folder.mkdir(parents=True, exist_ok=True)
    held.enter_context(FileLock(folder / "build.lock"))
    fresh = folder / "building"
    shutil.rmtree(fresh, ignore_errors=True)
    fresh.mkdir()
    held.callback(shutil.rmtree, fresh, ignore_errors=True)
    return fresh


def _spare_cache() -> Path:
    """A folder among the temporary files, which later runs and workers find too."""
    user = os.getuid() if hasattr(os, "getuid") else 0
    try:
        folder = Path(tempfile.gettempdir(), f"ontolift-cache-{user}")
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
        is_own = stat.S_ISDIR(status.st_mode) and status.st_uid == user
        return folder if is_own else Path(tempfile.mkdtemp(prefix="ontolift-cache-"))
    except OSError as error:
        raise OntoliftError(
            f"Cannot write to {cache_folder()} or among the temporary files. "
            "Set ONTOLIFT_CACHE to a folder that can be written."
        ) from error
