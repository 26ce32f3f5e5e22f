"""One run on a cluster: a part for each input file, read back in the files' order."""

import logging
import pickle
import secrets
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

from ontolift.execution.parts import Part
from ontolift.execution.resume import unfinished
from ontolift.execution.worker import Order, Read, Start
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.io.output import FileVersion

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Cluster:
    scheduler: str
    files: list[FileVersion]
    read: Read
    output: Path
    resume: bool
    progress: Callable[[Iterable[Part]], Iterable[Part]]

    def __post_init__(self) -> None:
        if not find_spec("distributed"):
            raise OntoliftError(
                '--scheduler needs Dask. In the clone, run: pip install ".[cluster]"'
            )

    @contextmanager
    def lines(self, job: object, start: Start) -> Iterator[tuple[Iterator[bytes], Counter[str]]]:
        """Yield the lines of all parts, and their tally. The parts go once the block succeeds.

        `job` is everything that the lines depend on.
        """
        from ontolift.execution.scheduler import run_tasks

        with unfinished(self.output, ("parts", job), resume=self.resume) as folder:
            folder.mkdir(exist_ok=True)
            parts = [Part(folder / f"{number}.part") for number in range(len(self.files))]
            # Asking for an absent file can make NFS deny it for a while after it appears.
            done = {part for part in map(Part, folder.glob("*.part")) if part.receipt()}
            if done:
                logger.info("Resumed with %d of %d files done.", len(done), len(parts))
            tasks = {
                part: file for part, file in zip(parts, self.files, strict=True) if part not in done
            }
            order = Order(
                secrets.token_hex(8), version("ontolift"), pickle.dumps((self.read, start))
            )
            written = run_tasks(self.scheduler, tasks, order) if tasks else ()

            tally = Counter[str]()
            for part in self.progress(chain(done, written)):
                if not (receipt := part.receipt()):
                    raise OntoliftError(
                        f"A worker wrote {part.path}, but it is missing or damaged here. "
                        "The output must be on a file system that all machines share."
                    )
                tally.update(receipt.tally)
                for warning in receipt.warnings:
                    logger.warning("%s", warning)
            yield chain.from_iterable(part.lines() for part in parts), tally
