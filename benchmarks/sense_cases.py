"""Sense cases, derived by rule from abbreviations that public abstracts define.

The definition is taken out of the text, and tells the answer. No gold annotation is read.
"""

import random
import re
from collections import defaultdict
from typing import NamedTuple

from ontolift.enrich.matching.abbreviations import find_definitions
from ontolift_loaders.lists import Case

CASES_A_SENSE = 8
"""So that a few frequent senses do not decide the result."""


class Use(NamedTuple):
    """An abstract that uses an abbreviation without its definition."""

    term: str
    text: str
    meant: str | None
    """None if the graph lacks the long form."""

    def case(self, candidates):
        start = re.search(rf"\b{self.term}\b", self.text).start()
        return Case(self.text, start, start + len(self.term), tuple(sorted(candidates)))


def undefined_uses(texts, linker):
    defined = [
        (text, short, text[start:end])
        for text in texts
        for short, start, end in find_definitions(text)
        if re.fullmatch(r"[A-Z][A-Za-z\d]?[A-Z\d]{1,4}", short)
        and f"{text[start:end]} ({short})" in text
    ]
    senses = linker.matcher.dictionary.lookup(long for _, _, long in defined)
    concepts = linker.graph.concepts({id_ for _, _, long in defined for id_ in senses[long].ids})
    for text, short, long in defined:
        bare = re.sub(rf"(?i)\b{re.escape(long)}\b( \({short}\))?", short, text)
        broadest = max(senses[long].ids, key=lambda id_: concepts[id_].descendants, default=None)
        if re.search(rf"\b{short}\b", bare):
            yield Use(short, bare, broadest)


def kinship(graph, ids):
    """A test of whether two concepts are one, or one is a near kind of the other."""
    above = graph.hypernyms(set(ids), 2)
    return lambda one, other: one == other or one in above[other] or other in above[one]


def by_sense(uses):
    """For each term and sense, a few of its uses."""
    groups = defaultdict(lambda: defaultdict(list))
    for use in random.Random(0).sample(uses, len(uses)):
        if len(groups[use.term][use.meant]) < CASES_A_SENSE:
            groups[use.term][use.meant].append(use)
    return groups


def ambiguous_cases(uses, graph):
    """Uses of the terms that authors define in several ways, each with all those senses."""
    are_kin = kinship(graph, filter(None, (use.meant for use in uses)))
    for senses in by_sense(uses).values():
        distinct = []
        for sense in sorted(filter(None, senses), key=lambda sense: (-len(senses[sense]), sense)):
            if not any(are_kin(sense, other) for other in distinct):
                distinct.append(sense)
        if len(distinct) > 1:
            yield from ((use, distinct) for sense in distinct for use in senses[sense])


def paired_cases(uses, graph):
    """Uses of any term, each with its sense and the senses of two other terms."""
    chance = random.Random(0)
    known = [
        use
        for term in by_sense(uses).values()
        for some in term.values()
        for use in some
        if use.meant
    ]
    are_kin = kinship(graph, (use.meant for use in known))
    for use in known:
        rivals = {one.meant for one in chance.sample(known, 2) if not are_kin(one.meant, use.meant)}
        if rivals:
            yield use, [use.meant, *rivals]


def doubtful_cases(uses, linker):
    """Uses of the acronyms that the matcher doubts, with the graph's senses and those meant."""
    senses = linker.matcher.dictionary.lookup(use.term for use in uses)
    uses = [use for use in uses if senses[use.term].is_doubtful]
    listed = {id_ for use in uses for id_ in senses[use.term].ids}
    are_kin = kinship(linker.graph, listed.union(filter(None, (use.meant for use in uses))))
    for term, groups in by_sense(uses).items():
        for use in (use for some in groups.values() for use in some):
            ids = senses[term].ids
            yield use, ids, {id_ for id_ in ids if use.meant and are_kin(id_, use.meant)}
