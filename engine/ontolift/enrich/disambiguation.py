"""Choosing among given candidates, for mentions that were found elsewhere."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from ontolift.enrich.linking import Linker
from ontolift.enrich.matching.abbreviations import uses_of
from ontolift.enrich.matching.passage import NO_SENSES, Passage, Senses, Span
from ontolift.enrich.senses.decision import Decision
from ontolift_loaders.documents.document import Document
from ontolift_loaders.lists import Case


def answers(linker: Linker, cases: Sequence[Case]) -> list[dict[str, Any]]:
    """The `sense` of each case, in the case's own ids, with its `scores` and any `evidence`.

    A candidate that the graph lacks cannot be chosen; if it lacks them all, the sense is None.
    The same holds for candidates that the settings filter out.
    """
    resolved = linker.graph.resolve({id_ for case in cases for id_ in case.candidates})
    passages, senses, positions = planted(linker, cases, resolved)
    decisions = [
        some.get(position) or Decision(own.ids)
        for some, position, own in zip(linker.choose(passages), positions, senses, strict=True)
    ]

    results = []
    for case, decision in zip(cases, decisions, strict=True):
        known = sorted(id_ for id_ in case.candidates if id_ in resolved)
        chosen = [id_ for id_ in known if resolved[id_] in decision.concepts]
        result: dict[str, Any] = {
            "sense": chosen if linker.settings.wsd == "all" else next(iter(chosen), None)
        }
        if decision.scores:
            result["scores"] = {
                id_: decision.scores[resolved[id_]]
                for id_ in known
                if resolved[id_] in decision.scores
            }
        if unknown := [id_ for id_ in case.candidates if id_ not in resolved]:
            result["unknown_candidates"] = unknown
        results.append(result)
    if linker.explain:
        for result, evidence in zip(results, linker.evidence(decisions), strict=True):
            result["evidence"] = evidence
    return results


def planted(
    linker: Linker, cases: Sequence[Case], resolved: Mapping[str, str]
) -> tuple[list[Passage], list[Senses], list[int]]:
    """Each case's passage, the senses of its mention, and that mention's position in it."""
    senses = [
        Senses(
            tuple(sorted({resolved[id_] for id_ in case.candidates if id_ in resolved})),
            is_acronym=any(map(str.isupper, case.text[case.start + 1 : case.end])),
        )
        for case in cases
    ]
    passages = linker.matcher.match([Document(id="", body=case.text) for case in cases])
    if linker.filter:
        wanted, blocks = linker.filter.wanted(one.ids for one in senses), linker.filter.blocks
        senses = [
            NO_SENSES
            if blocks(passage.blanked[case.start : case.end])
            else replace(own, ids=wanted[own.ids])
            for passage, case, own in zip(passages, cases, senses, strict=True)
        ]
    return passages, senses, list(map(_plant, passages, cases, senses))


def _plant(passage: Passage, case: Case, senses: Senses) -> int:
    """Put the case's mention, and each other use of its words, in place of what was matched."""
    if not senses.ids:
        return -1
    others = uses_of(case.text[case.start : case.end], passage)
    places = [(case.start, case.end)]
    places += [(start, end) for start, end in others if end <= case.start or start >= case.end]
    taken = {offset for start, end in places for offset in range(start, end)}
    spans = [span for span in passage.spans if taken.isdisjoint(range(span.start, span.end))]
    spans += [Span(start, end, senses) for start, end in places]
    passage.spans = sorted(spans, key=lambda span: span.start)
    return [span.start for span in passage.spans].index(case.start)
