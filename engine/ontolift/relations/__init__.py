"""Treatments that cure, prevent or cause diseases, as sentences state them (Frunza et al. 2011).

ontolift.relations.train("biotext.txt", graph="umls").find("abstracts.csv").write("found.csv")
"""

from ontolift.relations.evaluation import RelationsReport, evaluate
from ontolift.relations.findings import IN_WORDS, Finding, Findings, GatheredPair
from ontolift.relations.model import RelationModel, load_model, train

__all__ = [
    "IN_WORDS",
    "Finding",
    "Findings",
    "GatheredPair",
    "RelationModel",
    "RelationsReport",
    "evaluate",
    "load_model",
    "train",
]
