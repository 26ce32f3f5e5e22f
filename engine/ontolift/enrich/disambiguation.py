"""Choosing among given candidates, for mentions that were found elsewhere."""

from collections.abc import Sequence
from typing import Any

from ontolift.enrich.linking import Linker
from ontolift.enrich.matching.abbreviations import uses_of
from ontolift.enrich.matching.passage import Passage, Senses, Span
from ontolift.enrich.senses.decision import Decision
from ontolift_loaders.cases import Case
from ontolift_loaders.documents.document import Document


def answers(linker: Linker, cases: Sequence[Case]) -> list[dict[str, Any]]:
    """The `sense` of each case, in the case's own ids, with its `scores` and any `evidence`.

    A candidate that the graph lacks cannot be chosen; if it lacks them all, the sense is None.
    """
    resolved = linker.graph.resolve({id_ for case in cases for id_ in case.candidates})
    senses = [
        Senses(tuple(sorted({resolved[id_] for id_ in case.candidates if id_ in resolved})))
        for case in cases
    ]
    passages = linker.matcher.match([Document(id="", body=case.text) for case in cases])
    positions = list(map(_plant, passages, cases, senses))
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
            result["scores"] = {id_: decision.scores[resolved[id_]] for id_ in known}
        if unknown := [id_ for id_ in case.candidates if id_ not in resolved]:
            result["unknown_candidates"] = unknown
        results.append(result)
    if linker.explain:
        for result, evidence in zip(results, linker.evidence(decisions), strict=True):
            result["evidence"] = evidence
    return results


def _plant(passage: Passage, case: Case, senses: Senses) -> int:
    """Put the case's mention, and each other use of its words, in place of what was matched."""
    if not senses.ids:
        return -1
    others = uses_of(case.text[case.start : case.end], passage)
    planted = [(case.start, case.end)]
    planted += [(start, end) for start, end in others if end <= case.start or start >= case.end]
    taken = {offset for start, end in planted for offset in range(start, end)}
    spans = [span for span in passage.spans if taken.isdisjoint(range(span.start, span.end))]
    spans += [Span(start, end, senses) for start, end in planted]
    passage.spans = sorted(spans, key=lambda span: span.start)
    return [span.start for span in passage.spans].index(case.start)
