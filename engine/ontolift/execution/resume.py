"""Work that an interrupted run leaves beside its output, for `--resume` to finish."""

import glob
import hashlib
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import BinaryIO

import msgspec
from filelock import FileLock, Timeout

from ontolift_loaders.errors import InputError, OntoliftError
from ontolift_loaders.io.output import needing_room

logger = logging.getLogger(__name__)


@contextmanager
def resumable(target: Path, job: object, *, resume: bool) -> Iterator[tuple[BinaryIO, int]]:
    """Yield a file to append lines to, and how many it has. On success it becomes `target`."""
    target = target.resolve()
    with unfinished(target, job, resume=resume) as partial:
        with needing_room(target), partial.open("a+b") as file:
            yield file, _keep_whole_lines(file)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            partial.chmod(target.stat().st_mode)
        partial.replace(target)


@contextmanager
def unfinished(target: Path, job: object, *, resume: bool) -> Iterator[Path]:
    """Yield the place for a file or folder of work on `target`. It outlives only an interruption.

    `job` is everything that the work depends on. Its digest is in the place's name, so only the
    same job can continue there.
    """
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    described = msgspec.json.encode((version("ontolift"), job), enc_hook=repr)
    digest = hashlib.sha256(described).hexdigest()[:16]
    place = target.with_name(f".{target.name}.{digest}.unfinished")
    with _locked(target):
        earlier = list(target.parent.glob(f".{glob.escape(target.name)}.{'?' * 16}.unfinished"))
        if resume and not earlier:
            logger.info("There is no unfinished %s, so this run starts afresh.", target.name)
        elif resume and place not in earlier:
            raise OntoliftError(
                f"The unfinished {target.name} was begun with other inputs, options, graph or "
                "version. Repeat that command, or leave out --resume to start afresh."
            )
        for path in [] if resume else earlier:
            _remove(path)
        try:
            yield place
        except BaseException as error:
            if isinstance(error, InputError) or _is_empty(place):
                _remove(place)  # Mended input is another job.
            else:
                logger.info("What is done so far is kept. Add --resume to finish it.")
            raise
        _remove(place)


@contextmanager
def _locked(target: Path) -> Iterator[None]:
    lock = FileLock(target.with_name(f".{target.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise OntoliftError(f"Another run is writing {target}. Wait for it to end.") from None
    try:
        yield
    finally:
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()


def _is_empty(place: Path) -> bool:
    if place.is_dir():
        return not any(place.iterdir())
    return not place.exists() or not place.stat().st_size


def _remove(place: Path) -> None:
    if place.is_dir():
        shutil.rmtree(place, ignore_errors=True)  # A worker may still have a file open.
    else:
        place.unlink(missing_ok=True)


def _keep_whole_lines(file: BinaryIO) -> int:
    file.seek(0)
    lines = size = 0
    for line in file:
        if not line.endswith(b"}\n") or b"\0" in line:
            break
        lines, size = lines + 1, size + len(line)
    file.truncate(size)
    file.seek(size)
    return lines
