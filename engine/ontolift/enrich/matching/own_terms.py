"""The names that a user adds, by a list or by tuning."""

from collections.abc import Collection, Sequence

from ontolift.enrich.codes import resolve_codes
from ontolift.enrich.matching.dictionary import Dictionary
from ontolift.enrich.matching.lexicon import Lexicon
from ontolift.graph.protocol import OntologyGraph
from ontolift.settings import Match, Settings
from ontolift_loaders.errors import OntoliftError
from ontolift_loaders.phrasing import first_few

Terms = Sequence[tuple[str, str]]
TUNED, EXTRA = "tuned", "extra"
"""The values of `Senses.origin`."""


def own_lexicons(graph: OntologyGraph, ontology: Lexicon, settings: Settings) -> dict[str, Lexicon]:
    """Those of the tuning and of the extra terms, by their origin. The later one wins."""
    lexicons = {}
    if settings.tuned and settings.tuned.names:
        terms = _resolved(graph, settings.tuned.names, "The tuning")
        lexicons[TUNED] = _indexed(terms, settings.match)
    if settings.extra_terms:
        terms = _resolved(graph, settings.extra_terms, "An extra term")
        lexicons[EXTRA] = _indexed(terms, settings.match)
        senses = Dictionary(settings.match, ontology, lexicons).lookup(term for term, _ in terms)
        for term, concept in terms:
            if concept not in senses[term].ids:
                raise OntoliftError(
                    f"The extra term {term!r} can never match: it is too short, too long, a "
                    "number or several paragraphs. Remove or rephrase it."
                )
    return lexicons


def resolve_all(graph: OntologyGraph, written: Collection[str], whose: str) -> dict[str, str]:
    resolved = resolve_codes(graph, written)
    if unknown := sorted(set(written).difference(resolved)):
        raise OntoliftError(
            f"{whose} names {first_few(unknown, 5)}, which the graph does not have. "
            "Use the graph that it was made for, or look the id up with `ontolift concept`."
        )
    return resolved


def _resolved(graph: OntologyGraph, terms: Terms, whose: str) -> Terms:
    ids = resolve_all(graph, {concept for _, concept in terms}, whose)
    return [(term, ids[concept]) for term, concept in terms]


def _indexed(terms: Terms, match: Match) -> Lexicon:
    from ontolift.enrich.matching.indexing import index_terms

    return index_terms(terms, match)
