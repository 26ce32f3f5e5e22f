"""Running a job so that a rerun does only what is left.

Finished work lies in a hidden folder beside the output. The folder's name holds a digest of the
job, and each piece in it a digest of its input, so a piece is used again only where it would come
out the same.
"""

import glob
import io
import logging
import os
import secrets
import shutil
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock, Timeout

from ontolift._support.checksums import digest
from ontolift._support.iterables import Progress, tracked
from ontolift.execution.journal import Journal, Piece, Receipt
from ontolift.execution.runner import Batch, batches, run, run_on_batches, run_on_documents
from ontolift_loaders.documents import Document, Inputs, Readable
from ontolift_loaders.errors import InputError, OntoliftError, collecting_warnings, warn
from ontolift_loaders.io import FileVersion, Target, needing_room, replacing
from ontolift_loaders.phrasing import counted

LinesJob = Callable[[list[Document]], Piece]

log = logging.getLogger(__name__)


@dataclass
class Lines:
    """A job's output in input order. `counts` is whole once it has been read."""

    counts: Counter[str] = field(default_factory=Counter)
    _journals: list[Journal] = field(default_factory=list)
    _pieces: Iterable[Piece] = ()

    def __iter__(self) -> Iterator[bytes]:
        for journal in self._journals:
            yield from journal.lines()
        for lines, counts in self._pieces:
            self.counts.update(counts)
            yield from io.BytesIO(lines)

    @property
    def are_kept(self) -> bool:
        """Whether they are on disk, and so can be read again."""
        return bool(self._journals)

    def move_to(self, output: Target) -> bool:
        """Make the lines into `output` without a copy, if they are in one file already."""
        if output is None or len(self._journals) != 1:
            return False
        with replacing(Path(output)) as path, self._journals[0].path.open("rb+") as written:
            os.fsync(written.fileno())  # The slow step comes while the work is still kept.
            written.close()
            self._journals[0].path.replace(path)
        return True


@contextmanager
def run_into(
    output: Target,
    job: LinesJob,
    documents: Readable,
    *,
    key: object,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume: bool = False,
    progress: Progress | None = None,
    rows: bool = True,
) -> Iterator[Lines]:
    """Yield the lines that `job` makes of each batch, for the block to write `output` from.

    `key` is all that they depend on besides the documents. The work is kept until the block
    succeeds. With `resume`, unfinished work of another job or on other files is an error.
    """
    inputs = Inputs.of(documents)
    output = None if output is None else Path(output)
    paths = inputs.files() if inputs.held is None else []
    files = [FileVersion.of(path).absolute() for path in paths]
    documents = tracked(progress, inputs.read(paths or None), "Documents")
    if output is None or (output.exists() and not output.is_file()):
        if scheduler or resume:
            asked = "Workers write their parts" if scheduler else "Unfinished work is kept"
            raise OntoliftError(f"{asked} beside the output. Name a file with `output=`.")
        yield Lines(_pieces=run_on_documents(job, documents, jobs=jobs, rows=rows))
        return

    named = [Path(os.path.normpath(path.absolute())) for path in inputs.paths]
    reading = repr(replace(inputs, paths=named))
    digests = digest(version("ontolift"), key, reading), digest(files, bool(scheduler))
    with _unfinished(output, *digests, resume=resume) as folder:
        if not scheduler:
            with needing_room(output):
                remaining = batches(documents, rows=rows)
                lines = _run_here(job, remaining, Journal(folder / "all.lines"), jobs)
        elif files:
            if pipe := next((path for path in paths if not path.is_file()), None):
                raise InputError(pipe, "workers cannot read a pipe. Save it as a file.")
            next(inputs.read(paths[0]), None)  # Says which columns are read, or fails early.
            writer = partial(_write_part, job, replace(inputs, paths=[]), folder)
            running = partial(run, writer, jobs=jobs, scheduler=scheduler, ordered=False)
            lines = _run_on_cluster(running, files, folder, progress)
        else:
            raise OntoliftError("Workers read the files themselves. Give paths with `scheduler=`.")
        yield lines


def _run_here(
    job: LinesJob, remaining: Iterator[Batch], journal: Journal, jobs: int | None
) -> Lines:
    """One journal, with a receipt for each batch. It serves up to the first batch that differs."""
    receipts, done = [], 0
    for receipt, batch in zip(journal.receipts(), remaining, strict=False):
        if receipt.key != _batch_key(batch):
            remaining = chain([batch], remaining)
            break
        receipts.append(receipt)
        done += len(batch)
    journal.cut_to(receipts)
    if done:
        log.info("Resumed after %s.", counted(done, "document"))

    keys = deque[str]()

    def noting_key(batch: Batch) -> Batch:
        keys.append(_batch_key(batch))
        return batch

    for piece in run_on_batches(job, map(noting_key, remaining), jobs):
        receipts.append(journal.append(keys.popleft(), [piece]))
    return Lines(_total(receipts), [journal])


class _InputFile(NamedTuple):
    version: FileVersion

    @property
    def key(self) -> str:
        return digest(self.version)

    def __str__(self) -> str:
        return str(self.version.path)

    def require_current(self) -> None:
        if not self.version.path.exists():
            raise _not_shared(self.version.path)
        if not self.version.is_current():
            raise OntoliftError(f"{self} is not as it was when the run began. Run it again.")


def _run_on_cluster(
    running: Callable[[list[_InputFile]], Iterable[Journal]],
    versions: list[FileVersion],
    folder: Path,
    progress: Progress | None,
) -> Lines:
    """A journal for each input file, which the worker that reads the file writes."""
    files = list(map(_InputFile, versions))
    found = map(Journal, folder.glob("*.part"))
    parts = {receipt.key: (part, receipt) for part in found for receipt in part.receipts()}
    if done := [parts[file.key][1] for file in files if file.key in parts]:
        log.info("Resumed with %d of %d files done.", len(done), len(files))
        for warning in dict.fromkeys(warning for one in done for warning in one.warnings):
            warn(warning)

    missing = [file for file in files if file.key not in parts]
    for part in tracked(progress, running(missing), "Files", len(missing)):
        if not (receipts := part.receipts()):
            raise OntoliftError(
                f"A worker wrote {part.path}, but it is missing or damaged here. "
                "The output must be on a file system that all machines share."
            )
        parts[receipts[0].key] = part, receipts[0]
    in_order = [parts[file.key] for file in files]
    return Lines(_total(receipt for _, receipt in in_order), [part for part, _ in in_order])


def _write_part(job: LinesJob, inputs: Inputs, folder: Path, file: _InputFile) -> Journal:
    def pieces() -> Iterator[Piece]:
        file.require_current()
        yield from map(job, batches(inputs.read(file.version.path)))
        file.require_current()

    if not folder.is_dir():
        raise _not_shared(folder)
    # Two workers may be given the same file, so each writes under a name of its own.
    part = Journal(folder / f"{file.version.path.stem[:40]}.{secrets.token_hex(6)}.part")
    with collecting_warnings() as warnings:
        part.append(file.key, pieces(), warnings)
    return part


def _not_shared(path: Path) -> OntoliftError:
    return OntoliftError(f"it cannot see {path}. Mount that at the same path on every worker.")


@contextmanager
def _unfinished(output: Path, job: str, inputs: str, *, resume: bool) -> Iterator[Path]:
    """Yield the job's folder, which goes when the block succeeds or has finished nothing."""
    output = output.resolve()
    output.parent.mkdir(parents=True, exist_ok=True)
    folder = output.with_name(f".{output.name}.{job}.unfinished")
    begun_on = folder / "inputs"
    with _locked(output):
        earlier = set(output.parent.glob(f".{glob.escape(output.name)}.{'?' * 32}.unfinished"))
        is_same = folder in earlier and (not begun_on.exists() or begun_on.read_text() == inputs)
        if resume and not earlier:
            log.info("There is no unfinished %s, so this run starts afresh.", output.name)
        elif resume and not is_same:
            raise OntoliftError(
                f"The unfinished {output.name} was begun with other inputs, options, graph or "
                "version. Repeat that command, or leave out `resume=True` to run this one."
            )
        for other in sorted(earlier - {folder}):
            warn(f"{other} holds the work of a run with other options. Finish it, or delete it.")
        try:
            with needing_room(output):
                folder.mkdir(exist_ok=True)
                begun_on.write_text(inputs)
            yield folder
        except BaseException as error:
            if isinstance(error, InputError):
                begun_on.unlink(missing_ok=True)  # They are to be mended.
            if any(path.stat().st_size for path in folder.glob("*.receipts")):
                log.info("What is done so far is kept. Run this again to finish it.")
            else:
                shutil.rmtree(folder, ignore_errors=True)
            raise
        shutil.rmtree(folder, ignore_errors=True)  # A worker may still have a file open.


@contextmanager
def _locked(output: Path) -> Iterator[None]:
    lock = FileLock(output.with_name(f".{output.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise OntoliftError(f"Another run is writing {output}. Wait for it to end.") from None
    try:
        yield
    finally:
        # It must go while it is held. A run that opened it before then is refused by filelock,
        # which accepts no lock on a file that has lost its name.
        with suppress(OSError):
            Path(lock.lock_file).unlink()
        lock.release()


def _total(receipts: Iterable[Receipt]) -> Counter[str]:
    total = Counter[str]()
    for receipt in receipts:
        total.update(receipt.counts)
    return total


def _batch_key(batch: Batch) -> str:
    """By content alone: a file may be named by another path, or be touched."""
    return digest(batch.values(without="file"))
