"""Enriching a whole corpus into one file, in any of the formats."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import msgspec

from ontolift.enrich.enricher import Enricher
from ontolift.enrich.parallel import Finish, map_batches
from ontolift.enriched import EnrichedDocument
from ontolift.execution.resume import resumable
from ontolift.formats.pubtator import to_pubtator
from ontolift_loaders.documents.document import Document
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.io.output import opened_output, replacing

T = TypeVar("T")

_ROW_GROUP_CHARACTERS = 1_000_000
_ROW_GROUP_DOCUMENTS = 2_000

logger = logging.getLogger(__name__)


def json_lines(batch: list[EnrichedDocument]) -> bytes:
    return b"\n".join([*map(EnrichedDocument.to_json, batch), b""])


def pubtator_lines(batch: list[EnrichedDocument]) -> bytes:
    return b"".join(map(to_pubtator, batch))


def tallied(finish: Finish[T], batch: list[EnrichedDocument]) -> tuple[T, Counter[str]]:
    mentions = list(chain.from_iterable(document.mentions for document in batch))
    return finish(batch), Counter(
        documents=len(batch),
        without_concepts=sum(not document.mentions for document in batch),
        mentions=len(mentions),
        ambiguous=len([None for mention in mentions if len(mention.candidates) > 1]),
        negated=len([None for mention in mentions if mention.negated]),
    )


@dataclass
class CorpusRun:
    """One pass over `documents`. An output of None is standard output."""

    enricher: Enricher
    documents: Iterable[Document]
    origin: object
    """Describes the input, so that a resumed run can tell that it is the same."""
    jobs: int | None = None
    resume: bool = False
    tally: Counter[str] = field(default_factory=Counter)

    def to_json_lines(self, output: Path | None) -> None:
        if output is None or (output.exists() and not output.is_file()):
            self._to_stream(output, json_lines)
            return
        with resumable(output, self._job(), resume=self.resume) as (file, done):
            if done:
                logger.info("Resumed after %s documents.", f"{done:,}")
            self.documents = islice(self.documents, done, None)
            file.writelines(self._batches(json_lines))

    def to_neo4j(self, name: str, output: Path | None) -> None:
        """Store a corpus. It goes through a file, so bad input leaves the database as it was."""
        from ontolift.graph.neo4j.corpus import check_name, neo4j_address, write_corpus

        address = neo4j_address(self.enricher.graph.location)
        check_name(name)
        with TemporaryDirectory() as folder:
            if output:
                self.to_json_lines(output)
            else:
                output = Path(folder, "corpus.jsonl")
                self._to_stream(output, json_lines)
            with output.open("rb") as lines:
                documents = map(EnrichedDocument.from_record, map(msgspec.json.decode, lines))
                write_corpus(address, name, documents, self.enricher.provenance)

    def to_pubtator(self, output: Path | None) -> None:
        self._to_stream(output, pubtator_lines)

    def to_parquet(self, output: Path) -> None:
        self._write_parquet(chain.from_iterable(self._batches(list)), output)

    def to_page(self, output: Path) -> None:
        from ontolift.formats.page import MOST_DOCUMENTS, write_page

        self.documents = list(islice(self.documents, MOST_DOCUMENTS + 1))
        if len(self.documents) > MOST_DOCUMENTS:
            raise OntoliftError(
                f"A page holds at most {MOST_DOCUMENTS:,} documents. "
                "Enrich a part of them, or write JSON Lines or Parquet."
            )
        with replacing(output) as path:
            write_page(list(chain.from_iterable(self._batches(list))), path, self.enricher)

    def _job(self) -> object:
        return self.origin, self.enricher.provenance, self.enricher.explain

    def _write_parquet(self, documents: Iterable[EnrichedDocument], output: Path) -> None:
        from ontolift.formats.parquet import write_parquet

        with replacing(output) as path:
            write_parquet(_row_groups(documents), path, self.enricher.provenance)

    def _to_stream(self, output: Path | None, render: Finish[bytes]) -> None:
        with opened_output(output) as file:
            file.writelines(self._batches(render))

    def _batches(self, finish: Finish[T]) -> Iterator[T]:
        work = partial(tallied, finish)
        for result, tally in map_batches(work, self.enricher, self.documents, self.jobs):
            self.tally.update(tally)
            yield result


def _row_groups(documents: Iterable[EnrichedDocument]) -> Iterator[list[EnrichedDocument]]:
    """Cut by the documents alone, so that the bytes do not depend on how the work was shared."""
    group, characters = [], 0
    for document in documents:
        group.append(document)
        characters += len(document.text)
        if characters >= _ROW_GROUP_CHARACTERS or len(group) >= _ROW_GROUP_DOCUMENTS:
            yield group
            group, characters = [], 0
    if group:
        yield group
