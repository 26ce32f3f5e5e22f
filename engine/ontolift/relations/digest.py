"""One self-contained HTML page of findings, by disease and then by treatment."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from heapq import nlargest
from itertools import count
from operator import attrgetter
from typing import BinaryIO, NamedTuple

from ontolift._support.pages import render_page
from ontolift.classify.relations.findings import Finding

MOST_FINDINGS = 10_000


class Topic(NamedTuple):
    """A disease or a treatment; without a name, all that have no known one."""

    name: str | None
    concept: str | None
    findings: list[Finding]


def write_digest(file: BinaryIO, findings: Iterable[Finding]) -> None:
    """Past `MOST_FINDINGS`, the page keeps those with the highest scores and says so."""
    numbers = count()
    counted = (finding for finding, _ in zip(findings, numbers, strict=False))
    best = nlargest(MOST_FINDINGS, counted, key=attrgetter("score"))
    helpers = {"topics": _topics, "pieces": _pieces, "tally": _tally}
    file.write(render_page("relations/digest.html", findings=best, total=next(numbers), **helpers))


def _topics(findings: Iterable[Finding], role: str) -> list[Topic]:
    """Those with the most findings first, and the unnamed last."""
    grouped = defaultdict(list)
    for finding in findings:
        entity = getattr(finding, role)
        grouped[entity and entity.name, entity and entity.concept].append(finding)
    topics = (Topic(name, concept, own) for (name, concept), own in grouped.items())
    return sorted(topics, key=lambda topic: (not topic.name, -len(topic.findings), topic.name))


def _tally(findings: Iterable[Finding]) -> list[tuple[tuple[str, bool], int]]:
    return sorted(Counter((finding.relation, finding.negated) for finding in findings).items())


def _pieces(finding: Finding) -> Iterator[tuple[str, str | None]]:
    """The sentence, cut into its treatment, its disease and the text around them."""
    text, offset, done = finding.sentence.text, finding.sentence.start, 0
    for entity in sorted(filter(None, (finding.treatment, finding.disease)), key=lambda e: e.start):
        start, end = max(done, entity.start - offset), max(done, entity.end - offset)
        yield text[done:start], None
        yield text[start:end], "CHEM" if entity is finding.treatment else "DISO"
        done = end
    yield text[done:], None
