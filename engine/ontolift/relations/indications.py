"""What the graph lists a drug as being for. The classifier never sees this."""

from collections.abc import Collection, Iterable, Mapping
from typing import Literal

from ontolift.graph import OntologyGraph

Indication = Literal["listed", "not listed", "unknown"]

INDICATIONS = ("may_treat", "may_prevent")
MADE_OF = (
    *("tradename_of", "form_of", "has_ingredient", "has_precise_ingredient"),
    *("has_active_ingredient", "has_precise_active_ingredient"),
)
MOST_STEPS = 4
"""From a branded pack to an ingredient."""


class Indications:
    """For some drugs and diseases. A drug's class, and its chemical parent, lend it nothing."""

    def __init__(self, graph: OntologyGraph, drugs: set[str], diseases: set[str]) -> None:
        made_of: dict[str, set[str]] = {}
        reached = {drug: {drug} for drug in drugs}
        for _ in range(MOST_STEPS):
            made_of |= _made_of(graph, set().union(*reached.values()) - made_of.keys())
            reached = {d: own.union(*map(made_of.__getitem__, own)) for d, own in reached.items()}
        related = set().union(*reached.values())
        # MeSH may head a record with a salt, and list the drug itself under that.
        below = graph.hyponyms(related, 1)
        listed = graph.relations(related.union(*below.values()), INDICATIONS)
        forms = _sharing_a_code(graph, {id_: filter(listed.get, below[id_]) for id_ in below})
        self._listed = {
            drug: {one.id for id_ in own for form in (id_, *forms[id_]) for one in listed[form]}
            for drug, own in reached.items()
        }
        self._above = graph.hypernyms(diseases, None)
        concepts = graph.concepts(related)
        self.ingredients = {
            drug: concepts[ends[0]]
            for drug, own in reached.items()
            if len(ends := [id_ for id_ in own if not made_of.get(id_)]) == 1
        }
        """Of each drug that has only one, which may be the drug itself."""

    def of(self, drug: str | None, disease: str | None) -> Indication:
        if not drug or not disease or not self._listed[drug]:
            return "unknown"
        is_listed = self._listed[drug] & {disease, *self._above[disease]}
        return "listed" if is_listed else "not listed"


def _made_of(graph: OntologyGraph, drugs: Collection[str]) -> dict[str, set[str]]:
    """One step towards the ingredients. In MeSH, a brand or salt has the code of its drug."""
    parents, stated = graph.parents(drugs), graph.relations(drugs, MADE_OF)
    headings = _sharing_a_code(graph, parents)
    return {
        drug: {
            *headings[drug],
            *(relation.id for relation in stated[drug]),
            *(parent for parent, sources in parents[drug].items() if "RXNORM" in sources),
        }
        for drug in drugs
    }


def _sharing_a_code(
    graph: OntologyGraph, relatives: Mapping[str, Iterable[str]]
) -> dict[str, list[str]]:
    listed = {id_: list(others) for id_, others in relatives.items()}
    codes = {
        id_: set(c.codes) for id_, c in graph.concepts(set(listed).union(*listed.values())).items()
    }
    return {id_: [o for o in others if codes[id_] & codes[o]] for id_, others in listed.items()}
