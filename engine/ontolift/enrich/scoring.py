"""Measuring mentions against gold annotations."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, Self

from msgspec import Struct

from ontolift.enrich.codes import bare_code
from ontolift.enriched import EnrichedDocument
from ontolift.graph.protocol import Concept, OntologyGraph
from ontolift.text.entity_types import CHEMICAL_TYPES, DISEASE_TYPES
from ontolift.tuned import CODE_PREFIX
from ontolift_loaders.documents import Annotation
from ontolift_loaders.errors import OntoliftError

GOLD_KINDS = {
    "disease": "Disease",
    "specificdisease": "Disease",
    "diseaseclass": "Disease",
    "modifier": "Disease",
    "compositemention": "Disease",
    "diseaseorphenotypicfeature": "Disease",
    "chemical": "Chemical",
    "chemicalentity": "Chemical",
}
"""The annotation types of BC5CDR, NCBI Disease and BioRED."""
KIND_TYPES = {"Disease": DISEASE_TYPES, "Chemical": CHEMICAL_TYPES}

_OWN_IDS = "id"
_ERRORS_LISTED = 15


class Link(NamedTuple):
    """A span of one document, tied to one identifier."""

    document: int
    start: int
    end: int
    id: str


class Agreement(Struct, frozen=True):
    correct: int
    found: int
    gold: int
    precision: float
    recall: float
    f1: float

    @classmethod
    def between(cls, found: Collection[object], gold: Collection[object]) -> Self:
        correct = len(set(found) & set(gold))
        precision, recall = correct / max(len(found), 1), correct / max(len(gold), 1)
        f1 = 2 * correct / max(len(found) + len(gold), 1)
        return cls(correct, len(found), len(gold), precision, recall, f1)


class Mistake(Struct, frozen=True):
    text: str
    id: str
    count: int


class Score(Struct, frozen=True):
    span_and_id: Agreement
    ids_per_document: Agreement
    missed: list[Mistake]
    spurious: list[Mistake]


def score_documents(
    documents: Sequence[EnrichedDocument],
    annotations: Sequence[Sequence[Annotation]],
    graph: OntologyGraph,
    gold_types: Collection[str] = (),
) -> dict[str, Score]:
    """Diseases and chemicals apart, where the gold has just those; else one score for all."""
    wanted = {type_.lower() for type_ in gold_types}
    present = {annotation.type.lower() for some in annotations for annotation in some}
    if not present or not wanted <= present:
        raise OntoliftError(
            "The gold files have no annotation to score against. "
            f"Their annotation types: {', '.join(sorted(present)) or 'none'}."
        )
    wanted = wanted or present
    by_kind = wanted <= GOLD_KINDS.keys()
    kinds = {type_: GOLD_KINDS[type_] if by_kind else "All" for type_ in wanted}

    scores = {}
    for kind in sorted(set(kinds.values())):
        gold = gold_links(
            [a for a in some if kinds.get(a.type.lower()) == kind] for some in annotations
        )
        found = found_links(documents, graph, {link.id for link in gold}, KIND_TYPES.get(kind, ()))
        scores[kind] = score_links(found, gold, [document.text for document in documents])
    return scores


def score_links(found: set[Link], gold: set[Link], texts: Sequence[str]) -> Score:
    def commonest(links: set[Link]) -> list[Mistake]:
        counts = Counter(
            (texts[document][start:end].lower(), id_) for document, start, end, id_ in sorted(links)
        )
        return [Mistake(*mistake, count) for mistake, count in counts.most_common(_ERRORS_LISTED)]

    found_pairs, gold_pairs = (
        {(link.document, link.id) for link in links} for links in (found, gold)
    )
    return Score(
        span_and_id=Agreement.between(found, gold),
        ids_per_document=Agreement.between(found_pairs, gold_pairs),
        missed=commonest(gold - found),
        spurious=commonest(found - gold),
    )


def gold_links(annotations: Iterable[Iterable[Annotation]]) -> set[Link]:
    """A link for each id of each annotation."""
    return {
        Link(number, annotation.start, annotation.end, bare_code(id_))
        for number, some in enumerate(annotations)
        for annotation in some
        for id_ in gold_ids(annotation)
    }


def found_links(
    documents: Sequence[EnrichedDocument],
    graph: OntologyGraph,
    gold_codes: Collection[str],
    types: Collection[str] = (),
) -> set[Link]:
    """Mentions of these types, under their codes in whichever vocabulary the gold ids are from.

    A concept that this vocabulary lacks can be neither right nor wrong, so it gives no link.
    A code that tuning gave a mention stands in place of the graph's.
    """
    mentions = [
        (number, mention)
        for number, document in enumerate(documents)
        for mention in document.mentions
        if not types or any(type_ in types for type_ in mention.types)
    ]
    concepts = graph.concepts({id_ for _, mention in mentions for id_ in mention.concepts})
    codes = _codes_in_gold_vocabulary(concepts, gold_codes)
    return {
        Link(number, mention.start, mention.end, code)
        for number, mention in mentions
        for id_ in mention.concepts
        for code in [bare_code(one) for one in mention.codes if one.startswith(CODE_PREFIX)]
        or codes[id_]
    }


def _codes_in_gold_vocabulary(
    concepts: Mapping[str, Concept], gold_codes: Collection[str]
) -> dict[str, list[str]]:
    codes = {id_: list(_codes(concept)) for id_, concept in concepts.items()}
    hits = Counter(source for some in codes.values() for source, code in some if code in gold_codes)
    vocabulary = max(sorted(hits), key=hits.__getitem__, default=_OWN_IDS)
    in_vocabulary = {
        id_: [code for source, code in some if source == vocabulary] for id_, some in codes.items()
    }
    if vocabulary != _OWN_IDS:
        return in_vocabulary
    # Merged ids are one concept, so whichever of them the gold uses is the one that was found.
    return {
        id_: [code for code in some if code in gold_codes] or some[:1]
        for id_, some in in_vocabulary.items()
    }


def _codes(concept: Concept) -> Iterator[tuple[str, str]]:
    for id_ in (concept.id, *concept.merged_ids):
        yield _OWN_IDS, bare_code(id_)
    for code in concept.codes:
        yield code.partition(":")[0], bare_code(code)


def gold_ids(annotation: Annotation) -> list[str]:
    """Corpora join several ids in different ways, and write -1 or a dash for none."""
    ids = map(str.strip, re.split(r"[|+,]", annotation.id))
    return [id_ for id_ in ids if id_ not in ("", "-", "-1")]
