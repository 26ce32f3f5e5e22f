"""The names that a user adds, by a list or by tuning."""

from collections.abc import Sequence

from ontolift.enrich.codes import resolve_codes
from ontolift.enrich.matching.dictionary import Dictionary
from ontolift.enrich.matching.lexicon import Lexicon
from ontolift.graph.protocol import OntologyGraph
from ontolift.settings import Settings
from ontolift_loaders.errors import OntoliftError


def own_lexicons(graph: OntologyGraph, ontology: Lexicon, settings: Settings) -> list[Lexicon]:
    """Those of the tuning and of the extra terms, if there are any. The later one wins."""
    lists = {
        "tuned name": settings.tuned and settings.tuned.names,
        "extra term": settings.extra_terms,
    }
    return [
        _lexicon(graph, ontology, settings, terms, what) for what, terms in lists.items() if terms
    ]


def _lexicon(
    graph: OntologyGraph,
    ontology: Lexicon,
    settings: Settings,
    terms: Sequence[tuple[str, str]],
    what: str,
) -> Lexicon:
    from ontolift.enrich.matching.indexing import index_terms

    resolved = resolve_codes(graph, {concept for _, concept in terms})
    for term, concept in terms:
        if concept not in resolved:
            raise OntoliftError(
                f"The {what} {term!r} names {concept}, which the graph does not have. "
                "Look the id up with `ontolift concept`."
            )
    own = index_terms([(term, resolved[concept]) for term, concept in terms], settings.match)
    if terms is settings.extra_terms:
        senses = Dictionary(settings.match, ontology, [own]).lookup(term for term, _ in terms)
        for term, concept in terms:
            if resolved[concept] not in senses[term].ids:
                raise OntoliftError(
                    f"The extra term {term!r} can never match: it is too short, too long, a "
                    "number or several paragraphs. Remove or rephrase it."
                )
    return own
