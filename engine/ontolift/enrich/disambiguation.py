"""Choosing among given candidates, for mentions that were found elsewhere."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from ontolift.enrich.linking import Linker
from ontolift.enrich.matching.letters import uses_of
from ontolift.enrich.matching.passage import NO_SENSES, Batch, Passage, Senses
from ontolift.enrich.senses.decision import Decision
from ontolift_loaders.documents.document import Document
from ontolift_loaders.lists import Case


def answers(linker: Linker, cases: Sequence[Case]) -> list[dict[str, Any]]:
    """The `sense` of each case, in the case's own ids, with its `scores` and any `evidence`.

    A candidate that the graph lacks cannot be chosen; if it lacks them all, the sense is None.
    The same holds for candidates that the settings filter out.
    """
    resolved = linker.graph.resolve({id_ for case in cases for id_ in case.candidates})
    batch, senses, positions = planted(linker, cases, resolved)
    choices = linker.choose(batch)
    places = np.append(choices.which, -1)[positions].tolist()
    decisions = [
        Decision(own.ids) if at < 0 else choices.made[at]
        for at, own in zip(places, senses, strict=True)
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
) -> tuple[Batch, list[Senses], list[int]]:
    """A batch of the cases, the senses of each one's mention, and that mention's position."""
    senses = [
        Senses(
            tuple(sorted({resolved[id_] for id_ in case.candidates if id_ in resolved})),
            is_acronym=any(map(str.isupper, case.text[case.start + 1 : case.end])),
        )
        for case in cases
    ]
    batch = linker.matcher.match([Document(id="", body=case.text) for case in cases])
    if linker.filter:
        wanted, blocks = linker.filter.wanted(one.ids for one in senses), linker.filter.blocks
        senses = [
            NO_SENSES
            if blocks(passage.blanked(case.start, case.end))
            else replace(own, ids=wanted[own.ids])
            for passage, case, own in zip(batch.passages, cases, senses, strict=True)
        ]
    terms = [
        (at, case.text[case.start : case.end]) for at, case in enumerate(cases) if senses[at].ids
    ]
    uses = defaultdict(list)
    for passage, start, end in batch.places(*uses_of(terms, batch.words.split)[1:]):
        uses[passage.number].append((start, end))
    for passage, case, own in zip(batch.passages, cases, senses, strict=True):
        if own.ids:
            _plant(passage, case, own, uses[passage.number])
    batch.settle()
    positions = batch.spans.starts.searchsorted(batch.offsets[:-1] + [case.start for case in cases])
    return batch, senses, np.where([bool(one.ids) for one in senses], positions, -1).tolist()


def _plant(passage: Passage, case: Case, senses: Senses, others: list[tuple[int, int]]) -> None:
    """Put the case's mention, and each other use of its words, in place of what was matched."""
    places = [(case.start, case.end)]
    places += [(start, end) for start, end in others if end <= case.start or start >= case.end]
    for start, end in places:
        passage.remove(start, end)
        passage.add(start, end, senses)
