"""Findings, and the files that they are written to."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from itertools import islice
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from ontolift._support.pages import render_page
from ontolift.classify.relations.statements import Statement
from ontolift.classify.relations.tokens import Token
from ontolift.execution import Lines
from ontolift_loaders.io import TABLE_SUFFIXES, Target, check_output, open_output, write_table

if TYPE_CHECKING:
    import polars as pl

SUFFIXES = (*TABLE_SUFFIXES, ".html")
MOST_IN_A_DIGEST = 10_000


class Finding(Struct, frozen=True):
    """A row of the output. Offsets index the text of the whole document."""

    id: str
    relation: str
    score: float
    negated: bool
    treatment: str | None
    treatment_id: str | None
    treatment_text: str | None
    treatment_start: int | None
    treatment_end: int | None
    disease: str | None
    disease_id: str | None
    disease_text: str | None
    disease_start: int | None
    disease_end: int | None
    sentence: str
    sentence_start: int
    sentence_end: int

    @classmethod
    def of(cls, statement: Statement) -> Self:
        sentence = statement.sentence

        def cells(entity: Token | None) -> tuple[Any, ...]:
            if entity is None:
                return (None,) * 5
            written = sentence.text[entity.start - sentence.start : entity.end - sentence.start]
            return entity.name, entity.concept, written, entity.start, entity.end

        row: tuple[Any, ...] = (
            *(sentence.document, statement.relation, round(statement.score, 4), statement.negated),
            *cells(statement.treatment),
            *cells(statement.disease),
            *(sentence.text, sentence.start, sentence.end),
        )
        return cls(*row)


class Findings:
    """What `RelationModel.find` gives: each `Finding` in the order of the text."""

    def __init__(self, lines: Lines, files: Sequence[Path], warnings: list[str]) -> None:
        # Rows repeat their sentences, so compressed, those of a whole library fit in memory.
        remaining = iter(lines)
        blocks = iter(lambda: b"".join(islice(remaining, 1000)), b"")
        self._blocks, self._files = [zlib.compress(block, 1) for block in blocks], files
        self.counts = lines.counts
        """How many there are of each relation."""
        self.warnings = warnings

    def __iter__(self) -> Iterator[Finding]:
        for block in self._blocks:
            yield from msgspec.json.Decoder(Finding).decode_lines(zlib.decompress(block))

    def __len__(self) -> int:
        return self.counts.total()

    def to_polars(self) -> "pl.DataFrame":
        import polars as pl

        rows = list(map(asdict, self))
        return pl.DataFrame(rows, schema=Finding.__struct_fields__, infer_schema_length=None)

    def write(self, output: Target = None) -> None:
        """A table or an .html digest, by the file's name. Without one, CSV on standard output."""
        if check_output(output, SUFFIXES, inputs=self._files) != ".html":
            write_table(output, map(asdict, self), Finding.__struct_fields__, inputs=self._files)
            return
        best = nlargest(MOST_IN_A_DIGEST, self, key=attrgetter("score"))
        helpers = {"topics": _topics, "pieces": _pieces, "tally": _tally}
        with open_output(output, SUFFIXES, inputs=self._files) as file:
            file.write(
                render_page("relations/digest.html", findings=best, total=len(self), **helpers)
            )


class _Topic(NamedTuple):
    """A disease or a treatment; without a name, all that have no known one."""

    name: str | None
    concept: str | None
    findings: list[Finding]


def _topics(findings: Iterable[Finding], role: str) -> list[_Topic]:
    """Those with the most findings first, and the unnamed last."""
    grouped = defaultdict(list)
    for finding in findings:
        grouped[getattr(finding, role), getattr(finding, f"{role}_id")].append(finding)
    topics = (_Topic(name, concept, own) for (name, concept), own in grouped.items())
    return sorted(topics, key=lambda topic: (not topic.name, -len(topic.findings), topic.name))


def _tally(findings: Iterable[Finding]) -> list[tuple[tuple[str, bool], int]]:
    return sorted(Counter((finding.relation, finding.negated) for finding in findings).items())


def _pieces(finding: Finding) -> Iterator[tuple[str, str | None]]:
    """The sentence, cut into its treatment, its disease and the text around them."""
    text, offset, done = finding.sentence, finding.sentence_start, 0
    spans: list[Any] = [
        (finding.treatment_start, finding.treatment_end, "CHEM"),
        (finding.disease_start, finding.disease_end, "DISO"),
    ]
    for start, end, group in sorted(span for span in spans if span[1]):
        start, end = max(done, start - offset), max(done, end - offset)
        yield text[done:start], None
        yield text[start:end], group
        done = end
    yield text[done:], None
